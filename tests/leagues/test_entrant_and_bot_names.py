# ruff: noqa: F811
"""Neither an entrant nor a bot can pass for somebody else."""

import pytest

from arena.authors.names import FORMER_NAME_HELD_MS, MAX_HELD_NAMES
from arena.leagues.demo import demo_organiser, keep_a_league_open
from arena.operations import administration
from arena.operations.account_deletion import delete_person
from tests.leagues.entering import club, club_on_each_store, entry  # noqa: F401
from tests.people import skip
from tests.signing_in import PASSWORD


async def test_an_organiser_who_adds_luisa_does_not_get_luis_a(club):
    await club.account("Luis A")
    league, luisa = await club.league(), {"kind1": "person", "name1": "Luisa"}
    refused = await club.ask("Olga", f"POST {league}/entrants", data=luisa)
    assert refused.status_code == 400 and await club.statuses(league) == {}
    both = [{"name": name, "person": name} for name in ("Luis A", "Luisa")]
    await club.account("Luisa")
    assert list(await club.statuses(await club.league(entrants=both))) == ["Luis A", "Luisa"]


@pytest.mark.slow
async def test_the_form_takes_a_house_bot_as_the_pages_spell_it(club):
    league = await club.league()
    for name in ("Hard", " EASY", "Al azar", "Difícil"):
        await club.ask("Olga", f"POST {league}/entrants", data={"kind1": "bot", "name1": name})
    assert list(await club.statuses(league)) == ["hard", "easy", "random", "hard (2)"]


async def test_nobody_enters_under_a_name_that_is_anothers(club):
    await club.account("Eva")
    league = await club.league(
        variant="truco-4p-15", entry="open", entrants=[{"name": "Los Pumas", "bot": "easy"}]
    )
    for name in ("Ana", "Аna", "Ana & Olga", "lince", "hard", "Hard (2)", "admin", "los pumas."):
        pair = entry("person:Eva", "bot:hard", name=name)
        joined = await club.ask("Eva", f"POST /api/v1{league}/join", json=pair)
        added = await club.ask("Olga", f"POST /api/v1{league}/entrants", json={"entries": [pair]})
        assert joined.status_code in (400, 409) and added.status_code == 400, name
    disguised = {"entries": [entry("bot:random", name="hard")]}
    assert (await club.ask("Olga", f"POST /api/v1{league}/entrants", json=disguised)).is_error
    await club.api("Eva", f"POST {league}/join", entry("person:Eva", "bot:hard", name="EVA"))
    await club.api("Ana", f"POST {league}/join", entry("bot:lince", "bot:easy", name="Ana"))
    assert list(await club.statuses(league)) == ["Los Pumas", "EVA", "Ana"]


async def test_a_name_that_comes_to_be_shared_gets_a_number(club):
    named = [{"name": name, "bot": "easy"} for name in ("Zoe", "Gato", "Eva")]
    league = await club.league(entry="open", entrants=named)
    await club.account("Zoe")
    for who, member in [("Zoe", "person:Zoe"), ("Ana", "bot:lince"), ("Ana", "person:Ana")]:
        await club.api(who, f"POST {league}/join", entry(member))
    await club.api("Ana", "PATCH /bots/lince", {"name": "gato"})
    await administration.rename(club.arena, club.visitors["Ana"].person.id, "Eva")
    assert list(await club.statuses(league))[3:] == ["Zoe (2)", "gato (2)", "Eva (2)"]


async def test_the_demo_opens_its_league_though_a_visitor_has_a_regulars_name(club):
    await club.account("El Tano")
    await keep_a_league_open(club.arena, await demo_organiser(club.arena))
    assert list(await club.statuses("/leagues/visitors-cup")) == ["Don Ramón", "La Negra", "random"]


async def test_a_bot_cannot_pass_for_the_site_an_account_or_another_bot(club):
    await club.bot("Olga", "puma")
    for name in ("admin", "Adrnin", "Hard", "easy-2", "guide", "ana", "LINCE", "Iince", "lince_"):
        for request in ("POST /api/v1/bots", "PATCH /api/v1/bots/puma"):
            answer = await club.ask("Olga", request, json={"name": name, "address": None})
            assert answer.status_code == 409, name
    for name in ("olga", "lince2", "norma-l"):
        await club.bot("Olga", name)


@pytest.mark.slow
async def test_a_bots_old_name_leads_to_it_and_is_held_for_a_time(club_on_each_store):
    club = club_on_each_store

    async def take(name):
        body = {"name": name, "address": None}
        return (await club.ask("Olga", "POST /api/v1/bots", json=body)).status_code

    for old, new in [("lince", "gato"), ("gato", "lince"), ("lince", "puma"), ("puma", "Puma")]:
        await club.api("Ana", f"PATCH /bots/{old}", {"name": new})
    for old in ("lince", "gato"):
        assert (await club.client.get(f"/bots/{old}")).headers["location"] == "/bots/Puma"
        assert (await club.api("Olga", f"GET /bots/{old}"))["name"] == "Puma"
    assert [await take(name) for name in ("lince", "Iince")] == [409, 409]

    for _ in range(2):  # In two steps, so that the sessions stay alive.
        skip(club.arena, FORMER_NAME_HELD_MS / 2000)
        for who in ("Ana", "Olga"):
            await club.api(who, "GET /me")
    assert await take("lince") == 201
    assert (await club.api("Ana", "GET /bots/lince"))["owner"] == "Olga"

    for number in range(MAX_HELD_NAMES + 1):
        answer = await club.ask("Ana", "PATCH /api/v1/bots/gato", json={"name": f"v{number}"})
        assert answer.status_code == (200 if number < MAX_HELD_NAMES else 409)
    await club.api("Ana", "PATCH /bots/gato", {"name": "puma"})
    await delete_person(club.arena, club.visitors["Ana"].person, PASSWORD)
    assert (await club.client.get("/bots/gato")).status_code == 404 and await take("v1") == 201
