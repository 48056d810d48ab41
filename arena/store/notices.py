"""Change notices between the processes that share a database, by LISTEN and NOTIFY."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from typing import Any

import psycopg

from arena.settings import DatabaseUrl
from arena.store.shared import conninfo

_CHANNEL = "arena_changes"
# NOTIFY holds under 8,000 bytes.
_PAYLOAD_BYTES = 7000
# Under load, notices then travel in batches. The first after a quiet spell leaves at once.
_GAP_SECONDS = 0.005
_RECONNECT_SECONDS = 0.5
_LAST_WORDS_SECONDS = 1.0


class Notices:
    def __init__(self, url: DatabaseUrl) -> None:
        self._conninfo = conninfo(url)
        self._origin = secrets.token_hex(8)
        self._unsent: set[str] = set()
        self._has_unsent = asyncio.Event()
        self._all_sent = asyncio.Event()
        self._all_sent.set()

    def send(self, topic: str) -> None:
        self._unsent.add(topic)
        self._has_unsent.set()
        self._all_sent.clear()

    @contextlib.asynccontextmanager
    async def exchanging(
        self, on_topic: Callable[[str], None], on_gap: Callable[[], None]
    ) -> AsyncIterator[None]:
        """`on_gap` is called whenever listening begins, since notices may have been missed."""
        tasks = [
            asyncio.create_task(self._keep_sending()),
            asyncio.create_task(self._keep_listening(on_topic, on_gap)),
        ]
        try:
            yield
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._all_sent.wait(), _LAST_WORDS_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _keep_sending(self) -> None:
        while True:
            await self._has_unsent.wait()
            with contextlib.suppress(psycopg.Error):
                async with await self._connect() as connection:
                    await connection.execute("SET synchronous_commit = off")
                    while await self._has_unsent.wait():
                        await self._send_batch(connection)
                        await asyncio.sleep(_GAP_SECONDS)
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _send_batch(self, connection: psycopg.AsyncConnection[Any]) -> None:
        topics, self._unsent = self._unsent, set()
        try:
            for payload in _payloads(self._origin, topics):
                await connection.execute("SELECT pg_notify(%s, %s)", (_CHANNEL, payload))
        except psycopg.Error:
            self._unsent |= topics
            raise
        if not self._unsent:
            self._has_unsent.clear()
            self._all_sent.set()

    async def _keep_listening(
        self, on_topic: Callable[[str], None], on_gap: Callable[[], None]
    ) -> None:
        while True:
            with contextlib.suppress(psycopg.Error):
                async with await self._connect() as connection:
                    await connection.execute(f"LISTEN {_CHANNEL}")
                    on_gap()
                    async for notice in connection.notifies():
                        origin, *topics = notice.payload.split("\n")
                        for topic in topics if origin != self._origin else ():
                            on_topic(topic)
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _connect(self) -> psycopg.AsyncConnection[Any]:
        return await psycopg.AsyncConnection.connect(self._conninfo, autocommit=True)


def _payloads(origin: str, topics: Iterable[str]) -> Iterator[str]:
    payload = origin
    for topic in topics:
        if len(payload) + len(topic) > _PAYLOAD_BYTES:
            yield payload
            payload = origin
        payload += f"\n{topic}"
    yield payload
