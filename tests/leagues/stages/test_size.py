"""2,048 entrants get in by every way. `benchmarks/large_league.py` times it."""

import json
import re

import pytest

from arena.leagues.entrants.entries import Entry, add_entries
from arena.leagues.entrants.lineups import Member
from arena.leagues.setup import start_league
from arena.times import in_ms
from tests.leagues.organising import account, new_league
from tests.leagues.season import at, local
from tests.leagues.stages.cup import KNOCKOUT, house_bots

MOST = 2048
pytestmark = pytest.mark.slow


async def test_a_file_and_the_api_take_the_most_entrants_and_not_one_more(arena, client):
    olga = await account(arena, client, "Olga", "organiser")
    text = 'name = "Open"\nvariant = "truco-2p-15"\n[[stages]]\nformat = "knockout"\n' + "".join(
        f'[[entrants]]\nname = {json.dumps(each["name"])}\nbot = "random"\n'
        for each in house_bots(MOST)
    )
    assert (await olga.send("POST", "/api/v1/league-files", content=text)).json()[
        "entrants"
    ] == MOST

    league = await new_league(arena, olga, stages=[KNOCKOUT])
    entries = [{"members": [{"kind": "bot", "name": "easy"}]}] * (MOST + 1)
    refusal = await olga.post(f"{league}/entrants", 400, entries=entries)
    assert refusal["error"]["message"] == "entries[2048]: a league takes up to 2048 entrants"
    assert (await olga.post(f"{league}/entrants", entries=entries[1:]))[-1]["name"] == "easy (2048)"


async def test_the_roster_page_takes_the_most_pairs(arena, client):
    olga = await account(arena, client, "Olga", "organiser")
    terms = {"variant": "truco-4p-15", "players": "people", "schedule": None, "stages": [KNOCKOUT]}
    league = await new_league(arena, olga, **terms)
    text = "Player,Partner\n" + "".join(f"Ana Núñez {n},Beto Gil {n}\n" for n in range(MOST))
    preview = (await olga.form(f"{league}/roster", 200, text=text)).text
    shown = re.search(r'name="shown" value="([^"]*)"', preview)[1]
    keep = re.findall(r'name="keep" value="(\d+)" checked', preview)
    fields = {"text": text, "shown": shown, "columns": shown.split(), "keep": keep}
    await olga.form(f"{league}/roster", invite="1", guests="true", **fields)
    assert (await olga.get(league))["entrants"] == MOST


async def test_a_large_league_that_starts_late_gives_its_people_notice(cup):
    await cup.season.create(stages=[KNOCKOUT])
    signed = cup.arena, cup.season.organiser, cup.season.slug
    await add_entries(*signed, [Entry((Member("guest", f"Guest {n}"),)) for n in range(130)])
    cup.arena.clock.ms = at("2027-03-21 10:00")
    await start_league(*signed)
    assert {local(in_ms(f.fallback_at)) for f in await cup.fixtures()} == {"2027-03-22 10:00"}
