"""Leaving a league.

Before the start it leaves no trace. After it, an entrant's results stand, what it has left to play
goes to its rivals, and it goes no further. In a round-robin, one that has played under half its
matches is annulled instead, with all its results in that stage.
"""

from collections.abc import Sequence

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.person import OPERATOR, Person
from arena.leagues.access import (
    entrant_row,
    entrants_of,
    league_row,
    organised_league,
    require_played_here,
)
from arena.leagues.entrants.entries import remove_entrant
from arena.leagues.fixtures import queries
from arena.leagues.queries import entrants_in, lineup_of, terms_of
from arena.leagues.rulings import checked_reason, end_matches
from arena.leagues.stages.basis import draws_of
from arena.leagues.stages.progress import move_on
from arena.leagues.stages.states import state_of, still_in
from arena.store.tables import (
    BotRow,
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueEventRow,
    LeagueRow,
    StageEntrantRow,
    UnseenMoveRow,
)

_Aftermath = tuple[list[str], int | None]
"""The entrant's matches that were in play, and its key if it loses them."""


async def withdraw(
    arena: Arena, person: Person, slug: str, entrant_id: str, reason: str = ""
) -> None:
    """For an entrant's own people and owners, or for the organiser, who must give a reason."""

    def write(session: Session) -> _Aftermath:
        own = session.exec(entrants_of(person).where(EntrantRow.public_id == entrant_id)).first()
        if own is not None and session.get_one(LeagueRow, own.league_id).slug == slug:
            entrant, needs_reason = own, bool(reason.strip())
        else:
            league = organised_league(session, slug, person)
            entrant = entrant_row(session, league, entrant_id)
            needs_reason = not league.taking_entries
        if not (league := session.get_one(LeagueRow, entrant.league_id)).taking_entries:
            require_played_here(league)
        logged = checked_reason(reason) if needs_reason else None
        return withdraw_entrant(session, entrant, arena.clock.now_ms(), person.key, logged)

    await end_matches(arena, *await arena.database.write(write))


async def set_entrant_aside(arena: Arena, slug: str, name: str, reason: str) -> None:
    """For `arena league run`, by the same rule as any withdrawal."""

    def write(session: Session) -> _Aftermath:
        league = league_row(session, slug, OPERATOR)
        entrant = next(row for row in entrants_in(session, league) if row.name == name)
        if entrant.status != "entered" or league.finished_at is not None:
            return [], None
        return withdraw_entrant(session, entrant, arena.clock.now_ms(), None, reason)

    await end_matches(arena, *await arena.database.write(write))


async def entrants_set_aside(arena: Arena, slug: str) -> dict[str, str]:
    """Why each was, by its name."""
    query = (
        select(EntrantRow.name, LeagueEventRow.reason)
        .join(LeagueEventRow, col(LeagueEventRow.entrant_id) == EntrantRow.id)
        .join(LeagueRow, col(LeagueRow.id) == EntrantRow.league_id)
        .where(LeagueRow.slug == slug, col(LeagueEventRow.kind).in_(("annulled", "withdrawn")))
    )
    rows = await arena.database.read(lambda session: session.exec(query).all())
    return {name: reason or "" for name, reason in rows}


async def withdraw_from_leagues(arena: Arena, person: Person) -> None:
    """For an account that is being deleted. A partner's place waits for a substitute."""

    def write(session: Session) -> list[_Aftermath]:
        now, aftermaths = arena.clock.now_ms(), []
        for entrant in session.exec(entrants_of(person)).all():
            league = session.get_one(LeagueRow, entrant.league_id)
            has_partner = bool(lineup_of(session, entrant.id).people - {person.key})
            running = entrant.status == "entered" and league.finished_at is None
            running = running and not league.played_elsewhere
            if league.taking_entries or (running and not has_partner):
                aftermaths.append(withdraw_entrant(session, entrant, now, person.key, None))
        return aftermaths

    for aftermath in await arena.database.write(write):
        await end_matches(arena, *aftermath)


def forget_in_leagues(session: Session, player_key: int) -> None:
    """What a roster or an entrant's own name could still tell of a deleted person."""
    bots = select(BotRow.player_id).where(BotRow.owner_id == player_key)
    player = col(EntrantPlayerRow.player_id)
    theirs = (player == player_key) | player.in_(bots)
    entrants = select(EntrantPlayerRow.entrant_id).where(theirs)
    session.exec(update(EntrantRow).where(col(EntrantRow.id).in_(entrants)).values(name=""))
    session.exec(
        update(EntrantPlayerRow)
        .where(theirs)
        .values(roster_name=None, outside_id=None, invitation=None)
    )
    session.exec(delete(UnseenMoveRow).where(col(UnseenMoveRow.player_id) == player_key))


def withdraw_entrant(
    session: Session, entrant: EntrantRow, now: int, actor_key: int | None, reason: str | None
) -> _Aftermath:
    league = session.get_one(LeagueRow, entrant.league_id, with_for_update=True)
    if league.taking_entries:
        remove_entrant(session, entrant)
        return [], None
    if entrant.status != "entered":
        raise Refused("this entrant is no longer in the league")
    if league.finished_at is not None:
        raise Refused("this league is over")
    member = session.get(StageEntrantRow, (entrant.id, league.stage))
    is_knockout = terms_of(league).all_stages[league.stage - 1].is_knockout
    if is_knockout and entrant.public_id not in still_in(state_of(session, league, league.stage)):
        # One that is out already keeps its place.
        member = None
    own = [
        fixture
        for fixture in queries.fixtures_of(session, entrant.id)
        if fixture.stage == league.stage and fixture.settled_by != "annulled"
    ]
    unearned: list[FixtureRow] = []
    annul, in_play = False, []
    if member is not None and _is_in_round_robin(session, league):
        # What a withdrawn rival gave away ahead of its round has not been played in any sense.
        unearned = [f for f in own if f.settled_by == "withdrawal" and not f.has_opened(now)]
        played = _placed(session, entrant, own) + sum(f.unplayed for f in own if f not in unearned)
        annul = 2 * played < sum(fixture.length for fixture in own)
    kind: queries.EventKind = "annulled" if annul else "withdrawn"
    entrant.status = kind if league.stage == 1 else "withdrawn"
    if member is not None:
        member.status = kind
    for fixture in own:
        if annul:
            in_play += queries.set_aside(session, fixture, "annulled", (), now)
            continue
        in_play += [m.public_id for m in queries.matches_in_play(session, fixture)]
        if fixture.to_deal or fixture in unearned:
            staying = queries.staying(session, fixture)
            queries.settle_rest(session, fixture, "withdrawal", staying, now)
    queries.log_event(
        session, league.id, kind, now, actor_id=actor_key, reason=reason, entrant_id=entrant.id
    )
    queries.note_change(league, now)
    move_on(session, league, now)
    return in_play, None if annul else entrant.id


def _is_in_round_robin(session: Session, league: LeagueRow) -> bool:
    """It is no longer, once a play-off has been drawn from its table."""
    is_round_robin = terms_of(league).all_stages[league.stage - 1].format == "round-robin"
    return is_round_robin and len(draws_of(session, league, league.stage)) <= 1


def _placed(session: Session, entrant: EntrantRow, fixtures: Sequence[FixtureRow]) -> int:
    placed = select(FixtureSideRow.placed).where(
        FixtureSideRow.entrant_id == entrant.id,
        col(FixtureSideRow.fixture_id).in_([fixture.id for fixture in fixtures]),
    )
    return sum(session.exec(placed))
