"""A finished run, read from the store that played it."""

from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import partial

import msgspec
from msgspec import Struct
from sqlmodel import Session, col, select

from arena.competition.terms import PLAY_KEYS
from arena.core.context import Arena
from arena.core.person import OPERATOR
from arena.errors import ArenaError
from arena.leagues.publishing.messages import Played, Run, RunEntrant, Step
from arena.leagues.queries import entrants_in, find_league, terms_of
from arena.matches.browsing import get_record
from arena.store.tables import EntrantRow, FixtureRow, LeagueEventRow, MatchRow, SeatRow

HAND_IN = "hand-in "
"""With its hash, this is such an entrant's `bot`, so that the stored terms pin its code."""


class _Planned(Struct):
    at_ms: int
    matches: list[tuple[int, str]]
    """Each one's fixture and id."""
    set_aside: str | None = None
    reason: str = ""


class Finished(Struct, frozen=True):
    run: Run
    plan: list[_Planned]

    @property
    def matches(self) -> int:
        return sum(len(step.matches) for step in self.plan)


async def finished_run(arena: Arena, slug: str, known_as: Mapping[str, Sequence[str]]) -> Finished:
    """`known_as` is by entrant name. Bots' files and addresses are left out."""
    return await arena.database.read(partial(_read, slug=slug, known_as=known_as))


async def steps_of(arena: Arena, finished: Finished, sent: int) -> AsyncIterator[Step]:
    """What follows the first `sent` matches."""
    for step in finished.plan:
        sent -= len(step.matches)
        if sent < 0 or step.set_aside:
            matches = [Played(n, await get_record(arena, id, OPERATOR)) for n, id in step.matches]
            yield Step(matches, step.set_aside, step.reason)


def _read(session: Session, slug: str, known_as: Mapping[str, Sequence[str]]) -> Finished:
    league = find_league(session, slug)
    if league is None or league.organiser_id is not None:
        raise ArenaError(
            "this store has not played it: use arena league run first, or give that run's --data"
        )
    if league.finished_at is None:
        raise ArenaError("it is not over: arena league run plays the rest")
    if league.draw_seed is None:
        raise ArenaError("it was played by an earlier version, and cannot be published")
    terms, rows = terms_of(league), sorted(entrants_in(session, league), key=lambda e: e.position)
    bots = {entrant.name: entrant.bot or "" for entrant in terms.entrants}
    hashes = {n: bot.removeprefix(HAND_IN) for n, bot in bots.items() if bot.startswith(HAND_IN)}
    entrants = [
        RunEntrant(row.public_id, row.name, hashes.get(row.name), [*known_as.get(row.name, ())])
        for row in rows
    ]
    keys = msgspec.to_builtins({k: getattr(terms, k) for k in ("name", "visibility", *PLAY_KEYS)})
    return Finished(Run(keys, league.draw_seed, entrants), _plan(session, league.id))


def _plan(session: Session, league_key: int) -> list[_Planned]:
    """In the order of events, since that decides what a withdrawal comes to and who is drawn."""
    leavings: dict[int | None, _Planned] = {
        entrant.id: _Planned(event.at_ms, [], entrant.public_id, event.reason or "")
        for event, entrant in session.exec(
            select(LeagueEventRow, EntrantRow)
            .join(EntrantRow, col(EntrantRow.id) == LeagueEventRow.entrant_id)
            .where(LeagueEventRow.league_id == league_key)
            .where(col(LeagueEventRow.kind).in_(("annulled", "withdrawn")))
            .order_by(col(LeagueEventRow.id))
        )
    }
    leavers: dict[int, list[_Planned]] = defaultdict(list)
    seats = select(SeatRow.match_id, SeatRow.entrant_id)
    for key, entrant_key in session.exec(seats.where(col(SeatRow.entrant_id).in_(leavings))):
        leavers[key].append(leavings[entrant_key])
    plan = list(leavings.values())
    for key, id, finished_at, fixture in session.exec(
        select(MatchRow.id, MatchRow.public_id, MatchRow.finished_at, FixtureRow.number)
        .join(FixtureRow)
        .where(MatchRow.league_id == league_key)
        .order_by(col(MatchRow.id))
    ):
        step = min(leavers[key], key=lambda leaving: leaving.at_ms, default=None)
        if step is None or (finished_at or 0) < step.at_ms:
            plan.append(step := _Planned(finished_at or 0, []))
        step.matches.append((fixture, id))
    return sorted(plan, key=lambda step: step.at_ms)
