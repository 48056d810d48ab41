"""Change notices. They are hints to look at the tables: a reader that misses one catches up."""

import asyncio
import contextlib
from collections.abc import Hashable, Iterator


class Changes:
    def __init__(self) -> None:
        self._listeners: dict[Hashable, set[asyncio.Event]] = {}

    def publish(self, topic: Hashable) -> None:
        for event in self._listeners.get(topic, ()):
            event.set()

    @contextlib.contextmanager
    def listening(self, *topics: Hashable) -> Iterator[asyncio.Event]:
        """An event that any of the topics sets. Listen first and then read, to miss nothing."""
        event = asyncio.Event()
        for topic in topics:
            self._listeners.setdefault(topic, set()).add(event)
        try:
            yield event
        finally:
            for topic in topics:
                self._listeners[topic].discard(event)
                if not self._listeners[topic]:
                    del self._listeners[topic]


BOT_CHECKS_TOPIC = "bot checks"
LEAGUES_TOPIC = "leagues"


def bot_topic(bot_key: int) -> Hashable:
    return "bot", bot_key


def match_topic(match_key: int) -> Hashable:
    return "match", match_key


def table_topic(table_key: int) -> Hashable:
    """A table's seats and terms, and the start or end of a match at it."""
    return "table", table_key


async def wait_for_change(event: asyncio.Event, seconds: float) -> None:
    """Wait that long at most, and make the event ready for the next change."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    event.clear()
