"""Which of two bots is better: mirrored sets, counted in order until the evidence is enough."""

import asyncio
import os
from collections import deque
from collections.abc import Callable

from msgspec import Struct

from arena.games import get_variant
from arena.protocol.messages import Description
from arena.referee.ports import Bot
from arena.seats.addresses import Address
from arena.seats.opening import BotOpener, bot_opener
from arena.workshop.comparing_evidence import Evidence
from arena.workshop.comparing_sets import Contest, FaultCount, SetResult, play_set
from arena.workshop.comparing_workers import WorkerLost, can_share_a_process, workers_for
from arena.workshop.lineup import all_or_first_error, placed, wake_for

_MAX_SETS_AT_ONCE = 64


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Watcher(Struct, frozen=True):
    """Who is told how a comparison goes."""

    on_ready: Callable[[], None] = lambda: None
    on_set: Callable[[SetResult], None] = lambda result: None
    on_trouble: Callable[[str], None] = lambda message: None


class Comparison:
    """The totals so far, which may be reported at any moment.

    Sets are counted in the order dealt, never as they finish: short matches would come first, and
    one bot may be the likelier to win those.
    """

    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        self.evidence = Evidence()
        self.descriptions = [Description() for _ in contest.sources]
        self.won = [0.0 for _ in contest.sources]
        self.faults: list[dict[str, FaultCount]] = [{} for _ in contest.sources]

    @property
    def over(self) -> bool:
        return self.evidence.differ or self.evidence.sets == self.contest.sets

    async def run(self, cores: int, watcher: Watcher) -> None:
        cores = min(cores, self.contest.sets)
        if can_share_a_process(self.contest):
            try:
                await self._run_in_workers(cores, watcher)
            except WorkerLost:
                watcher.on_trouble("a bot hung or crashed, so each now gets processes of its own")
        if not self.over:
            await self._run_apart(cores, watcher)

    def _count(self, result: SetResult, watcher: Watcher) -> None:
        self.evidence.add(result.score, result.luck)
        self.won = [total + more for total, more in zip(self.won, result.won, strict=True)]
        for bot, reason, cause in result.faults:
            self.faults[bot].setdefault(reason, FaultCount(reason, 0, cause)).count += 1
        watcher.on_set(result)

    async def _run_in_workers(self, cores: int, watcher: Watcher) -> None:
        async with workers_for(self.contest, cores) as workers:
            for worker in workers:
                self.descriptions = await worker.receive()
            watcher.on_ready()
            while not self.over:
                self._count(await workers[self.evidence.sets % cores].receive(), watcher)

    async def _run_apart(self, cores: int, watcher: Watcher) -> None:
        """Refereed here, as by `arena play`. An address has one queue, which keeps its limits."""
        contest = self.contest
        async with bot_opener(contest.wake_seconds) as opener:
            tables = await all_or_first_error(self._open_table(opener) for _ in range(cores))
            watcher.on_ready()
            # One set to a core keeps Python bots from slowing each other; an address may take more.
            remote = [
                description.max_calls * description.max_batch
                for description, source in zip(self.descriptions, contest.sources, strict=True)
                if isinstance(source, Address)
            ]
            at_once = max(cores, min(max(remote, default=0), _MAX_SETS_AT_ONCE))
            playing: deque[asyncio.Task[SetResult]] = deque()
            try:
                while not self.over:
                    unstarted = range(self.evidence.sets + len(playing), contest.sets)
                    for number in unstarted[: at_once - len(playing)]:
                        job = play_set(contest, number, tables[number % cores], self.descriptions)
                        playing.append(asyncio.create_task(job))
                    self._count(await playing.popleft(), watcher)
            finally:
                for task in playing:
                    task.cancel()
                await asyncio.gather(*playing, return_exceptions=True)

    async def _open_table(self, opener: BotOpener) -> list[Bot]:
        variant, bots = get_variant(self.contest.variant), []
        for which, place in enumerate(self.contest.places):
            with placed(place):
                bots.append(await opener.open(self.contest.sources[which]))
            self.descriptions[which] = await wake_for(variant, bots[which], place)
        return bots
