"""Change notices. They are hints to look at the tables: a reader that misses one catches up."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator


class Changes:
    def __init__(self) -> None:
        # Told in the order that they came, so that a simulation can be repeated.
        self._listeners: dict[str, dict[Callable[[], None], None]] = {}
        self.pass_on: Callable[[str], None] | None = None
        """Takes each notice to the other processes that share the store."""
        self.follow: Callable[[str, bool], None] | None = None
        """Told when a topic gets its first listener or loses its last."""

    @property
    def is_heard(self) -> bool:
        """Whether any notice at all could reach somebody."""
        return bool(self._listeners) or self.pass_on is not None

    def publish(self, topic: str) -> None:
        self.publish_here(topic)
        if self.pass_on is not None:
            self.pass_on(topic)

    def publish_here(self, topic: str) -> None:
        for listener in self._listeners.get(topic, ()):
            listener()

    def subscribe(self, topic: str, listener: Callable[[], None]) -> None:
        if topic not in self._listeners and self.follow is not None:
            self.follow(topic, True)
        self._listeners.setdefault(topic, {})[listener] = None

    def unsubscribe(self, topic: str, listener: Callable[[], None]) -> None:
        listeners = self._listeners.get(topic, {})
        listeners.pop(listener, None)
        if not listeners and self._listeners.pop(topic, None) is not None and self.follow:
            self.follow(topic, False)

    @contextlib.contextmanager
    def listening(self, *topics: str) -> Iterator[asyncio.Event]:
        """An event that any of the topics sets. Listen first and then read, to miss nothing."""
        event = asyncio.Event()
        for topic in topics:
            self.subscribe(topic, event.set)
        try:
            yield event
        finally:
            for topic in topics:
                self.unsubscribe(topic, event.set)


BOT_CHECKS_TOPIC = "bot checks"
LEAGUES_TOPIC = "leagues"


def bot_topic(bot_key: int) -> str:
    return f"bot {bot_key}"


def bot_line_topic(bot_key: int) -> str:
    """A bot must be dialled afresh."""
    return f"line {bot_key}"


def match_topic(match_key: int) -> str:
    return f"match {match_key}"


def match_end_topic(match_key: int) -> str:
    return f"end {match_key}"


def finished_topic(kind: str) -> str:
    """Some match of that kind has finished."""
    return f"finished {kind}"


def table_topic(table_key: int) -> str:
    """A table's seats and terms, and the start or end of a match at it."""
    return f"table {table_key}"


async def wait_for_change(event: asyncio.Event, seconds: float) -> None:
    """Wait that long at most, and make the event ready for the next change."""
    if not event.is_set():
        timer = asyncio.get_running_loop().call_later(seconds, event.set)
        try:
            await event.wait()
        finally:
            timer.cancel()
    event.clear()
