"""What a browser's scripts send and hold open, done cheaply enough for thousands at once."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from time import monotonic
from urllib.parse import urlencode

from msgspec import Struct, json
from websockets.client import ClientProtocol
from websockets.frames import Opcode
from websockets.http11 import Response
from websockets.uri import parse_uri

_AFTER = re.compile(r'name="after" value="(\d+)"')
_OFFERED = re.compile(r'name="action" value="([\w-]+)"(?! disabled)')
_HEADER = re.compile(r"\r\n([\w-]+): ([^\r]*)")
_MARK = re.compile(r"<#(\w+)>")


class Frame(Struct):
    html: str
    parts: dict[str, str] = {}
    match: str = ""
    index: int = -1
    my_turn: bool = False


class _Message(Struct):
    frames: list[Frame] = []
    refused: str = ""
    error: str = ""
    rematch: str = ""


_MESSAGE = json.Decoder(_Message)


class _Line(asyncio.Protocol):
    """A WebSocket with no task of its own."""

    def __init__(self, url: str, headers: dict[str, str], visitor: "Visitor") -> None:
        self._socket = ClientProtocol(parse_uri(url), max_size=None)
        self._headers = headers
        self._visitor = visitor

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport = transport
        request = self._socket.connect()
        request.headers.update(self._headers)
        self._socket.send_request(request)
        self._flush()

    def data_received(self, data: bytes) -> None:
        self._socket.receive_data(data)
        for event in self._socket.events_received():
            if not isinstance(event, Response) and event.opcode is Opcode.TEXT:
                self._visitor.take(event.data)
        self._flush()

    def connection_lost(self, error: Exception | None) -> None:
        self._visitor.lose(self)

    def send(self, message: object) -> None:
        self._socket.send_text(json.encode(message))
        self._flush()

    def _flush(self) -> None:
        if data := b"".join(self._socket.data_to_send()):
            self.transport.write(data)


class Visitor:
    def __init__(self, port: int, address: str, cookie: str = "", language: str = "en") -> None:
        self._port = port
        # As if behind a proxy, since the server limits what any one address may do.
        self._headers = {"X-Forwarded-For": address, "Sec-Fetch-Site": "same-origin"}
        self._headers |= {"Accept-Language": language, "Accept-Encoding": "gzip"}
        if cookie:
            self._headers["Cookie"] = cookie
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._line: _Line | None = None
        self._parts: dict[str, str] = {}
        self._failure = self._rematch = ""
        self._news = asyncio.Event()
        self.frame = Frame("")
        self.frame_at = 0.0
        self.bytes_received = 0
        self.waits = 0
        """How often a busy server has told it to come back later."""

    @property
    def html(self) -> str:
        """Of the latest frame, with its parts filled in."""
        return self._filled(self.frame.html)

    @property
    def entries(self) -> int:
        """How many entries of its match led to the latest frame."""
        return int(after[1]) if (after := _AFTER.search(self._parts.get("after", ""))) else 0

    @property
    def offered(self) -> list[str]:
        return _OFFERED.findall(self.html) if self.frame.my_turn else []

    async def load(self, path: str, *, by_script: bool = False) -> bytes:
        """Returns the body as it was sent, which may be compressed."""
        purpose = "Sec-Fetch-Dest: empty\r\n" * by_script
        head = await self._exchange(f"GET {path} {self._preamble}{purpose}\r\n")
        if not head.startswith("HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {head.splitlines()[0]}")
        length = int(dict(_HEADER.findall(head))["content-length"])
        return await self._streams[0].readexactly(length)

    async def post(self, path: str, **fields: object) -> str:
        """Returns where the answer sends the browser. Any other answer is an error."""
        body = urlencode(fields, doseq=True)
        head = await self._exchange(
            f"POST {path} {self._preamble}Sec-Fetch-Dest: empty\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}"
        )
        if not head.startswith("HTTP/1.1 303"):
            raise RuntimeError(f"{path}: {head.splitlines()[0]}")
        answer = dict(_HEADER.findall(head))
        if "set-cookie" in answer:
            self._headers["Cookie"] = answer["set-cookie"].partition(";")[0]
        return answer["location"]

    @contextlib.asynccontextmanager
    async def on_page(self, path: str) -> AsyncIterator[None]:
        """Loads a page, and holds its live connection."""
        await self.load(path)
        line = _Line(f"ws://127.0.0.1:{self._port}{path}/live", self._headers, self)
        self._line, self._parts, self.frame = line, {}, Frame("")
        await asyncio.get_running_loop().create_connection(lambda: line, "127.0.0.1", self._port)
        try:
            while not self.frame.html:
                await self.next_frame()
            yield
        finally:
            self._line = None
            line.transport.close()
            self._hang_up()

    def move(self, after: int, action: str) -> None:
        self._line.send(
            {"type": "move", "match": self.frame.match, "after": after, "action": action}
        )

    async def rematch(self, table_path: str) -> None:
        self._rematch = ""
        self._line.send({"type": "rematch"})
        while not self._rematch:
            await self.next_frame()
        if self._rematch == "post":
            await self.post(f"{table_path}/rematch")

    async def next_frame(self) -> None:
        """Raises if a move was refused or the connection lost."""
        if not self._failure:
            self._news.clear()
            await self._news.wait()
        if self._failure:
            raise RuntimeError(self._failure)

    def take(self, data: bytes) -> None:
        message = _MESSAGE.decode(data)
        self.bytes_received += len(data)
        for frame in message.frames:
            self._parts |= frame.parts
            self.frame, self.frame_at = frame, monotonic()
        self._failure = self._failure or message.refused or message.error
        self._rematch = message.rematch or self._rematch
        if message.frames or message.rematch or self._failure:
            self._news.set()

    def lose(self, line: _Line) -> None:
        if line is self._line:
            self._failure = self._failure or "the server closed a connection"
            self._news.set()

    def _filled(self, text: str) -> str:
        return _MARK.sub(lambda mark: self._filled(self._parts[mark[1]]), text)

    @property
    def _preamble(self) -> str:
        headers = "".join(f"{name}: {value}\r\n" for name, value in self._headers.items())
        return f"HTTP/1.1\r\nHost: 127.0.0.1:{self._port}\r\n{headers}"

    async def _exchange(self, request: str) -> str:
        while (head := await self._ask(request)).startswith("HTTP/1.1 503"):
            self.waits += 1
            self._hang_up()
            await asyncio.sleep(float(dict(_HEADER.findall(head))["retry-after"]))
        return head

    async def _ask(self, request: str) -> str:
        # Like a browser, it sends again if a connection that it had kept turns out to be closed.
        if self._streams is not None:
            with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
                return await self._send(request)
        self._hang_up()
        self._streams = await asyncio.open_connection("127.0.0.1", self._port)
        return await self._send(request)

    async def _send(self, request: str) -> str:
        reader, writer = self._streams
        writer.write(request.encode())
        return (await reader.readuntil(b"\r\n\r\n")).decode()

    def _hang_up(self) -> None:
        if self._streams is not None:
            self._streams[1].close()
            self._streams = None
