"""What a browser sends and holds open at a table, done cheaply enough for a thousand at once."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from urllib.parse import urlencode

from msgspec import Struct, json
from websockets.asyncio.client import ClientConnection, connect

_AFTER = re.compile(r'name="after" value="(\d+)"')
_OFFERED = re.compile(r'name="action" value="([\w-]+)"(?! disabled)')
_HEADER = re.compile(r"\r\n([\w-]+): ([^\r]*)")


class Frame(Struct):
    html: str
    match: str = ""
    my_turn: bool = False


class _Message(Struct):
    frames: list[Frame]


class Visitor:
    def __init__(self, port: int, address: str, cookie: str = "") -> None:
        self._port = port
        # As if behind a proxy, since the server limits what any one address may do.
        self._headers = {"X-Forwarded-For": address, "Sec-Fetch-Site": "same-origin"}
        if cookie:
            self._headers["Cookie"] = cookie
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.frame = Frame("")
        self.entries = 0
        """How many entries of its match led to the latest frame."""
        self._news = asyncio.Event()

    @property
    def offered(self) -> list[str]:
        return _OFFERED.findall(self.frame.html) if self.frame.my_turn else []

    @property
    def _preamble(self) -> str:
        headers = "".join(f"{name}: {value}\r\n" for name, value in self._headers.items())
        return f"HTTP/1.1\r\nHost: 127.0.0.1:{self._port}\r\n{headers}"

    async def load(self, path: str) -> None:
        head = await self._exchange(f"GET {path} {self._preamble}\r\n")
        if not head.startswith("HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {head.splitlines()[0]}")
        await self._streams[0].readexactly(int(dict(_HEADER.findall(head))["content-length"]))

    @contextlib.asynccontextmanager
    async def on_page(self, path: str) -> AsyncIterator[None]:
        """Loads a page that has one live connection, and holds that."""
        await self.load(path)
        async with self._connect(f"{path}/live") as live, asyncio.TaskGroup() as listening:
            watching = listening.create_task(self._watch(live))
            await self.next_frame()
            yield
            watching.cancel()

    async def post(self, path: str, **fields: object) -> str:
        """Returns where the answer sends the browser. Any other answer is an error."""
        body = urlencode(fields)
        head = await self._exchange(
            f"POST {path} {self._preamble}"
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
    async def at_table(self, path: str) -> AsyncIterator[None]:
        """Holds the two connections that a room's page does: the table's and the talk's."""
        async with (
            self._connect(f"{path}/live") as live,
            self._connect(f"{path}/talk") as talk,
            asyncio.TaskGroup() as listening,
        ):
            tasks = [listening.create_task(each) for each in (self._watch(live), _ignore(talk))]
            yield
            for task in tasks:
                task.cancel()
            self._hang_up()

    async def next_frame(self) -> None:
        self._news.clear()
        await self._news.wait()

    def _connect(self, path: str) -> connect:
        url = f"ws://127.0.0.1:{self._port}{path}"
        return connect(
            url, additional_headers=self._headers, proxy=None, ping_interval=None, open_timeout=60
        )

    async def _watch(self, live: ClientConnection) -> None:
        while True:
            if frames := json.decode(await live.recv(decode=False), type=_Message).frames:
                self.frame = frames[-1]
                self.entries = int(after[1]) if (after := _AFTER.search(self.frame.html)) else 0
                self._news.set()

    async def _exchange(self, request: str) -> str:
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


async def _ignore(connection: ClientConnection) -> None:
    while True:
        await connection.recv(decode=False)
