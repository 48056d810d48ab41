"""Several arenas on one PostgreSQL database, each standing for a process."""

import asyncio
import contextlib

import pytest
from msgspec.structs import replace
from sqlalchemy import text

from arena.authors.gateway.call_gate import CallGate
from arena.authors.practice import start_practice
from arena.games import get_variant
from arena.leagues.browsing import get_league
from arena.matches.feeds import open_feed
from arena.matches.jobs.job_queue import JobQueue
from arena.operations.audit import audit
from arena.server.heartbeat import heartbeat
from arena.server.hosting import hosting, working
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.players import house_player
from arena.tables.changes import start
from arena.tables.dealing import deal_arranged
from arena.tables.opening import open_room, play_computer
from arena.tables.views import TableTerms, get_table
from tests.leagues.season import Season, StillClock, at
from tests.people import ADDRESS, SkippingClock, claimed, my_turn, new_person, play_out, skip
from tests.signing_in import new_account
from tests.submitted import TAKES_BOTS, arena_with_gateway, dialled_in, folder, until  # noqa: F401

QUICK = Settings(house_pace_seconds=0)


@pytest.fixture
async def process(postgres_url):
    """Opens one more arena, in a role such as `hosting` or `working`."""
    async with contextlib.AsyncExitStack() as stack:

        async def begin(role=None, clock=None, **options):
            arena = await stack.enter_async_context(open_arena(postgres_url, clock, QUICK))
            if role is not None:
                await stack.enter_async_context(role(arena, **options))
            return arena

        yield begin


async def rows(arena, query):
    return await arena.database.read(lambda session: session.exec(text(query)).all())


async def test_a_match_and_its_job_are_stored_together_or_not_at_all(process):
    arena = await process()
    arena.queue = JobQueue(arena.changes)

    def deal(session):
        players, variant = [house_player(session, "easy")] * 2, get_variant("truco-2p-15")
        return deal_arranged(arena, session, variant, players, kind="ranked", person_turn_ms=0)

    with pytest.raises(ZeroDivisionError):
        await arena.database.write(lambda session: (deal(session), 1 / 0))
    stored = await arena.database.write(deal)
    assert await rows(arena, "SELECT id FROM match") == [(stored.key,)]
    jobs = await rows(arena, "SELECT queue_name, args FROM procrastinate_jobs")
    assert jobs == [("bots", {"match_key": stored.key})]


async def test_a_person_does_not_wait_behind_bots(postgres_url, folder):  # noqa: F811
    async with arena_with_gateway(postgres_url, replace(TAKES_BOTS, matches_at_once=1)) as arena:
        arena.rates.spend = lambda *_: None
        ada = (await new_account(arena, "Ada")).person
        await dialled_in(arena, ada, folder)
        (folder.path / "hold").touch()
        await start_practice(arena, ada, "lince", "truco-2p-15", "easy", 3)
        table_id = await play_computer(arena, ada, TableTerms("truco-2p-15", "easy"), ADDRESS)
        await play_out(arena, ada, (await get_table(arena, ada, table_id)).match_id)
        bots = "SELECT status::text FROM procrastinate_jobs WHERE queue_name = 'bots' ORDER BY id"
        assert await rows(arena, bots) == [("doing",), ("todo",), ("todo",)]


async def test_with_two_sites_a_round_opens_once(process):
    clock = StillClock(at("2027-03-01 12:00"))
    sites = [await process(hosting, clock) for _ in range(2)]
    season = Season(sites[0])
    await season.create(["easy", "random"], matches_per_fixture=3)
    clock.ms = at("2027-03-20 20:00")

    async def has_ended():
        return (await get_league(sites[1], season.slug)).summary.phase == "finished"

    await until(has_ended)
    opened = await rows(sites[0], "SELECT round FROM league_event WHERE kind = 'round-opened'")
    report = await audit(sites[0])
    assert (opened, report.matches, report.differences) == ([(1,)], 3, [])


async def test_nobody_runs_out_of_time_while_there_is_no_site(process, postgres_url):
    worker = await process(working, SkippingClock())
    async with open_arena(postgres_url, worker.clock) as site, hosting(site, runs_matches=False):
        ana = await new_person(site, "Ana")
        table_id = await open_room(site, ana, TableTerms("tute-2p-3", "easy", 30), ADDRESS)
        await start(site, ana, table_id)
        match_id = (await get_table(site, ana, table_id)).match_id
        feed = await open_feed(worker, ana, match_id)
        await claimed(worker, match_id)
        number = (await my_turn(worker, feed)).number
    with worker.changes.listening("roll call") as called:
        skip(worker, 3600, feed)
        await called.wait()
    back_at = worker.clock.now_ms()
    await process(hosting, worker.clock, runs_matches=False)
    await claimed(worker, match_id, back_at)
    assert (await feed.advance(), feed.latest.number) == ([], number)
    assert feed.time_left_ms() > 0


@pytest.mark.parametrize("max_calls", [1, 3])
async def test_processes_together_keep_to_a_bots_limit_and_all_get_their_turn(process, max_calls):
    arenas = [await process(heartbeat, serves_site=False, runs_matches=True) for _ in range(2)]
    gates = [CallGate(a.database, a.changes, a.presence, "lince") for a in arenas]
    in_flight, most_in_flight, calls = 0, 0, [0, 0]

    async def keep_calling(number):
        nonlocal in_flight, most_in_flight
        while min(calls) < 60:
            async with gates[number].admitted(max_calls):
                in_flight += 1
                most_in_flight = max(most_in_flight, in_flight)
                await asyncio.sleep(0.005)
                in_flight -= 1
                calls[number] += 1

    async def check():
        await until(lambda: min(calls) > 0)
        async with gates[0].admitted(1, whole=True):
            before = list(calls)
            await asyncio.sleep(0.05)
            assert (in_flight, calls) == (0, before)

    await asyncio.gather(check(), *map(keep_calling, [0, 1] * max_calls))
    assert most_in_flight == max_calls
