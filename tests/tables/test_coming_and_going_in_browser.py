"""What people on phones are told, and can do, as others come to a room and go from it."""

import pytest
from playwright.async_api import Expect

from arena.matches.moves import resign
from arena.operations.account_deletion import delete_person
from arena.tables import changes
from arena.tables.opening import open_room
from arena.tables.views import TableTerms, get_table
from tests.people import ADDRESS, skip, table_in
from tests.signing_in import PASSWORD, new_account, new_guest
from tests.tables.at_table import hosting_arena, rig_deal  # noqa: F401

PHONE = {"width": 390, "height": 720}

expect = Expect()
expect.set_options(timeout=30_000)


class Room:
    """Ana hosts it, and Beto sits beside her."""

    def __init__(self, arena, site, visit):
        self.arena, self._site, self._visit = arena, site, visit

    async def opened(self):
        self.ana, self.beto = [await new_guest(self.arena, name) for name in ("Ana", "Beto")]
        terms = TableTerms("truco-4p-15", "easy")
        self.id = await open_room(self.arena, self.ana.person, terms, ADDRESS)
        await changes.sit(self.arena, self.beto.person, self.id, 1)
        self.url = f"{self._site}/tables/{self.id}"
        return self

    async def page(self, visitor=None, **options):
        state = visitor and visitor.storage_state(self._site)
        options |= {"storage_state": state, "reduced_motion": "reduce"}
        return await self._visit(self.url, PHONE, **options)

    async def table(self):
        return await get_table(self.arena, None, self.id)

    async def deal(self):
        await changes.start(self.arena, self.ana.person, self.id)

    async def finish(self):
        await resign(self.arena, self.ana.person, (await self.table()).match_id)
        await table_in(self.arena, None, self.id, "over")

    async def pass_time(self, seconds):
        skip(self.arena, seconds)
        self.arena.changes.publish((await self.table()).topic)


@pytest.fixture
async def room(arena, site, visit):
    return await Room(arena, site, visit).opened()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def test_a_removed_guest_is_told_and_a_fresh_one_must_be_let_in(room):
    ana, beto = await room.page(room.ana), await room.page(room.beto)
    await button(ana, "Remove Beto").click()
    await expect(beto.locator("#lobby-status")).to_contain_text("The host has removed you")
    await expect(beto.get_by_role("button", name="Sit here")).to_have_count(0)

    await beto.context.clear_cookies()
    await beto.reload()
    await beto.get_by_label("Your name").fill("Cris")
    await button(beto, "Ask for a seat").click()
    await expect(beto.locator("#lobby-status")).to_contain_text("You have asked for a seat")
    await expect(ana.locator(".room-door")).to_contain_text(["Cris asks for a seat"])
    await button(ana, "Let in").click()
    await beto.locator("#lobby-sit-2").click()
    await expect(ana.locator("#lobby-seat-2")).to_contain_text("Cris")


async def test_the_lobby_shows_everybody_the_hosts_terms_and_covers_no_seat(room):
    ana, beto = await room.page(room.ana), await room.page(room.beto)
    await expect(ana.locator("#lobby-start")).to_be_in_viewport(ratio=1)
    deal, felt = [
        await ana.locator(each).bounding_box() for each in ("#lobby-start", "#lobby-felt")
    ]
    assert deal["y"] + deal["height"] < felt["y"]
    await expect(ana.locator("#lobby-seat-0 button")).to_have_count(0)

    await ana.locator('[name="turn_seconds"][value="15"]').check()
    await expect(beto.locator("#lobby-summary")).to_contain_text("15 s a turn")
    await button(ana, "Stand up").click()
    await expect(beto.locator("#lobby-sit-0")).to_be_visible()


async def test_a_rematch_is_withdrawn_or_lapses_and_the_room_outlives_its_host(room):
    await room.deal()
    await room.finish()
    ana, beto = await room.page(room.ana), await room.page(room.beto)
    news = beto.locator("#rematch-news")
    await button(ana, "Rematch").click()
    await expect(news).to_have_text("Ana wants a rematch.")
    await button(ana, "Withdraw my request").click()
    await expect(news).to_have_count(0)
    await button(ana, "Rematch").click()
    await expect(news).to_have_text("Ana wants a rematch.")
    await ana.close()
    await expect(news).to_contain_text("Ana is away")
    await button(beto, "Rematch").click()
    await expect(button(beto, "Withdraw my request")).to_be_visible()

    await button(beto, "Back to the room").click()
    await room.pass_time(31)
    await expect(beto.locator("#lobby-status")).to_contain_text("you run the room")
    await button(beto, "Deal without Ana").click()
    await expect(beto.locator(".table")).to_be_visible()
    ana = await room.page(room.ana)
    await expect(ana.locator("#company")).to_contain_text("Your seat was freed")


async def test_an_untimed_match_is_called_off_when_the_rival_stays_away(room):
    await room.deal()
    ana = await room.page(room.ana)
    await room.pass_time(30)
    await expect(ana.locator("#company")).to_contain_text("Beto is away")
    await room.pass_time(120)
    await button(ana, "Call the match off").click()
    await expect(ana.locator("#result")).to_be_visible()
    await expect(ana.locator("#result")).not_to_contain_text("You lose")


async def test_a_latecomer_is_told_how_to_join_and_a_closed_account_is_explained(room):
    await room.deal()
    cris = await room.page()
    await expect(cris.locator("#company")).to_contain_text("you can take a seat for the next")
    await delete_person(room.arena, room.beto.person)
    await cris.get_by_label("Your name").fill("Cris")
    await button(cris, "Take a seat").click()
    await expect(cris.locator("#rematch-news")).to_contain_text("their account was closed")
    table = await room.table()
    assert (table.phase, table.chairs[1].name) == ("over", "Cris")


async def test_a_host_who_signs_in_keeps_the_room_and_the_seat(room):
    await new_account(room.arena, "Olga")
    ana = await room.page(room.ana)
    await ana.goto(f"/sign-in?next=/tables/{room.id}")
    await ana.locator('main [name="name"]').fill("Olga")
    await ana.locator('main [name="password"]').fill(PASSWORD)
    await ana.keyboard.press("Enter")
    await expect(ana.locator("#lobby-seat-0.is-mine")).to_contain_text("Olga")
    await expect(button(ana, "Deal the cards")).to_be_enabled()


async def test_a_page_without_scripts_keeps_its_reader_present(room):
    ana = await room.page(room.ana, java_script_enabled=False)
    [frame] = ana.main_frame.child_frames
    await room.pass_time(26)
    assert not (await room.table()).chairs[0].is_here
    # Sooner than the browser would by itself.
    answer = await frame.goto(frame.url)
    assert answer.headers["refresh"] == "10" and (await room.table()).chairs[0].is_here


async def test_play_truco_offers_the_unfinished_game_first(site, visit, monkeypatch):
    rig_deal(monkeypatch, "truco-2p-15")
    page = await visit(site, PHONE, reduced_motion="reduce")
    await page.get_by_role("button", name="Play Truco").click()
    await page.locator("button.slot:enabled").first.click()
    await expect(page.locator(".pile.at-bottom .card")).to_have_count(1)
    game = page.url
    await page.goto("/")
    await page.get_by_role("button", name="Play Truco").click()
    row = page.locator(".resume-row")
    await expect(row).to_be_in_viewport(ratio=1)
    await expect(row).to_contain_text("0–0 · Hand 1")
    await row.click()
    await expect(page).to_have_url(game)
