"""Reaching submitted bots: one queue to each, and an address checked at every connection."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from sqlmodel import Session

from arena.competition.names import name_key
from arena.errors import ArenaError, quoted
from arena.protocol.messages import Description, Notice, Turn
from arena.referee.ports import Answer
from arena.seats.addresses import Target, parse_address, resolve
from arena.seats.guard import AddressGuard
from arena.seats.line import CallFailed, Line
from arena.seats.remote import RemoteBot, describe
from arena.store.bots import name_of, owner_is_suspended
from arena.store.database import Database
from arena.store.tables import BotRow

# A host that scales to zero takes the connection and makes us wait. One that refuses it is down.
_REFUSED_SECONDS = 1.0


class Greeting(Struct, frozen=True):
    description: Description
    round_trip_ms: int


class SubmittedBot:
    """A `Bot` whose late turns say how much of the time the network takes."""

    def __init__(self, remote: RemoteBot) -> None:
        self.remote = remote
        self.round_trip_ms: int | None = None

    @property
    def listens(self) -> bool:
        return self.remote.listens

    async def wake(self) -> Description:
        return await self.remote.wake()

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        answer = await self.remote.decide(turn, urgent=urgent)
        if answer.fault == "late" and self.round_trip_ms is not None:
            network = f"; the way there and back takes about {self.round_trip_ms} ms of that"
            return replace(answer, note=answer.note + network)
        return answer

    def notify(self, notice: Notice) -> None:
        self.remote.notify(notice)


class BotLines:
    def __init__(self, database: Database, guard: AddressGuard, wake_seconds: float) -> None:
        self.guard = guard
        self._database = database
        self._wake_seconds = wake_seconds
        self._bots: dict[int, tuple[SubmittedBot, Line]] = {}

    def bot(self, key: int) -> SubmittedBot:
        """The bot as matches play it. Nothing is dialled until it is asked something."""
        if key not in self._bots:
            line = Line(partial(self._locate, key))
            self._bots[key] = SubmittedBot(RemoteBot(line, self._wake_seconds)), line
        return self._bots[key][0]

    async def hang_up(self, key: int) -> None:
        """Its address or its secret has changed."""
        if key in self._bots:
            await self._bots[key][1].hang_up()

    @contextlib.asynccontextmanager
    async def own_line(self, key: int, *, with_secret: bool = True) -> AsyncIterator[Line]:
        """A connection outside the bot's queue, which also reaches an address not yet proved."""
        line = Line(partial(self._locate, key, proving=True, with_secret=with_secret))
        try:
            yield line
        finally:
            await line.hang_up()

    async def greet(self, key: int) -> Greeting:
        """Wake the bot and see whose it is. Raises `ArenaError` with the cause, for its owner."""

        def owner_to_prove(session: Session) -> str | None:
            row = session.get_one(BotRow, key)
            return None if row.address is None else name_of(session, row.owner_id)

        owner, loop = await self._database.read(owner_to_prove), asyncio.get_running_loop()
        async with self.own_line(key) as line:
            description = await describe(line, self._wake_seconds, _REFUSED_SECONDS)
            if isinstance(description, CallFailed):
                raise description
            if owner is not None and name_key(description.owner) != name_key(owner):
                raise ArenaError(f"Describe must give {quoted(owner, 80)} as the bot's owner")
            # The first call paid for the connection, and perhaps for a cold start.
            began = loop.time()
            await describe(line, _REFUSED_SECONDS)
            round_trip_ms = round((loop.time() - began) * 1000)
        self.bot(key).round_trip_ms = round_trip_ms
        return Greeting(description, round_trip_ms)

    async def close(self) -> None:
        await asyncio.gather(*(bot.remote.close() for bot, _ in self._bots.values()))

    async def _locate(self, key: int, proving: bool = False, with_secret: bool = True) -> Target:
        def read(session: Session) -> BotRow:
            row = session.get_one(BotRow, key)
            if owner_is_suspended(session, row):
                raise ArenaError("its owner is suspended")
            return row

        row = await self._database.read(read)
        if row.address is None:
            if row.relay is None:
                raise ArenaError("it is not dialled in")
            target = await resolve(parse_address(row.relay))
        elif row.address_proved or proving:
            target = await self.guard.resolve(parse_address(row.address))
        else:
            raise ArenaError("its new address has not passed the check")
        return replace(target, secret=row.secret if with_secret else None)
