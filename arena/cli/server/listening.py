"""Serving HTTP on a port, until told to stop."""

import contextlib
import logging
import signal
import socket
from collections.abc import Callable, Iterator
from types import FrameType

import uvicorn
from litestar import Litestar
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from arena.errors import ArenaError
from arena.operations.pages.monitoring import announce_stop
from arena.settings import Settings

_SHUTDOWN_SECONDS = 2
_MAX_SOCKET_MESSAGE_BYTES = 32 * 1024
_STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]

_log = logging.getLogger(__name__)


def listen(host: str, port: int, port_flag: str = "--port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise ArenaError(
            f"cannot listen on {host}:{port}: {cause}; see --host and {port_flag}"
        ) from None
    # Accepted sockets inherit this. Without it, small replies wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def on_stop_signal(handle: Callable[[int, FrameType | None], object]) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, handle)


class WebSockets(WebSocketsSansIOProtocol):
    def send_receive_event_to_app(self) -> None:
        # Uvicorn stops reading after every message, at two system calls a move, unless it
        # believes that it has already. A second unread message is early enough.
        self.read_paused = self.queue.empty()
        super().send_receive_event_to_app()

    def shutdown(self) -> None:
        # Uvicorn would fail on one that its browser has only just closed, and stop no further.
        if not self.transport.is_closing():
            super().shutdown()


class Server(uvicorn.Server):
    def __init__(self, app: Litestar, settings: Settings) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                lifespan="off",
                log_config=None,
                access_log=False,
                server_header=False,
                forwarded_allow_ips=list(settings.trusted_proxies),
                ws=WebSockets,
                ws_max_size=_MAX_SOCKET_MESSAGE_BYTES,
                # A compressor for each connection costs far more memory than its frames save.
                ws_per_message_deflate=False,
                timeout_lame_duck=settings.drain_seconds,
                timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            )
        )
        self._app = app

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        # Uvicorn would raise the signal again once it has stopped, cutting our own clean-up short.
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        _log.info("stopping")
        announce_stop(self._app)
        await super().shutdown(sockets)
