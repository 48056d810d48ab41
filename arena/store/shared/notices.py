"""Change notices between the processes that share a database, by LISTEN and NOTIFY.

Each topic has a channel, so a process is sent only the notices that something in it waits for.
"""

import asyncio
import contextlib
import hashlib
import socket
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psycopg

from arena.store.shared.direct import Direct

# Under load, notices then travel in batches. The first after a quiet spell leaves at once.
_GAP_SECONDS = 0.005
# Many topics are waited for again and again, with short breaks.
_LINGER_SECONDS = 1.0
_RECONNECT_SECONDS = 0.5
_LAST_WORDS_SECONDS = 1.0


class Notices:
    """`on_topic` is also called once a topic is listened for, as a notice may have been missed."""

    def __init__(self, direct: Direct, on_topic: Callable[[str], None]) -> None:
        self._direct = direct
        self._on_topic = on_topic
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="store-notices")
        self._followed: set[str] = set()
        self._newly_followed: set[str] = set()
        self._dropped_at: dict[str, float] = {}
        self._listened: dict[str, str] = {}
        """Topics, by channel."""
        self._own_pid = 0
        self._unsent: set[str] = set()
        self._has_work = asyncio.Event()
        self._all_sent = asyncio.Event()
        self._all_sent.set()

    def send(self, topic: str) -> None:
        self._unsent.add(topic)
        self._has_work.set()
        self._all_sent.clear()

    def follow(self, topic: str, is_wanted: bool) -> None:
        if not is_wanted:
            self._followed.discard(topic)
            self._newly_followed.discard(topic)
            self._dropped_at[topic] = time.monotonic()
            return
        self._followed.add(topic)
        self._dropped_at.pop(topic, None)
        if _channel(topic) not in self._listened:
            self._newly_followed.add(topic)
            self._has_work.set()

    @contextlib.asynccontextmanager
    async def exchanging(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._keep_exchanging())
        try:
            yield
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._all_sent.wait(), _LAST_WORDS_SECONDS)
        finally:
            task.cancel()
            await asyncio.wait([task])
            self._thread.shutdown()

    async def _keep_exchanging(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            with contextlib.suppress(psycopg.Error, OSError):
                connection = await loop.run_in_executor(self._thread, self._direct.connection)
                self._own_pid = await loop.run_in_executor(self._thread, _prepare, connection)
                self._listened, self._newly_followed = {}, set(self._followed)
                # A copy, since the driver closes its own as soon as the connection is lost.
                with socket.socket(fileno=socket.dup(connection.fileno())) as arrivals:
                    while True:
                        self._has_work.clear()
                        has_sent = await self._send_batch(connection)
                        self._hear(connection)
                        await (asyncio.sleep(_GAP_SECONDS) if has_sent else self._wait(arrivals))
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _send_batch(self, connection: psycopg.Connection[Any]) -> bool:
        """False if there was nothing to say."""
        topics, self._unsent = self._unsent, set()
        new, self._newly_followed = self._newly_followed, set()
        statements = [f"UNLISTEN {channel}" for channel in self._let_go()]
        statements += (f"LISTEN {_channel(topic)}" for topic in new)
        statements += (f"NOTIFY {_channel(topic)}" for topic in topics)
        if not statements:
            return False
        self._listened.update((_channel(topic), topic) for topic in new)
        try:
            await asyncio.get_running_loop().run_in_executor(
                self._thread, lambda: connection.execute(";".join(statements), prepare=False)
            )
        except psycopg.Error:
            self._unsent |= topics
            raise
        if not self._unsent:
            self._all_sent.set()
        for topic in new:
            self._on_topic(topic)
        return True

    def _let_go(self) -> Iterator[str]:
        """The channels that nothing has wanted for a while."""
        until = time.monotonic() - _LINGER_SECONDS
        while self._dropped_at and self._dropped_at[topic := next(iter(self._dropped_at))] <= until:
            del self._dropped_at[topic]
            if self._listened.pop(channel := _channel(topic), None) is not None:
                yield channel

    def _hear(self, connection: psycopg.Connection[Any]) -> None:
        notices = list(connection.notifies(timeout=0))
        for channel in {n.channel for n in notices if n.pid != self._own_pid}:
            if (topic := self._listened.get(channel)) is not None:
                self._on_topic(topic)

    async def _wait(self, arrivals: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        loop.add_reader(arrivals, self._has_work.set)
        timer = loop.call_later(_LINGER_SECONDS, self._has_work.set)
        try:
            await self._has_work.wait()
        finally:
            timer.cancel()
            loop.remove_reader(arrivals)


def _prepare(connection: psycopg.Connection[Any]) -> int:
    """Returns the process id that our own notices come back with."""
    # Commits with notices take turns in the whole database, so none of them may wait for the disk.
    connection.execute("UNLISTEN *; SET synchronous_commit = off")
    return int(connection.execute("SELECT pg_backend_pid()").fetchall()[0][0])


def _channel(topic: str) -> str:
    """A topic may be any text, and a channel is a name of under 64 bytes."""
    return f"arena_{hashlib.blake2b(topic.encode(), digest_size=8).hexdigest()}"
