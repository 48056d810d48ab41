"""Keeping the ladders going: seating people who wait, and pairing bots at the operator's pace."""

import asyncio
import contextlib
import time
from collections.abc import Coroutine
from random import Random
from typing import Any

from arena.authors.admission import call_up
from arena.core.changes import wait_for_change
from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.tasks import stop_all, surviving
from arena.ladders.pairing import Proposal, deal_proposal, tables_for_bots, tables_for_people
from arena.ladders.search import SEARCHES_TOPIC
from arena.ladders.seasons import end_due_seasons

_LOOK_SECONDS = 1.0
# A table waits this long for a bot to wake. Then the others are paired without it.
PATIENCE_SECONDS = 3.0
# A bot that woke too late for its table counts as awake for this long, or it might never play.
_STILL_AWAKE_SECONDS = 30.0


async def run_ladders(arena: Arena) -> None:
    """Until it is cancelled."""
    tables, rng, capacity = _Tables(arena), Random(), arena.capacity
    try:
        with arena.changes.listening(SEARCHES_TOPIC) as changed:
            while True:
                with surviving("could not end a ladder's season"):
                    await end_due_seasons(arena)
                for propose, must_wait in (
                    (tables_for_people, capacity.is_swamped),
                    (tables_for_bots, capacity.is_busy),
                ):
                    if must_wait:
                        continue
                    with surviving("could not pair the ladders"):
                        for proposal in await propose(arena, tables.busy(), rng):
                            tables.begin(proposal)
                pace = arena.settings.ladder_matches_per_minute
                await wait_for_change(changed, min(60 / (pace or 1), _LOOK_SECONDS))
    finally:
        await tables.close()


class _Tables:
    """Proposals on their way to being dealt, each by itself so that none holds up another."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._tasks: set[asyncio.Task[Any]] = set()
        self._promised: set[int] = set()
        self._waking: set[int] = set()
        self._awake_until: dict[int, float] = {}

    def busy(self) -> set[int]:
        return self._promised | self._waking

    def begin(self, proposal: Proposal) -> None:
        self._promised |= proposal.people | proposal.submitted_bots
        self._spawn(self._deal(proposal))

    async def close(self) -> None:
        await stop_all(self._tasks)

    def _spawn(self, work: Coroutine[Any, Any, bool]) -> asyncio.Task[bool]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _deal(self, proposal: Proposal) -> bool:
        try:
            with surviving("could not deal a ranked match"):
                calls = [self._spawn(self._wake(key)) for key in proposal.submitted_bots]
                if calls:
                    await asyncio.wait(calls, timeout=PATIENCE_SECONDS)
                if all(call.done() and call.result() for call in calls):
                    with contextlib.suppress(Refused):
                        await deal_proposal(self._arena, proposal)
                        return True
        finally:
            self._promised -= proposal.people | proposal.submitted_bots
        return False

    async def _wake(self, key: int) -> bool:
        began = time.monotonic()
        if began < self._awake_until.pop(key, 0):
            return True
        self._waking.add(key)
        try:
            await call_up(self._arena, key)
        except Refused:
            return False
        finally:
            self._waking.discard(key)
        if (now := time.monotonic()) - began >= PATIENCE_SECONDS:
            self._awake_until[key] = now + _STILL_AWAKE_SECONDS
        return True
