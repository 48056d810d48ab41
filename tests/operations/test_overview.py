"""The admin's operations page, and the metrics that count the same things."""

import asyncio
import contextlib
import os
import re

import pytest

from arena.authors.gateway.server import gateway
from arena.authors.practice import start_practice
from arena.authors.submission import ask_for_check, submit_bot
from arena.sdk import Bot
from arena.sdk.dialling import stay_connected
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.store.tables import EntryRow
from arena.tables.opening import play_computer
from arena.tables.views import TableTerms, get_table
from tests.operations.scraping import samples
from tests.people import ADDRESS, SkippingClock
from tests.signing_in import new_account, new_guest
from tests.submitted import TAKES_BOTS, bot_in, finished, until

PAGE = "/admin/operations"
TIMED = TableTerms("truco-2p-15", "easy", turn_seconds=120)


@pytest.fixture
async def arena(store):
    async with open_arena(store, SkippingClock(), TAKES_BOTS) as opened:
        yield opened


@pytest.fixture
async def read(arena, client):
    """`await read(id)` is the text of that section, and leaves all the HTML in `read.page`."""
    admin = await new_account(arena, "Root", "admin")

    async def section(name):
        html = (await client.get(PAGE, headers=admin.headers)).text
        [inner] = re.findall(rf'<section id="{name}".*?>(.*?)</section>', html, re.S)
        section.page = html
        return " ".join(re.sub(r"<.*?>", " ", inner).split())

    return section


@contextlib.asynccontextmanager
async def cheating_bot(arena, owner):
    """It passes the check, and then answers nothing but "banana"."""
    cheats = []
    bot = Bot(lambda turn: (cheats or turn.legal_actions)[0], variants=["truco-2p-15"])
    token = (await submit_bot(arena, owner, "lince", None)).token
    async with gateway(arena, "127.0.0.1", 0) as port:
        dialling = asyncio.create_task(stay_connected(bot, f"127.0.0.1:{port}", token, None, id))
        await bot_in(arena, owner, "lince", "ready")
        cheats.append("banana")
        yield
        dialling.cancel()
        await asyncio.wait([dialling])


async def test_only_an_admin_sees_it(arena, client):
    organiser = await new_account(arena, "Olga", "organiser")
    for path in (PAGE, f"{PAGE}/activity"):
        assert (await client.get(path)).status_code == 303
        assert (await client.get(path, headers=organiser.headers)).status_code == 403


@pytest.mark.slow
async def test_it_follows_a_match_and_a_bot_that_fails_but_tells_nothing_private(
    arena, client, read
):
    assert "No match is being played" in await read("live-matches")
    ada = (await new_account(arena, "Ada")).person
    before = await samples(client)
    async with hosting(arena), cheating_bot(arena, ada):
        assert "No bot is down" in await read("failing-bots")
        [match_id] = await start_practice(arena, ada, "lince", "truco-2p-15", "easy", 1)
        record = await finished(arena, match_id)
        await ask_for_check(arena, ada, "lince")
        await bot_in(arena, ada, "lince", "down")
        assert re.search(r"lince Ada Down .* Illegal action: 3$", await read("failing-bots"))
        assert "banana" not in read.page

        after = await samples(client)
        grown = {key: value - before.get(key, 0) for key, value in after.items()}
        assert grown["arena_matches_finished_total", "practice"] == 1
        assert grown["arena_faults_total", "illegal"] == 3
        assert grown["arena_actions_total",] == sum(len(hand.actions) for hand in record.hands)
        assert after["arena_bots_down",] == after["arena_processes", "runner"] == 1


async def test_it_counts_a_match_that_waits_runs_and_is_set_aside(arena, client, read):
    async def gauges():
        found = await samples(client)
        states = [found["arena_matches", "people", state] for state in ("waiting", "running")]
        return [*states, found["arena_matches_set_aside",]]

    async def reaches(*wanted):
        async def look():
            return await gauges() == list(wanted)

        await until(look)

    ana = await new_guest(arena, "Ana")
    table_id = await play_computer(arena, ana.person, TIMED, ADDRESS)
    match_id = (await get_table(arena, ana.person, table_id)).match_id
    if arena.database.is_shared:
        assert await gauges() == [1, 0, 0]
        assert "With people 1 0 0" in await read("queues")
        assert "Start a worker" in read.page
    async with hosting(arena):
        await reaches(0, 1, 0)
        assert "With people 0 1 0 Between bots 0 0 0" in await read("queues")
        assert f"PID {os.getpid()} Site Matches" in await read("processes")
        assert "Start a worker" not in read.page
        assert "Ana" in await read("live-matches") and match_id not in read.page
    stray = EntryRow(match_id=1, number=99, kind="action", seat=0, elapsed_ms=0, action="4c")
    await arena.database.write(lambda session: session.add(stray))
    async with hosting(arena):
        await reaches(0, 0, 1)
    assert "entry 99 does not continue the log" in await read("set-aside")
