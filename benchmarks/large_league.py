"""Whether pairing a large Swiss round holds up the tables of a live server.

python benchmarks/large_league.py [--entrants N]... [--rounds N] [--tables N]

Guests play in rooms as in `tables.py`. Beside them a Swiss league, whose rounds are dated next
year so that nothing is dealt, is given results by chance, and `arena serve` pairs each next round.
A round is timed from its last result until its fixtures are stored, with up to 1 s before the
server looks. Entering the field is one write, timed before the server starts.
"""

import asyncio
import contextlib
import sqlite3
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from time import monotonic

import click
from cheap_bots import ARENA, announcing
from measuring import hardware, percentile, report
from tables import SETTLING_SECONDS, Crowd

from arena.accounts.signing_up import add_guest
from arena.cli.tuning import tune_process
from arena.competition.terms import terms_from
from arena.core.person import person_of
from arena.leagues.entrants.entries import Entry, add_entries
from arena.leagues.entrants.lineups import Member
from arena.leagues.setup import create_league, start_league
from arena.server.opening import open_arena

_OPEN = "SELECT id FROM fixture WHERE league_id = :league AND NOT done"
_BY_CHANCE = (
    f"UPDATE fixture_side SET awarded = random() & 1, score_for = random() & 15"
    f" WHERE fixture_id IN ({_OPEN})",
    "UPDATE fixture_side AS own SET awarded = 1 - (SELECT awarded FROM fixture_side"
    f" WHERE fixture_id = own.fixture_id AND side = 0) WHERE side = 1 AND fixture_id IN ({_OPEN})",
    "UPDATE fixture SET unplayed = 1, settled_by = 'ruling', done = 1, due_at = NULL"
    f" WHERE id IN ({_OPEN})",
    "UPDATE league SET draw_due_at = 0 WHERE id = :league",
)


async def prepare(data: Path, fields: tuple[int, ...], rounds: int) -> None:
    def organiser(session):
        player, person = add_guest(session, "Olga", 0)
        person.password_hash, person.role = "none", "organiser"
        return person_of(player, person)

    next_year = (datetime.now(UTC) + timedelta(days=365)).strftime("%Y-%m-%dT%H:%M")
    async with open_arena(data) as arena:
        olga = await arena.database.write(organiser)
        for count in fields:
            terms = {
                "name": f"Open of {count}",
                "variant": "truco-2p-15",
                "players": "people",
                "schedule": {"timezone": "UTC", "first_round": next_year, "every": "1 day"},
                "stages": [{"format": "swiss", "rounds": rounds}],
            }
            slug = await create_league(arena, olga, terms_from(terms))
            entries = [Entry((Member("guest", f"Jugador {n}"),), f"Peña {n}") for n in range(count)]
            began = monotonic()
            await add_entries(arena, olga, slug, entries)
            report(f"Entering {count:,} named guests", monotonic() - began, "s")
            await start_league(arena, olga, slug)


def ask(data: Path, league: int, *statements: str) -> list[tuple[int]]:
    with contextlib.closing(sqlite3.connect(data / "arena.sqlite3", timeout=30)) as store, store:
        return [store.execute(each, {"league": league}).fetchall() for each in statements][-1]


async def measure(data: Path, port: int, fields: tuple[int, ...], rounds: int, tables: int) -> bool:
    crowd, spans = Crowd(port, tables), {}
    async with crowd.playing():
        await asyncio.sleep(SETTLING_SECONDS)
        began = monotonic()
        await asyncio.sleep(2 * SETTLING_SECONDS)
        quiet = [(began, monotonic())]
        for league, count in enumerate(fields, 1):
            for _ in range(rounds - 1):
                await asyncio.to_thread(ask, data, league, *_BY_CHANCE)
                began = monotonic()
                while not await asyncio.to_thread(ask, data, league, f"{_OPEN} LIMIT 1"):
                    await asyncio.sleep(0.05)
                spans.setdefault(count, []).append((began, monotonic()))

    def moves_in(times: list[tuple[float, float]]) -> list[float]:
        return [took for due, took in crowd.moves if any(a <= due < b for a, b in times)]

    report("A move with no pairing, p99", percentile(moves_in(quiet), 99), "ms")
    met = True
    for count, times in spans.items():
        moves, slowest = moves_in(times), max(end - start for start, end in times)
        print(f"{count:,} entrants: {len(moves):,} moves during {len(times)} pairings")
        met &= report("  The slowest round", slowest, "s", at_most=5)
        report("  A move, p50", percentile(moves, 50), "ms")
        met &= report("  A move, p99", percentile(moves, 99), "ms", at_most=100)
        report("  The slowest move", max(moves), "ms")
    return met


@click.command(help=__doc__)
@click.option("--entrants", type=click.IntRange(4), multiple=True, default=(200, 2000))
@click.option("--rounds", type=click.IntRange(2), default=11, show_default=True)
@click.option("--tables", type=click.IntRange(1), default=100, show_default=True)
def main(entrants: tuple[int, ...], rounds: int, tables: int) -> None:
    print(hardware())
    tune_process()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "data"
        asyncio.run(prepare(data, entrants, rounds))
        with announcing([*ARENA, "serve", "--port", 0, "--data", data]) as (process, greeting):
            port = int(greeting.rstrip("/").split(":")[-1])
            met = asyncio.run(measure(data, port, entrants, rounds, tables))
            process.kill()
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
