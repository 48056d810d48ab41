"""Telling a match that its round's clock has run out, or has been given more time."""

import contextlib

from arena.core.context import Arena
from arena.core.errors import Refused
from arena.matches.moves import append_composed
from arena.referee.match import Entry
from arena.referee.timekeeping import call_of_time
from arena.store.matches import StoredMatch


async def tell_time(arena: Arena, match_id: str, *, is_up: bool) -> None:
    """A match that knows already gets no entry."""

    def compose(stored: StoredMatch) -> Entry | None:
        match, now = stored.match, arena.clock.now_ms()
        if match.outcome is not None or is_up == (match.time_call is not None):
            return None
        if not is_up:
            return Entry(match.next_number, "more-time", 0, now)
        turn_ms = stored.person_turn_ms or 0
        return call_of_time(match, stored.started_at, stored.resumed_at, turn_ms, now)

    # Moves may keep getting in first. Its fixture falls due again.
    with contextlib.suppress(Refused):
        await append_composed(arena, match_id, compose)
