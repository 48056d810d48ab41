"""The deadlines of calls in flight. Nearly all are met, so they share one timer."""

import asyncio
from collections.abc import Callable


class Deadlines:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._due: dict[Callable[[], None], float] = {}
        self._timer: asyncio.TimerHandle | None = None

    def set(self, when: float, call: Callable[[], None]) -> None:
        """`when` is by the loop's clock."""
        self._due[call] = when
        if self._timer is None or when < self._timer.when():
            self._wake_at(when)

    def clear(self, call: Callable[[], None]) -> None:
        self._due.pop(call, None)

    def _wake_at(self, when: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = self._loop.call_at(when, self._ring, when)

    def _ring(self, due_at: float) -> None:
        self._timer, now = None, max(due_at, self._loop.time())
        passed = [call for call, when in self._due.items() if when <= now]
        for call in passed:
            del self._due[call]
        if self._due:
            self._wake_at(min(self._due.values()))
        for call in passed:
            call()
