"""A league of pairs from its creation to its standings, in Chromium."""

import asyncio
import re

from playwright.async_api import expect

from arena.leagues.browsing import get_league
from tests.browser import PHONE
from tests.leagues.organising import pass_time
from tests.signing_in import PASSWORD, new_account
from tests.tables.at_table import hosting_arena  # noqa: F401

expect.set_options(timeout=60_000)

ROSTER = (
    "Equipo\tNombre\tLegajo\nOros\tAna\t001\nOros\tBruno\t002\nCopas\tCarla\t003\nCopas\tDani\t004"
)
SPILLS = "document.documentElement.scrollWidth > innerWidth"

# Skips every pause, and raises the falta envido and accepts it, which makes a short match.
_PLAY_BOLDLY = """setInterval(() => {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
  const moves = [...document.querySelectorAll('[name="action"]:enabled')];
  (moves.find((move) => ["quiero", "falta-envido"].includes(move.value)) ?? moves[0])?.click();
}, 100)"""


async def test_four_phones_join_by_invitation_and_finish_a_fixture(arena, site, visit):
    olga = await new_account(arena, "Olga", "organiser")
    desk = await visit(
        f"{site}/leagues", storage_state=olga.storage_state(site), timezone_id="Europe/Madrid"
    )
    desk.context.set_default_timeout(60_000)
    await desk.get_by_role("link", name="New league").click()
    await expect(desk.locator("[name=timezone]")).to_have_value("Europe/Madrid")
    await desk.get_by_label("The league’s name").fill("Copa 3B")
    await desk.locator('[name="truco-players"][value="4"]').check()
    await desk.get_by_role("button", name="Create the league").click()
    await desk.get_by_label("Paste names").fill(ROSTER)
    await desk.get_by_role("button", name="Check the list").click()
    await desk.get_by_role("button", name="Add those who are ticked").click()

    async def join(name):
        link = await desk.get_by_label(f"Invitation for {name}").input_value()
        phone = await visit(link, PHONE, timezone_id="UTC", locale="en-GB", has_touch=True)
        phone.context.set_default_timeout(60_000)
        await expect(phone.get_by_label("Your name here")).to_have_value(name)
        await phone.get_by_label("Choose a password").fill(PASSWORD)
        await phone.get_by_label("The same again").fill(PASSWORD)
        await phone.get_by_role("button", name="Create my account and join").tap()
        await expect(phone.locator("#entry")).to_contain_text("You ")
        assert not await phone.evaluate(SPILLS)
        return phone

    phones = await asyncio.gather(*map(join, ("Ana", "Bruno", "Carla", "Dani")))
    opens = (await get_league(arena, "copa-3b")).summary.entries_close_at
    await expect(phones[0].locator("#entry time")).to_contain_text(f"{opens:%H:%M} UTC")
    pass_time(arena, opens.timestamp() - arena.clock.now_ms() / 1000)

    async def play(phone):
        await phone.locator("#entry .fixture-list a").tap()
        await expect(phone.get_by_role("timer")).to_have_text(re.compile(r"1\d:\d\d"))
        assert not await phone.evaluate(SPILLS)
        await phone.get_by_role("button", name="I’m ready").tap()
        await phone.wait_for_url("**/tables/*")
        await phone.evaluate(_PLAY_BOLDLY)
        headline = await phone.locator("#result h2").inner_text(timeout=180_000)
        await phone.get_by_role("link", name="Back to the fixture").tap()
        await expect(phone.locator("#state h2")).to_have_text("Finished")
        return headline

    headlines = await asyncio.gather(*map(play, phones))
    assert sorted(headlines) == ["You lose", "You lose", "You win!", "You win!"]
    order = ["Oros", "Copas"] if headlines[0] == "You win!" else ["Copas", "Oros"]
    await phones[0].get_by_role("link", name="Standings").tap()
    await expect(phones[0].locator(".standings tbody th a")).to_have_text(order)
    await expect(phones[0].locator(".standings tbody td b")).to_have_text(["1", "0"])
    assert not await phones[0].evaluate(SPILLS)
