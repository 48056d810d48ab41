"""Ways out of an untimed match that somebody has gone from. None of them is a loss."""

from typing import Literal

from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.person import Person
from arena.matches.moves import append_composed, seat_of
from arena.referee.match import Entry
from arena.store.matches import StoredMatch
from arena.tables.company import company_at


async def stop_waiting(
    arena: Arena,
    person: Person,
    table_id: str,
    match_id: str,
    way: Literal["cancelled", "takeover"],
) -> None:
    """Call the match off with no result, or have the computer play for one who has gone."""
    company = await company_at(arena, table_id)

    def compose(stored: StoredMatch) -> Entry | None:
        match, mine = stored.match, seat_of(stored, person)
        if stored.table_key != company.table.id or stored.person_turn_ms is not None:
            raise Refused("the clock sees to those who leave this match")
        if match.outcome is not None:
            return None
        if mine in match.taken_over:
            raise Refused("the computer is playing your seat: take it back first")
        if way == "takeover" and stored.stand_in is None:
            raise Refused("the computer cannot take a seat over in this game")
        for seat, sitter in enumerate(stored.sitters):
            is_awaited = sitter.kind == "person" and seat not in (mine, *match.taken_over)
            if is_awaited and company.is_gone(sitter.player_key):
                return Entry(match.next_number, way, seat, arena.clock.now_ms())
        raise Refused("nobody has been away from this match for two minutes")

    await append_composed(arena, match_id, compose, person)
