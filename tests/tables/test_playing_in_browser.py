"""Playing the computer in Chromium."""

import re

import pytest
from playwright.async_api import expect

from arena.games import SUITS
from arena.matches.browsing import get_record
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move
from arena.tables.views import get_table
from tests.people import my_turn
from tests.tables.at_table import MOVES, SKIP_PAUSES, hosting_arena, rig_deal, seated  # noqa: F401

expect.set_options(timeout=30_000)

SMALL_PHONE = {"width": 390, "height": 664}

# Presses the page's own buttons. Driving each of fifty moves from outside is much slower.
_PLAY_ON = """setInterval(() =>
  [...document.querySelectorAll('[name="action"]:enabled')].at(-1)?.click(), 10)"""

_SMALLEST_TARGET = """() => Math.min(...[...document.querySelectorAll('[name="action"]:enabled')]
  .map((button) => {
    const box = button.getBoundingClientRect();
    const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return button.contains(hit) ? Math.min(box.width, box.height) : 0;
  }))"""
_SCROLLS = """() => document.documentElement.scrollHeight > innerHeight
  || document.documentElement.scrollWidth > innerWidth"""


async def is_my_turn(page):
    """Wait for the player's turn, or for the end of the match."""
    await page.wait_for_selector(f"{MOVES}, #result", timeout=60_000)
    return await page.locator("#result").count() == 0


async def expect_true_result(arena, page, variant):
    table = await get_table(arena, None, page.url.split("/")[-1])
    record = await get_record(arena, table.match_id)
    assert (record.variant, record.ended, record.faults) == (variant, "played", [])
    headline = "You win!" if record.winner == 0 else "You lose"
    await expect(page.locator("#result h2")).to_have_text(headline)
    await expect(page.locator(".result-score b")).to_have_text([str(n) for n in record.score])
    await expect(page.locator(".score-sheet tbody")).to_have_count(len(record.hands))


async def actions_of_seat_0(arena, table):
    feed = await open_feed(arena, None, table.match_id)
    return [m.view.actions[-1] for m in feed.earlier if m.event == "action" and m.actor == 0]


async def test_a_match_of_truco_by_keyboard_alone(arena, site, visit):
    page = await visit(site)
    while await page.evaluate("document.activeElement.value") != "truco":
        await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await page.wait_for_url("**/tables/*")
    await page.evaluate(SKIP_PAUSES)
    while await is_my_turn(page):
        await expect(page).to_have_title(re.compile("Your turn"))
        if await page.locator("#call-quiero").count():
            await page.keyboard.press("q")
        elif await page.locator("#call-truco").count():
            await page.keyboard.press("t")
        else:
            await page.keyboard.press("ArrowRight")
            await page.keyboard.press("Enter")
            assert await page.evaluate("document.activeElement.closest('#stage') !== null")
    await expect_true_result(arena, page, "truco-2p-15")
    await expect(page.locator("#result")).to_be_focused()
    await expect(page.locator("#announcer")).to_contain_text("The match goes to")


async def test_a_match_of_tute_on_a_phone_with_a_reload(arena, site, visit):
    page = await visit(site, viewport=SMALL_PHONE, has_touch=True, reduced_motion="reduce")
    await page.get_by_role("button", name="Play Tute").tap()
    await is_my_turn(page)
    hand = page.locator("button.slot")
    await page.locator(MOVES).first.tap()
    await expect(hand).to_have_count(9)
    await page.reload()
    await expect(hand).to_have_count(9)
    await page.evaluate(SKIP_PAUSES)
    await page.evaluate(_PLAY_ON)
    await page.wait_for_selector("#result", timeout=200_000)
    await expect_true_result(arena, page, "tute-4p-3")


_COUNT_SENDING = """() => {
  window.sent = 0;
  for (const [owner, name] of [[WebSocket.prototype, "send"], [window, "fetch"]]) {
    const real = owner[name];
    owner[name] = function (...given) { sent += 1; return real.apply(this, given); };
  }
}"""


async def test_a_double_click_plays_once(arena, site, visit, monkeypatch):
    rig_deal(monkeypatch, "tute-4p-3")
    _, table, page = await seated(arena, site, visit, "tute-4p-3")
    await page.evaluate(_COUNT_SENDING)
    card = await page.locator(MOVES).first.get_attribute("value")
    await page.locator(MOVES).first.dblclick()
    await expect(page.locator("button.slot")).to_have_count(9)
    await is_my_turn(page)
    assert (await page.evaluate("sent"), await actions_of_seat_0(arena, table)) == (1, [card])


@pytest.mark.parametrize("fate", ["{}", "{ this.close() }"], ids=["silence", "closing"])
async def test_a_move_that_the_socket_loses_is_played_all_the_same(
    arena, site, visit, monkeypatch, fate
):
    card = rig_deal(monkeypatch, "tute-4p-3").cards[0][0]
    _, table, page = await seated(arena, site, visit, "tute-4p-3")
    await page.evaluate(f"void (WebSocket.prototype.send = function () {fate})")
    await page.locator(f"#play-{card}").click(position={"x": 8, "y": 20})
    await expect(page.locator(f"#play-{card}")).to_have_count(0)
    assert await actions_of_seat_0(arena, table) == [card]


async def test_moves_made_while_offline_are_each_told_once(arena, site, visit, monkeypatch):
    deal = rig_deal(monkeypatch, "tute-4p-3")
    ana, table, page = await seated(arena, site, visit, "tute-4p-3")
    second_tab = await page.context.new_page()
    await second_tab.goto(page.url)
    await page.context.set_offline(True)
    await expect(page.locator("#reconnecting")).to_be_visible()
    await page.locator(MOVES).first.click()
    await expect(page.locator("#refusal")).to_contain_text("did not reach the server")
    await expect(page.locator(MOVES)).to_have_count(10)

    await make_move(arena, ana.person, table.match_id, 0, deal.cards[0][0])
    latest = await my_turn(arena, await open_feed(arena, ana.person, table.match_id))
    await page.context.set_offline(False)
    for tab in (page, second_tab):
        await expect(tab.locator("#card-table")).to_have_attribute(
            "data-action", str(latest.number)
        )
        await expect(tab.locator("#announcer p")).to_have_count(latest.number)
        await expect(tab.locator(MOVES)).to_have_count(len(latest.view.legal_actions))
        await expect(tab.locator("#reconnecting")).to_be_hidden()
    visit.complaints[:] = [line for line in visit.complaints if "DISCONNECTED" not in line]


def can_sing_after_the_ace_of_trumps(deal):
    held = set(deal.cards[0])
    return f"1{deal.shown[-1]}" in held and any({f"11{s}", f"12{s}"} <= held for s in SUITS)


@pytest.mark.parametrize("scripts", [True, False])
async def test_leading_with_a_cante_unsung_asks_first(arena, site, visit, monkeypatch, scripts):
    ace = "1" + rig_deal(monkeypatch, "tute-2p-3", can_sing_after_the_ace_of_trumps).shown[-1]
    _, table, page = await seated(arena, site, visit, "tute-2p-3", java_script_enabled=scripts)
    await page.click(f"#play-{ace}")
    await expect(page.locator(".is-declaration").first).to_be_enabled()
    card = await page.locator(MOVES).last.evaluate("b => b.form.querySelector('.slot[id]').value")
    await page.click(f"#play-{card}")
    await expect(page.get_by_role("alertdialog")).to_contain_text("You can sing first")
    await page.get_by_role("link", name="Cancel").click()
    await expect(page.locator("#asking")).to_be_hidden()
    assert await actions_of_seat_0(arena, table) == [ace]

    await page.click(f"#play-{card}")
    await page.get_by_role("button", name="Lead anyway").click()
    await expect(page.locator(f"#play-{card}")).to_have_count(0)
    assert await actions_of_seat_0(arena, table) == [ace, card]


async def test_resigning_asks_first_and_a_rematch_stays_on_the_page(arena, site, visit):
    ana, table, page = await seated(arena, site, visit, "truco-4p-30")
    await page.evaluate("window.samePage = true")
    await page.get_by_role("button", name="Resign").click()
    await page.get_by_role("button", name="Keep playing").click()
    await page.get_by_role("button", name="Resign").click()
    await page.get_by_role("button", name="Yes, resign").click()
    await expect(page.locator("#result")).to_contain_text("You resigned.")
    await expect(page.locator(MOVES)).to_have_count(0)
    await page.get_by_role("button", name="List it publicly").click()
    await expect(page.locator("#result")).to_contain_text("listed publicly")
    await page.get_by_role("button", name="Rematch").click()
    await expect(page.locator(MOVES).first).to_be_visible()
    assert (await get_table(arena, ana.person, table.id)).match_id != table.match_id
    assert await page.evaluate("window.samePage")


async def test_the_end_of_a_hand_stays_until_it_is_skipped(arena, site, visit, monkeypatch):
    rig_deal(monkeypatch, "truco-2p-15")
    _, _, page = await seated(arena, site, visit, "truco-2p-15")
    await page.clock.install()
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000") + 5)
    await page.click("#call-mazo")
    await page.click("#go-ahead")
    await expect(page.locator("#story")).to_contain_text("You fold")
    await expect(page.locator("#skip")).to_be_visible()
    await expect(page.locator(MOVES)).to_have_count(0)
    await page.click("#skip")
    await expect(page.locator("#card-table")).to_have_attribute("data-hand", "1")


@pytest.mark.parametrize("variant", ["tute-3p-3", "truco-4p-30"])
async def test_every_move_can_be_tapped_without_scrolling(arena, site, visit, monkeypatch, variant):
    rig_deal(monkeypatch, variant)
    _, _, page = await seated(arena, site, visit, variant)
    await is_my_turn(page)
    for width, height in [(390, 664), (360, 560), (844, 340), (820, 1100), (1280, 720)]:
        await page.set_viewport_size({"width": width, "height": height})
        assert not await page.evaluate(_SCROLLS), (width, height)
        assert await page.evaluate(_SMALLEST_TARGET) >= 36, (width, height)
