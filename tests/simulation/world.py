"""The processes of one arena, restarted whenever they die.

On SQLite they are one server and `league run`. On PostgreSQL they are one or two sites, a worker
and `league run`. What needs a socket or the real time is stood in for: gRPC, LISTEN and NOTIFY,
APScheduler, and Procrastinate's handing out of jobs.
"""

import asyncio
import contextlib
import secrets
from functools import partial
from random import Random

from sqlalchemy import BigInteger, bindparam

from arena.authors.checks import release_checks
from arena.authors.jobs import run_due_checks
from arena.core import house
from arena.core.tasks import in_background
from arena.errors import StorageError
from arena.ladders.jobs import run_ladders
from arena.leagues import jobs
from arena.matches import running
from arena.matches.hosting import queued_matches
from arena.matches.jobs.runners import see_through
from arena.seats.opening import bot_opener
from arena.server import hosting
from arena.server.heartbeat import heartbeat
from arena.server.opening import build_arena
from arena.settings import Settings
from arena.store import database
from arena.store.processes import GONE_SECONDS
from arena.store.tables import ProcessRow
from tests.simulation.bots import SimulatedLine
from tests.simulation.faults import Faults
from tests.simulation.processes import Disconnected, FaultyDatabase, LoopClock, Process, owned_task

_LOOK_SECONDS = 4
_READ_THE_TIME = (
    *("server.heartbeat", "ladders.jobs", "leagues.jobs"),
    *("authors.gateway.call_gate", "core.presence"),
)


class World:
    def __init__(self, store, seed, patch):
        loop = asyncio.get_running_loop()
        loop.set_task_factory(owned_task)
        self.store = store
        self.rng = Random(seed)
        self.clock = LoopClock(loop)
        self.is_quick = seed == 0
        """The seed that always runs is short, and leaves no kind of fault out."""
        self.faults = Faults(self.rng, self.clock, [2] if self.is_quick else [0, 0.5, 1, 2, 4])
        self.settings = Settings(
            allowed_bot_ranges=("127.0.0.0/8",), ladder_matches_per_minute=3, wake_seconds=5
        )
        self.bots = {}
        """By port."""
        self.processes = {}
        """The latest of each name."""
        self._sites, self._workers = [], []
        self._jobs, self._jobs_changed = {}, asyncio.Event()
        self._take_over(patch)

    def _take_over(self, patch):
        """Makes all luck follow from the seed, and all time from the loop."""
        luck = Random(self.rng.random())
        patch.setattr(secrets, "token_bytes", luck.randbytes)
        patch.setattr(secrets, "randbits", luck.getrandbits)
        patch.setattr("arena.ladders.jobs.Random", lambda: luck)
        for module in _READ_THE_TIME:
            patch.setattr(f"arena.{module}.time", self.clock)
        now = bindparam("now", callable_=self.clock.now_ms, type_=BigInteger)
        patch.setattr("arena.store.processes._NOW", now)
        is_alive = ProcessRow.seen_at > now - GONE_SECONDS * 1000
        patch.setattr("arena.store.processes._IS_ALIVE", is_alive)
        patch.setattr("arena.authors.gateway.lines.Line", partial(SimulatedLine, self.bots))
        # Looking for what is due every second would be most of the simulation's work.
        for feature in ("authors", "ladders"):
            patch.setattr(f"arena.{feature}.jobs._LOOK_SECONDS", _LOOK_SECONDS)
        patch.setattr(running, "store_results", partial(self._race, running.store_results))
        # The stronger levels think in processes of their own.
        quick = {name: bot for name, bot in house.descriptions().items() if not house.thinks(name)}
        patch.setattr(house, "descriptions", lambda: quick)
        # One backend for every process, or each restart would compile every statement afresh.
        backend = database._open(self.store)
        patch.setattr(database, "_open", lambda _: backend)

    @contextlib.asynccontextmanager
    async def opened(self, process):
        connection = FaultyDatabase(self.store, process, self.faults)
        async with bot_opener() as opener:
            arena = build_arena(connection, self.clock, self.settings, opener)
            arena.rates.spend = lambda *_: None  # Rates go by real time.
            if connection.is_shared:
                arena.queue = self
                arena.changes.pass_on = partial(self._pass_on, process)
            yield arena

    def servers(self, is_shared):
        """The work of keeping each of them running."""
        roles = {"site": (True, not is_shared)}
        if is_shared:
            roles["worker"] = (False, True)
            if not self.is_quick and self.rng.random() < 0.5:
                roles["second site"] = (True, True)
        self._sites = [name for name, (serves_site, _) in roles.items() if serves_site]
        self._workers = [name for name, (_, runs_matches) in roles.items() if runs_matches]
        return [self.keep_running(name, partial(self._serve, *roles[name])) for name in roles]

    async def keep_running(self, name, main):
        """Until `main(process, arena)` returns."""

        async def run(process):
            async with self.opened(process) as arena:
                await main(process, arena)

        while True:
            self.processes[name] = process = Process(name)
            try:
                await asyncio.wait([task := process.spawn(run(process))])
            finally:
                process.kill()
            # A process that cannot reach the store when it starts gives up, and is started again.
            with contextlib.suppress(StorageError):
                if not task.cancelled():
                    return task.result()
            await asyncio.sleep(self.rng.choice([0.5, 1, 2, 2, 10, 10 if self.is_quick else 40]))
            self.faults.note(f"{name}: starts again")

    def any_site(self):
        if not (sites := self._live(self._sites)):
            raise Disconnected
        return self.rng.choice(sites)

    def fail_writes_at_sites(self, seconds):
        for site in self._live(self._sites):
            site.writes_fail_until = self.clock.monotonic() + seconds

    async def make_trouble(self, onlooker):
        """The faults that do not wait for a transaction."""
        while self.faults.are_on:
            await asyncio.sleep(self.rng.uniform(0, 2))
            for process in self._live(self.processes):
                if self.faults.strikes("killed", 0.005, process.name):
                    process.kill()
                if self.faults.strikes("cut off from the store", 0.01, process.name):
                    process.cut_off_until = self.clock.monotonic() + self.rng.choice([1, 6, 20])
            for process in self._live(self._workers):
                if self.faults.strikes("second runner", 0.15, process.name):
                    keys = sorted(await queued_matches(onlooker))
                    for key in self.rng.sample(keys, min(len(keys), 2)):
                        process.spawn(see_through(process.arena, key))

    async def _race(self, store_results, arena, matches):
        """A second runner seldom comes by chance between a last entry and its result."""
        for process in self._live(self._workers):
            if self.faults.strikes("second runner at the end", 0.15, process.name):
                process.spawn(see_through(process.arena, matches[0].key))
                await asyncio.sleep(self.rng.uniform(0, 0.5))
        return await store_results(arena, matches)

    def enqueue(self, session, match_key, *, urgent, dealt=None):
        self._jobs_changed.set()

    async def hand_out_jobs(self, onlooker):
        """On PostgreSQL, every queued match that has no job on a live worker is given one."""

        def end(key, job):
            del self._jobs[key]
            self._jobs_changed.set()

        while True:
            await self._jobs_changed.wait()
            await asyncio.sleep(self.rng.uniform(0.01, 0.5))
            if self._live(self._workers):
                self._jobs_changed.clear()
                for key in sorted(set(await queued_matches(onlooker)) - self._jobs.keys()):
                    if not (workers := self._live(self._workers)):
                        self._jobs_changed.set()
                        break
                    worker = self.rng.choice(workers)
                    self._jobs[key] = worker.spawn(see_through(worker.arena, key))
                    self._jobs[key].add_done_callback(partial(end, key))

    async def _serve(self, serves_site, runs_matches, process, arena):
        async with contextlib.AsyncExitStack() as stack:
            await stack.enter_async_context(
                heartbeat(arena, serves_site=serves_site, runs_matches=runs_matches)
            )
            if not arena.database.is_shared:
                await stack.enter_async_context(hosting._matches(arena, runs_matches))
            if serves_site:
                await release_checks(arena)
                for work in (run_due_checks, run_ladders, jobs.run_leagues):
                    await stack.enter_async_context(in_background(work(arena)))
            process.arena = arena
            while True:
                await asyncio.sleep(_LOOK_SECONDS)
                await jobs.tick(arena)

    def _live(self, names):
        found = (self.processes.get(name) for name in names)
        return [process for process in found if process and process.arena and not process.is_dead]

    def _pass_on(self, sender, topic):
        """A process that is cut off sends its notices, and looks at everything, once it is back."""
        loop = asyncio.get_running_loop()

        def deliver(process):
            if sender.is_dead or process.is_dead:
                return
            if loop.time() < (back_at := max(sender.cut_off_until, process.cut_off_until)):
                loop.call_at(back_at + 0.5, deliver, process)
            else:
                process.arena.changes.publish_here(topic)

        for process in self._live(self.processes):
            if process is not sender:
                loop.call_later(self.faults.delay(), deliver, process)
