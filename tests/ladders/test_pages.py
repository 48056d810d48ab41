"""Ladders' pages and API, and playing ranked in a browser."""

import re

import pytest
from playwright.async_api import expect

from arena.core import house
from arena.matches.browsing import list_matches
from arena.matches.moves import resign
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.tables.opening import play_computer
from arena.tables.views import TableTerms, get_table
from tests.browser import PHONE
from tests.people import ADDRESS, SkippingClock, skip
from tests.ranked import ranked
from tests.signing_in import new_account

LADDER = "/ladders/truco-2p-15"
PATIENCE_MS = 60_000
AT_A_TABLE = re.compile("/tables/")


@pytest.fixture
async def arena(tmp_path):
    settings = Settings(house_pace_seconds=0)
    async with open_arena(tmp_path, SkippingClock(), settings) as opened, hosting(opened):
        yield opened


async def get(client, path, **query):
    response = await client.get(f"/api/v1{path}", params=query)
    assert response.status_code == 200, response.text
    return response.json()


async def test_a_match_shows_its_rating_change_or_why_it_has_none(arena, client):
    ana = (await new_account(arena, "<b>Ana")).person
    match_id = await ranked(arena, [ana.id, "house-easy"])
    table_id = await play_computer(arena, ana, TableTerms("truco-2p-15", "easy"), ADDRESS)
    friendly = (await get_table(arena, ana, table_id)).match_id
    rating = (await get(client, f"/matches/{match_id}"))["rating"]
    changes = [(c["name"], c["before"], c["after"], c["pinned"]) for c in rating["changes"]]
    assert changes == [("<b>Ana", 1500, 1550, False), ("easy", 1500, 1500, True)]
    assert "+50" in (await client.get(f"/matches/{match_id}")).text
    assert (await get(client, f"/matches/{friendly}"))["rating"]["unrated"] == "friendly"
    assert "Unrated: a friendly match." in (await client.get(f"/matches/{friendly}")).text

    entrant = f"{LADDER}/entrants/{ana.id}"
    for path in ("/", "/ladders", "/ranked", LADDER, entrant, f"/players/{ana.id}"):
        text = (await client.get(path)).text
        assert "<b>1550</b>" in text and "<b>Ana" not in text, path
    assert [r["rating"] for r in await get(client, f"/players/{ana.id}/ratings")] == [1550]
    assert [p["match_id"] for p in (await get(client, f"{entrant}/history"))["items"]] == [match_id]
    assert [m["id"] for m in (await get(client, f"{LADDER}/matches"))["items"]] == [match_id]
    assert (await get(client, f"{entrant}/rivals/house-easy"))["won"] == 1


async def test_standings_are_paged_through_ties_together_or_apart(arena, client):
    for name, loser in (("Ana", 1), ("Beto", 0), ("Cris", 0)):
        await ranked(arena, [(await new_account(arena, name)).person.id, "house-easy"], loser)
    rungs, query = [], {}
    while query.get("cursor", "") is not None:
        page = await get(client, f"{LADDER}/standings", limit=2, **query)
        rungs, query = rungs + page["items"], {"cursor": page["next"]}
    assert rungs == (await get(client, f"{LADDER}/standings"))["items"]
    assert [rung["rank"] for rung in rungs] == list(range(1, 4 + len(house.levels())))
    people = (await get(client, f"{LADDER}/standings", who="people"))["items"]
    assert [(r["rank"], r["rating"]) for r in people] == [(1, 1550), (2, 1450), (3, 1450)]


async def test_bad_addresses_and_parameters_get_their_cause(client):
    for path, status in [
        ("/ladders/poker", 404),
        ("/ladders/tute-3p-3", 404),
        (f"{LADDER}/entrants/nobody", 404),
        *((f"{LADDER}/standings?cursor={c}", 400) for c in ("x", "1_nan_1", f"1_1_{'9' * 30}")),
        (f"{LADDER}/standings?who=cats", 400),
    ]:
        assert (await client.get(f"/api/v1{path}")).status_code == status, path
        assert (await client.get(path.replace("/standings", ""))).status_code == status, path


async def test_organisers_open_ladders_and_people_withdraw_themselves(arena, client):
    ana, olga = await new_account(arena, "Ana"), await new_account(arena, "Olga", "organiser")
    for headers, status in (({}, 401), (ana.headers, 403), (olga.headers, 200)):
        assert (
            await client.put("/api/v1/ladders/tute-3p-3", headers=headers)
        ).status_code == status
    opened = await client.post("/ladders", data={"variant": "truco-4p-30"}, headers=olga.headers)
    assert opened.headers["location"] == "/ladders/truco-4p-30"
    variants = [ladder["variant"] for ladder in (await get(client, "/ladders"))["items"]]
    assert variants == ["truco-2p-15", "tute-2p-3", "brisca-2p-3", "tute-3p-3", "truco-4p-30"]

    own = f"{LADDER}/entrants/{ana.person.id}"
    await client.post(own, data={"enrolled": "1"}, headers=ana.headers)
    assert (await client.delete(f"/api/v1{own}", headers=olga.headers)).status_code == 403
    assert (await get(client, own))["enrolled"]
    assert (await client.delete(f"/api/v1{own}", headers=ana.headers)).status_code == 204
    assert not (await get(client, own))["enrolled"]
    exported = (await client.get("/account/export", headers=ana.headers)).json()
    assert [rating["variant"] for rating in exported["ratings"]] == ["truco-2p-15"]


async def test_a_stranger_is_told_that_ranked_play_needs_an_account(client):
    page = await client.post("/ranked", data={"variant": "truco-2p-15"}, follow_redirects=True)
    assert "needs an account" in page.text


async def looking(arena, site, visit, name, **options):
    visitor = await new_account(arena, name)
    page = await visit(site + LADDER, storage_state=visitor.storage_state(site), **options)
    page.set_default_timeout(PATIENCE_MS)
    await page.get_by_role("button", name="Play ranked").click()
    return visitor.person, page


async def test_two_people_meet_and_the_one_who_leaves_loses(arena, site, visit, monkeypatch):
    # However slowly the second browser starts, the first must not be given a bot.
    monkeypatch.setattr("arena.competition.matchmaking.BOT_AFTER_MS", 10**9)
    _, first = await looking(arena, site, visit, "Ana", viewport=PHONE)
    await first.get_by_role("button", name="Cancel").click()
    await first.locator("#ladder-truco-2p-15").get_by_role("button").click()
    beto, second = await looking(arena, site, visit, "Beto")
    for page in (first, second):
        await page.wait_for_url(AT_A_TABLE)
    assert first.url == second.url

    [match] = (await list_matches(arena, player=beto.id)).items
    await resign(arena, beto, match.id)
    for page in (first, second):
        changes = re.compile(r"Ana\s+1500.*handed this match over.*Beto\s+1500 → 1450.*−50", re.S)
        await expect(page.locator("#rating-changes")).to_have_text(changes, timeout=PATIENCE_MS)
    await first.get_by_role("button", name="Play again").click()
    await first.get_by_role("heading", name="Looking for a match").wait_for()


async def test_without_scripts_a_bot_is_seated_after_twenty_seconds(arena, site, visit):
    ana, page = await looking(arena, site, visit, "Ana", java_script_enabled=False)
    await page.get_by_role("heading", name="Looking for a match").wait_for()
    skip(arena, 20)
    await page.wait_for_url(AT_A_TABLE)
    [match] = (await list_matches(arena, player=ana.id)).items
    assert sorted(seat.kind for seat in match.seats) == ["bot", "person"]
    assert match.rating.ladder == "truco-2p-15"
