"""A server past its capacity. Its ticks are given by hand, so nothing here depends on speed."""

import asyncio
import contextlib
import re

import httpx
import pytest
from playwright.async_api import expect
from sqlmodel import func, select

from arena import metrics
from arena.core import capacity
from arena.core.tasks import in_background
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move, resign
from arena.server import admission
from arena.server.hosting import hosting, working
from arena.server.opening import open_arena
from arena.store.tables import EntryRow, PersonRow
from arena.tables.opening import open_room
from arena.tables.views import TableTerms
from tests.browser import app_of, serving_site
from tests.leagues.season import simulated
from tests.people import ADDRESS, SkippingClock, claimed, follow, skip, table_in
from tests.submitted import until
from tests.tables.at_table import hosting_arena, page_at, rig_deal, two_friends  # noqa: F401

BUSY, FULL, SWAMPED = (
    1.5 * seconds
    for seconds in (capacity.BUSY_SECONDS, capacity.FULL_SECONDS, capacity.SWAMPED_SECONDS)
)
TRUCO = "truco-2p-15"
ROOM = {"variant": TRUCO, "turn_seconds": "30", "name": "Nuria"}


@pytest.fixture(autouse=True)
def no_ticks(monkeypatch):
    monkeypatch.setattr(capacity, "TICK_SECONDS", 3600)


@contextlib.asynccontextmanager
async def crowded(arena, people=capacity.FEW):
    """Yields a function that has so many ticks come so late."""
    own = arena.capacity

    def run(late, ticks=20):
        for _ in range(ticks):
            own.note(late)

    async with in_background(own.watch()), contextlib.AsyncExitStack() as present:
        for _ in range(people):
            present.enter_context(own.attending())
        await asyncio.sleep(0)
        yield run


@pytest.fixture
async def run(arena):
    async with crowded(arena) as run:
        yield run


@pytest.fixture
async def client(arena):
    with app_of(arena) as app:
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            yield client


async def count(arena, row):
    return await arena.database.read(lambda s: s.exec(select(func.count()).select_from(row)).one())


async def test_a_newcomer_waits_while_it_is_full_and_is_let_in_once_it_recovers(arena, client, run):
    before = metrics.REGISTRY.get_sample_value("arena_turned_away_total", {"work": "table"}) or 0
    run(FULL)
    answer = await client.post("/rooms/new", data=ROOM, headers={"accept-language": "es"})
    assert (answer.status_code, answer.headers["retry-after"]) == (503, "5")
    assert "Todas las mesas están ocupadas" in answer.text
    assert ROOM.items() <= set(re.findall(r'name="(\w+)" value="(.*?)"', answer.text))
    assert await count(arena, PersonRow) == 0
    shown = (await client.get("/metrics")).text
    assert f'arena_turned_away_total{{work="table"}} {before + 1.0}' in shown
    assert "arena_full 1.0" in shown
    assert (await client.get("/leagues")).status_code == 200
    run(0, ticks=100)
    assert (await client.post("/rooms/new", data=ROOM)).status_code == 303


async def test_another_sites_form_is_not_sent_again_as_ours(client, run):
    run(FULL)
    answer = await client.post("/rooms/new", data=ROOM, headers={"sec-fetch-site": "cross-site"})
    assert answer.status_code == 403


async def test_one_pause_or_a_slow_but_empty_server_turns_nobody_away(arena):
    own = arena.capacity
    async with crowded(arena) as run:
        run(0.5, ticks=3)
        assert await own.room_for_table()
    async with crowded(arena, people=2) as run:
        run(SWAMPED)
        assert await own.room_for_table()


async def test_a_crowd_at_an_empty_server_is_let_in_no_faster_than_it_is_served(arena, monkeypatch):
    monkeypatch.setattr(capacity, "_HOLD_SECONDS", 0.01)
    async with crowded(arena, people=0) as run:
        crowd = asyncio.gather(*(arena.capacity.room_for_table() for _ in range(30)))
        await asyncio.sleep(0)
        run(SWAMPED)
        assert sum(await crowd) == 8


async def test_spectators_wait_but_not_players_nor_a_friend_who_is_invited(arena, client, run):
    ana, beto, table = await two_friends(arena, TRUCO)
    room = await open_room(arena, ana.person, TableTerms(TRUCO, "easy"), ADDRESS)
    run(FULL)
    for path in (f"/tables/{table.id}", f"/matches/{table.match_id}"):
        answer = await client.get(path)
        assert (answer.status_code, answer.headers["refresh"]) == (503, "5")
    assert (await client.get(f"/tables/{table.id}", headers=beto.headers)).status_code == 200
    assert (await client.get(f"/tables/{room}")).status_code == 200
    assert (await client.post(f"/tables/{room}/sit", data={"seat": 1})).status_code == 303


async def test_rematches_and_pages_wait_last_and_moves_never(arena, client, run):
    ana, beto, table = await two_friends(arena, TRUCO)
    here = f"/tables/{table.id}"
    run(SWAMPED)
    leaving = await client.post(
        f"{here}/resign", data={"match": table.match_id}, headers=ana.headers
    )
    assert leaving.status_code == 303
    await table_in(arena, ana.person, table.id, "over")
    assert (await client.post(f"{here}/rematch", headers=beto.headers)).status_code == 503
    assert (await client.get("/")).status_code == 503
    answer = await client.get("/api/v1/matches")
    assert (answer.json()["error"]["code"], answer.headers["retry-after"]) == ("server_full", "5")
    for path in (here, "/sign-in", "/go", "/healthz", "/readyz", "/notices"):
        assert (await client.get(path, headers=ana.headers)).status_code == 200, path
    run(FULL, ticks=200)
    assert (await client.post(f"{here}/rematch", headers=beto.headers)).status_code == 303


def test_every_route_that_admission_names_exists(arena):
    with app_of(arena) as app:
        posts = {route.path_format for route in app.routes if "POST" in route.methods}
        pages = [f"{route.path_format}/" for route in app.routes if "GET" in route.methods]
    assert admission.FORMS.keys() <= posts
    assert [way for way in admission.NEVER_WAITS if not any(p.startswith(way) for p in pages)] == []


@pytest.fixture
async def apart(postgres_url):
    """A site that runs no matches, and its worker."""
    clock = SkippingClock()
    async with (
        open_arena(postgres_url, clock) as site,
        open_arena(postgres_url, clock) as worker,
        hosting(site, runs_matches=False),
        working(worker),
    ):
        yield site, worker


@pytest.mark.slow
async def test_a_site_opens_no_table_that_its_worker_has_no_room_for(apart):
    site, worker = apart
    with app_of(site) as app:
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
        async with client, crowded(site, people=0) as tick, crowded(worker) as run:
            *_, table = await two_friends(site, TRUCO)
            run(SWAMPED)
            await until(lambda: site.capacity.is_swamped)
            tick(0, ticks=1)
            assert (await client.post("/rooms/new", data=ROOM)).status_code == 503
            for path in ("/", f"/matches/{table.match_id}"):
                assert (await client.get(path)).status_code == 200
            run(0, ticks=200)
            await until(lambda: not site.capacity.is_busy)
            tick(0, ticks=1)
            assert (await client.post("/rooms/new", data=ROOM)).status_code == 303


@pytest.mark.slow
async def test_a_worker_calls_no_time_on_a_move_that_its_site_is_late_with(apart, monkeypatch):
    site, _ = apart
    rig_deal(monkeypatch, "tute-2p-3")
    async with crowded(site) as run:
        ana, _, table = await two_friends(site, "tute-2p-3", turn_seconds=30)
        await claimed(site, table.match_id)
        feed = await open_feed(site, ana.person, table.match_id)
        run(0.9, ticks=1)
        skip(site, 35, feed)
        await asyncio.sleep(1)
        await make_move(site, ana.person, table.match_id, 0, feed.latest.view.cards[0])
        (moment,) = await follow(site, feed, lambda moment: moment.number == 1)
    assert not moment.timed_out


async def test_a_sudden_crowd_comes_in_by_turns_with_gathered_rooms_first(arena, run):
    own, order = arena.capacity, []

    async def come(name, is_gathered=False):
        if await own.room_for_table(is_gathered=is_gathered):
            order.append(name)

    async with asyncio.TaskGroup() as crowd:
        for number in range(16):
            crowd.create_task(come(number))
        crowd.create_task(come("room", is_gathered=True))
        await asyncio.sleep(0)
        assert order == list(range(8))
        run(FULL, ticks=1)
        await asyncio.sleep(0)
        assert len(order) == 8
        run(0, ticks=4)
    assert order[8:] == ["room", *range(8, 16)]


async def test_those_turned_away_are_told_to_come_back_at_different_times(arena):
    waits = [arena.capacity.retry_seconds() for _ in range(4000)]
    assert (min(waits), max(waits)) == (5, 120)
    assert max(map(waits.count, range(5, 30))) < 50


async def test_pages_take_turns_and_one_that_waits_too_long_is_turned_away(arena, run, monkeypatch):
    monkeypatch.setattr(capacity, "_HOLD_SECONDS", 0.01)
    monkeypatch.setattr(capacity, "_PAGE_SECONDS", 3600)
    turn_for_page = arena.capacity.turn_for_page
    run(BUSY)
    async with turn_for_page() as first, turn_for_page() as second:
        assert (first, second) == (True, False)
    async with turn_for_page() as third:
        assert third


async def test_a_move_that_we_were_late_for_beats_the_clock(arena, run, monkeypatch):
    rig_deal(monkeypatch, "tute-2p-3")
    ana, _, table = await two_friends(arena, "tute-2p-3", turn_seconds=30)
    await claimed(arena, table.match_id)
    feed = await open_feed(arena, ana.person, table.match_id)
    run(0.9, ticks=1)
    skip(arena, 35, feed)
    await asyncio.sleep(0.2)
    await make_move(arena, ana.person, table.match_id, 0, feed.latest.view.cards[0])
    (moment,) = await follow(arena, feed, lambda moment: moment.number == 1)
    assert not moment.timed_out


async def test_a_stall_gives_a_fresh_clock_which_then_runs_out(arena, run, monkeypatch):
    monkeypatch.setattr(capacity, "_MOST_MADE_UP_SECONDS", 0)
    ana, _, table = await two_friends(arena, "tute-2p-3", turn_seconds=30)
    await claimed(arena, table.match_id)
    feed = await open_feed(arena, ana.person, table.match_id)
    skip(arena, 33)
    run(1.5, ticks=1)
    skip(arena, 2, feed)
    await claimed(arena, table.match_id, arena.clock.now_ms() - 2500)
    assert await count(arena, EntryRow) == 0
    skip(arena, 35, feed)
    (moment,) = await follow(arena, feed, lambda moment: moment.number == 1)
    assert moment.timed_out


async def test_a_leagues_people_are_dealt_at_once_and_lose_no_walkover_to_us(tmp_path, monkeypatch):
    async with simulated(tmp_path) as season, crowded(season.arena) as run:
        await season.accounts("Ana", "Beto", "Caro", "Dani")
        await season.create(["Ana", "Beto", "Caro", "Dani"])
        await season.until("2027-03-20 20:00")
        (met, pair), (missed, (there, _)) = (await season.fixtures())[:2]
        run(SWAMPED)
        await season.come(met, *pair)
        assert await season.in_play(met)
        await season.come(missed, there)
        await season.until("2027-03-20 20:16")
        assert (await season.table())[there] == (0, 0)
        monkeypatch.setattr(season.arena.capacity, "_excused_until", 0)
        await season.until("2027-03-20 20:17")
        assert (await season.table())[there][1] > 0


async def test_a_leagues_bots_give_way_before_anybody_waits_and_then_play_on(tmp_path):
    async with simulated(tmp_path) as season:
        arena = season.arena
        await season.create(["easy", "random"])
        async with crowded(arena) as run:
            run(BUSY)
            await season.until("2027-03-20 20:00")
            ((fixture, _),) = await season.fixtures()
            assert (fixture.started, await arena.capacity.room_for_table()) == (0, True)
            run(0, ticks=100)
            playing = asyncio.create_task(season.until("2027-03-20 20:01"))
            await until(lambda: count(arena, EntryRow))
            await asyncio.sleep(0.1)
            before = await count(arena, EntryRow)
            run(BUSY, ticks=1)
            await until(lambda: _exceeds(arena, before))
            await asyncio.sleep(0.1)
            assert await count(arena, EntryRow) == before + 1
        await playing
        assert (await season.fixtures())[0][0].done


async def _exceeds(arena, entries):
    return await count(arena, EntryRow) > entries


async def test_a_rematch_goes_by_the_socket_unless_its_form_must_say_to_wait(arena, run, visit):
    ana, beto, table = await two_friends(arena, TRUCO)
    await resign(arena, beto.person, table.match_id)
    async with serving_site(arena) as site:
        page, posts = await page_at(site, visit, table, ana), []
        page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
        run(SWAMPED)
        await page.click("#rematch")
        await expect(page.locator("#refusal")).to_contain_text("again")
        assert len(posts) == 1
        run(0, ticks=200)
        await page.click("#rematch")
        await expect(page.locator("#rematch-news")).to_contain_text("Beto")
        await expect(page.locator("#withdraw-rematch")).to_be_visible()
        assert len(posts) == 1
    visit.complaints[:] = [each for each in visit.complaints if "503" not in each]


async def test_the_waiting_page_sends_its_form_again_by_itself(arena, run, visit, monkeypatch):
    monkeypatch.setattr(capacity, "_SOONEST_RETRY_SECONDS", 1)
    async with serving_site(arena) as site:
        page = await visit(f"{site}/rooms/new")
        await page.fill('[name="name"]', "Nuria")
        run(FULL)
        await page.press('[name="name"]', "Enter")
        await expect(page.locator("#countdown")).to_contain_text("tries again by itself")
        run(0, ticks=100)
        await page.wait_for_url("**/tables/*")
        await expect(page.locator("main")).to_contain_text("Nuria")
    visit.complaints[:] = [each for each in visit.complaints if "503" not in each]
