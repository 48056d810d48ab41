"""Truco for six with señas, on a phone."""

import pytest
from playwright.async_api import expect

from arena.games.truco import senas_of
from tests.tables.at_table import SKIP_PAUSES, hosting_arena, rig_deal, seated  # noqa: F401

VARIANT = "truco-6p-30-senas"
PHONE = {"width": 390, "height": 720}

_PLAY_ON = """setInterval(() =>
  (document.querySelector("#go-ahead:enabled") ?? document.querySelector('[name="action"]:enabled'))
    ?.click(), 10)"""
# Looks at every state that the table passes through.
_WATCH = """() => {
  window.clashes = new Set();
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  const name = (part) => `${part.className} in ${part.closest(".seat")?.className}`;
  new MutationObserver(() => {
    const wanted = ".plate, .senas li, .faces, .pile, .slot:last-child, .corner > *";
    const parts = [...document.querySelectorAll(`#card-table :is(${wanted})`)];
    const boxes = parts.map((part) => part.getBoundingClientRect());
    boxes.forEach((box, at) => {
      const other = boxes.findIndex((each, place) => place < at && meet(box, each));
      if (other >= 0) clashes.add([at, other].map((n) => name(parts[n])).join(" on "));
    });
    const { scrollHeight, scrollWidth } = document.documentElement;
    if (scrollHeight > innerHeight || scrollWidth > innerWidth) clashes.add("scrolls");
  }).observe(document.body, { childList: true, subtree: true });
}"""
_FACES_MOVE = (
    """() => document.getAnimations().some((each) => each.effect.target.matches(".making"))"""
)


@pytest.mark.slow
async def test_both_kinds_of_hand_fit_a_phone_and_faces_keep_still_if_asked(
    arena, site, visit, monkeypatch
):
    deal = rig_deal(monkeypatch, VARIANT, lambda deal: len(senas_of(deal.cards[2])) == 4)
    *_, page = await seated(arena, site, visit, VARIANT, viewport=PHONE, locale="es")
    for seat in range(6):
        made = len(senas_of(deal.cards[seat])) if seat in (2, 4) else 0
        await expect(page.locator(f'[data-seat="{seat}"] .senas li')).to_have_count(made)
    await expect(page.locator('[data-seat="2"] .senas li').last).to_have_text("tanto (27+)")
    assert await page.evaluate(_FACES_MOVE)
    await page.emulate_media(reduced_motion="reduce")
    assert not await page.evaluate(_FACES_MOVE)

    await page.evaluate(_WATCH)
    await page.evaluate(f"{SKIP_PAUSES}; {_PLAY_ON}")
    await page.get_by_text("Pica-pica 3/3").wait_for(timeout=120_000)
    assert await page.evaluate("[...clashes]") == []
