# ruff: noqa: F811
"""The answer to "was I unlucky?", on an entrant's page and a person's."""

import pytest

from arena.leagues import rulings
from arena.leagues.entrants.fortune import fortune_of_entrant
from arena.matches.browsing import league_records
from arena.matches.fortune import Fortune, fortune_of_person
from tests.leagues.organising import Api
from tests.leagues.test_privacy import club, under_way  # noqa: F401
from tests.results import at_random, finish
from tests.site.stocking import play_league
from tests.tables.at_table import hosting_arena  # noqa: F401


@pytest.mark.parametrize(
    ("luck", "usual", "verdict"),
    [
        (-0.05, 0.05, "even"),
        (-0.6, 0.6, "unlucky"),
        (-2, 5, "even"),
        (3, 2, "lucky"),
        (-3, 1.4, "very-unlucky"),
        (4.5, 2, "very-lucky"),
    ],
)
def test_luck_is_judged_against_what_is_usual(luck, usual, verdict):
    assert Fortune(20, 10, luck, usual, 10).verdict == verdict


@pytest.mark.parametrize("variant", ["truco-2p-15", "truco-4p-15"])
async def test_an_entrants_luck_is_that_of_its_records(arena, client, variant):
    slug = await play_league(arena, "Luck", ["uno", "dos", "tres"], variant, matches=4)
    records = [record async for record in league_records(arena, slug)]
    for row in await Api(client).get(f"/leagues/{slug}/standings"):
        own = [record for record in records if row["name"] in record.seats]
        luck = {record.id: record.deal_luck[record.seats.index(row["name"])] for record in own}
        fortune = await fortune_of_entrant(arena, slug, None, row["id"])
        assert (fortune.played, fortune.won) == (row["played"], row["won"])
        assert fortune.luck == pytest.approx(sum(luck.values()))
        assert fortune.even_share == len(own) / 2

        path = f"/leagues/{slug}/fixtures?entrant={row['id']}"
        page = await Api(client).page(path)
        assert f"Was {row['name']} unlucky?" in page
        for pick, label in ((max, "luckiest"), (min, "unluckiest")):
            match = pick(luck, key=luck.get)
            is_notable = pick(luck[match], 0) ** 2 >= 0.1**2
            assert (f'/matches/{match}#luck">The {label}' in page) == is_notable
        assert path in await Api(client).page(f"/leagues/{slug}")


@pytest.mark.parametrize("variant", ["truco-2p-15", "truco-4p-15"])
async def test_a_long_leagues_luck_comes_from_its_totals(arena, client, variant, monkeypatch):
    slug = await play_league(arena, "Luck", ["uno", "dos", "tres"], variant, matches=4)
    entrant = (await Api(client).get(f"/leagues/{slug}/standings"))[0]["id"]
    whole = await fortune_of_entrant(arena, slug, None, entrant)
    monkeypatch.setattr("arena.matches.fortune.LATEST", 6)
    summed = await fortune_of_entrant(arena, slug, None, entrant)
    assert (summed.played, summed.won, summed.even_share) == (8, whole.won, 4)
    assert summed.luck == pytest.approx(whole.luck)
    assert 0 < summed.usual_luck <= whole.usual_luck * (8 / 6) ** 0.5
    assert "its latest 6" in await Api(client).page(f"/leagues/{slug}/fixtures?entrant={entrant}")


async def test_an_entrants_luck_is_withheld_with_its_records_and_goes_with_a_ruling(arena, club):
    olga, ana, _ = club
    league, *_ = await under_way(arena, club, withhold_replays=True, matches_per_fixture=2)
    path = f"{league}/fixtures?entrant={(await ana.get(f'{league}/entrants'))[0]['id']}"
    page = await ana.page(path)
    assert "Was I unlucky?" in page and "keeps its cards secret" in page
    assert 'id="fortune"' not in page + await ana.page(f"/players/{ana.visitor.person.id}")
    assert "<dd>1 of 1</dd>" in await olga.page(path)

    await rulings.set_result(arena, olga.visitor.person, league.split("/")[-1], 1, "Why", [0, 2])
    assert 'id="fortune"' not in await olga.page(path)


async def test_other_people_count_only_a_persons_listed_matches(arena, club):
    _, ana, bo = club
    person = ana.visitor.person
    unlisted = await finish(arena, "tute-3p-3", [person, "easy", "easy"], at_random())
    assert 'id="fortune"' not in await bo.page(f"/players/{person.id}")
    await finish(arena, "truco-2p-15", ["easy", person], at_random(), listed=True)

    own = await fortune_of_person(arena, person, person.id)
    assert (own.played, own.even_share) == (2, pytest.approx(1 / 3 + 1 / 2))
    assert (await fortune_of_person(arena, None, person.id)).played == 1
    assert "Was I unlucky?" in await ana.page(f"/players/{person.id}")
    seen = await bo.page(f"/players/{person.id}")
    assert "Was Ana unlucky?" in seen and unlisted.match.id not in seen
