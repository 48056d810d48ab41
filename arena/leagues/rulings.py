"""What an organiser can do to a league under way. Each act is logged with its reason.

A ruling changes the standings, and never a record. One that changes a result from which later
rounds were drawn takes `confirm`: see `stages.amending`.
"""

import contextlib
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlmodel import Session

from arena.competition.timetable import GRACE_MS
from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.core.person import Person
from arena.errors import Phrase
from arena.leagues.access import entrant_row, fixture_row, organised_league, require_played_here
from arena.leagues.entrants.lineups import Member
from arena.leagues.entrants.substitution import Substitution, substitute_or_ask
from arena.leagues.evening.rounds import hold
from arena.leagues.fixtures import queries
from arena.leagues.fixtures.times import (
    move_deadline,
    move_time,
    notice_ms,
    require_times,
    tell_of_move,
    time_with_notice,
)
from arena.leagues.outages import make_up_for
from arena.leagues.queries import terms_of
from arena.leagues.stages.amending import amend
from arena.leagues.stages.progress import move_on
from arena.matches.moves import append_composed
from arena.referee.match import Entry
from arena.store.matches import StoredMatch
from arena.store.tables import EntrantRow, FixtureRow, LeagueRow, StageEntrantRow
from arena.times import in_same_minute

MAX_REASON_CHARS = 300

_Log = Callable[..., None]
# Returns the ids of matches in play that no longer count, if there are any.
_Ruling = Callable[[Session, LeagueRow, int, _Log], Sequence[str] | None]
_Change = Callable[[Session, FixtureRow, int, _Log], Sequence[str] | None]


async def pause_league(arena: Arena, person: Person, slug: str, reason: str) -> None:
    """Nothing is dealt or settled until it is resumed. Matches in play go on."""

    def ruling(session: Session, league: LeagueRow, now: int, log: _Log) -> None:
        if league.paused_at is not None or league.finished_at is not None:
            raise Refused("this league is not running")
        league.paused_at = now
        log("paused")

    await _rule(arena, person, slug, reason, ruling)


async def resume_league(arena: Arena, person: Person, slug: str, reason: str) -> None:
    """Windows get back the time that they lost."""

    def ruling(session: Session, league: LeagueRow, now: int, log: _Log) -> None:
        if league.paused_at is None:
            raise Refused("this league is not paused")
        make_up_for(session, league, league.paused_at, now)
        league.paused_at = None
        log("resumed")
        move_on(session, league, now)

    await _rule(arena, person, slug, reason, ruling)


async def reschedule(
    arena: Arena,
    person: Person,
    slug: str,
    reason: str,
    opens_ms: int,
    closes_ms: int,
    *,
    stage: int | None = None,
    round: int | None = None,
    number: int | None = None,
) -> None:
    """Give a new window to one fixture, or to what is unsettled of a round, by default of the
    stage in play."""

    def ruling(session: Session, league: LeagueRow, now: int, log: _Log) -> None:
        require_times(league)
        which = stage or league.stage, round
        if number is not None:
            chosen = [fixture_row(session, league, number)]
        else:
            unsettled = queries.unsettled_fixtures(session, league.id)
            chosen = [fixture for fixture in unsettled if (fixture.stage, fixture.round) == which]
        if not any(fixture.to_deal for fixture in chosen):
            raise Refused("there is nothing left to play there")
        for fixture in chosen:
            _set_window(session, fixture, opens_ms, closes_ms, now)
        place = (
            {"stage": which[0], "round": round} if number is None else {"fixture_id": chosen[0].id}
        )
        log("rescheduled", detail={"opens_ms": opens_ms, "closes_ms": closes_ms}, **place)

    await _rule(arena, person, slug, reason, ruling)


async def replay_fixture(
    arena: Arena,
    person: Person,
    slug: str,
    number: int,
    reason: str,
    opens_ms: int | None,
    closes_ms: int | None,
    confirm: str | None = None,
) -> None:
    """Void what a fixture came to, and have it played again: in a new window, but on an evening."""

    def change(session: Session, fixture: FixtureRow, now: int, log: _Log) -> list[str]:
        _require_statuses(session, fixture, ("entered",))
        voided = queries.set_aside(session, fixture, None, (), now)
        queries.set_time(session, fixture, None)
        league = session.get_one(LeagueRow, fixture.league_id)
        if opens_ms is not None and closes_ms is not None:
            require_times(league)
            _set_window(session, fixture, opens_ms, closes_ms, now)
        elif terms_of(league).is_evening:
            hold(fixture)
        else:
            raise Invalid("give when its new window opens and closes")
        window = {"opens_ms": opens_ms, "closes_ms": closes_ms}
        log("replayed", detail=window, fixture_id=fixture.id)
        return voided

    await _rule(arena, person, slug, reason, _amending(number, change, confirm))


async def set_result(
    arena: Arena,
    person: Person,
    slug: str,
    number: int,
    reason: str,
    wins: Sequence[int],
    confirm: str | None = None,
) -> None:
    """Replace all of a fixture's results. `wins` is by side; nobody wins any that are left."""

    def change(session: Session, fixture: FixtureRow, now: int, log: _Log) -> list[str]:
        _require_statuses(session, fixture, ("entered", "withdrawn"))
        _check_wins(fixture, len(queries.fixture_sides(session, fixture)), wins)
        log("result-set", detail={"wins": list(wins)}, fixture_id=fixture.id)
        return queries.set_aside(session, fixture, "ruling", wins, now)

    await _rule(arena, person, slug, reason, _amending(number, change, confirm))


async def give_walkover(
    arena: Arena,
    person: Person,
    slug: str,
    number: int,
    reason: str,
    winners: Sequence[int],
    confirm: str | None = None,
) -> None:
    """Give the matches that were not played to these sides. With none, nobody came."""

    def change(session: Session, fixture: FixtureRow, now: int, log: _Log) -> None:
        _require_statuses(session, fixture, ("entered",))
        sides = queries.fixture_sides(session, fixture)
        if not set(winners) < {side.side for side in sides}:
            raise Invalid("a walkover goes to some of the fixture's sides, and not to all")
        if fixture.started == fixture.matches:
            raise Refused("all its matches have been dealt: set its result instead")
        queries.walk_over(session, fixture, winners, now, **_signed(person, reason))

    await _rule(arena, person, slug, reason, _amending(number, change, confirm))


async def substitute(
    arena: Arena,
    person: Person,
    slug: str,
    entrant_id: str,
    position: int,
    member: Member,
    reason: str,
) -> None:
    """Put an account or a bot in one seat of a pair, from its next match on."""

    def ruling(session: Session, league: LeagueRow, now: int, log: _Log) -> None:
        entrant = entrant_row(session, league, entrant_id)
        change = Substitution(entrant, position, member, person.key, checked_reason(reason))
        substitute_or_ask(session, change, now)

    await _rule(arena, person, slug, reason, ruling)


def checked_reason(text: str) -> str:
    reason = " ".join(text.split())
    if not reason or len(reason) > MAX_REASON_CHARS or not reason.isprintable():
        raise Invalid(
            Phrase(
                "give a reason for the log, of up to %(limit)s characters", limit=MAX_REASON_CHARS
            )
        )
    return reason


async def end_matches(arena: Arena, match_ids: Sequence[str], loser_key: int | None = None) -> None:
    """Cancel them, or else resign them for this entrant."""

    def end(stored: StoredMatch) -> Entry | None:
        number, now = stored.match.next_number, arena.clock.now_ms()
        if stored.match.outcome is not None:
            return None
        if loser_key is None:
            return Entry(number, "cancelled", 0, now)
        seat = [sitter.entrant_key for sitter in stored.sitters].index(loser_key)
        return Entry(number, "resigned", seat, now)

    for match_id in match_ids:
        # Quick bots may keep getting in first. The match then ends by itself.
        with contextlib.suppress(Refused):
            await append_composed(arena, match_id, end)
    arena.changes.publish(LEAGUES_TOPIC)


async def _rule(arena: Arena, person: Person, slug: str, reason: str, ruling: _Ruling) -> None:
    def write(session: Session) -> Sequence[str]:
        league, now = organised_league(session, slug, person), arena.clock.now_ms()
        if league.taking_entries:
            raise Refused("this league has not started")
        require_played_here(league)
        log = partial(queries.log_event, session, league.id, now=now, **_signed(person, reason))
        return ruling(session, league, now, log) or ()

    await end_matches(arena, await arena.database.write(write))


def _amending(number: int, change: _Change, confirm: str | None) -> _Ruling:
    def ruling(session: Session, league: LeagueRow, now: int, log: _Log) -> list[str]:
        fixture = fixture_row(session, league, number)
        return amend(session, fixture, now, lambda: change(session, fixture, now, log), confirm)

    return ruling


def _check_wins(fixture: FixtureRow, sides: int, wins: Sequence[int]) -> None:
    if fixture.to_win is None:
        if len(wins) != sides or min(wins) < 0 or sum(wins) > fixture.length:
            limit = fixture.length
            raise Invalid(
                Phrase("give each side's wins, adding up to %(count)s at most", count=limit)
            )
    elif len(wins) != sides or min(wins) < 0 or not fixture.to_win == max(wins) > sorted(wins)[-2]:
        raise Invalid(
            Phrase(
                "this fixture needs a winner: give one side %(count)s, and any other fewer",
                count=fixture.to_win,
            )
        )


def _signed(person: Person, reason: str) -> dict[str, Any]:
    return {"actor_id": person.key, "reason": checked_reason(reason)}


def _set_window(session: Session, fixture: FixtureRow, opens: int, closes: int, now: int) -> None:
    with_people, start = queries.has_people(session, fixture), max(opens, now)
    if closes <= start:
        raise Invalid("the window must close after it opens, and in the future")
    if with_people and closes - start < 2 * GRACE_MS:
        raise Invalid("people need a window of at least 30 minutes")
    # Bots would play at once, for good, because of a slip in the date.
    if opens < now - GRACE_MS and not fixture.has_opened(now):
        raise Invalid("that opening has passed: to open it now, give the present time")
    same_opening, deadline = in_same_minute(opens, fixture.opens_at or 0), fixture.deadline
    fixture.opens_at, fixture.closes_at, fixture.due_at = opens, closes, now
    if not with_people:
        move_deadline(session, fixture, deadline, now)
        return

    def fits(time: int | None) -> bool:
        return time is not None and opens <= time <= closes - GRACE_MS

    for side in queries.fixture_sides(session, fixture):
        if not fits(side.proposed_at):
            side.proposed_at = side.answer_by = None
    if fits(fixture.set_at) and (same_opening or opens <= now or _is_agreed(session, fixture)):
        return
    if at := _time_in_window(session, fixture, opens, closes, now):
        move_time(session, fixture, at, now)
    else:
        tell_of_move(session, fixture)


def _time_in_window(
    session: Session, fixture: FixtureRow, opens: int, closes: int, now: int
) -> int | None:
    """None if it had no set time, and is open for long enough to agree on one."""
    if opens > now:
        return opens
    league = session.get_one(LeagueRow, fixture.league_id)
    with_notice = now + notice_ms(league)
    if fixture.set_at is None and closes >= with_notice:
        return None
    return min(time_with_notice(league, opens, with_notice, closes), closes - 2 * GRACE_MS)


def _is_agreed(session: Session, fixture: FixtureRow) -> bool:
    agreement = queries.last_logged(session, fixture.league_id, "time-agreed", fixture.id)
    return agreement is not None and json.loads(agreement.detail)["set_at_ms"] == fixture.set_at


def _require_statuses(session: Session, fixture: FixtureRow, allowed: Sequence[str]) -> None:
    for side in queries.fixture_sides(session, fixture):
        member = session.get_one(StageEntrantRow, (side.entrant_id, fixture.stage))
        entrant = session.get_one(EntrantRow, side.entrant_id)
        if not {member.status, entrant.status} <= set(allowed):
            raise Refused("an entrant of this fixture has withdrawn")
