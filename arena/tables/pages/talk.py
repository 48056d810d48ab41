"""The WebSocket that a seated player keeps open to a room's talk."""

import contextlib
import time

import msgspec
from limits import parse
from litestar import websocket
from litestar.exceptions import WebSocketDisconnect
from litestar.params import FromPath
from msgspec import Struct

from arena.accounts.pages.identity import still_signed_in
from arena.core.changes import wait_for_change
from arena.core.context import Arena
from arena.core.errors import Forbidden, Invalid, NotFound, Refused, TooMany
from arena.site.errors import sentence_of
from arena.site.handlers import TheArena, Viewer
from arena.site.sockets import TRY_AGAIN, Socket, until_either_ends
from arena.tables.pages.talk_frames import carry_out, read_frame
from arena.tables.talk.feed import News, TalkFeed
from arena.tables.talk.presence import Disconnected, Listener, connected

NOT_SEATED = 4403
_LOOK_SECONDS = 5
"""How long a missed change notice can hold anything up."""
_PING_SECONDS = 10
_FRAMES_PER_PERSON = parse("1000/minute")


class Refusal(Struct, frozen=True, tag="refused"):
    id: str | None
    """Of the line or the voice that was refused."""
    message: str


class Ping(Struct, frozen=True, tag="ping"):
    """A page cannot see the protocol's own pings, and needs to know that the line is alive."""


@websocket("/tables/{table_id:str}/talk")
async def talk(socket: Socket, table_id: FromPath[str], arena: TheArena, viewer: Viewer) -> None:
    # Accepted first, because a page cannot learn why a handshake was refused.
    await socket.accept()
    with contextlib.suppress(WebSocketDisconnect, OSError):
        code = NOT_SEATED
        try:
            if viewer is not None:
                async with connected(arena, viewer, table_id) as listener:
                    await until_either_ends(
                        _tell(socket, arena, listener), _hear(socket, arena, listener)
                    )
        except (Forbidden, NotFound):
            pass
        except (Disconnected, TooMany):
            code = TRY_AGAIN
        await socket.close(code)


async def _tell(socket: Socket, arena: Arena, listener: Listener) -> None:
    feed = TalkFeed(arena, listener)
    pinged_at = time.monotonic()
    with arena.changes.listening(*feed.topics) as changed:
        while True:
            news = await feed.advance()
            if not await still_signed_in(socket):
                return
            for frame in news:
                await _send(socket, frame)
            if time.monotonic() - pinged_at > _PING_SECONDS:
                pinged_at = time.monotonic()
                await _send(socket, Ping())
            await wait_for_change(changed, _LOOK_SECONDS)


async def _hear(socket: Socket, arena: Arena, listener: Listener) -> None:
    while True:
        text = await socket.receive_text()
        arena.rates.spend(_FRAMES_PER_PERSON, "talk frame", listener.person.key)
        if not await still_signed_in(socket):
            return
        frame = None
        try:
            frame = read_frame(text)
            await carry_out(arena, listener, frame)
        except Disconnected:
            raise
        except (Invalid, Refused, TooMany) as error:
            await _send(socket, Refusal(getattr(frame, "id", None), sentence_of(error)))


async def _send(socket: Socket, frame: News | Refusal | Ping) -> None:
    await socket.send_text(msgspec.json.encode(frame).decode())
