"""A person's one connection to a table: its frames, their moves and, in a room, the talk.

Besides what every live connection sends, `{"talk": [...]}` is for those who are seated, and
`{"refused": "why"}` answers a move that was not taken. One that was is answered by its frame.
A rematch is answered by `{"rematch": "taken"}`, or by `"post"`: its form will say what is wrong.
"""

from contextlib import suppress

from limits import parse
from litestar import websocket
from litestar.params import FromPath
from msgspec import Struct

from arena.core.changes import table_topic, wait_for_change
from arena.core.context import Arena
from arena.core.errors import Forbidden
from arena.core.person import Person
from arena.errors import StorageError
from arena.matches.moves import make_move
from arena.site.addresses import client_address, site_url
from arena.site.errors import REFUSALS, log_failure, move_not_taken, sentence_of
from arena.site.handlers import TheArena, Viewer
from arena.site.sockets import TRY_AGAIN, Socket, until_either_ends
from arena.tables.changes import ask_rematch
from arena.tables.pages.live.following import TableFollower
from arena.tables.pages.live.streaming import accepted, require_session, seen_by, send, send_frames
from arena.tables.pages.socket_frames import Move, Rematch, carry_out, read_frame
from arena.tables.pages.tables import at_table
from arena.tables.talk.feed import TalkFeed
from arena.tables.talk.presence import Disconnected, Listener, connected, not_seated
from arena.tables.talk.voice import lose_voice

_LOOK_SECONDS = 10
"""How long a missed change notice can hold talk up."""
_TALK_PER_PERSON = parse("1000/minute")


class Refusal(Struct, frozen=True, tag="refused"):
    id: str | None
    """Of the line or the voice that was refused."""
    message: str


class Unseated(Struct, frozen=True, tag="unseated"):
    """No talk follows, until a seat is taken again."""


@websocket("/tables/{table_id:str}/live")
async def table_socket(
    socket: Socket, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> None:
    follower = TableFollower(arena, viewer, table_id, site_url(socket), seen_by(socket))
    async with accepted(socket, viewer), connected(arena, viewer, table_id) as listener:
        try:
            await until_either_ends(
                send_frames(arena, socket, follower, rest_seconds=0),
                _hear(socket, arena, viewer, table_id, listener),
                *([_tell(socket, arena, listener)] if listener else []),
            )
        except Disconnected:
            await socket.close(TRY_AGAIN)


async def _hear(
    socket: Socket, arena: Arena, viewer: Person | None, table_id: str, listener: Listener | None
) -> None:
    sender = client_address(socket) if viewer is None else viewer.key
    while True:
        text = await socket.receive_text()
        await require_session(socket)
        frame = None
        try:
            frame = read_frame(text)
            if isinstance(frame, Move):
                await _move(socket, arena, viewer, frame)
                continue
            if isinstance(frame, Rematch):
                is_taken = await _rematch(arena, viewer, table_id)
                await send(socket, {"rematch": "taken" if is_taken else "post"})
            elif listener is None:
                raise not_seated()
            else:
                await carry_out(arena, listener, frame)
        except Disconnected:
            raise
        except REFUSALS as error:
            await send(socket, {"talk": [Refusal(getattr(frame, "id", None), sentence_of(error))]})
        # Moves have their own limit. Past this one, the connection is closed.
        arena.rates.spend(_TALK_PER_PERSON, "talk frame", sender)


async def _move(socket: Socket, arena: Arena, viewer: Person | None, move: Move) -> None:
    try:
        await make_move(arena, at_table(viewer), move.match, move.after, move.action)
    except REFUSALS as error:
        await send(socket, {"refused": sentence_of(error)})
    except StorageError as error:
        log_failure(socket.scope, error)
        await send(socket, {"refused": move_not_taken()})


async def _rematch(arena: Arena, viewer: Person | None, table_id: str) -> bool:
    if not arena.capacity.is_swamped:
        with suppress(*REFUSALS, StorageError):
            await ask_rematch(arena, at_table(viewer), table_id)
            return True
    return False


async def _tell(socket: Socket, arena: Arena, listener: Listener) -> None:
    """Seats are taken and lost while a connection lasts."""
    # The page may have been drawn before its seat was lost.
    is_told = False
    with arena.changes.listening(table_topic(listener.table_key)) as changed:
        while True:
            if await _tell_while_seated(socket, arena, listener):
                await lose_voice(arena, listener)
                is_told = False
            if not is_told:
                is_told = True
                await send(socket, {"talk": [Unseated()]})
            await wait_for_change(changed, _LOOK_SECONDS)


async def _tell_while_seated(socket: Socket, arena: Arena, listener: Listener) -> bool:
    """Returns whether they had a seat at all."""
    feed, was_seated = TalkFeed(arena, listener), False
    with arena.changes.listening(*feed.topics) as changed:
        while True:
            if listener.key not in arena.listeners:
                raise Disconnected("the connection was lost")
            try:
                news = await feed.advance()
            except Forbidden:
                return was_seated
            was_seated = True
            if news:
                await require_session(socket)
                await send(socket, {"talk": news})
            await wait_for_change(changed, _LOOK_SECONDS)
