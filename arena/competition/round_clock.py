"""The clock of a round that has no set times."""

from datetime import datetime

from msgspec import Struct

from arena.times import moment

WAIT_MS = 600_000
"""How long a table waits for somebody who has not come."""


class RoundClock(Struct, frozen=True):
    ends_at: datetime
    """Unless it is paused or given more time."""
    left_ms: int
    paused: bool


def clock_until(ends_ms: int, paused_at: int | None, now: int) -> RoundClock:
    left = max(ends_ms - (now if paused_at is None else paused_at), 0)
    return RoundClock(moment(ends_ms), left, paused_at is not None)
