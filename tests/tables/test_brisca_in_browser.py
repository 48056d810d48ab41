"""Whole matches of Brisca on a phone."""

import pytest
from playwright.async_api import expect

from tests.tables.at_table import SCREENS, SKIP_PAUSES, hosting_arena, seated  # noqa: F401
from tests.tables.test_playing_in_browser import (
    _PLAY_ON,
    _SCROLLS,
    SMALL_PHONE,
    expect_true_result,
    is_my_turn,
)

_IS_STILL = "[...document.querySelectorAll('.card')].every((card) => !card.getAnimations().length)"
_STOCK_COVERS = """() => {
  const boxes = (selector) => [...document.querySelectorAll(selector)]
    .map((element) => element.getBoundingClientRect());
  return boxes(".stock .card, .stock .mark").some((a) => boxes(".pile .card, .seat .card, .plate")
    .some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
}"""


@pytest.mark.parametrize("variant", ["brisca-3p-1", "brisca-4p-1"])
async def test_the_stock_covers_nothing_and_a_match_is_played_out(arena, site, visit, variant):
    _, _, page = await seated(arena, site, visit, variant, viewport=SMALL_PHONE)
    await page.evaluate(SKIP_PAUSES)
    await is_my_turn(page)
    await page.wait_for_function(_IS_STILL)
    for width, height in SCREENS:
        await page.set_viewport_size({"width": width, "height": height})
        assert not await page.evaluate(_STOCK_COVERS), (width, height)
        assert not await page.evaluate(_SCROLLS), (width, height)
    await page.set_viewport_size(SMALL_PHONE)
    await page.evaluate(_PLAY_ON)
    await expect(page.locator("#result")).to_be_visible(timeout=90_000)
    await expect_true_result(arena, page, variant)
