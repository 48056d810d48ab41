# ruff: noqa: F811
"""One name for a player in the standings, at the table, in lists and in the replay."""

import html
import re

import pytest

from arena.core.namesakes import own_number, told_apart
from arena.matches import moves
from tests.leagues.organising import Api, meet, new_league, open_first_round
from tests.leagues.test_privacy import club  # noqa: F401
from tests.results import finish, resigned_by, win
from tests.signing_in import new_guest
from tests.tables.at_table import hosting_arena  # noqa: F401


async def words(visitor, path, language="en"):
    headers = visitor.headers | {"accept-language": language}
    reply = await visitor.client.get(path, headers=headers, follow_redirects=True)
    assert reply.status_code == 200, path
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


async def pages_of_a_league_match(arena, club, language="en", **terms):
    """The text of the table, and then of every page that tells of the finished match."""
    olga, ana, _ = club
    league = await new_league(arena, olga, legs=1, **terms)
    await open_first_round(arena, olga, league)
    table, match = await meet(league, ana)
    pages = {"table": await words(ana, f"/tables/{table}", language)}
    pages["watched"] = await words(olga, f"/matches/{match}", language)
    await moves.resign(arena, ana.visitor.person, match)
    await ana.until(league, lambda found: found["phase"] == "finished")
    paths = (league, f"{league}/fixtures", f"{league}/fixtures/1", f"/matches/{match}", "/matches")
    return match, pages | {path: await words(ana, path, language) for path in paths}


@pytest.mark.slow
async def test_an_entrant_has_its_name_in_the_standings_everywhere(arena, club):
    entrants = [{"name": "Ana", "person": "Ana"}, {"name": "Don Ramón", "bot": "normal"}]
    match, pages = await pages_of_a_league_match(arena, club, entrants=entrants)
    for path, text in pages.items():
        assert "Don Ramón" in text and not re.search("Aromo|Ceibo|normal", text), path
    seats = (await club[1].get(f"/matches/{match}"))["seats"]
    assert {seat["name"]: seat["entrant"] for seat in seats}["normal"] == "Don Ramón"
    players = (await club[1].get(f"/matches/{match}/record"))["players"]
    assert {player["id"]: player["entrant"] for player in players}["house-normal"] == "Don Ramón"


@pytest.mark.slow
async def test_teams_go_by_their_names(arena, club):
    entrants = [
        {"name": "Los Primos", "person": "Ana", "partner_bot": "easy"},
        {"name": "Las Máquinas", "bot": "easy"},
    ]
    terms = {"variant": "truco-4p-15", "entrants": entrants}
    _, pages = await pages_of_a_league_match(arena, club, **terms)
    assert "Las Máquinas (2)" in pages.pop("table")
    for path, text in pages.items():
        assert "Los Primos" in text and "Las Máquinas" in text and "easy" not in text, path


@pytest.mark.slow
async def test_spanish_pages_name_the_levels_in_spanish(arena, club):
    entrants = [{"name": "Ana", "person": "Ana"}, {"name": "easy", "bot": "easy"}]
    _, pages = await pages_of_a_league_match(arena, club, "es", entrants=entrants)
    for path in ("/", "/players/house-easy", "/matches?player=house-easy", "/ladders/truco-2p-15"):
        pages[path] = await words(club[1], path, "es")
    assert [path for path, text in pages.items() if "Fácil" not in text or "easy" in text] == []


async def test_the_computers_nicknames_are_the_same_in_lists(arena, club):
    ana = club[1]
    seats = [ana.visitor.person, "easy", "easy", "easy"]
    match = (await finish(arena, "truco-4p-15", seats, resigned_by(1), listed=True)).match.id
    for path in ("/matches", f"/matches/{match}"):
        text = await words(ana, path)
        assert "Ana & Tala" in text and "Ceibo & Ombú" in text and "Computer: Easy" in text


async def test_two_guests_of_one_name_keep_their_numbers(arena, client):
    one, other = [(await new_guest(arena, "Diego")).person for _ in range(2)]
    labels = told_apart({one.id: "Diego", other.id: "Diego"})
    assert len(set(labels.values())) == 2
    for guest in (one, other):
        await win(arena, guest, listed=True)
    apart = await words(Api(client), "/matches")
    match = (await win(arena, other, one, listed=True)).match.id
    for text in (apart, await words(Api(client), f"/matches/{match}")):
        assert all(label in text for label in labels.values())
    assert f"Guest #{own_number(one.id)}" in await words(Api(client), f"/players/{one.id}")


def test_namesakes_never_end_up_with_one_label():
    crowd = {f"{number:016x}": "Diego" for number in range(200)}
    assert len(set(told_apart(crowd).values())) == 200
    mimic = f"diego #{own_number('a')}"
    assert told_apart({"a": "Diego", "b": mimic, "c": "Ana"}) == {
        "a": f"Diego #{own_number('a')}",
        "b": f"{mimic} #{own_number('b')}",
        "c": "Ana",
    }
