"""Health, readiness and metrics, and what people are told while the database is away."""

import asyncio
import contextlib
import shutil
from types import SimpleNamespace

import httpx
import pytest
import websockets
from msgspec.structs import replace

from arena.errors import StorageError
from arena.matches.feeds import open_feed
from arena.operations.pages import monitoring
from arena.server.app import create_app
from arena.tables.pages.live import streaming
from tests.browser import serving
from tests.operations.scraping import samples
from tests.people import my_turn
from tests.signing_in import new_guest
from tests.tables.at_table import against_computer, hosting_arena, listening, rig_deal  # noqa: F401

WRITES = ("write", "write_rows")
_HOLD_NOTICES = """() => Object.defineProperty(document.getElementById("refusal"), "hidden", {
  get() { return this.hasAttribute("hidden"); },
  set(hidden) { if (!hidden) this.removeAttribute("hidden"); },
})"""


@contextlib.contextmanager
def outage(arena, *ways):
    async def fail(*_, **__):
        raise StorageError("/srv/arena: disk I/O error")

    with pytest.MonkeyPatch.context() as patch:
        for way in ways or ("read", "glance", *WRITES):
            patch.setattr(arena.database, way, fail)
        yield


async def probes(client):
    answers = [await client.get(path) for path in ("/healthz", "/readyz")]
    return [(answer.status_code, answer.json()["status"]) for answer in answers]


@pytest.mark.parametrize("create", [create_app, monitoring.create_monitor])
@pytest.mark.slow
async def test_a_process_is_alive_throughout_and_ready_only_while_it_can_work(
    arena, create, monkeypatch
):
    app, ok = create(arena), (200, "ok")
    async with serving(app) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        assert await probes(client) == [ok, ok]
        with outage(arena):
            assert await probes(client) == [ok, (503, "no_database")]
            assert (await samples(client))["arena_database_up",] == 0
        with monkeypatch.context() as patch:
            patch.setattr(monitoring, "PATIENCE_SECONDS", 0.01)
            patch.setattr(arena.database, "read", lambda _: asyncio.Event().wait())
            assert await probes(client) == [ok, (503, "no_database")]
        with monkeypatch.context() as patch:
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
            assert await probes(client) == [ok, (503, "cannot_write")]
        assert await probes(client) == [ok, ok]
        assert (await samples(client))["arena_database_up",] == 1
        monitoring.announce_stop(app)
        assert await probes(client) == [ok, (503, "stopping")]


async def test_metrics_are_for_this_machine_or_for_whoever_has_the_token(arena):
    async def status(token, address, **headers):
        arena.settings = replace(arena.settings, metrics_token=token)
        transport = httpx.ASGITransport(monitoring.create_monitor(arena), client=(address, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://arena") as client:
            return (await client.get("/metrics", headers=headers)).status_code

    assert await status(None, "127.0.0.1") == 200
    assert await status(None, "192.0.2.7") == 403
    assert await status(None, "127.0.0.1", **{"x-forwarded-for": "127.0.0.1"}) == 403
    assert await status("sesame", "192.0.2.7", authorization="Bearer sesame") == 200
    assert await status("sesame", "127.0.0.1") == 401
    assert await status("sesame", "127.0.0.1", authorization="Bearer sésamo".encode()) == 401


async def test_requests_are_counted_by_route_and_never_by_what_was_typed(client):
    before = await samples(client)
    for number in range(3):
        await client.get(f"/invitations/typed{number}")
        await client.get(f"/typed{number}")
    await client.request("PROPFIND", "/leagues")
    after = await samples(client)
    grown = {key: value - before.get(key, 0) for key, value in after.items()}
    assert grown["arena_http_requests_total", "GET", "/invitations/{token}", "404"] == 3
    assert grown["arena_http_request_duration_seconds_count", "GET", "/invitations/{token}"] == 3
    assert grown["arena_http_requests_total", "GET", "unknown", "404"] == 3
    assert grown["arena_http_requests_total", "other", "unknown", "405"] == 1
    assert "typed" not in str(after)


async def test_pages_and_the_api_answer_503_in_an_outage_and_only_the_log_has_the_cause(
    arena, client, caplog
):
    ana = await new_guest(arena)
    with outage(arena):
        answers = [
            await client.get("/api/v1/leagues"),
            await client.get("/leagues"),
            await client.get("/account", headers=ana.headers),
        ]
    for answer in answers:
        assert (answer.status_code, answer.headers["retry-after"]) == (503, "5")
        assert "cannot use its database" in answer.text and "/srv" not in answer.text
        assert "set-cookie" not in answer.headers
    assert answers[0].json()["error"]["code"] == "unavailable"
    logged = [record.cause for record in caplog.records if record.name == "arena.site.errors"]
    assert logged == ["/srv/arena: disk I/O error"] * 3


@pytest.mark.parametrize("ways", [WRITES, ("read", *WRITES)])
async def test_a_move_in_an_outage_is_said_not_to_be_taken_and_can_be_played_again(
    arena, client, monkeypatch, ways
):
    card = rig_deal(monkeypatch, "truco-2p-15").cards[0][0]
    ana = await new_guest(arena)
    table = await against_computer(arena, ana, "truco-2p-15")
    await my_turn(arena, await open_feed(arena, ana.person, table.match_id))
    form = {"match": table.match_id, "after": 0, "action": card}
    with outage(arena, *ways):
        answer = await client.post(f"/tables/{table.id}/move", data=form, headers=ana.headers)
    assert answer.status_code == 503 and "Your move was not taken" in answer.text
    assert (await open_feed(arena, ana.person, table.match_id)).latest.number == 0
    answer = await client.post(f"/tables/{table.id}/move", data=form, headers=ana.headers)
    assert answer.status_code == 303


async def test_a_live_connection_is_told_of_an_outage_whether_open_or_opening(
    arena, site, monkeypatch
):
    async def last_words(listener):
        while "error" not in (message := await listener.message()):
            pass
        with pytest.raises(websockets.ConnectionClosed) as closed:
            await listener.message()
        return message["error"], message["retry_ms"], closed.value.rcvd.code

    monkeypatch.setattr(streaming, "HEARTBEAT_SECONDS", 0.05)
    ana = await new_guest(arena)
    path = f"/tables/{(await against_computer(arena, ana, 'truco-2p-15')).id}/live"
    told = (
        "The server cannot use its database just now; please try again in a moment.",
        2000,
        1013,
    )
    async with listening(site, path, ana) as early:
        await early.message()
        with outage(arena):
            assert await last_words(early) == told
            async with listening(site, path, ana) as late:
                assert await last_words(late) == told


async def test_at_the_table_word_of_the_lost_move_stays_up_and_play_goes_on(
    arena, site, visit, monkeypatch
):
    monkeypatch.setattr(streaming, "HEARTBEAT_SECONDS", 0.05)
    card = rig_deal(monkeypatch, "truco-2p-15").cards[0][0]
    ana = await new_guest(arena)
    table = await against_computer(arena, ana, "truco-2p-15")
    page = await visit(f"{site}/tables/{table.id}", storage_state=ana.storage_state(site))
    # Otherwise the notice would go by itself on a slow machine.
    await page.evaluate(_HOLD_NOTICES)
    button = page.locator(f'[name="action"][value="{card}"]')
    with outage(arena, *WRITES):
        await button.click()
        await page.get_by_text("Your move was not taken").wait_for()
    with outage(arena):
        await page.wait_for_event("websocket")
    assert "Your move was not taken" in await page.locator("#refusal").text_content()
    await button.click()
    await button.wait_for(state="detached")
