"""The live connection.

Each message is `{"frames": [...]}`, and an empty list is a heartbeat. `{"error": "why"}` is the
last message of a connection that was refused, and may add `retry_ms`, the wait before the next.
A table's connection carries more, both ways: see `table_socket`.
"""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from functools import lru_cache
from time import monotonic

import msgspec
from litestar.exceptions import WebSocketDisconnect
from msgspec.structs import replace

from arena.accounts.pages.identity import still_signed_in
from arena.core.changes import wait_for_change
from arena.core.context import Arena
from arena.core.errors import NotFound, Refused, TooMany
from arena.core.person import Person
from arena.site.addresses import client_address
from arena.site.errors import sentence_of
from arena.site.sockets import Socket, send_text, until_either_ends
from arena.tables.pages.live.following import Follower, Seen
from arena.tables.pages.live.frames import Frame

MAX_PER_PERSON = 20
MAX_PER_ADDRESS = 500
HEARTBEAT_SECONDS = 5.0
"""How often the store is read with no notice of a change, and the browser told that we are here."""
SIGNED_OUT = 4401
_NO_FRAME = Frame(html="")


class SignedOut(Exception):
    """The connection's viewer has been signed out, suspended or deleted."""


async def stream(
    arena: Arena, socket: Socket, viewer: Person | None, follower: Follower, rest_seconds: float
) -> None:
    """Send a follower's frames until the browser goes, reading at most once in `rest_seconds`."""
    async with accepted(socket, viewer):
        sending = send_frames(arena, socket, follower, rest_seconds)
        await until_either_ends(sending, _hang_up_of(socket))


@contextlib.asynccontextmanager
async def accepted(socket: Socket, viewer: Person | None) -> AsyncIterator[None]:
    """A refusal within the block is the connection's last message."""
    await socket.accept()
    # Sending to a browser that has just gone raises the server's own kind of `OSError`.
    with contextlib.suppress(WebSocketDisconnect, OSError):
        try:
            with _counted(socket, viewer):
                yield
        except SignedOut:
            await socket.close(SIGNED_OUT)
        except (NotFound, Refused, TooMany) as error:
            await send(socket, {"error": sentence_of(error)})
            await socket.close()


async def require_session(socket: Socket) -> None:
    if not await still_signed_in(socket):
        raise SignedOut
    socket.scope["state"]["session_checked_at"] = monotonic()


async def send(socket: Socket, message: object) -> None:
    await send_text(socket, msgspec.json.encode(message).decode())


def seen_by(socket: Socket) -> Seen | None:
    """From the query `?match=ID&index=N`. A browser that says nothing clear gets the present."""
    query = socket.query_params
    index = query.get("index", "")
    if not (index.isascii() and index.isdigit() and len(index) < 10):
        return None
    return Seen(query.get("match", ""), int(index))


async def _hang_up_of(socket: Socket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass


async def send_frames(
    arena: Arena, socket: Socket, follower: Follower, rest_seconds: float
) -> None:
    state, last = socket.scope["state"], _NO_FRAME
    sent_at = state["session_checked_at"] = monotonic()
    while True:
        topics = follower.topics
        with arena.changes.listening(*topics) as changed:
            while follower.topics == topics:
                if monotonic() - state["session_checked_at"] >= HEARTBEAT_SECONDS:
                    await require_session(socket)
                frames = await follower.news()
                if frames or monotonic() - sent_at >= HEARTBEAT_SECONDS / 2:
                    await send_text(socket, _message_of(_Step(last, *frames)))
                    last, sent_at = frames[-1] if frames else last, monotonic()
                if follower.topics == topics:
                    if rest_seconds:
                        await asyncio.sleep(rest_seconds)
                    await wait_for_change(changed, HEARTBEAT_SECONDS)


class _Step:
    """From the frame that a browser has through those that it lacks. Spectators take the same."""

    def __init__(self, *frames: Frame) -> None:
        self.frames = frames
        self._identities = tuple(map(id, frames))

    def __hash__(self) -> int:
        return hash(self._identities)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Step) and self._identities == other._identities


@lru_cache(maxsize=32)
def _message_of(step: _Step) -> str:
    had, frames = step.frames[0].parts.get, []
    for frame in step.frames[1:]:
        changed = {name: text for name, text in frame.parts.items() if had(name) != text}
        frames.append(replace(frame, parts=changed))
        had = frame.parts.get
    return msgspec.json.encode({"frames": frames}).decode()


@contextlib.contextmanager
def _counted(socket: Socket, viewer: Person | None) -> Iterator[None]:
    """Each process counts its own connections, as it does for rate limits."""
    held: Counter[Hashable] = socket.app.state.setdefault("live_connections", Counter())
    caps: dict[Hashable, int] = {client_address(socket): MAX_PER_ADDRESS}
    if viewer is not None:
        caps[viewer.key] = MAX_PER_PERSON
    if any(held[who] >= cap for who, cap in caps.items()):
        raise TooMany("too many tables are open at once: close some tabs", 10)
    held.update(caps.keys())
    try:
        yield
    finally:
        for who in caps:
            held[who] -= 1
            if not held[who]:
                del held[who]
