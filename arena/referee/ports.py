"""What the match loop needs from outside: seats, a log and a clock."""

import asyncio
import time
from typing import Protocol

from msgspec import Struct

from arena.protocol.messages import Description, FaultReason, Move, Notice, Turn
from arena.referee.match import Entry


class Answer(Struct, frozen=True):
    """What came of asking a bot. With a `fault`, `note` holds its cause."""

    action: str = ""
    note: str = ""
    took_ms: int = 0
    fault: FaultReason | None = None


def answer_of(move: Move, took_ms: int) -> Answer:
    if move.error:
        return Answer("", move.error, took_ms, "error")
    return Answer(move.action, move.note, took_ms)


class Away(Exception):
    """From a bot that is down and is waited for. Its match is parked, and it has no fault."""


class Bot(Protocol):
    """Anything that answers turns, in any number of matches at once."""

    @property
    def listens(self) -> bool:
        """Whether notices are worth building."""

    @property
    def recalls(self) -> bool:
        """Whether its turns carry the match's earlier hands."""

    async def wake(self) -> Description:
        """Make ready for a match, off the clock. Raises `ArenaError` if the bot is not there."""

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        """Answers, if only with a fault, or raises `Away`. A person waits on `urgent` turns."""

    def notify(self, notice: Notice) -> None: ...


class BotSeat(Struct, frozen=True):
    bot: Bot
    turn_seconds: float


class PersonSeat(Struct, frozen=True):
    """A person is not asked: their moves appear in the log, and the loop only calls time."""

    turn_seconds: float | None
    stand_in: BotSeat | None = None
    """Takes the seat over if the person leaves. Without one, leaving loses the match."""


Seat = BotSeat | PersonSeat


class Superseded(Exception):
    """Another runner has taken this match, and this one can change nothing more."""


class Log(Protocol):
    async def append(self, entry: Entry) -> bool:
        """Store the entry for good. False if its number is taken; may raise `Superseded`."""

    async def entries_after(self, number: int, wait_seconds: float = 0) -> list[Entry]:
        """The later entries, waiting that long at most for there to be one."""

    async def clock_restart_ms(self) -> int:
        """Asked before time is called: when our outage last restarted people's clocks."""


class Clock(Protocol):
    def now_ms(self) -> int: ...

    async def sleep(self, seconds: float) -> None: ...


class SystemClock:
    def now_ms(self) -> int:
        return time.time_ns() // 1_000_000

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


class UnkeptLog:
    """The log of a match between bots that nobody else writes to and that need not outlive us."""

    async def append(self, entry: Entry) -> bool:
        return True

    async def entries_after(self, number: int, wait_seconds: float = 0) -> list[Entry]:
        return []

    async def clock_restart_ms(self) -> int:
        return 0
