"""Rate limits, counted by each server process for itself. Each is declared beside its use."""

import math
import time
from bisect import bisect_right

from limits import RateLimitItem

from arena.core.errors import TooMany
from arena.errors import Phrase

_SWEEP_SECONDS = 60


class Rates:
    """Moving windows. The library's own store goes through every key a hundred times a second."""

    def __init__(self) -> None:
        self._uses: dict[str, list[float]] = {}
        """When each use stops counting, in order."""
        self._swept_at = time.monotonic()

    def spend(self, limit: RateLimitItem, what: str, who: object) -> None:
        """Count one use of `what` by `who`, or raise `TooMany`."""
        self.check(limit, what, who)
        now = time.monotonic()
        self._uses.setdefault(limit.key_for(what, str(who)), []).append(now + limit.get_expiry())
        if now - self._swept_at >= _SWEEP_SECONDS:
            self._swept_at = now
            self._uses = {key: uses for key, uses in self._uses.items() if uses and uses[-1] > now}

    def check(self, limit: RateLimitItem, what: str, who: object) -> None:
        """Raise `TooMany` if nothing is left, and count nothing."""
        now, uses = time.monotonic(), self._uses.get(limit.key_for(what, str(who)), [])
        del uses[: bisect_right(uses, now)]
        if len(uses) >= limit.amount:
            raise too_often(math.ceil(uses[0] - now) if uses else limit.get_expiry())


def too_often(seconds: int) -> TooMany:
    message = Phrase("that is too often: try again in %(seconds)s s", seconds=seconds)
    return TooMany(message, seconds)
