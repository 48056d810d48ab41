"""Taking a run's records. Each is verified, dealt in its fixture and finished as any match is."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct
from sqlalchemy import update
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.core.person import Person
from arena.core.uploads import parse_aside
from arena.errors import ArenaError, Phrase, quoted
from arena.games import RULES, get_variant, normal_action
from arena.leagues.access import entrant_row, organised_league
from arena.leagues.entrants.withdrawal import withdraw_entrant
from arena.leagues.fixtures.due import count_dealt
from arena.leagues.fixtures.queries import find_fixture, fixture_sides
from arena.leagues.publishing.beginning import progress_of
from arena.leagues.publishing.messages import Played, Published, Step, Steps
from arena.leagues.queries import terms_of
from arena.leagues.rulings import checked_reason
from arena.leagues.stages.progress import draw_aside
from arena.matches.running import finish_all
from arena.protocol.messages import printable
from arena.referee.match import Entry, Match, Player
from arena.referee.records import Record, record_of
from arena.referee.verify import verify
from arena.store.entries import Append, append_entries
from arena.store.matches import NewMatch, Sitter, StoredMatch, add_matches
from arena.store.tables import EntrantRow, LeagueRow, MatchRow, PlayerRow
from arena.times import in_ms

# Few enough that no table's move waits long.
_MOST_IN_A_COMMIT = 16
_VERSION_LENGTH = 80


class _Verified(Struct, frozen=True):
    fixture: int
    match: Match
    started_at: int
    finished_at: int


_Step = tuple[Step, list[_Verified]]


async def publish_steps(arena: Arena, person: Person, slug: str, sent: Steps) -> Published:
    """If a record is false, none of these is stored."""

    def league_in(session: Session) -> LeagueRow:
        league = organised_league(session, slug, person)
        if not league.played_elsewhere or league.draw_seed != sent.draw_seed:
            raise Refused("this run is not the one that is being published in this league")
        return league

    def write(session: Session, steps: Sequence[_Step]) -> tuple[int, bool]:
        league = league_in(session)
        return _Replay(arena, session, league, person).take(steps), league.draw_due_at is not None

    key = (await arena.database.read(league_in)).id
    now = arena.clock.now_ms()
    waiting: deque[_Step] = deque()
    for step in sent.steps:
        # One at a time, so that other people's uploads get their turns.
        verified = [await parse_aside(partial(_verified, each, now)) for each in step.matches]
        waiting.append((step, verified))
    is_draw_due = True
    while waiting or is_draw_due:
        if is_draw_due:
            await draw_aside(arena, key)
        group = list(waiting)[:_MOST_IN_A_COMMIT]
        taken, is_draw_due = await arena.database.write(partial(write, steps=group))
        for _ in range(taken):
            waiting.popleft()
    return await arena.database.read(lambda session: progress_of(session, league_in(session)))


class _Replay:
    def __init__(self, arena: Arena, session: Session, league: LeagueRow, person: Person) -> None:
        self._arena, self._session, self._league, self._person = arena, session, league, person
        self._now = arena.clock.now_ms()
        self._dealt: list[tuple[StoredMatch, int]] = []
        """Each with the time at which it ended."""

    def take(self, steps: Sequence[_Step]) -> int:
        """Returns how many it took. It stops where earlier results must be counted first."""
        taken = 0
        for step, matches in steps:
            if step.set_aside and taken:
                break
            if misfit := next((each for each in matches if not self._deal(each)), None):
                if taken and len(matches) == 1:
                    break
                cause = Phrase(
                    "match %(id)s does not fit fixture %(number)s of the draw that this site makes",
                    id=misfit.match.id,
                    number=misfit.fixture,
                )
                raise Refused(cause)
            taken += 1
            if step.set_aside:
                self._set_aside(step.set_aside, step.reason)
                break
        self._finish()
        return taken

    def _deal(self, played: _Verified) -> bool:
        session, league, match = self._session, self._league, played.match
        known = session.exec(select(MatchRow).where(MatchRow.public_id == match.id)).first()
        if known is not None:
            return known.league_id == league.id
        fixture = find_fixture(session, league.id, played.fixture)
        if fixture is None or fixture.to_deal <= 0:
            return False
        terms = terms_of(league).in_stage(fixture.stage)
        sides = select(EntrantRow.public_id, PlayerRow.id, EntrantRow.id).where(
            col(EntrantRow.id).in_([side.entrant_id for side in fixture_sides(session, fixture)]),
            PlayerRow.public_id == EntrantRow.public_id,
        )
        sitters = {id: Sitter(player, entrant) for id, player, entrant in session.exec(sides)}
        ids = [player.id for player in match.players]
        by_side = ids[: terms.sides]
        is_seated = set(by_side) == set(sitters) and ids == by_side * (len(ids) // terms.sides)
        if match.variant.name != terms.variant or not is_seated:
            return False
        columns = count_dealt(fixture, terms) | {"kind": "published"}
        new = NewMatch(match, [sitters[id] for id in ids], columns)
        (stored,) = add_matches(session, [new], played.started_at)
        append_entries(session, [Append(stored.key, None, entry) for entry in match.entries])
        self._dealt.append((stored, played.finished_at))
        return True

    def _set_aside(self, entrant_id: str, reason: str) -> None:
        entrant = entrant_row(self._session, self._league, entrant_id)
        if entrant.status == "entered":
            logged = checked_reason(printable(reason, 300)) if reason.strip() else None
            withdraw_entrant(self._session, entrant, self._now, self._person.key, logged)

    def _finish(self) -> None:
        finish_all(self._arena, self._session, [stored for stored, _ in self._dealt], self._now)
        if self._dealt:
            ends = [{"id": stored.key, "finished_at": at} for stored, at in self._dealt]
            self._session.execute(update(MatchRow), ends)


def _verified(played: Played, now: int) -> _Verified:
    record = played.record
    # The other machine's clock may be ahead of ours, and a time with no zone says nothing.
    started, finished = (
        max(min(in_ms(at), now), 0) if at and at.tzinfo else now
        for at in (record.started_at, record.finished_at)
    )
    try:
        match = _match_of(record, started)
    except (ArenaError, ValueError) as error:
        cause = Phrase("match %(id)s: %(cause)s", id=quoted(record.id), cause=str(error))
        raise Invalid(cause) from None
    return _Verified(played.fixture, match, started, max(started, finished))


def _match_of(record: Record, at_ms: int) -> Match:
    if not re.fullmatch("[0-9a-f]{16}", record.id) or record.rules != RULES:
        raise ArenaError("its id or its rules are not those of this version")
    if any(not 0 <= player.luck < 2**63 for player in record.players):
        raise ArenaError("a player's luck is out of range")
    verify(record)
    players = [
        Player(
            id=player.id,
            name="",
            version=player.version and printable(player.version, _VERSION_LENGTH),
            luck=player.luck,
        )
        for player in record.players
    ]
    match = Match(record.id, get_variant(record.variant), bytes.fromhex(record.seed), players)
    for entry in _log_of(record, match, at_ms):
        match.apply(entry)
    if match.outcome is None or match.outcome.ended != record.ended:
        raise ArenaError("it does not end as a match between bots can")
    if record.faults or record.left is not None:
        # As the audit will see it: between bots, whatever the record says that they were.
        verify(record_of(match))
    return match


def _log_of(record: Record, match: Match, at_ms: int) -> Iterator[Entry]:
    """Each must be applied before the next is asked for."""
    faults = {(fault.hand, fault.action): fault.reason for fault in record.faults}
    for number, hand in enumerate(record.hands):
        for place, action in enumerate(hand.actions):
            seat, fault = match.state.to_act or 0, faults.get((number, place))
            yield Entry(
                match.next_number, "action", seat, at_ms, normal_action(action), None, fault
            )
    if record.left is not None:
        yield Entry(match.next_number, record.left_by or "resigned", record.left, at_ms)
    elif record.ended == "cancelled":
        yield Entry(match.next_number, "cancelled", 0, at_ms)
