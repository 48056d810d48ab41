"""The live connection. It only sends: moves and all else are posted as forms.

Each message is `{"frames": [...]}`, and an empty list is a heartbeat. `{"error": "why"}` is the
last message of a connection that was refused, and may add `retry_ms`, the wait before the next.
"""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Hashable, Iterator

import msgspec
from litestar.exceptions import WebSocketDisconnect

from arena.accounts.pages.identity import still_signed_in
from arena.core.changes import wait_for_change
from arena.core.context import Arena
from arena.core.errors import NotFound, Refused, TooMany
from arena.core.person import Person
from arena.site.addresses import client_address
from arena.site.errors import sentence_of
from arena.site.sockets import Socket, until_either_ends
from arena.tables.pages.live.following import Follower, Seen

MAX_PER_PERSON = 20
MAX_PER_ADDRESS = 500
HEARTBEAT_SECONDS = 5.0
"""How often the store is read with no notice of a change, and the browser told that we are here."""
SIGNED_OUT = 4401


async def stream(
    arena: Arena, socket: Socket, viewer: Person | None, follower: Follower, rest_seconds: float
) -> None:
    """Send a follower's frames until the browser goes, reading at most once in `rest_seconds`."""
    await socket.accept()
    # Sending to a browser that has just gone raises the server's own kind of `OSError`.
    with contextlib.suppress(WebSocketDisconnect, OSError):
        try:
            with _counted(socket, viewer):
                sending = _send(arena, socket, follower, rest_seconds)
                await until_either_ends(sending, _hang_up_of(socket))
        except (NotFound, Refused, TooMany) as error:
            await socket.send_json({"error": sentence_of(error)})
            await socket.close()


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


async def _send(arena: Arena, socket: Socket, follower: Follower, rest_seconds: float) -> None:
    now = asyncio.get_running_loop().time
    sent_at = checked_at = now()
    while True:
        topics = follower.topics
        with arena.changes.listening(*topics) as changed:
            while follower.topics == topics:
                if now() - checked_at >= HEARTBEAT_SECONDS:
                    checked_at = now()
                    if not await still_signed_in(socket):
                        await socket.close(SIGNED_OUT)
                        return
                frames = await follower.news()
                if frames or now() - sent_at >= HEARTBEAT_SECONDS / 2:
                    await socket.send_text(msgspec.json.encode({"frames": frames}).decode())
                    sent_at = now()
                if follower.topics == topics:
                    if rest_seconds:
                        await asyncio.sleep(rest_seconds)
                    await wait_for_change(changed, HEARTBEAT_SECONDS)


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
