"""A tap that was meant for something else costs nothing."""

import pytest
from playwright.async_api import expect

from arena.matches.feeds import open_feed
from arena.matches.moves import make_move, resign
from tests.browser import PHONE
from tests.tables.at_table import (  # noqa: F401
    MOVES,
    hosting_arena,
    page_at,
    rig_deal,
    seated,
    two_friends,
)

TOUCH = {"viewport": PHONE, "has_touch": True}


async def actions_in(arena, table):
    return list((await open_feed(arena, None, table.match_id)).latest.view.actions)


async def stop_time(page):
    """Pauses then last until they are skipped, and new controls stay new."""
    await page.clock.install()
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000") + 5)
    await animate_at(page, 0)


async def animate_at(page, rate):
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Animation.setPlaybackRate", {"playbackRate": rate})


async def tap_where_it_is(page, selector):
    """As a finger does, without waiting for the control to listen."""
    box = await page.locator(selector).first.bounding_box()
    await page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


async def test_controls_that_follow_a_pause_ignore_taps_at_first(arena, site, visit, monkeypatch):
    rig_deal(monkeypatch, "truco-2p-15")
    ana, beto, table = await two_friends(arena, "truco-2p-15")
    page = await page_at(site, visit, table, beto, reduced_motion="reduce", **TOUCH)
    await page.evaluate("sent = []; addEventListener('submit', (e) => sent.push(e.target.id))")
    await stop_time(page)
    await make_move(arena, ana.person, table.match_id, 0, "mazo")
    await expect(page.locator("#skip")).to_be_visible()
    await page.keyboard.press("Space")
    for control in ("#call-envido", "#call-truco", "#call-mazo", "button.slot"):
        await expect(page.locator(control).first).to_be_enabled()
        await tap_where_it_is(page, control)
    await expect(page.locator("#asking")).to_be_hidden()

    await resign(arena, ana.person, table.match_id)
    await expect(page.locator("#story")).to_contain_text("Ana resigned")
    await page.clock.run_for(1000)
    await tap_where_it_is(page, "#rematch")
    await tap_where_it_is(page, "#result summary")
    await expect(page.locator("#rematch")).to_be_visible()
    assert await page.evaluate("sent") == []

    await animate_at(page, 1)
    await page.tap("#rematch")
    assert await page.evaluate("sent") == ["rematching"]


@pytest.mark.parametrize("scripts", [True, False])
async def test_folding_and_a_falta_envido_ask_first(arena, site, visit, monkeypatch, scripts):
    rig_deal(monkeypatch, "truco-2p-15")
    ana, beto, table = await two_friends(arena, "truco-2p-15")
    page = await page_at(site, visit, table, ana, java_script_enabled=scripts, **TOUCH)
    mazo = await page.locator("#call-mazo").bounding_box()
    assert mazo["width"] < PHONE["width"] / 3
    await page.tap("#call-mazo")
    await expect(page.get_by_role("alertdialog")).to_contain_text("Fold, and give 1 point?")
    yes = await page.locator("#go-ahead").bounding_box()
    assert yes["y"] + yes["height"] < mazo["y"] - 100
    await page.get_by_role("link", name="Cancel").tap()
    await page.tap("#call-falta-envido")
    await expect(page.get_by_role("alertdialog")).to_contain_text("can decide the match")
    assert await actions_in(arena, table) == []
    await page.get_by_role("button", name="Yes, call it").tap()
    await expect(page.locator(".bubble")).to_have_text("¡Falta envido!")

    page = await page_at(site, visit, table, beto, java_script_enabled=scripts, **TOUCH)
    await page.tap("#call-quiero")
    await expect(page.get_by_role("button", name="Yes, accept")).to_be_visible()
    assert await actions_in(arena, table) == ["falta-envido"]


async def test_a_second_key_press_folds_even_after_a_reconnection(arena, site, visit, monkeypatch):
    rig_deal(monkeypatch, "truco-2p-15")
    _, table, page = await seated(arena, site, visit, "truco-2p-15")
    await page.keyboard.press("m")
    await page.keyboard.press("Escape")
    await page.keyboard.press("m")
    await page.evaluate("document.getElementById('live').dataset.stale = ''")
    await page.evaluate("dispatchEvent(new Event('online'))")
    await expect(page.locator("#live[data-stale]")).to_have_count(0)
    await expect(page.locator(MOVES)).to_have_text(["Yes, fold"])
    assert await actions_in(arena, table) == []
    await page.keyboard.press("m")
    await expect(page.locator("#announcer")).to_contain_text("You fold")


@pytest.mark.parametrize(
    ("variant", "cost"),
    [
        ("truco-2p-15", "It will count as a loss."),
        ("truco-4p-15", "It will count as a loss, for your partner Tala too."),
        ("tute-4p-3", "Unless you take it back, it will count as a loss."),
    ],
)
async def test_resigning_says_who_loses(arena, client, variant, cost):
    ana, _, table = await two_friends(arena, variant)
    assert cost in (await client.get(f"/tables/{table.id}", headers=ana.headers)).text
