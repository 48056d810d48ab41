"""The replay and the pages that update themselves, in Chromium."""

import asyncio
import re
import sys
from pathlib import Path
from subprocess import PIPE

from playwright.async_api import expect

from arena.referee.positions import parse
from arena.referee.records import Record, record_of
from arena.shipped import WEB
from tests.browser import PHONE
from tests.site.playing import act, begun, finished
from tests.site.stocking import store_match, store_progress

expect.set_options(timeout=15_000)

_LOG_ANIMATIONS = """() => {
  window.moved = [];
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (frames, timing) {
    moved.push([this.dataset.card, frames[0]?.translate]);
    return animate.call(this, frames, timing);
  };
}"""
_FITS_THE_WIDTH = "document.documentElement.scrollWidth <= innerWidth"


async def expect_move(page, hand, action):
    await expect(
        page.locator(f'.table[data-hand="{hand}"][data-action="{action}"]')
    ).to_be_visible()


async def test_the_replay_is_driven_by_keys_buttons_slider_and_move_list(arena, site, visit):
    match = (await store_match(arena, finished("tute-2p-3"))).match
    hands = record_of(match).hands
    page = await visit(f"{site}/matches/{match.id}?view=public")
    await page.evaluate(_LOG_ANIMATIONS)

    await page.keyboard.press("ArrowRight")
    await expect_move(page, 0, 1)
    await expect(page.locator("#story")).to_contain_text("leads the")
    ((card, offset),) = await page.evaluate("moved")
    assert card == hands[0].actions[0]
    # It flies in from the hand that held it face down: seat 0 sits below, and seat 1 above.
    assert (float(offset.split()[1].removesuffix("px")) > 0) == (hands[0].first == 0)

    for _ in range(5):
        await page.keyboard.press("ArrowRight")
    await expect_move(page, 0, 6)
    await page.keyboard.press("Shift+ArrowRight")
    await expect_move(page, 1, 0)
    await page.get_by_role("link", name="Previous move").click()
    await expect_move(page, 0, len(hands[0].actions))
    await expect(page.get_by_role("link", name="Previous move")).to_be_focused()
    await page.keyboard.press("End")
    await expect(page.locator("#story")).to_contain_text("The match goes to")
    await page.get_by_role("slider").fill("3")
    await expect_move(page, 0, 3)
    await page.locator("#moves a").nth(2).click()
    await expect_move(page, 0, 2)

    await page.locator("#views").get_by_role("link", name="Bo").click()
    await expect(page.locator('.at-bottom[data-seat="1"] [data-card]')).to_have_count(8)
    await expect(page.locator(".seat.at-top [data-card]")).to_have_count(0)
    await page.keyboard.press("v")
    await expect(page.locator(".seat [data-card]")).to_have_count(16)
    await expect(page).to_have_url(re.compile(r"\?hand=0&action=2&view=all$"))
    await page.reload()
    await expect_move(page, 0, 2)

    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download the record").click()
    saved = Path(await (await download.value).path())
    assert parse(saved.read_bytes(), Record).hands == hands


async def test_autoplay_runs_to_the_end_and_a_lost_server_is_reported(arena, site, visit):
    match = (await store_match(arena, finished("tute-4p-3"))).match
    hands = record_of(match).hands
    last = len(hands) - 1, len(hands[-1].actions)
    url = f"{site}/matches/{match.id}?hand={last[0]}&action={last[1] - 5}"
    page = await visit(url, viewport=PHONE)
    autoplay = page.get_by_role("button", name="Autoplay")
    for part in (page.locator(".table"), autoplay, page.locator("#story")):
        await expect(part).to_be_in_viewport(ratio=1)
    assert await page.evaluate(_FITS_THE_WIDTH)

    await page.get_by_label("Autoplay speed").select_option("4")
    await autoplay.click()
    await expect_move(page, *last)
    await expect(autoplay).to_have_attribute("aria-pressed", "false")
    await expect(page.locator(".is-leaving")).to_have_count(0)

    await page.context.set_offline(True)
    await page.keyboard.press("ArrowLeft")
    await expect(page.get_by_text("The server is not answering")).to_be_visible()
    await page.context.set_offline(False)
    await page.keyboard.press("ArrowLeft")
    await expect_move(page, last[0], last[1] - 1)
    await expect(page.get_by_text("The server is not answering")).to_be_hidden()
    visit.complaints[:] = [line for line in visit.complaints if "DISCONNECTED" not in line]


async def test_the_replay_works_without_javascript(arena, site, visit):
    match = (await store_match(arena, finished("truco-4p-30"))).match
    page = await visit(f"{site}/matches/{match.id}", java_script_enabled=False)
    await expect(page.get_by_role("button", name="Autoplay")).to_be_hidden()
    await page.get_by_role("link", name="Next hand").click()
    await page.get_by_role("link", name="Next move").click()
    await page.get_by_role("link", name="Spectator").click()
    await expect(page).to_have_url(re.compile(r"\?hand=1&action=1&view=public$"))
    await expect_move(page, 1, 1)


async def test_the_theme_follows_the_device_unless_the_page_chooses(site, visit):
    light, dark = "rgb(246, 238, 218)", "rgb(24, 18, 16)"
    page = await visit(site, color_scheme="dark")
    await expect(page.locator("body")).to_have_css("background-color", dark)
    await page.evaluate("document.documentElement.dataset.theme = 'light'")
    await expect(page.locator("body")).to_have_css("background-color", light)
    await page.emulate_media(color_scheme="light")
    await page.evaluate("document.documentElement.dataset.theme = 'dark'")
    await expect(page.locator("body")).to_have_css("background-color", dark)


async def test_a_spectator_follows_a_match_to_its_replay(arena, site, visit):
    stored = await store_match(arena, begun("truco-2p-15"))
    match = stored.match
    page = await visit(f"{site}/matches/{match.id}")
    act(match, "falta-envido")
    await store_progress(arena, stored)
    await expect(page.locator(".bubble")).to_have_text("¡Falta envido!")
    await expect(page.locator("[data-card]")).to_have_count(0)
    act(match, "quiero")
    await store_progress(arena, stored)
    await expect(page.locator("#story")).to_contain_text("The match goes to")


async def test_standings_follow_another_process_and_keep_scroll_and_focus(arena, site, visit):
    entrants = [f"Entrant {number}" for number in range(9)]
    command = [sys.executable, "-m", "tests.site.stocking", arena.database.store, "Cup", *entrants]
    runner = await asyncio.create_subprocess_exec(*command, cwd=WEB.parent, stdin=PIPE, stdout=PIPE)
    try:
        assert await runner.stdout.readline() == b"played\n"
        page = await visit(f"{site}/leagues/cup", viewport=PHONE)
        await expect(page.get_by_text("1 of 36 matches played")).to_be_visible()
        assert await page.evaluate(_FITS_THE_WIDTH)
        last = await page.locator(".standings tbody a").last.inner_text()
        await page.locator(".standings").get_by_role("link", name=last).focus()
        await page.evaluate("document.querySelector('#cross-table').scrollLeft = 90")
        await page.evaluate("scrollTo(0, 200)")

        await runner.communicate(b"")
        await expect(page.get_by_text("36 of 36 matches played")).to_be_attached()
    finally:
        if runner.returncode is None:
            runner.kill()
            await runner.wait()
    table = await (await page.request.get("/api/v1/leagues/cup/standings")).json()
    await expect(page.locator(".standings tbody a")).to_have_text([row["name"] for row in table])
    await expect(page.locator(":focus")).to_have_text(last)
    assert await page.evaluate("document.querySelector('#cross-table').scrollLeft") == 90
    assert await page.evaluate("scrollY") == 200
    await expect(page.locator("[data-refresh]")).to_have_count(0)
