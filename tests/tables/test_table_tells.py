"""The table says what happened: how a hand added up, who is late, and how the match ended."""

import pytest
from playwright.async_api import expect

from arena.games import Deal, suit_of
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move, resign
from arena.referee.positions import steps
from arena.referee.records import record_of
from arena.tables.pages.live.history import score_sheet
from tests.browser import PHONE
from tests.people import claimed, follow, skip, table_in
from tests.signing_in import new_guest
from tests.site.playing import finished
from tests.tables.at_table import (  # noqa: F401
    MOVES,
    SCREENS,
    SKIP_PAUSES,
    against_computer,
    expect_in_sight,
    hosting_arena,
    page_at,
    rig_deal,
    two_friends,
)

# Gives each seat in turn the mano, alone and then with a cante. Returns what meets a corner.
_ON_A_CORNER = """(sung) => {
  const mano = document.querySelector(".mark-mano"), cante = document.createElement("span");
  Object.assign(cante, { className: "mark mark-declared", textContent: sung });
  const meet = (a, b) => a.left < b.right && b.left < a.right
    && a.top < b.bottom && b.top < a.bottom;
  const corners = [...document.querySelectorAll(".corner > *")];
  return [...document.querySelectorAll(".seat")].flatMap((seat) =>
    [[mano], [mano, cante]].flatMap((marks) => {
      seat.querySelector(".marks").prepend(...marks);
      const found = [...seat.querySelectorAll(".mark, .plate")].flatMap((part) => corners
        .filter((words) => meet(part.getBoundingClientRect(), words.getBoundingClientRect()))
        .map((words) => `${part.textContent} on ${words.textContent}`));
      cante.remove();
      return found;
    }));
}"""


async def play_until(arena, players, table, wanted, choose):
    """Move for both people. Returns the first moment that is as wanted."""
    feeds = [await open_feed(arena, player.person, table.match_id) for player in players]
    while True:
        await follow(arena, feeds[0], lambda moment: moment.view.to_act in (0, 1, None))
        if wanted(moment := feeds[0].latest):
            return moment
        seat = moment.view.to_act
        await feeds[seat].advance()
        action = choose(feeds[seat].latest.view)
        await make_move(arena, players[seat].person, table.match_id, moment.number, action)


def holds_the_forty(deal):
    return {f"{rank}{suit_of(deal.shown)}" for rank in (1, 11, 12)} <= set(deal.cards[0])


def ace_of_trumps_then_sing(view):
    ace = f"1{view.trump}"
    return ace if ace in view.legal_actions else view.legal_actions[-1]


@pytest.mark.parametrize("variant", ["tute-2p-7", "tute-3p-7", "tute-4p-7"])
def test_the_parts_of_every_hand_add_up_to_its_points(variant):
    states = steps(record_of(finished(variant)))
    hands = [state.view(None) for state in states if state.hand_winner is not None]
    lines = score_sheet(hands)
    for view, line in zip(hands, lines, strict=True):
        cards, cantes, last = line.tally.parts.values()
        assert tuple(map(sum, zip(cards, cantes, last, strict=True))) == view.points
        assert len(line.calls) == len(view.sung) + ("tute" in view.actions)
        assert view.actions[-1] == "tute" or (sum(cards), sum(last)) == (120, 10)


async def test_a_tute_hands_sum_stays_until_the_reader_plays(arena, site, visit, monkeypatch):
    rig_deal(monkeypatch, "tute-2p-3", holds_the_forty)
    *players, table = await two_friends(arena, "tute-2p-3")
    dealt = await play_until(arena, players, table, lambda m: m.past_hands, ace_of_trumps_then_sing)
    page = await page_at(site, visit, table, players[0], viewport=PHONE)
    [line] = score_sheet(dealt.past_hands)
    sums = [
        f"{name} {cards} + {cantes} + {last} = {total}"
        for name, cards, cantes, last, total in zip(
            ("You", "Beto"), *line.tally.parts.values(), line.points, strict=True
        )
    ]

    async def shown():
        rows = await page.locator("#hand-sum tbody tr").all_inner_texts()
        return [" ".join(row.replace("(winner)", "").split()) for row in rows]

    assert await shown() == sums
    await expect(page.locator(".sheet-calls")).to_contain_text("You: 40 in ")
    await play_until(arena, players, table, lambda m: m.view.actions, ace_of_trumps_then_sing)
    await expect(page.locator(MOVES).first).to_be_visible()
    assert await shown() == sums
    in_spanish = await page_at(site, visit, table, players[0], locale="es")
    await expect_in_sight(in_spanish, "#hand-sum tr", beside=".table")
    await page.locator(MOVES).last.click()
    await expect(page.locator("#hand-sum")).to_have_count(0)


@pytest.mark.parametrize("variant", ["tute-2p-3", "tute-3p-3", "tute-4p-3"])
async def test_no_seats_marks_cover_the_trumps(arena, site, visit, monkeypatch, variant):
    rig_deal(monkeypatch, variant, lambda deal: suit_of(deal.shown) == "e")
    ana = await new_guest(arena, "Ana")
    table = await against_computer(arena, ana, variant)
    cantes = {"es": "40 en espadas", "en": "40 in espadas"}
    pages = {locale: await page_at(site, visit, table, ana, locale=locale) for locale in cantes}

    async def expect_clear(once_shown):
        for locale, page in pages.items():
            await page.wait_for_selector(once_shown)
            for width, height in SCREENS:
                await page.set_viewport_size({"width": width, "height": height})
                assert not await page.evaluate(_ON_A_CORNER, cantes[locale]), (width, height)

    await expect_clear(MOVES)
    # The result leaves a phone's table only half of its height.
    await resign(arena, ana.person, table.match_id)
    await expect_clear("#result")


async def test_the_result_says_how_covers_no_card_and_closes(arena, site, visit, monkeypatch):
    rig_deal(monkeypatch, "truco-2p-15")
    *players, table = await two_friends(arena, "truco-2p-15")
    card_then_falta = {0: 0, 1: "falta-envido", 2: "quiero"}

    def choose(view):
        return card_then_falta[len(view.actions)] or view.cards[0]

    await play_until(arena, players, table, lambda moment: moment.outcome, choose)
    await table_in(arena, None, table.id, "over")
    page = await page_at(site, visit, table, players[0], viewport=PHONE)
    await expect(page.locator("#ending")).to_contain_text("You accept the falta envido. You have ")
    await expect_in_sight(page, ".table [data-card], .score", beside="#result")
    # The tricks would cover half of it.
    await expect(page.get_by_text("Your envido:")).to_have_css("display", "none")

    result, profile = page.locator("#result"), f"/players/{players[0].person.id}"
    replay = result.get_by_role("link", name="Watch the replay")
    await expect(replay).to_have_attribute("href", f"/matches/{table.match_id}")
    for place in (result, page.locator("#menu"), page.locator("#table-menu")):
        await expect(place.locator("a", has_text="Your statistics")).to_have_attribute(
            "href", profile
        )
    await page.click("#result summary")
    await expect(replay).to_be_hidden()
    await page.click("#result summary")
    await expect(replay).to_be_visible()


async def test_a_match_won_by_a_flor_at_the_deal_says_so(arena, client, monkeypatch):
    def is_flor(cards):
        return len(set(map(suit_of, cards))) == 1

    deal = rig_deal(
        monkeypatch, "truco-2p-15-flor", lambda d: list(map(is_flor, d.cards)) == [False, True]
    )
    monkeypatch.setattr(
        "arena.referee.match.deal_for", lambda seed, variant, hand: Deal(hand % 2, deal.cards)
    )
    *players, table = await two_friends(arena, "truco-2p-15-flor")
    last = await play_until(arena, players, table, lambda m: m.outcome, lambda view: "mazo")
    assert last.event == "deal"
    await table_in(arena, None, table.id, "over")
    page = await client.get(f"/tables/{table.id}", headers=players[0].headers)
    assert "Beto has flor." in page.text.partition('id="ending"')[2].partition("</p>")[0]


async def test_nobody_wins_by_having_resigned_first(arena, client):
    ana, beto, table = await two_friends(arena, "tute-2p-3")
    for player in (ana, beto):
        await resign(arena, player.person, table.match_id)
    await table_in(arena, None, table.id, "over")
    for player, why in ((ana, "You had left your seat to the computer"), (beto, "You resigned.")):
        page = (await client.get(f"/tables/{table.id}", headers=player.headers)).text
        assert ("You lose" in page, "You win" in page, why in page) == (True, False, True)


@pytest.mark.parametrize(
    ("variant", "cost"),
    [
        ("truco-2p-15", "They are about to lose the match."),
        ("tute-2p-3", "The computer is about to take over."),
    ],
)
async def test_a_rivals_timeouts_stay_told(arena, site, visit, monkeypatch, variant, cost):
    rig_deal(monkeypatch, variant)
    ana, beto, table = await two_friends(arena, variant, turn_seconds=15)
    await claimed(arena, table.match_id)
    page = await page_at(site, visit, table, beto, viewport=PHONE)
    await page.evaluate(SKIP_PAUSES)
    feed = await open_feed(arena, None, table.match_id)

    async def on_ana():
        return await play_until(
            arena, (ana, beto), table, lambda m: m.view.to_act == 0, lambda v: v.legal_actions[0]
        )

    for told in ("Ana ran out of time", f"Ana has missed 2 turns in a row. {cost}"):
        waiting = (await on_ana()).number
        skip(arena, 20, feed)
        await follow(arena, feed, lambda moment, waiting=waiting: moment.number > waiting)
        await expect(page.locator("#missed")).to_contain_text(told)
        await expect(page.locator("#announcer")).to_contain_text(told)
    await page.reload()
    await expect_in_sight(page, "#missed, .call", beside=".table")

    moment = await on_ana()
    own = (await open_feed(arena, ana.person, table.match_id)).latest.view
    await make_move(arena, ana.person, table.match_id, moment.number, own.legal_actions[0])
    await expect(page.locator("#missed")).to_have_count(0)


async def test_the_open_chat_hides_no_card_score_or_call(arena, site, visit, monkeypatch):
    deal = rig_deal(monkeypatch, "truco-2p-15")
    ana, beto, table = await two_friends(arena, "truco-2p-15")
    await make_move(arena, ana.person, table.match_id, 0, deal.cards[0][0])
    page = await page_at(site, visit, table, beto, viewport=PHONE)
    await page.click("#talk-toggle")
    await expect_in_sight(page, ".table [data-card], .score, .call", beside="#talk-drawer")
    await expect_in_sight(page, "#talk-text, .talk-send", beside=".table")
