"""What becomes of a WebSocket whose handler fails. Litestar would close it without a word."""

import contextlib

import msgspec
from litestar.enums import ScopeType
from litestar.exceptions import HTTPException, WebSocketException
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.utils import ClientDisconnected

from arena.errors import StorageError
from arena.site.errors import REFUSALS, log_failure, sentence_of
from arena.site.sockets import TRY_AGAIN

_RETRY_MS = 2000


async def note_socket_failure(error: Exception, scope: Scope) -> None:
    if scope["type"] == ScopeType.WEBSOCKET:
        scope["state"]["failure"] = error
        if not isinstance(
            error, (*REFUSALS, HTTPException, WebSocketException, ClientDisconnected)
        ):
            log_failure(scope, error)


def with_outages_explained(app: ASGIApp) -> ASGIApp:
    """A socket that is closed for want of the database is first told so, and when to come back."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.WEBSOCKET:
            await app(scope, receive, send)
            return
        scope["state"]["send"] = send
        is_accepted = False

        async def explain(error: StorageError) -> None:
            # A page cannot learn why a handshake was refused.
            if not is_accepted:
                await send({"type": "websocket.accept", "subprotocol": None, "headers": []})
            text = msgspec.json.encode({"error": sentence_of(error), "retry_ms": _RETRY_MS})
            await send({"type": "websocket.send", "text": text.decode(), "bytes": None})
            await send({"type": "websocket.close", "code": TRY_AGAIN, "reason": None})

        async def send_or_explain(message: Message) -> None:
            nonlocal is_accepted
            is_accepted |= message["type"] == "websocket.accept"
            failure = scope["state"].get("failure")
            if message["type"] == "websocket.close" and isinstance(failure, StorageError):
                with contextlib.suppress(OSError):
                    await explain(failure)
            else:
                await send(message)

        await app(scope, receive, send_or_explain)

    return serve
