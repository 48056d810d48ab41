"""Everything that is kept about a person, as one JSON object that is written a piece at a time."""

from collections.abc import AsyncIterator, Callable
from functools import partial

import msgspec
from limits import parse
from sqlmodel import Session, col, select

from arena.accounts.api_tokens import tokens_of
from arena.accounts.signing_up import own_rows
from arena.authors.owners import exported_bots
from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.person import Person
from arena.ladders.views import ratings_for_export
from arena.leagues.exports import exported_leagues
from arena.leagues.hand_ins.queries import exported_hand_ins
from arena.leagues.room.assistants import exported_assisting
from arena.matches.browsing import MatchSummary, get_record, summarise_matches
from arena.profiles.views import profile_of
from arena.series.members import exported_series
from arena.store.tables import ChatLineRow, MatchRow, SeatRow, SessionRow, TableRow
from arena.times import moment

FORMAT = 1

_EXPORTS_PER_PERSON = parse("5/minute")
_MATCHES_AT_ONCE = 50


def _person(session: Session, person: Person) -> object:
    player, row = own_rows(session, person)
    return {
        "id": player.public_id,
        "name": player.name,
        "is_guest": person.is_guest,
        "role": row.role,
        "joined_at": moment(row.created_at),
        "seen_at": moment(row.seen_at),
    }


def _sessions(session: Session, person: Person) -> object:
    own = select(SessionRow).where(SessionRow.player_id == person.key)
    rows = session.exec(own.order_by(col(SessionRow.created_at)))
    return [{"created_at": moment(r.created_at), "expires_at": moment(r.expires_at)} for r in rows]


def _tables_hosted(session: Session, person: Person) -> object:
    own = select(TableRow).where(TableRow.host_id == person.key)
    rows = session.exec(own.order_by(col(TableRow.id)))
    return [{"kind": r.kind, "variant": r.variant, "opened_at": moment(r.created_at)} for r in rows]


def _chat(session: Session, person: Person) -> object:
    own = select(ChatLineRow).where(ChatLineRow.player_id == person.key)
    rows = session.exec(own.order_by(col(ChatLineRow.id)))
    return [{"at": moment(r.at_ms), "text": r.text, "phrase": r.phrase} for r in rows]


def _statistics(session: Session, person: Person) -> object:
    return profile_of(session, own_rows(session, person)[0], is_own=True)


# Whatever keeps something about a person adds its part here. `matches` follows them all.
_PARTS: dict[str, Callable[[Session, Person], object]] = {
    "person": _person,
    "sessions": _sessions,
    "api_tokens": tokens_of,
    "tables_hosted": _tables_hosted,
    "chat": _chat,
    "bots": exported_bots,
    "ratings": ratings_for_export,
    "leagues": exported_leagues,
    "hand_ins": exported_hand_ins,
    "series": exported_series,
    "assisting": exported_assisting,
    "statistics": _statistics,
}


async def export_person(arena: Arena, person: Person) -> AsyncIterator[bytes]:
    """Any refusal is raised by this call, before the first piece is asked for."""
    arena.rates.spend(_EXPORTS_PER_PERSON, "export", person.key)
    parts = await arena.database.read(
        lambda session: {name: read(session, person) for name, read in _PARTS.items()}
    )
    head = {"format": FORMAT, "exported_at": moment(arena.clock.now_ms()), **parts}

    async def pieces() -> AsyncIterator[bytes]:
        yield msgspec.json.encode(head).removesuffix(b"}") + b',"matches":['
        separator = b"\n"
        async for match in _matches(arena, person):
            yield separator + msgspec.json.encode(match)
            separator = b",\n"
        yield b"\n]}\n"

    return pieces()


async def _matches(arena: Arena, person: Person) -> AsyncIterator[object]:
    """The oldest first. One that is in play or withheld has no record, so no card and no seed."""

    def read(session: Session, after: int) -> list[tuple[int, MatchSummary]]:
        seated = select(SeatRow.match_id).where(
            SeatRow.player_id == person.key, SeatRow.match_id > after
        )
        keys = seated.order_by(col(SeatRow.match_id)).limit(_MATCHES_AT_ONCE)
        rows = session.exec(
            select(MatchRow).where(col(MatchRow.id).in_(keys)).order_by(col(MatchRow.id))
        ).all()
        return list(
            zip([row.id for row in rows], summarise_matches(arena, session, rows), strict=True)
        )

    after = 0
    while chunk := await arena.database.read(partial(read, after=after)):
        after = chunk[-1][0]
        for _, summary in chunk:
            try:
                record = await get_record(arena, summary.id, person)
            except Refused:
                record = None
            yield {**msgspec.structs.asdict(summary), "record": record}
