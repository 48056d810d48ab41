"""The bracket on a phone, and the projector, in Chromium."""

from playwright.async_api import expect

from tests.leagues.organising import pass_time
from tests.leagues.showing.staging import KNOCKOUT, numbered, staging  # noqa: F401
from tests.tables.at_table import hosting_arena  # noqa: F401

_CUT_OFF = """() => [...document.querySelectorAll(".slide:not([hidden]) bdi, #rail > *")]
  .filter((element) => {
    const box = element.getBoundingClientRect();
    const row = (element.closest("li") ?? document.body).getBoundingClientRect();
    return box.right > innerWidth || box.bottom > Math.min(innerHeight, row.bottom + 1)
      || element.scrollHeight > element.clientHeight + 4;
  }).map((element) => element.textContent)"""


async def test_a_phone_without_scripts_walks_a_bracket_two_rounds_at_a_time(cup, site, visit):
    league = await cup.open([f"{name} Fernández de Córdoba" for name in numbered(40)], KNOCKOUT)
    page = await visit(site + league, {"width": 360, "height": 720}, java_script_enabled=False)
    rounds = page.locator(".bracket h4:visible")
    await expect(rounds).to_have_text(["Round of 64", "Round of 32"])
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    await expect(page.locator(".bracket")).not_to_contain_text("No 0003")
    await page.get_by_role("searchbox").fill("0003")
    await page.get_by_role("button", name="Find").click()
    await expect(page.locator(".tie-side.is-marked:visible")).to_contain_text("No 0003")
    await page.locator(".round-tabs").get_by_role("link", name="Final", exact=True).click()
    await expect(rounds).to_have_text(["Semi-finals", "Final"])


async def test_the_projector_fits_turns_and_outlasts_the_server(cup, arena, site, visit):
    names = [f"{name} Maximiliano y Guillermina" for name in numbered(16)]
    league = await cup.open(names, KNOCKOUT, round_minutes=30)
    page = await visit(f"{site}{league}/print")
    await page.clock.install()
    await page.goto(f"{league}/projector")
    heading, slide = page.locator(".slide:visible h2"), page.locator(".slide:visible")
    await expect(page.locator("#clock")).to_contain_text("29:")
    for width, height in ((1920, 1080), (1024, 768)):
        await page.set_viewport_size({"width": width, "height": height})
        assert await page.evaluate(_CUT_OFF) == []

    async def until(locator):
        for _ in range(200):
            if await locator.is_visible():
                return
            await page.clock.fast_forward(3000)
        await expect(locator).to_be_visible()

    await page.route("**/live?*", lambda route: route.abort())
    await until(page.locator("#connection-lost"))
    await until(heading.filter(has_text="Bracket"))
    await page.unroute("**/live?*")
    visit.complaints[:] = [line for line in visit.complaints if "ERR_FAILED" not in line]

    await cup.play()
    pass_time(arena, 2)
    await until(page.locator(".podium"))
    await expect(slide).to_contain_text("No 0001")
    await expect(page.locator("#connection-lost")).to_be_hidden()
    assert await page.evaluate(_CUT_OFF) == []


async def test_the_projector_cuts_off_no_pair_even_in_capitals(cup, site, visit):
    firsts = ["Hugo", "Quique", "Óscar", "Ximena", "Ana", "Manuel Amadeo"]
    names = [f"{one} Muñoz - {other} Rodríguez" for one in firsts for other in firsts[:4]]
    names = [name.upper() if 6 <= place < 18 else name for place, name in enumerate(names)]
    league = await cup.open(names, {"format": "round-robin"})
    page = await visit(f"{site}{league}/projector?show=tables")
    await expect(page.locator(".slide:visible li")).to_have_count(12)
    for width, height in ((1280, 720), (1024, 768)):
        await page.set_viewport_size({"width": width, "height": height})
        assert await page.evaluate(_CUT_OFF) == []
