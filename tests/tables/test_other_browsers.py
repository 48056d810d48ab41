"""Browsers other than a recent Chromium."""

import re

import pytest
from playwright.async_api import expect

from arena.matches.browsing import get_record
from arena.server.app import create_app
from arena.shipped import WEB
from arena.site import looks
from arena.tables.views import get_table
from tests.browser import PHONE, serving
from tests.tables.at_table import SKIP_PAUSES, hosting_arena, rig_deal, seated  # noqa: F401
from tests.tables.firefox import firefox  # noqa: F401

# Raises the stakes whenever it can, which makes a short match.
_PLAY_BOLDLY = """setInterval(() => {
  const moves = [...document.querySelectorAll('[name="action"]:enabled')];
  (moves.find((move) => ["quiero", "falta-envido", "truco"].includes(move.value)) ?? moves[0])
    ?.click();
}, 30)"""


async def test_a_whole_match_in_firefox(arena, site, firefox, monkeypatch):  # noqa: F811
    rig_deal(monkeypatch, "truco-2p-15")
    await firefox.open(PHONE)
    await firefox.goto(site)
    await firefox.click('button[value="truco"]')
    await firefox.until("document.querySelector('button.slot use')?.getBBox().width > 0")
    await firefox.click("#call-mazo")
    await firefox.click("#go-ahead")
    await firefox.until("announcer.textContent.includes('You fold')")
    await firefox.evaluate(f"{SKIP_PAUSES}; {_PLAY_BOLDLY}")
    score = await firefox.until(
        "[...document.querySelectorAll('.result-score b')].map((b) => b.textContent).join()"
    )

    table_id = await firefox.evaluate("location.pathname.split('/').at(-1)")
    record = await get_record(arena, (await get_table(arena, None, table_id)).match_id)
    assert (record.ended, record.faults) == ("played", [])
    assert score == ",".join(map(str, record.score))
    await firefox.click('.result-links a[href^="/matches/"]')
    await firefox.until("document.querySelector('#slider') !== null")
    assert firefox.errors == []


def without_popovers(app):
    """Misspelt, their attributes, selector and methods are as unknown as they are to Safari 16."""

    def misspelt(sent):
        return re.sub(rb"(?i)(?<=pop)o(?=ver(?!s\.js))", b"a", sent)

    async def altered(scope, receive, send):
        async def send_altered(message):
            if message.get("body"):
                message["body"] = misspelt(message["body"])
            if message.get("text"):
                message["text"] = misspelt(message["text"].encode()).decode()
            await send(message)

        if "headers" in scope:
            scope["headers"] = [each for each in scope["headers"] if each[0] != b"accept-encoding"]
        await app(scope, receive, send_altered)

    return altered


@pytest.fixture
async def old_site(arena):
    async with serving(without_popovers(create_app(arena))) as address:
        yield address


async def test_menus_and_forms_work_without_popovers(arena, old_site, visit, monkeypatch):
    deal = rig_deal(monkeypatch, "truco-2p-15")
    _, _, page = await seated(arena, old_site, visit, "truco-2p-15", viewport=PHONE, has_touch=True)
    await expect(page.locator("[popaver]").first).to_be_attached()
    await expect(page.locator("[popaver]:visible")).to_have_count(0)

    await page.tap("#open-notes")
    await page.locator(f"#play-{deal.cards[0][0]}").dispatch_event("click")
    await expect(page.locator("#latest-moves")).to_contain_text("You lead")
    await expect(page.locator("#notes")).to_be_in_viewport(ratio=1)
    await page.touchscreen.tap(2, PHONE["height"] / 2)
    await expect(page.locator("#notes")).to_be_hidden()

    await page.get_by_role("button", name="Resign").tap()
    await page.get_by_role("button", name="Keep playing").tap()
    await expect(page.locator("#resigning")).to_be_hidden()
    await page.get_by_role("button", name="Resign").tap()
    await page.get_by_role("button", name="Yes, resign").tap()
    await page.evaluate(SKIP_PAUSES)
    await expect(page.locator("#result")).to_contain_text("You resigned.", timeout=30_000)

    await page.goto("/rules")
    await expect(page.locator("#menu")).to_be_hidden()
    await page.get_by_role("button", name="Menu").tap()
    await page.get_by_role("link", name="Your statistics").tap()
    await expect(page).to_have_url(re.compile("/players/"))


@pytest.mark.parametrize(
    ("needs_company", "company"),
    [
        (r"(?<!-)user-select: ([^;]+);", "-webkit-user-select: {};"),
        (r'content: ([^;]+) / "";', "content: {};"),
    ],
)
def test_styles_that_old_safari_drops_have_their_older_form(needs_company, company):
    for sheet in (*WEB.rglob("*.css"), *looks.FOLDER.rglob("*.css")):
        for rule in sheet.read_text().split("}"):
            for value in re.findall(needs_company, rule):
                assert company.format(value) in rule, sheet.name
