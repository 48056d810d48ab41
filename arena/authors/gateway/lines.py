"""Reaching submitted bots: one queue to each, and an address checked at every connection."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from functools import partial

from msgspec.structs import replace
from sqlmodel import Session

from arena.authors.gateway.call_gate import CallGate
from arena.authors.gateway.server_key import server_key
from arena.authors.queries import name_of, owner_is_suspended
from arena.competition.names import name_key
from arena.core.changes import Changes, bot_line_topic
from arena.core.context import Greeting
from arena.core.presence import Presence
from arena.errors import ArenaError, Phrase, quoted
from arena.protocol.messages import Description, Notice, Turn
from arena.referee.ports import Answer, Clock
from arena.seats.addresses import Address, Target, parse_address, resolve
from arena.seats.guard import AddressGuard
from arena.seats.line import CallFailed, Line
from arena.seats.opening import server_at
from arena.seats.remote import RemoteBot, describe
from arena.settings import Settings
from arena.store.database import Database
from arena.store.tables import BotRow

# A host that scales to zero takes the connection and makes us wait. One that refuses it is down.
_REFUSED_SECONDS = 1.0


class SubmittedBot:
    """A `Bot` that is asked again if it was we who failed, and told what the network takes."""

    def __init__(
        self, remote: RemoteBot, presence: Presence, clock: Clock, wake_seconds: float
    ) -> None:
        self.remote = remote
        self.round_trip_ms: int | None = None
        self.dials_in = False
        self._presence = presence
        self._clock = clock
        self._return_ms = wake_seconds * 1000

    @property
    def listens(self) -> bool:
        return self.remote.listens

    @property
    def recalls(self) -> bool:
        return self.remote.recalls

    async def wake(self) -> Description:
        return await self.remote.wake()

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        while True:
            asked_at = self._clock.now_ms()
            answer = await self.remote.decide(turn, urgent=urgent)
            if answer.fault not in ("late", "unreachable"):
                return answer
            if not await self._excuse(answer, asked_at):
                break
        if answer.fault == "late" and self.round_trip_ms is not None:
            note = Phrase(
                "%(cause)s; the way there and back takes about %(ms)s ms of that",
                cause=answer.note,
                ms=self.round_trip_ms,
            )
            return replace(answer, note=str(note))
        return answer

    def notify(self, notice: Notice) -> None:
        self.remote.notify(notice)

    async def _excuse(self, answer: Answer, asked_at: int) -> bool:
        """True if the fault was ours, once a bot that we cut off has had its time to dial again."""
        if not self.dials_in:
            return self._presence.mended_here_at() > asked_at
        mended_at = await self._presence.mended_at()
        due_back_at = mended_at + self._return_ms
        if asked_at >= (due_back_at if answer.fault == "unreachable" else mended_at):
            return False
        while self._clock.now_ms() < due_back_at:
            with contextlib.suppress(ArenaError):
                await self.remote.wake()
                break
            await self._clock.sleep(_REFUSED_SECONDS)
        return True


class BotLines:
    def __init__(
        self,
        database: Database,
        changes: Changes,
        presence: Presence,
        clock: Clock,
        settings: Settings,
    ) -> None:
        self.guard = AddressGuard(settings.allowed_bot_ranges)
        self.pin: str | None = None
        """Of the arena's own key, while this process takes bots over TLS."""
        self._database = database
        self._changes = changes
        self._presence = presence
        self._clock = clock
        self._wake_seconds = settings.wake_seconds
        self._bots: dict[int, SubmittedBot] = {}
        self._operators_bots: dict[Address, RemoteBot] = {}

    def bot(self, key: int) -> SubmittedBot:
        """The bot as matches play it. Nothing is dialled until it is asked something."""
        if key not in self._bots:
            line = Line(partial(self._locate, key))
            remote = self._remote(line, f"bot {key}")
            self._bots[key] = SubmittedBot(remote, self._presence, self._clock, self._wake_seconds)
            self._changes.subscribe(bot_line_topic(key), line.dial_afresh)
        return self._bots[key]

    def held(self, key: int) -> contextlib.AbstractAsyncContextManager[None]:
        """The bot's matches wait for the length of the block, off their clocks."""
        return self.bot(key).remote.held()

    def operators_bot(self, address: Address) -> RemoteBot:
        """One that the operator named on the command line, and so may be at any address."""
        if (server := server_at(address)) not in self._operators_bots:
            line = Line(partial(resolve, address))
            self._operators_bots[server] = self._remote(line, str(server))
        return self._operators_bots[server]

    def _remote(self, line: Line, name: str) -> RemoteBot:
        gate = None
        if self._database.is_shared:
            gate = CallGate(self._database, self._changes, self._presence, name)
        return RemoteBot(line, self._wake_seconds, gate=gate)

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
                raise ArenaError(
                    Phrase(
                        "Describe must give %(owner)s as the bot's owner", owner=quoted(owner, 80)
                    )
                )
            # The first call paid for the connection, and perhaps for a cold start.
            began = loop.time()
            await describe(line, _REFUSED_SECONDS)
            round_trip_ms = round((loop.time() - began) * 1000)
        self.bot(key).round_trip_ms = round_trip_ms
        return Greeting(description, round_trip_ms)

    async def close(self) -> None:
        remotes = [*(bot.remote for bot in self._bots.values()), *self._operators_bots.values()]
        await asyncio.gather(*(remote.close() for remote in remotes))

    async def _locate(self, key: int, proving: bool = False, with_secret: bool = True) -> Target:
        def read(session: Session) -> BotRow:
            row = session.get_one(BotRow, key)
            if owner_is_suspended(session, row):
                raise ArenaError(Phrase("its owner is suspended"))
            return row

        row = await self._database.read(read)
        self.bot(key).dials_in = row.address is None
        if row.address is None:
            if row.relay is None:
                raise ArenaError(Phrase("it is not dialled in"))
            own, relay = await server_key(self._database), parse_address(row.relay)
            target = await resolve(replace(relay, tls=True))
            target = replace(target, relay_key=(own.private_key, own.certificate))
        elif row.address_proved or proving:
            target = await self.guard.resolve(parse_address(row.address))
        else:
            raise ArenaError(Phrase("its new address has not passed the check"))
        return replace(target, secret=row.secret if with_secret else None)
