"""A hand-in in a league: given a core for each turn, and set aside if it keeps hanging."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import islice, pairwise
from math import inf

from msgspec.structs import replace

from arena.errors import ArenaError, quoted
from arena.games import normal_action
from arena.protocol.messages import Description, Notice, Turn
from arena.referee.ports import Answer, Bot
from arena.seats.confinement.usage import Times, families, seconds_kept_waiting, times_of
from arena.workshop.hand_ins.launching import HandInLauncher

STALLS_IN_A_ROW = 5
STALLS_IN_ALL = 20
TURNS_TO_A_STALL = 100
"""One that stalls more rarely than this only pays with its faults."""
MOST_TOGETHER = 64

_SHARE_THAT_IS_QUICK = 0.1
_QUICK_TURNS_FOR_ONE_MORE = 4
_LOOKS_IN_A_TURN = 5
_SHARE_THAT_EXCUSES = 0.05
_MOST_TIMES_THE_CLOCK = 8.0
_MARGIN = 1.5
_WASTED_CHANCES = 3
_SET_ASIDE = "it has been set aside"


def is_legal(answer: Answer, turn: Turn) -> bool:
    return not answer.fault and normal_action(answer.action) in turn.legal_actions


def _is_missed(answer: Answer) -> bool:
    return answer.fault in ("late", "unreachable")


class AbsentBot:
    """Stands for an entrant that is not running. With a `cause`, its matches wait for it."""

    listens = recalls = False

    def __init__(self, cause: str = "") -> None:
        self._cause = cause

    async def wake(self) -> Description:
        if self._cause:
            raise ArenaError(self._cause)
        return Description()

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        return Answer("", self._cause or _SET_ASIDE, fault="error")

    def notify(self, notice: Notice) -> None:
        pass


class TimedBot:
    """A stall is a turn that it was late for, or in which its process ended.

    Waking a process costs more than most turns do. So a bot that has been quick gets its waiting
    turns in one call, on one turn's clock. If that fails, nothing counts and each is asked alone.
    """

    def __init__(
        self, bot: Bot, description: Description, launcher: HandInLauncher, cores: asyncio.Semaphore
    ) -> None:
        self.on_hanging: Callable[[str], Awaitable[None]] | None = None
        """Takes it out of its league, for this reason."""
        self._bot = bot
        self._description = description
        self._launcher = launcher
        self._cores = cores
        self._loop = asyncio.get_running_loop()
        self._queue = asyncio.Lock()
        self._ended = launcher.processes_ended
        self._in_a_row = self._in_all = self._turns = 0
        self._is_out = False
        self._waiting: dict[str, Turn] = {}
        self._answered: dict[str, Answer] = {}
        self._most_together = description.max_batch
        self._quick_turns = 0
        self._chances_left: float = _WASTED_CHANCES
        self._looks: list[tuple[float, Times]] = []
        self._next_look: asyncio.TimerHandle

    @property
    def listens(self) -> bool:
        return self._bot.listens and not self._is_out

    @property
    def recalls(self) -> bool:
        return self._description.recalls

    async def wake(self) -> Description:
        return self._description

    def notify(self, notice: Notice) -> None:
        self._bot.notify(notice)

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        self._waiting[turn.turn_id] = turn
        try:
            return await self._in_its_turn(turn)
        finally:
            self._waiting.pop(turn.turn_id, None)
            self._answered.pop(turn.turn_id, None)

    async def _in_its_turn(self, turn: Turn) -> Answer:
        async with self._queue:
            if self._is_out:
                return Answer("", _SET_ASIDE, fault="error")
            if (answer := self._answered.get(turn.turn_id)) is None:
                async with self._cores:
                    await self._ask_together()
                    answer = self._answered.get(turn.turn_id) or await self._ask(turn)
            is_quick = answer.took_ms <= turn.time_left_ms * _SHARE_THAT_IS_QUICK
            self._quick_turns = self._quick_turns + 1 if is_quick and not answer.fault else 0
            if answer.fault:
                answer = replace(answer, note=self._launcher.explained(answer.note))
            self._tell_of_fault(turn, answer)
            await self._count(answer)
        # Unlike a bot at an address, it is never away and to be waited for.
        return replace(answer, fault="error") if answer.fault == "unreachable" else answer

    async def _ask_together(self) -> None:
        most = min(self._most_together, 1 + self._quick_turns // _QUICK_TURNS_FOR_ONE_MORE)
        if len(turns := list(islice(self._waiting.values(), most))) < 2:
            return
        answers = await asyncio.gather(*map(self._bot.decide, turns))
        if self._launcher.processes_ended != self._ended or any(map(_is_missed, answers)):
            self._most_together = 1
            await self._stop()
            self._ended = self._launcher.processes_ended
            return
        for turn, answer in zip(turns, answers, strict=True):
            if self._waiting.pop(turn.turn_id, None):
                self._answered[turn.turn_id] = answer

    async def _ask(self, turn: Turn) -> Answer:
        self._looks.clear()
        gap = turn.time_left_ms / 1000 / _LOOKS_IN_A_TURN
        self._next_look = self._loop.call_later(gap, self._look, gap)
        try:
            answer = await self._bot.decide(turn)
        finally:
            self._next_look.cancel()
        lost = self._share_lost() if answer.fault == "late" and self._chances_left else 0
        if lost > _SHARE_THAT_EXCUSES:
            self._launcher.remark(f"turn {turn.turn_id} is asked again: the machine was busy")
            await self._stop()
            self._ended = self._launcher.processes_ended
            times = _MARGIN / max(1 - lost, _MARGIN / _MOST_TIMES_THE_CLOCK)
            longer = replace(turn, time_left_ms=round(turn.time_left_ms * times))
            answer = await self._bot.decide(longer)
            # More time is no use to one that hangs, and holds the league up many times as long.
            self._chances_left = self._chances_left - 1 if answer.fault == "late" else inf
        if answer.fault == "late":
            # Left to think on, it would take a core that is now another's.
            await self._stop()
        return answer

    def _tell_of_fault(self, turn: Turn, answer: Answer) -> None:
        if answer.fault:
            self._launcher.remark(f"turn {turn.turn_id}: {answer.fault}: {answer.note}")
        elif not is_legal(answer, turn):
            legal = " ".join(turn.legal_actions)
            self._launcher.remark(f"turn {turn.turn_id}: {quoted(answer.action)} is not in {legal}")

    def _look(self, gap: float) -> None:
        launcher = self._launcher
        if launcher.process is not None and not launcher.family:
            [launcher.family] = families([launcher.process.pid]).values()
        self._looks.append((self._loop.time(), times_of(launcher.family)))
        self._next_look = self._loop.call_later(gap, self._look, gap)

    def _share_lost(self) -> float:
        """Of the turn, by waiting for a core."""
        spans = [
            (seconds_kept_waiting(before, after), until - since)
            for (since, before), (until, after) in pairwise(self._looks)
            if before.keys() & after.keys()
        ]
        return sum(lost for lost, _ in spans) / (sum(span for _, span in spans) or 1)

    async def _stop(self) -> None:
        if self._launcher.process is not None:
            await self._launcher.process.stop()

    async def _count(self, answer: Answer) -> None:
        self._turns += 1
        before, self._ended = self._ended, self._launcher.processes_ended
        if self._ended == before and not _is_missed(answer):
            self._in_a_row = 0
            return
        self._in_a_row, self._in_all = self._in_a_row + 1, self._in_all + 1
        if self._in_a_row >= STALLS_IN_A_ROW:
            turns = f"{self._in_a_row} turns in a row"
        elif self._in_all >= max(STALLS_IN_ALL, self._turns / TURNS_TO_A_STALL):
            turns = f"{self._in_all} of {self._turns:,} turns"
        else:
            return
        if self.on_hanging is not None:
            await self.on_hanging(f"it hung or crashed on {turns}")
            self._is_out = True
            await self._stop()
