"""Rate limits, counted by each server process for itself. Each is declared beside its use."""

import math
import time

from limits import RateLimitItem
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from arena.errors import Phrase
from arena.service.errors import TooMany


class Rates:
    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def spend(self, limit: RateLimitItem, what: str, who: object) -> None:
        """Count one use of `what` by `who`, or raise `TooMany`."""
        if not self._limiter.hit(limit, what, str(who)):
            raise self._refusal(limit, what, who)

    def check(self, limit: RateLimitItem, what: str, who: object) -> None:
        """Raise `TooMany` if nothing is left, and count nothing. For limits on failures."""
        if not self._limiter.test(limit, what, str(who)):
            raise self._refusal(limit, what, who)

    def _refusal(self, limit: RateLimitItem, what: str, who: object) -> TooMany:
        reset = self._limiter.get_window_stats(limit, what, str(who)).reset_time
        seconds = max(math.ceil(reset - time.time()), 1)
        message = Phrase("that is too often: try again in %(seconds)s s", seconds=seconds)
        return TooMany(message, seconds)
