"""Stopping a server's sockets."""

from litestar import Litestar, WebSocket, websocket
from websockets.asyncio.client import connect
from websockets.frames import Frame, Opcode

from arena.cli.server.listening import WebSockets
from tests.browser import serving


@websocket("/")
async def silent(socket: WebSocket) -> None:
    await socket.accept()
    await socket.receive()


async def test_a_socket_that_its_browser_has_just_closed_does_not_break_a_stop(monkeypatch):
    made, note = [], WebSockets.connection_made
    monkeypatch.setattr(WebSockets, "connection_made", lambda s, t: made.append(s) or note(s, t))
    app = Litestar([silent], logging_config=None)
    async with serving(app) as url, connect(url.replace("http", "ws"), proxy=None) as browser:
        [served] = made
        served.data_received(Frame(Opcode.CLOSE, b"\x03\xe9").serialize(mask=True))
        served.shutdown()
        await browser.wait_closed()
        assert browser.close_code == 1001
