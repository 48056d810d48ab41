"""What the site's WebSockets have in common."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from litestar import WebSocket

from arena.core.tasks import stop_all

TRY_AGAIN = 1013

Socket = WebSocket[Any, Any, Any]


async def send_text(socket: Socket, text: str) -> None:
    """Straight to the server, past the layers of middleware, which want nothing of a message."""
    await socket.scope["state"]["send"]({"type": "websocket.send", "text": text})


async def until_either_ends(*directions: Coroutine[Any, Any, None]) -> None:
    """The first to end or to fail stops the other."""
    tasks = [asyncio.create_task(direction) for direction in directions]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await stop_all(tasks)
    try:
        done.pop().result()
    finally:
        # An error refers to this call and its task to the error, a cycle that would keep a match.
        del tasks, done
