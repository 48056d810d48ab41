"""The table names people whole, claims no result that does not count, and leads back to a seat."""

from msgspec.structs import replace

from arena.accounts.signing_up import rename_guest
from arena.ladders.search import start_search
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move, resign
from arena.tables import changes
from arena.tables.pages.live.frames import Framer
from arena.tables.views import my_tables
from tests.browser import PHONE
from tests.ladders.test_ladders import TRUCO
from tests.people import skip, table_in
from tests.signing_in import new_account
from tests.submitted import until
from tests.tables.at_table import hosting_arena, page_at, rig_deal, two_friends  # noqa: F401
from tests.tables.test_table_tells import play_until


async def test_a_match_that_the_computer_finished_does_not_go_to_you(arena):
    *players, table = await two_friends(arena, "truco-2p-15")
    last = await play_until(arena, players, table, lambda m: m.outcome, lambda view: "mazo")
    winner = last.outcome.winner
    feed = await open_feed(arena, players[winner].person, table.match_id)
    given_up = replace(feed.latest, taken_over=frozenset({winner}))
    own, left = Framer(feed).frames([feed.latest, given_up], table)
    assert "goes to you" in own.say and "Match to you" in own.whole
    name = players[winner].person.name
    assert f"goes to {name}" in left.say and f"Match to {name}" in left.whole


async def test_a_void_match_is_nobodys_loss_at_the_table_or_in_lists(arena, client):
    ana, beto = await new_account(arena, "Ana"), await new_account(arena, "Beto")
    for player in (ana, beto):
        await start_search(arena, player.person, TRUCO)
    await until(lambda: my_tables(arena, ana.person))
    [table] = await my_tables(arena, ana.person)
    skip(arena, 10)
    await resign(arena, ana.person, table.match_id)
    await table_in(arena, None, table.id, "over")
    page = (await client.get(f"/tables/{table.id}", headers=ana.headers)).text
    assert "counts for nobody" in page and "You lose" not in page
    listed = (await client.get("/matches")).text
    assert ">Void<" in listed and "(winner)" not in listed


async def test_a_guest_who_signs_in_during_a_match_is_shown_the_way_back(arena, client):
    ana, beto, table = await two_friends(arena, "truco-2p-15")
    olga, here = await new_account(arena, "Olga"), f"/tables/{table.id}"
    await changes.carry_rooms_over(arena, ana.person, olga.person)
    assert "Sign out and play on" in (await client.get(here, headers=olga.headers)).text

    await resign(arena, beto.person, table.match_id)
    await table_in(arena, None, table.id, "over")
    await changes.back_to_room(arena, olga.person, table.id)
    await changes.start(arena, olga.person, table.id, without=[ana.person.id])
    assert "You are watching" in (await client.get(here, headers=olga.headers)).text

    signed_out = await client.post("/sign-out", data={"next": here}, headers=olga.headers)
    assert signed_out.headers["location"] == here


async def test_a_phone_shows_a_whole_name_and_a_legible_trick(arena, site, visit, monkeypatch):
    deal = rig_deal(monkeypatch, "tute-4p-3")
    ana, beto, table = await two_friends(arena, "tute-4p-3")
    await make_move(arena, ana.person, table.match_id, 0, deal.cards[0][0])
    await rename_guest(arena, ana.person, "Don Ramón Valdés")
    page = await visit(f"{site}/tables/{table.id}", PHONE)
    plate = page.locator(".at-bottom .plate", has_text="Valdés")
    assert await plate.evaluate("plate => plate.scrollWidth <= plate.clientWidth")

    page = await page_at(site, visit, table, beto, viewport={"width": 720, "height": 390})
    assert (await page.locator(".pile .card").bounding_box())["width"] > 40
