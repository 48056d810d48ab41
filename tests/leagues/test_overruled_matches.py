# ruff: noqa: F811
"""A match that a ruling has replaced says so wherever it is shown."""

import json

import msgspec
import pytest
from playwright.async_api import expect

from arena.leagues import rulings
from arena.matches import moves
from arena.referee.records import Record
from arena.referee.verify import verify
from tests.browser import PHONE
from tests.leagues.organising import HOUR, meet
from tests.leagues.test_privacy import club, under_way  # noqa: F401
from tests.tables.at_table import hosting_arena  # noqa: F401


@pytest.mark.parametrize("ruling", ["result", "replay"])
@pytest.mark.slow
async def test_it_is_marked_in_the_replay_lists_api_and_records(arena, club, ruling):
    olga, ana, bo = club
    league, (_, played), (_, stopped) = await under_way(arena, club, matches_per_fixture=2)
    assert "Overruled" not in await ana.page(f"/matches/{played}") + await ana.page("/matches")
    assert "overruled" not in await ana.get(f"/matches/{played}/record")

    fixture, now = (olga.visitor.person, league.split("/")[-1], 1, "Protest"), arena.clock.now_ms()
    marks = {played: True, stopped: True}
    if ruling == "result":
        await rulings.set_result(arena, *fixture, [0, 2])
    else:
        await rulings.replay_fixture(arena, *fixture, now, now + HOUR * 1000)
        _, again = await meet(league, ana, bo)
        await moves.resign(arena, ana.visitor.person, again)
        marks[again] = False
    for match in marks:
        await ana.until(f"/matches/{match}", lambda found: found["status"] == "finished")

    assert {m["id"]: m["overruled"] for m in (await ana.get("/matches"))["items"]} == marks
    for match, mark in marks.items():
        assert ("does not count in the standings" in await ana.page(f"/matches/{match}")) == mark
    for path in ("/", "/matches", league, f"/players/{ana.visitor.person.id}"):
        page = await ana.page(path)
        assert (page.count(">Overruled<"), page.count("(winner)")) == (2, len(marks) - 2), path
    lines = (await ana.page(f"/api/v1{league}/records.jsonl")).splitlines()
    assert {r["id"]: r.get("overruled", False) for r in map(json.loads, lines)} == marks
    for line in lines:
        verify(msgspec.json.decode(line, type=Record))


async def test_the_mark_is_seen_on_a_phone_without_scrolling(arena, site, visit, club):
    league, (_, played), _ = await under_way(arena, club, matches_per_fixture=2)
    fixture = club[0].visitor.person, league.split("/")[-1], 1
    await rulings.set_result(arena, *fixture, "Protest", [0, 2])
    page = await visit(f"{site}/matches", PHONE)
    row = page.locator(f"#match-{played}")
    await expect(row.get_by_text("Overruled")).to_be_in_viewport()
    await row.locator(".match-about").click()
    await expect(page.get_by_text("does not count in the standings")).to_be_in_viewport()
    await page.get_by_role("link", name="log says why").click()
    await expect(page.get_by_text("Protest")).to_be_visible()
