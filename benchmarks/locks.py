"""What leagues in separate processes wait for, as they start and finish matches on PostgreSQL.

PostgreSQL logs each wait for a lock that lasts a millisecond, and this adds them up. Unlike a
rate, whether one league waits for another does not depend on how many cores there are.

python benchmarks/locks.py
"""

import asyncio
import contextlib
import multiprocessing
import re
from collections import Counter
from multiprocessing.synchronize import Barrier
from typing import Any

import click
import psutil
import psycopg
from measuring import hardware, report

from arena.competition.terms import terms_from
from arena.leagues.runs import run_league
from arena.operations.audit import audit
from arena.server.hosting import working
from arena.server.opening import open_arena
from arena.settings import DatabaseUrl
from arena.store import locks
from tests.postgres import Postgres, behind_pgbouncer, running_postgres

_ONE_LOCK, _APART, _ON_WORKERS = WAYS = ("one lock", "apart", "on workers")
_SHARED, _OWN = "a lock that leagues share", "the league's own lock"
_WAIT = re.compile(r"acquired \w+ on (.+) after ([\d.]+) ms")


async def _play(url: DatabaseUrl, way: str, number: int, matches: int, together: Barrier) -> None:
    entrants = [{"name": name, "bot": "random"} for name in "ab"]
    sizes = {"variant": "truco-2p-15", "matches_per_fixture": matches}
    terms = terms_from({"name": f"League {number}", "entrants": entrants, **sizes})
    async with contextlib.AsyncExitStack() as stack:
        arena = await stack.enter_async_context(open_arena(url))
        write = arena.database.write

        async def write_in_step(work: Any, about: Any = None, patient: bool = False) -> Any:
            result = await write(work, about=None if way == _ONE_LOCK else about, patient=patient)
            # Making a league is a rare write, which takes the one lock. Counting begins after it.
            for _ in range(2 * patient):
                await asyncio.to_thread(together.wait)
            return result

        if way == _ON_WORKERS:
            await stack.enter_async_context(working(arena))
        arena.database.write = write_in_step  # type: ignore[method-assign]
        bots = dict.fromkeys("ab", await arena.house.bot("random"))
        await run_league(arena, terms, bots, at_once=8, on_workers=way == _ON_WORKERS)
        for _ in range(2):
            await asyncio.to_thread(together.wait)


def _process(*arguments: Any) -> None:
    asyncio.run(_play(*arguments))


def _kind_of(lock: str, leagues: int) -> str:
    if (advisory := re.match(r"advisory lock \[\d+,(\d+),(\d+)", lock)) is not None:
        own = locks.numbers_of(locks.league(key) for key in range(1, leagues + 1))
        number = int(advisory[1]) << 32 | int(advisory[2])
        return _OWN if number in {each % 2**64 for each in own} else _SHARED
    if lock.startswith("object 0 of class 1262"):
        return "the turn to send notices"
    return "room to grow a table" if lock.startswith("extension") else "a row"


async def _audited(url: DatabaseUrl) -> tuple[int, int]:
    async with open_arena(url) as arena:
        found = await audit(arena)
        return found.matches, len(found.differences)


def _measure(postgres: Postgres, way: str, leagues: int, matches: int) -> bool:
    spawning = multiprocessing.get_context("spawn")
    together = spawning.Barrier(leagues + 1, timeout=600)
    with postgres.database() as direct, behind_pgbouncer(postgres, direct) as url:
        players = [
            spawning.Process(target=_process, args=(url, way, n, matches, together), daemon=True)
            for n in range(leagues)
        ]
        for process in players:
            process.start()
        together.wait()
        start = postgres.log.stat().st_size
        together.wait()
        together.wait()
        log = postgres.log.read_bytes()[start:].decode()
        with psycopg.connect(url.text) as connection:
            query = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"
            (connections,) = connection.execute(query).fetchall()[0]
        together.wait()
        for process in players:
            process.join()
        played, differences = asyncio.run(_audited(url))
    waits, waited_ms = Counter[str](), Counter[str]()
    for lock, ms in _WAIT.findall(log):
        waits[kind := _kind_of(lock, leagues)] += 1
        waited_ms[kind] += round(float(ms))
    print(f"\n{way}: {played:,} matches over {connections} connections")
    for kind, count in waits.most_common():
        print(f"  {kind}: {count:,} waits, {waited_ms[kind] / played:.2f} ms a match")
    faults = differences + abs(leagues * matches - played) + log.count("deadlock detected")
    is_sound = report("  matches lost, differences in the audit, deadlocks", faults, at_most=0)
    if way == _ONE_LOCK:
        return is_sound
    return report(f"  waits for {_SHARED}", waits[_SHARED], at_most=0) and is_sound


def _cost_of_a_notice(postgres: Postgres, notices: int = 50_000, batch: int = 50) -> None:
    """PostgreSQL looks at each notice once for every process, to see whether it is followed."""
    with (
        postgres.database() as url,
        psycopg.connect(url.text, autocommit=True) as teller,
        psycopg.connect(url.text, autocommit=True) as hearer,
    ):
        hearer.execute(";".join(f"LISTEN arena_{n**6:016x}" for n in range(1000)))
        teller.execute("SET synchronous_commit = off")
        backends = [psutil.Process(each.info.backend_pid) for each in (teller, hearer)]
        before = [sum(backend.cpu_times()[:2]) for backend in backends]
        for first in range(0, notices, batch):
            teller.execute(";".join(f"NOTIFY arena_f{first + n:015x}" for n in range(batch)))
        hearer.execute("SELECT 1")
        print()
        uses = ("to send a notice", "to keep it from a process that follows 1,000 others")
        for use, backend, seconds in zip(uses, backends, before, strict=True):
            spent = sum(backend.cpu_times()[:2]) - seconds
            report(f"PostgreSQL's processor time {use}", spent / notices * 1e6, "µs")


@click.command()
@click.option("--leagues", default=4, show_default=True, help="Each has a process.")
@click.option("--matches", default=500, show_default=True, help="In each league.")
@click.option("--way", "ways", multiple=True, type=click.Choice(WAYS), default=WAYS)
def main(leagues: int, matches: int, ways: tuple[str, ...]) -> None:
    print(hardware())
    with running_postgres(durable=True) as postgres:
        postgres.run("ALTER ROLE arena SET log_lock_waits = on")
        postgres.run("ALTER ROLE arena SET deadlock_timeout = '1ms'")
        met = [_measure(postgres, way, leagues, matches) for way in ways]
        _cost_of_a_notice(postgres)
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
