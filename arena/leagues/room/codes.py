"""An entrant's code, by which its people put their phones in its seats.

A seat is on one phone at a time, so whoever takes it is noticed by whoever had it. Partners share
the code, and so while cards are dealt a seat moves only once somebody outside the pair agrees.
"""

import re
from typing import Literal

from limits import parse
from msgspec import Struct
from sqlalchemy import bindparam, delete
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.accounts.guessing import Tally, count_guess, require_guesses_left
from arena.accounts.names import generated_name
from arena.accounts.queries import PersonRows, find_person, revoke
from arena.accounts.sessions import SignedIn, open_session
from arena.accounts.signing_up import add_guest
from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound, Refused
from arena.core.person import Person
from arena.errors import Phrase
from arena.leagues.access import entrant_row, league_row, may_score, organised_league
from arena.leagues.entrants.guests import CODE_LENGTH, new_code
from arena.leagues.entrants.lineups import check_lineup
from arena.leagues.fixtures.queries import log_event
from arena.leagues.queries import Lineup, lineup_of, lineups_in, seat_name
from arena.matches.browsing import LeagueLink
from arena.store.tables import (
    EntrantPlayerRow,
    EntrantRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
    ReadyRow,
    SeatRow,
    SessionRow,
)

ASKING_MS = 5 * 60_000
"""For how long a request to move a seat in mid-match can be granted."""

# A whole room may share one address.
_WRONG_CODES_PER_ADDRESS = parse("120/minute")
_MOVES_PER_ENTRANT = parse("30/minute")
_MAX_TYPED = 500
_GONE = ("withdrawn", "annulled", "lapsed")

SeatState = Literal["free", "taken", "asked", "mine", "account"]
_IS_ASKED = col(EntrantPlayerRow.asked_at) > bindparam("since")
_ANY_ASKED = select(EntrantPlayerRow.entrant_id).where(_IS_ASKED).limit(1)
_ASKED = (
    select(EntrantPlayerRow, EntrantRow, LeagueRow)
    .select_from(EntrantPlayerRow)
    .join(EntrantRow)
    .join(LeagueRow)
    .where(_IS_ASKED)
)


class CodeSeat(Struct, frozen=True):
    position: int
    name: str
    state: SeatState
    """`asked` awaits leave to move. An `account` was entered as such, and no code takes it."""


class CodeHolder(Struct, frozen=True):
    """What a code leads to."""

    code: str
    league: LeagueLink
    entrant: str
    seats: list[CodeSeat]
    """Empty once the league is over, or the entrant has left it."""


class EntrantCode(Struct, frozen=True):
    id: str
    """The entrant's."""
    name: str
    code: str | None
    """Its page is /go/CODE. None for an entrant from before there were codes."""
    seats: list[CodeSeat]


class Asking(Struct, frozen=True):
    """Somebody wants to carry on a match from another phone."""

    league: LeagueLink
    entrant: str
    position: int
    name: str


async def look_up(arena: Arena, typed: str, viewer: Person | None, address: str) -> CodeHolder:
    """In any case and however spaced, or as a link. Looking changes no seat."""
    code = re.sub(r"[\W_]", "", typed[:_MAX_TYPED].upper().rpartition("/GO/")[2])
    wrong_codes, now = (
        Tally(_WRONG_CODES_PER_ADDRESS, "entrant code", address),
        arena.clock.now_ms(),
    )
    await require_guesses_left(arena, wrong_codes)

    def read(session: Session) -> CodeHolder | None:
        if (found := _find(session, code)) is None:
            return None
        league, lineup = found
        seats = _seats(session, lineup, viewer, now) if _is_open(league, lineup) else []
        return CodeHolder(code, LeagueLink(league.slug, league.name), lineup.name, seats)

    if (holder := await arena.database.read(read)) is None:
        await count_guess(arena, wrong_codes)
        raise NotFound(
            Phrase(
                "no entrant has that code: check its %(count)s characters, or ask the organiser",
                count=CODE_LENGTH,
            )
        )
    return holder


async def take_seat(
    arena: Arena, typed: str, position: int, viewer: Person | None, address: str
) -> SignedIn | None:
    """The viewer takes it as who they are. Anybody else gets a session as the seat's guest."""
    code = (await look_up(arena, typed, viewer, address)).code
    arena.rates.spend(_MOVES_PER_ENTRANT, "take a seat", code)

    def write(session: Session) -> SignedIn | None:
        found, now = _find(session, code), arena.clock.now_ms()
        if found is None or not _is_open(*found):
            raise Refused("this code is no longer in use")
        league, lineup = found
        seat = next((seat for seat, _ in lineup.seats if seat.position == position), None)
        if seat is None:
            raise NotFound("this entrant has no such seat")
        if viewer is not None and viewer.key == seat.player_id:
            return None
        if seat.guest_id is None:
            raise Refused("this seat belongs to an account: sign in with it")
        holder = find_person(session, seat.player_id or 0)
        if holder is not None and holder[1].suspended_at is not None:
            raise Forbidden("an admin has suspended you from this site")
        if holder is not None and _at_stake(session, seat):
            return _carry_on(session, league, lineup, seat, holder, viewer, now)
        taker = _leave_other_seat(session, league, viewer, now)
        guest = _free(session, seat, now)
        if taker is None:
            return open_session(session, *guest, now)
        seat.player_id = taker.key
        check_lineup(session, league, lineup.entrant)
        return None

    signed_in = await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)
    return signed_in


async def list_codes(arena: Arena, person: Person, slug: str) -> list[EntrantCode]:
    """Of the entrants with people that are still in."""

    def read(session: Session) -> list[EntrantCode]:
        league, now = organised_league(session, slug, person), arena.clock.now_ms()
        return [
            EntrantCode(
                lineup.entrant.public_id,
                lineup.name,
                lineup.entrant.code,
                _seats(session, lineup, None, now),
            )
            for lineup in lineups_in(session, league.id).values()
            if lineup.people and lineup.entrant.status not in _GONE
        ]

    return await arena.database.read(read)


async def replace_code(arena: Arena, person: Person, slug: str, entrant_id: str) -> None:
    """The old one stops working, and every seat that was taken with it is free again."""

    def write(session: Session) -> None:
        league, now = organised_league(session, slug, person), arena.clock.now_ms()
        lineup = lineup_of(session, entrant_row(session, league, entrant_id).id)
        if any(_is_playing(session, key) for key in lineup.people):
            raise Refused("they are playing on their phones: wait until that match is over")
        lineup.entrant.code = new_code()
        for seat, _ in lineup.seats:
            if seat.guest_id is not None and league.finished_at is None:
                _free(session, seat, now)

    await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)


async def askings_for(arena: Arena, person: Person, slug: str | None = None) -> list[Asking]:
    """The requests that this person can grant, in one league or in any."""

    def read(session: Session) -> list[Asking]:
        league = None if slug is None else league_row(session, slug, person)
        return [
            Asking(
                LeagueLink(its.slug, its.name),
                entrant.public_id,
                seat.position,
                seat.roster_name or "",
            )
            for seat, entrant, its in _askings(session, person, arena.clock.now_ms())
            if league in (None, its)
        ]

    since = arena.clock.now_ms() - ASKING_MS
    if slug is None and not await arena.database.glance(_ANY_ASKED, since=since):
        return []
    return await arena.database.read(read)


async def let_in(arena: Arena, person: Person, slug: str, entrant_id: str, position: int) -> None:
    """The phone that had the seat loses it, and the next to ask with the code gets it."""

    def write(session: Session) -> None:
        league, now = league_row(session, slug, person), arena.clock.now_ms()
        for seat, entrant, its in _askings(session, person, now):
            if (its.id, entrant.public_id, seat.position) == (league.id, entrant_id, position):
                revoke(session, seat.player_id or 0, SessionRow)
                seat.asked_at, detail = None, {"in": seat.player_id}
                signed = {"entrant_id": entrant.id, "actor_id": person.key}
                log_event(session, league.id, "let-in", now, detail, **signed)
                return
        raise NotFound("nobody is waiting for you to let them in")

    await arena.database.write(write)


def _askings(
    session: Session, person: Person, now: int
) -> list[tuple[EntrantPlayerRow, EntrantRow, LeagueRow]]:
    """A rival at the table, the organiser or an assistant may grant one, but never a partner."""
    found = []
    for seat, entrant, league in session.exec(_ASKED, params={"since": now - ASKING_MS}).all():
        holder = find_person(session, seat.player_id or 0)
        if holder is None or holder[1].password_hash is not None:
            continue
        theirs = _at_stake(session, seat)
        if not theirs or person.key in lineup_of(session, entrant.id).people:
            continue
        if may_score(session, league, person) or theirs & _with_people(session, person.key):
            found.append((seat, entrant, league))
    return found


def _carry_on(
    session: Session,
    league: LeagueRow,
    lineup: Lineup,
    seat: EntrantPlayerRow,
    holder: PersonRows,
    viewer: Person | None,
    now: int,
) -> SignedIn | None:
    """In mid-match the player cannot change, so it is their session that moves."""
    player, row = holder
    if row.password_hash is not None:
        raise Refused(
            Phrase(
                "%(name)s is playing in this seat: sign in as them to carry on", name=player.name
            )
        )
    is_own_secret = len(lineup.people) == 1 and player.id == seat.guest_id
    with session.begin_nested() as trial:
        if _leave_other_seat(session, league, viewer, now) is not None:
            raise Refused("a match is in play: to carry it on here, use a private window")
        if is_own_secret or not _has_session(session, player.id, now):
            revoke(session, player.id, SessionRow)
            return open_session(session, player, row, now)
        trial.rollback()
    seat.asked_at = now
    return None


def _leave_other_seat(
    session: Session, league: LeagueRow, viewer: Person | None, now: int
) -> Person | None:
    """Returns who the viewer is without it: nobody, if they only stood for a listed name."""
    if viewer is None:
        return None
    own = select(EntrantPlayerRow).join(EntrantRow).where(EntrantPlayerRow.player_id == viewer.key)
    seat = session.exec(own.where(EntrantRow.league_id == league.id)).first()
    # Another league's code opens its guest, and so must not come to open this seat too.
    listed = select(EntrantPlayerRow.guest_id).where(EntrantPlayerRow.guest_id == viewer.key)
    if seat is None and not (viewer.is_guest and session.exec(listed.limit(1)).first()):
        return viewer
    if _is_playing(session, viewer.key):
        raise Refused("this phone has a seat in a match that is in play")
    if seat is None:
        revoke(session, viewer.key, SessionRow)
        return None
    if seat.guest_id is None:
        raise Refused(Phrase("%(name)s is already in this league", name=viewer.name))
    return None if _free(session, seat, now)[0].id == viewer.key else viewer


def _free(session: Session, seat: EntrantPlayerRow, now: int) -> PersonRows:
    """Give a seat back to its guest, on no phone."""
    session.exec(delete(ReadyRow).where(col(ReadyRow.player_id) == seat.player_id))
    guest = find_person(session, seat.guest_id or 0)
    # A code must never open an account, nor a match in another league.
    if guest is None or guest[1].password_hash is not None or _is_playing(session, guest[0].id):
        guest = add_guest(session, seat.roster_name or generated_name(session), now)
    revoke(session, guest[0].id, SessionRow)
    seat.player_id = seat.guest_id = guest[0].id
    seat.asked_at = None
    return guest


def _find(session: Session, code: str) -> tuple[LeagueRow, Lineup] | None:
    if len(code) != CODE_LENGTH or not code.isascii():
        return None
    entrant = session.exec(select(EntrantRow).where(EntrantRow.code == code)).first()
    if entrant is None:
        return None
    return session.get_one(LeagueRow, entrant.league_id), lineup_of(session, entrant.id)


def _is_open(league: LeagueRow, lineup: Lineup) -> bool:
    return league.finished_at is None and lineup.entrant.status not in _GONE


def _seats(session: Session, lineup: Lineup, viewer: Person | None, now: int) -> list[CodeSeat]:
    def state(seat: EntrantPlayerRow, player: PlayerRow) -> SeatState:
        if viewer is not None and viewer.key == player.id:
            return "mine"
        if seat.guest_id is None:
            return "account"
        if player.id == seat.guest_id and not _has_session(session, player.id, now):
            return "free"
        is_asked = (seat.asked_at or 0) > now - ASKING_MS and _at_stake(session, seat)
        return "asked" if is_asked else "taken"

    return [
        CodeSeat(seat.position, seat_name(seat, row), state(seat, row))
        for seat, row in lineup.seats
        if row is not None and row.kind == "person"
    ]


def _has_session(session: Session, player_key: int, now: int) -> bool:
    live = select(SessionRow.digest).where(
        SessionRow.player_id == player_key, SessionRow.expires_at > now
    )
    return session.exec(live.limit(1)).first() is not None


def _is_playing(session: Session, player_key: int) -> bool:
    in_a_fixture = _matches_in_play(player_key).where(MatchRow.kind == "fixture")
    return session.exec(in_a_fixture.limit(1)).first() is not None


def _at_stake(session: Session, seat: EntrantPlayerRow) -> set[int]:
    """The matches whose cards its next phone would show. Its guest may have sat down anywhere."""
    key = seat.player_id or 0
    fixtures = set(session.exec(_matches_in_play(key).where(MatchRow.kind == "fixture")))
    return fixtures | _with_people(session, key) if key == seat.guest_id else fixtures


def _with_people(session: Session, player_key: int) -> set[int]:
    """Their matches in play that somebody else is in."""
    others = select(SeatRow.match_id).join(PlayerRow, col(PlayerRow.id) == SeatRow.player_id)
    others = others.where(PlayerRow.kind == "person", PlayerRow.id != player_key)
    theirs = session.exec(_matches_in_play(player_key)).all()
    return set(session.exec(others.where(col(SeatRow.match_id).in_(theirs))))


def _matches_in_play(player_key: int) -> SelectOfScalar[int]:
    seated = select(MatchRow.id).join(SeatRow).where(SeatRow.player_id == player_key)
    return seated.where(col(MatchRow.finished_at).is_(None))
