"""Handing in an archive, and moving the deadline."""

import hashlib
import io
import zipfile
from datetime import datetime

import msgspec
from limits import parse
from msgspec.structs import replace
from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Forbidden, Invalid, Refused, TooLarge
from arena.core.person import Person
from arena.core.uploads import parse_aside
from arena.errors import Phrase
from arena.leagues.access import league_row, organised_league
from arena.leagues.hand_ins.queries import HandIn, deadline_of, hand_ins_in, own_lineup
from arena.leagues.queries import terms_of
from arena.leagues.setup import move_deadline
from arena.leagues.terms import amended
from arena.store.tables import EntrantRow, HandInRow

MAX_MIB = 8
MAX_BYTES = MAX_MIB << 20
LEAGUE_MIB = 1024

_UPLOADS_PER_ACCOUNT = parse("10/minute")
_ENDINGS = {b"\x1f\x8b\x08": ".tar.gz", b"BZh": ".tar.bz2", b"\xfd7zXZ\0": ".tar.xz"}
_TAR_MARK = slice(257, 262)


async def check_hand_in(arena: Arena, person: Person, slug: str, size: int) -> None:
    """All that can be refused before the archive has come."""
    now = arena.clock.now_ms()
    await arena.database.read(lambda session: _entrant_for(session, person, slug, size, now))
    arena.rates.spend(_UPLOADS_PER_ACCOUNT, "hand in", person.key)


async def hand_in(arena: Arena, person: Person, slug: str, content: bytes) -> HandIn:
    """It replaces the entrant's last. It is in time if all of it has come by the deadline."""
    now = arena.clock.now_ms()
    ending, sha256 = await parse_aside(
        lambda: (_ending_of(content), hashlib.sha256(content).hexdigest())
    )

    def write(session: Session) -> HandIn:
        entrant = _entrant_for(session, person, slug, len(content), now)
        session.exec(delete(HandInRow).where(col(HandInRow.entrant_id) == entrant.id))
        session.add(
            HandInRow(
                entrant_id=entrant.id,
                player_id=person.key,
                at_ms=now,
                ending=ending,
                size=len(content),
                sha256=sha256,
                content=content,
            )
        )
        return hand_ins_in(session, EntrantRow.id == entrant.id)[entrant.id]

    return await arena.database.write(write)


async def set_deadline(arena: Arena, person: Person, slug: str, deadline: datetime) -> None:
    def write(session: Session) -> None:
        league = organised_league(session, slug, person)
        deadline_of(league)
        if not league.taking_entries:
            raise Refused("its results are published, so the deadline cannot move")
        old = terms_of(league)
        changes = {"hand_ins": {"timezone": old.timezone, "deadline": deadline.isoformat()}}
        new = replace(old, hand_ins=amended(old, changes).hand_ins)
        move_deadline(session, league, old, new, arena.clock.now_ms(), person.key)
        league.terms = msgspec.json.encode(new).decode()

    await arena.database.write(write)


def forget_hand_ins(session: Session, player_key: int) -> None:
    session.exec(delete(HandInRow).where(col(HandInRow.player_id) == player_key))


def _entrant_for(session: Session, person: Person, slug: str, size: int, now: int) -> EntrantRow:
    league = league_row(session, slug, person)
    deadline, lineup = deadline_of(league), own_lineup(session, league, person)
    if lineup is None:
        raise Forbidden("you are not in this league: follow your invitation first")
    if lineup.entrant.status == "applied":
        raise Refused("the organiser has yet to approve your entry")
    if now >= deadline or not league.taking_entries:
        raise Refused("the deadline has passed, so nothing was changed")
    if size > MAX_BYTES:
        cause = Phrase(
            "a hand-in is up to %(limit)s MiB: leave out what is built or installed", limit=MAX_MIB
        )
        raise TooLarge(cause)
    others = select(func.sum(HandInRow.size)).join(EntrantRow)
    others = others.where(EntrantRow.league_id == league.id, EntrantRow.id != lineup.entrant.id)
    if (session.exec(others).one() or 0) + size > LEAGUE_MIB << 20:
        cause = Phrase(
            "this league’s hand-ins would pass %(limit)s MiB: tell its organiser", limit=LEAGUE_MIB
        )
        raise Refused(cause)
    return lineup.entrant


def _ending_of(content: bytes) -> str:
    """By its marks alone."""
    if not content:
        raise Invalid("choose a file that is not empty")
    if content.startswith(b"PK"):
        if not zipfile.is_zipfile(io.BytesIO(content)):
            raise Invalid("this zip file is damaged or cut short: make it again")
        return ".zip"
    if content[_TAR_MARK] == b"ustar":
        return ".tar"
    for mark, ending in _ENDINGS.items():
        if content.startswith(mark):
            return ending
    raise Invalid("this is not a .zip or .tar.gz file: compress your bot’s folder as one")
