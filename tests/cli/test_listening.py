"""Reading and stopping a server's sockets."""

from litestar import Litestar, WebSocket, websocket
from websockets.asyncio.client import connect
from websockets.frames import Frame, Opcode

from arena.cli.server.listening import WebSockets
from tests.browser import serving


@websocket("/")
async def silent(socket: WebSocket) -> None:
    await socket.accept()
    await socket.receive()


@websocket("/")
async def echo(socket: WebSocket) -> None:
    await socket.accept()
    async for text in socket.iter_data():
        await socket.send_text(text)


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


async def test_a_socket_is_read_no_faster_than_its_messages_are_taken(monkeypatch):
    made, note = [], WebSockets.connection_made
    monkeypatch.setattr(WebSockets, "connection_made", lambda s, t: made.append(s) or note(s, t))
    app = Litestar([echo], logging_config=None)
    async with serving(app) as url, connect(url.replace("http", "ws"), proxy=None) as browser:
        [served], reading = made, []
        for text in (b"one", b"two", b"three"):
            served.data_received(Frame(Opcode.TEXT, text).serialize(mask=True))
            reading.append(served.transport.is_reading())
        assert reading == [True, False, False]
        await browser.send("four")
        assert [await browser.recv() for _ in range(4)] == ["one", "two", "three", "four"]
