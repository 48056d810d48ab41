"""Changing a result that later rounds were drawn from."""

import random
import re
from contextlib import suppress
from html import unescape

import pytest

from arena.core.errors import Refused
from arena.leagues import rulings
from arena.leagues.stages.amending import StageRound, Unconfirmed
from tests.leagues.organising import account, new_league
from tests.leagues.season import at
from tests.leagues.stages.cup import GROUPS, KNOCKOUT, asked, house_bots, names

WINDOW = at("2027-06-01 20:00"), at("2027-06-02 20:00")


def ties(affected):
    return [set(each.entrants) for each in affected]


async def test_a_new_winner_strikes_only_its_own_line_of_a_finished_knock_out(cup):
    await cup.start(8, KNOCKOUT)
    await cup.play_out()
    quarter, before = await cup.between("E1", "E8"), await cup.fixtures()
    shown = await asked(cup.give(quarter, "E8"))
    follows = shown.what_follows
    assert ties(follows.struck) == [{"E1", "E4"}, {"E1", "E2"}]
    assert ties(follows.drawn) == [{"E8", "E4"}]
    assert (follows.reopens, follows.champion_before, follows.champion_after) == (True, ["E1"], [])
    assert await cup.fixtures() == before and (await cup.summary()).phase == "finished"

    await cup.give(quarter, "E8", shown.token)
    assert await cup.ties() == [{"E8", "E4"}] and await cup.passes_the_audit()
    with pytest.raises(Refused, match="struck from the draw"):
        await cup.give(before[-1], "E1")
    await cup.play_out()
    assert (await cup.ranking())[:2] == [(1, "E2"), (2, "E4")]
    assert len(await cup.fixtures()) == 7 and await cup.passes_the_audit()


async def test_a_confirmation_holds_only_for_what_was_shown(cup):
    await cup.start(8, KNOCKOUT)
    await cup.play_round()
    quarter = await cup.between("E1", "E8")
    shown = await asked(cup.give(quarter, "E8"))
    await asked(cup.give(await cup.between("E2", "E7"), "E7", shown.token))

    await cup.give(await cup.between("E1", "E4"), "E4")
    again = await asked(cup.give(quarter, "E8", shown.token))
    assert "changed since you looked" in str(again)
    assert [each.begun for each in again.what_follows.struck] == [True]


async def test_swiss_pairings_stand_and_the_next_round_goes_by_the_new_result(cup):
    await cup.start(8, {"format": "swiss", "rounds": 3})
    await cup.play_round()
    first, second_round = (await cup.fixtures())[0], await cup.ties()
    shown = await asked(cup.give(first, max(names(first))))
    assert (shown.what_follows.rounds_kept, shown.what_follows.struck) == ([StageRound(1, 2)], [])
    await cup.give(first, max(names(first)), shown.token)
    assert await cup.ties() == second_round
    await cup.play_out()
    assert (await cup.season.table())["E1"] == (3, 2) and await cup.passes_the_audit()


@pytest.mark.parametrize(
    ("last_stage", "kept"), [(KNOCKOUT, 1), ({"format": "round-robin"}, 3)], ids=["cup", "league"]
)
async def test_a_new_qualifier_takes_only_the_fixtures_of_the_one_it_displaces(
    cup, last_stage, kept
):
    await cup.start(6, GROUPS, last_stage)
    await cup.play_round()
    before, decider = await cup.fixtures(stage=2), await cup.between("E4", "E5")
    shown = await asked(cup.give(decider, "E5"))
    follows = shown.what_follows
    assert (follows.go_on, follows.go_out) == (["E5"], ["E4"])
    assert all("E4" in tie for tie in ties(follows.struck))
    await cup.give(decider, "E5", shown.token)
    after = await cup.fixtures(stage=2)
    assert len(after) == len(before) and sum(fixture in before for fixture in after) == kept
    await cup.play_out()
    assert await cup.passes_the_audit()


async def test_new_seeds_redraw_a_knock_out_only_until_it_has_begun(cup):
    await cup.start(6, GROUPS, KNOCKOUT)
    await cup.play_round()
    for_first = await cup.between("E1", "E4")
    await cup.give(for_first, "E4", (await asked(cup.give(for_first, "E4"))).token)
    assert await cup.ties() == [{"E2", "E1"}, {"E4", "E3"}]

    await cup.give(await cup.between("E1", "E2"), "E1")
    before, shown = await cup.fixtures(stage=2), await asked(cup.give(for_first, "E1"))
    await cup.give(for_first, "E1", shown.token)
    assert await cup.fixtures(stage=2) == before and await cup.passes_the_audit()

    decider = await cup.between("E4", "E5")
    await cup.give(decider, "E5", (await asked(cup.give(decider, "E5"))).token)
    assert await cup.ties() == [{"E5", "E3"}] and await cup.passes_the_audit()


async def test_replaying_a_group_fixture_undoes_the_stage_after_it_until_that_is_played(cup):
    await cup.start(6, GROUPS, KNOCKOUT)
    await cup.play_round()
    replay = (*cup.signed, 1, "a misdeal", *WINDOW)
    shown = await asked(rulings.replay_fixture(*replay))
    assert (shown.what_follows.stages_undone, len(shown.what_follows.struck)) == ([2], 2)
    await rulings.replay_fixture(*replay, shown.token)
    assert (await cup.summary()).stage == 1 and await cup.passes_the_audit()
    await cup.play_out()
    assert (await cup.ranking())[0] == (1, "E1") and await cup.passes_the_audit()


async def test_a_changed_result_does_not_bring_back_one_that_has_withdrawn(cup):
    await cup.start(4, KNOCKOUT)
    await cup.play_round()
    await cup.withdraw("E4")
    semi = await cup.between("E1", "E4")
    await cup.give(semi, "E4", (await asked(cup.give(semi, "E4"))).token)
    assert (await cup.ranking())[0] == (1, "E2") and await cup.passes_the_audit()


PLANS = [
    [GROUPS, {**KNOCKOUT, "third_place": True, "best_of": 3}],
    [{"format": "swiss", "rounds": 3, "advance": 4}, {"format": "double-knockout"}],
    [{"format": "double-knockout"}],
    [{**KNOCKOUT, "advance": 4}, {"format": "round-robin", "advance": 2}, KNOCKOUT],
    [{**GROUPS, "advance": 5}, {"format": "swiss", "rounds": 2}],
    [{"format": "swiss", "rounds": 2, "advance": 5}, {**GROUPS, "advance": 2}, KNOCKOUT],
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(PLANS)))
async def test_whatever_is_ruled_a_league_ends_and_passes_the_audit(cup, seed):
    luck = random.Random(seed)
    last_resort = luck.choice(["draw", "play-off"])
    await cup.start(luck.randint(6, 9), *PLANS[seed % len(PLANS)], last_resort=last_resort)

    async def confirmed(change, *arguments):
        try:
            await change(*arguments)
        except Unconfirmed as shown:
            await change(*arguments, shown.token)

    for _ in range(20):
        fixtures, chance = await cup.fixtures(), luck.random()
        waiting = [fixture for fixture in fixtures if fixture.status != "finished"]
        assert bool(waiting) == ((await cup.summary()).phase == "playing")
        fixture = luck.choice(waiting if waiting and chance < 0.75 else fixtures)
        with suppress(Refused):
            if chance < 0.1:
                winners = luck.choice([[], [0], [1]])
                await confirmed(rulings.give_walkover, *cup.signed, fixture.number, "late", winners)
            elif chance < 0.9:
                await confirmed(cup.give, fixture, luck.choice(names(fixture)))
            elif chance < 0.94:
                await confirmed(rulings.replay_fixture, *cup.signed, fixture.number, "no", *WINDOW)
            else:
                await cup.withdraw(luck.choice(names(fixture)))
        if chance > 0.75:
            assert await cup.passes_the_audit()
    while waiting := await cup.open():
        await confirmed(cup.give, waiting[0], names(waiting[0])[0])
    league = await cup.season.league()
    assert league.summary.phase == "finished" and await cup.passes_the_audit()
    assert [row.status for row in league.standings if row.rank == 1] == ["entered"]


async def test_the_api_and_the_page_show_what_follows_before_anything_changes(arena, client):
    olga = await account(arena, client, "Olga", "organiser")
    league = await new_league(arena, olga, entrants=house_bots(4), stages=[KNOCKOUT])
    await olga.post(f"{league}/start")
    for number in (1, 2):
        await olga.post(f"{league}/fixtures/{number}/result", reason="played", wins=[1, 0])

    async def finalists():
        return [
            side["name"] for side in (await olga.get(f"{league}/stages/1/bracket"))[-1]["sides"]
        ]

    result, change = f"{league}/fixtures/1/result", {"reason": "misread", "wins": [0, 1]}
    refusal = await olga.post(result, 409, **change)
    assert refusal["error"]["code"] == "unconfirmed" and await finalists() == ["E1", "E2"]
    assert [each["entrants"] for each in refusal["what_follows"]["drawn"]] == [["E4", "E2"]]
    await olga.post(result, confirm=refusal["confirm"], **change)
    assert await finalists() == ["E4", "E2"]

    manage = f"{league}/fixtures/2/manage"
    page = (await olga.form(manage, 200, ruling="result", reason='"<b>', wins0=0, wins1=1)).text
    assert "struck from the draw" in page and await finalists() == ["E4", "E2"]
    form = page.partition('id="what-follows"')[2].partition("</form>")[0]
    fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
    await olga.form(manage, **{name: unescape(value) for name, value in fields})
    assert await finalists() == ["E4", "E3"]
    assert [row["goes_on"] for row in await olga.get(f"{league}/ranking")] == [True] * 2 + [
        False
    ] * 2
    assert "struck this fixture" in await olga.page(f"{league}/log")
    await olga.get(f"{league}/stages/2/tables", 404)
