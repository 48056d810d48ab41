"""Stating a league's stages on the site, and seeing what they come to."""

import pytest

from arena.competition.terms import terms_from
from arena.leagues.pages.terms_form import fields_of, terms_in
from tests.browser import PHONE, serving_site
from tests.leagues.organising import account

STAGES = [
    {"format": "swiss", "rounds": 6, "advance": 8, "round_minutes": 25},
    {"format": "knockout", "best_of": 3, "variant": "truco-2p-30"},
]
KEYS = {"name": "Cup", "variant": "truco-2p-15", "players": "people"}


@pytest.mark.parametrize(
    ("stages", "preset"),
    [([], "round-robin"), ([{"format": "knockout"}], "knockout"), (STAGES, "own")],
)
def test_the_form_gives_back_the_terms_that_it_was_filled_from(stages, preset):
    keys = {"seeding": "draw", "tie_breaks": ["score-difference"], "last_resort": "play-off"}
    terms = terms_from({**KEYS, **keys, "stages": stages, "check_in": True, "round_minutes": 20})
    assert fields_of(terms)["preset"] == preset
    assert terms_in(fields_of(terms)) == terms


def test_fields_that_the_form_hides_are_not_read():
    fields = fields_of(terms_from({**KEYS, "stages": STAGES, "real_cards": True}))
    terms = terms_in(fields | {"players": "bots", "own-1-format": "", "own-2-rounds": "3"})
    assert [(stage.format, stage.rounds) for stage in terms.stages] == [("knockout", None)]
    assert not terms.real_cards


async def test_the_api_takes_stages_keeps_them_through_a_change_and_plans_them(arena, client):
    olga = await account(arena, client, "Olga", "organiser")
    league = "/leagues/" + (await olga.post("/leagues", **KEYS, stages=STAGES))["slug"]
    changed = await olga.send("PATCH", f"/api/v1{league}", json={"seeding": "rating"})
    assert (changed.json()["stages"], changed.json()["seeding"]) == (STAGES, "rating")
    assert await olga.get(f"{league}/plan/stages") == []
    planned = await olga.get(f"{league}/plan/stages?entrants=200")
    assert [(s["rounds"], s["fixtures"], s["minutes"]) for s in planned] == [
        (6, 600, 150),
        (3, 7, 270),
    ]
    assert "at most 5, not 6" in str(await olga.get(f"{league}/plan/stages?entrants=10", 400))
    assert "at most 5, not 6" in await olga.page(f"{league}/plan?entrants=10")
    assert "Allow about 7 h," in await olga.page(f"{league}/plan?entrants=200")
    refusal = await olga.post(
        "/leagues", 400, **KEYS, stages=[{"format": "knockout", "best_of": 2}]
    )
    assert "stage 1: best_of must be an odd number" in str(refusal)


async def test_the_plan_leaves_out_whoever_has_not_checked_in(arena, client):
    olga = await account(arena, client, "Olga", "organiser")
    league = "/leagues/" + (await olga.post("/leagues", **KEYS, check_in=True))["slug"]
    entries = [{"members": [{"kind": "guest", "name": name}]} for name in ("Ana", "Bea", "Cris")]
    await olga.post(f"{league}/entrants", entries=entries)
    assert await olga.get(f"{league}/plan/stages") == []
    assert "3 entrants have not checked in yet" in await olga.page(f"{league}/plan")


@pytest.mark.slow
async def test_an_organiser_on_a_phone_picks_a_format_and_then_builds_her_own(arena, client, visit):
    olga = await account(arena, client, "Olga", "organiser")
    async with serving_site(arena) as site:
        signed_in = olga.visitor.storage_state(site)
        page = await visit(f"{site}/leagues/new", PHONE, storage_state=signed_in)
        await page.get_by_label("The league’s name").fill("Cup")
        await page.get_by_label("Groups, then a knock-out").check()
        await page.locator("[name$=-groups]:visible").fill("4")
        await page.get_by_label("One after another").check()
        await page.get_by_role("button", name="Create the league").click()
        await page.wait_for_url("**/manage")
        assert (await olga.get("/leagues/cup"))["stages"] == [
            {"format": "round-robin", "groups": 4, "advance": 16},
            {"format": "knockout", "best_of": 1, "final_best_of": 3, "third_place": True},
        ]

        await page.goto("/leagues/cup/edit")
        await page.get_by_label("My own list of stages").check()
        assert await page.locator("[name$=-format]:visible").count() == 3
        await page.get_by_label("Stage 2").select_option("swiss")
        await page.get_by_label("Stage 3").select_option("double-knockout")
        await page.locator("[name=own-2-rounds]").fill("3")
        await page.locator("[name=own-2-advance]").fill("4")
        assert await page.locator("[name=own-3-advance]").is_hidden()
        await page.get_by_role("button", name="Save the changes").click()
        await page.wait_for_url("**/manage")
        assert (await olga.get("/leagues/cup"))["stages"][1:] == [
            {"format": "swiss", "rounds": 3, "advance": 4},
            {"format": "double-knockout"},
        ]
