"""Who had the cards, at the end of a match and in its replay."""

import re

import pytest
from playwright.async_api import expect

from arena.matches.moves import resign
from arena.matches.pages.luck_chart import luck_chart, verdict_on
from arena.matches.pages.seating import addressed_to, names_for
from arena.referee.luck import record_luck
from arena.referee.records import record_of
from tests.browser import PHONE
from tests.results import at_random, enter, finish, resigned_near_the_end
from tests.secret_leagues import paper_bot
from tests.signing_in import new_account, new_guest
from tests.site.playing import finished
from tests.tables.at_table import SCREENS, hosting_arena, page_at, two_friends  # noqa: F401

THREE = names_for(["Ana", "Beto", "Cy"])


@pytest.mark.parametrize("variant", ["truco-2p-30", "truco-4p-15-flor", "tute-2p-3", "tute-3p-3"])
def test_the_cards_and_the_play_add_up_to_the_result(variant):
    record = record_of(finished(variant))
    chart = luck_chart(record, names_for(record.seats), 1)
    assert [course.side for course in chart.courses] == ([1, 2, 0] if "3p" in variant else [1])
    for course in chart.courses:
        cards, play = course.cards, course.play
        assert len(course.steps) == len(record.hands)
        assert cards == pytest.approx(100 * record_luck(record)[course.side], abs=0.51)
        assert course.steps[0].before + cards + play == 100 * (record.winner == course.side)
        assert all(0 <= step.dealt <= 100 for step in course.steps)


@pytest.mark.parametrize(
    ("luck", "winner", "reader", "verdict"),
    [
        ([0.05, -0.02, -0.03], 0, 0, "The cards were about even."),
        ([0.2, -0.1, -0.1], 0, 0, "The cards favoured you a little."),
        ([0.6, -0.3, -0.3], 0, 1, "The cards clearly favoured Ana."),
        ([-0.3, 0.6, -0.3], None, 1, "The cards clearly favoured you."),
        ([-0.2, 0.2, 0], 2, None, "The cards favoured Beto a little."),
        ([-0.2, 0.2, 0], 0, 0, "The cards favoured Beto a little. You won all the same."),
        (
            [-0.5, 0.5, 0],
            0,
            1,
            "The cards clearly favoured you. The match went to Ana all the same.",
        ),
    ],
)
def test_the_verdict_speaks_to_whoever_played(luck, winner, reader, verdict):
    assert verdict_on(luck, winner, addressed_to(THREE, reader)) == verdict


async def test_a_replay_is_charted_from_the_side_of_the_viewer_or_their_bot(arena, client):
    ana, otto = await new_guest(arena, "Ana"), await new_account(arena, "Otto")
    bot = await paper_bot(arena, otto.person)
    match = (await finish(arena, "tute-3p-3", ["easy", ana.person, bot], at_random())).match

    async def captions(headers):
        page = await client.get(f"/matches/{match.id}", headers=headers)
        return re.findall("<figcaption>(.*?)<", page.text)

    theirs = [f"Chance of winning for {name}" for name in ("Aromo", "Ana", "lince")]
    assert await captions({}) == theirs
    assert await captions(ana.headers) == ["Your chance of winning", theirs[2], theirs[0]]
    assert await captions(otto.headers) == [theirs[2], theirs[0], theirs[1]]


async def test_a_resignation_counts_as_play_and_a_cancelled_match_has_no_winner(arena, client):
    async def chart_of(play):
        match = (await finish(arena, "truco-2p-15", ["easy", "hard"], play)).match
        page = (await client.get(f"/matches/{match.id}")).text
        return re.search(r"After each hand: .*?(\d+)%\.", page)[1], "ended early" in page

    assert await chart_of(resigned_near_the_end) == ("100", True)
    last, is_early = await chart_of(lambda match: enter(match, "cancelled", 0))
    assert 40 < int(last) < 60 and not is_early


async def test_a_hand_of_the_chart_leads_to_its_deal(arena, site, visit):
    match = (await finish(arena, "tute-2p-3", ["easy", "hard"], at_random())).match
    for scripts in (True, False):
        page = await visit(f"{site}/matches/{match.id}", PHONE, java_script_enabled=scripts)
        await page.locator("#luck svg a").nth(2).click()
        await expect(page.locator('.table[data-hand="2"][data-action="0"]')).to_be_in_viewport()
        await page.get_by_text("Hand by hand, in figures").click()
        await page.locator("#luck").get_by_role("link", name="Hand 2", exact=True).click()
        await expect(page.locator('.table[data-hand="1"][data-action="0"]')).to_be_in_viewport()


async def test_the_chart_comes_with_the_result_and_leaves_its_buttons_in_sight(arena, site, visit):
    ana, beto, table = await two_friends(arena, "truco-2p-15")
    page = await page_at(site, visit, table, beto, viewport=PHONE)
    await expect(page.locator("#luck")).to_have_count(0)
    await resign(arena, ana.person, table.match_id)
    await expect(page.locator("#result figcaption")).to_have_text("Your chance of winning")
    await expect(page.locator("#luck svg")).to_have_accessible_name(re.compile(r"hand: 100%\.$"))
    for width, height in SCREENS:
        await page.set_viewport_size({"width": width, "height": height})
        for button in await page.locator("#result .button").all():
            await expect(button).to_be_in_viewport(ratio=0.99)
