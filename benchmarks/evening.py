"""What an evening costs its server, while people wait and when a round turns over.

python benchmarks/evening.py [--people N] [--rounds N] [--move-seconds N] [--reading-seconds N]
python benchmarks/evening.py --one-turn

People with no accounts scan their codes, check in and wait. Then they play Swiss rounds of
`truco-2p-15` and a knock-out of the best 8, loading the pages and holding the connections that a
browser does. A round's turn is timed from its last result until a waiting player is at a table.
"""

import asyncio
import random
import re
import sys
import tempfile
from pathlib import Path
from time import monotonic

import click
import psutil
from cheap_bots import ARENA, announcing
from measuring import hardware, percentile, report
from visitors import Visitor

from arena.accounts.pages.identity import ACCOUNT_COOKIE
from arena.accounts.queries import find_person
from arena.accounts.sessions import open_session
from arena.accounts.signing_up import create_account
from arena.competition.terms import terms_from
from arena.leagues.entrants.adding import Entry
from arena.leagues.entrants.entries import add_entries
from arena.leagues.entrants.lineups import Member
from arena.leagues.room.codes import list_codes
from arena.leagues.setup import create_league
from arena.operations.audit import audit
from arena.server.opening import open_arena

PAGE, DESK = "/leagues/night/evening", "/leagues/night/desk"
WAITING_SECONDS = 20
ARRIVING_AT_ONCE = 8
_DATA = re.compile(r'data-(state|called|table)="([^"]*)"')


async def prepare(data: Path, people: int, rounds: int, minutes: int) -> tuple[str, list[str]]:
    """Returns the organiser's cookie, and the entrants' codes."""
    stages = [{"format": "swiss", "rounds": rounds, "advance": 8}, {"format": "knockout"}]
    terms = {"name": "Night", "variant": "truco-2p-15", "players": "people", "stages": stages}
    terms |= {"check_in": True, "round_minutes": minutes}
    async with open_arena(data) as arena:
        olga = await create_account(arena, "Olga", "siete de espadas", "organiser")
        slug = await create_league(arena, olga, terms_from(terms))
        entries = [Entry((Member("guest", f"Player {n + 1}"),)) for n in range(people)]
        await add_entries(arena, olga, slug, entries)
        signed_in = await arena.database.write(
            lambda s: open_session(s, *find_person(s, olga.key), arena.clock.now_ms())
        )
        codes = [each.code for each in await list_codes(arena, olga, slug)]
    return f"{ACCOUNT_COOKIE}={signed_in.secret}", codes


class Hall:
    def __init__(self, port: int, move_seconds: float, reading_seconds: float) -> None:
        self._port = port
        self._move_seconds = move_seconds
        self._reading_seconds = reading_seconds
        self._arriving = asyncio.Semaphore(ARRIVING_AT_ONCE)
        self._last_result = 0.0
        self.waiting = self.seatings = 0
        self.turns: list[float] = []
        self.ends: list[str] = []

    async def attend(self, number: int, code: str) -> None:
        phone = Visitor(self._port, f"10.0.{number // 256}.{number % 256}")
        async with self._arriving:
            await phone.post(f"/go/{code}/0")
            await phone.post(PAGE, act="check-in")
        while table := await self._wait(phone):
            await self._play(phone, table, random.Random(number))

    async def _wait(self, phone: Visitor) -> str | None:
        """Returns the next table, if there is one."""
        async with phone.on_page(PAGE):
            self.waiting += 1
            answered = since = None
            while True:
                place = dict(_DATA.findall(phone.html))
                if place["state"] in ("champion", "finished"):
                    self.ends.append(place["state"])
                    return None
                if "table" in place:
                    self.waiting -= 1
                    self.seatings += 1
                    if since:
                        self.turns.append(monotonic() - since)
                    return place["table"]
                if place.get("called", answered) == answered:
                    await phone.next_frame()
                else:
                    answered, since = place["called"], self._last_result
                    await phone.post(PAGE, act="ready", fixture=answered)

    async def _play(self, phone: Visitor, table: str, luck: random.Random) -> None:
        async with phone.on_page(table):
            moved_at = None
            while 'id="result"' not in phone.html:
                if not phone.frame.my_turn or phone.entries == moved_at:
                    await phone.next_frame()
                    continue
                moved_at, offered = phone.entries, phone.offered
                await asyncio.sleep(luck.uniform(0, 2 * self._move_seconds))
                phone.move(moved_at, luck.choice(offered))
            self._last_result = monotonic()
            await asyncio.sleep(self._reading_seconds)


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


async def measure(server: psutil.Process, hall: Hall, organiser: Visitor, codes: list[str]) -> None:
    async with asyncio.TaskGroup() as evening:
        for number, code in enumerate(codes):
            evening.create_task(hall.attend(number, code))
        while hall.waiting < len(codes):
            await asyncio.sleep(1)
        cpu = cpu_seconds(server)
        await asyncio.sleep(WAITING_SECONDS)
        share = (cpu_seconds(server) - cpu) / WAITING_SECONDS * 100
        report(f"The server's use of a core while {len(codes)} wait", share, "%")
        began, cpu = monotonic(), cpu_seconds(server)
        await organiser.post(DESK, act="start")
    report("The evening", monotonic() - began, "s")
    report("The server's time on a core", cpu_seconds(server) - cpu, "s")
    report_turns(hall)
    report("The server's memory", server.memory_info().rss / 1e6, "MB")


async def measure_one_turn(hall: Hall, organiser: Visitor, codes: list[str]) -> None:
    async with asyncio.TaskGroup() as evening:
        people = [evening.create_task(hall.attend(*each)) for each in enumerate(codes)]
        while hall.waiting < len(codes):
            await asyncio.sleep(0.1)
        await organiser.post(DESK, act="start")
        while hall.seatings < 2 * (len(codes) - len(codes) % 2):
            await asyncio.sleep(0.1)
        for person in people:
            person.cancel()
    report_turns(hall)


def report_turns(hall: Hall) -> None:
    for percent in (50, 99):
        took = percentile(hall.turns, percent)
        report(f"From a round's last result to a table, p{percent}", took, "s")


async def differences_in(data: Path) -> list[str]:
    async with open_arena(data) as arena:
        return (await audit(arena)).differences


@click.command(help=__doc__)
@click.option("--people", type=click.IntRange(12), default=200, show_default=True)
@click.option("--rounds", type=click.IntRange(1), default=6, show_default=True)
@click.option("--move-seconds", type=click.FloatRange(0), default=0.5, show_default=True)
@click.option("--reading-seconds", type=click.FloatRange(0), default=0, show_default=True)
@click.option("--one-turn", is_flag=True, help="Stop once the second round is seated.")
def main(
    people: int, rounds: int, move_seconds: float, reading_seconds: float, one_turn: bool
) -> None:
    print(hardware())
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "data"
        cookie, codes = asyncio.run(prepare(data, people, rounds, minutes=30))
        with announcing([*ARENA, "serve", "--port", 0, "--data", data]) as (process, greeting):
            port = int(greeting.rstrip("/").split(":")[-1])
            hall, organiser = (
                Hall(port, move_seconds, reading_seconds),
                Visitor(port, "10.1.0.1", cookie),
            )
            if one_turn:
                asyncio.run(measure_one_turn(hall, organiser, codes))
                process.kill()
                return
            asyncio.run(measure(psutil.Process(process.pid), hall, organiser, codes))
        differences = asyncio.run(differences_in(data))
    if differences or hall.ends.count("champion") != 1:
        sys.exit(f"It did not end with one champion and a sound store: {differences}")


if __name__ == "__main__":
    main()
