"""Walkovers, results, a league's progress and the calendar, by forms and by the API."""

import re

import pytest
from icalendar import Calendar

from arena.leagues.fixtures import mine
from arena.operations.audit import audit
from arena.store.tables import BotRow, EntrantPlayerRow, PlayerRow
from tests.leagues.organising import account, new_league, persons
from tests.tables.at_table import hosting_arena  # noqa: F401


@pytest.fixture
async def olga(arena, client):
    return await account(arena, client, "Olga", "organiser")


@pytest.fixture
async def ana(arena, client):
    await account(arena, client, "Bo")
    return await account(arena, client, "Ana")


async def started(arena, olga, *bots, **terms):
    entrants = persons("Ana", "Bo") + [{"name": f"The {bot}", "bot": bot} for bot in bots]
    league = await new_league(arena, olga, entrants=entrants, **terms)
    await olga.post(f"{league}/start")
    return league


async def test_a_walkover_is_given_corrected_and_exported_as_one(arena, olga, ana):
    league = await started(arena, olga, matches_per_fixture=2)
    fixture = f"{league}/fixtures/1"
    names = [side["name"] for side in (await ana.get(fixture))["sides"]]

    async def exported():
        rows = {row["name"]: row for row in await ana.get(f"{league}/standings.json")}
        keys = ("won", "walkovers_won", "walkovers_lost")
        return [tuple(rows[name][key] for key in keys) for name in names]

    form = {"ruling": "walkover", "reason": "Away"}
    assert "Tick who is absent" in (await olga.form(f"{fixture}/manage", 400, **form)).text
    await olga.form(f"{fixture}/manage", **form, absent1="on")
    assert await exported() == [(2, 2, 0), (0, 0, 2)]
    assert f"Walkover for {names[0]}" in await ana.page(f"{league}/log")

    await ana.post(f"{fixture}/walkover", 403, winners=[1], reason="Mine")
    for winners in ([0, 1], [2], [-1]):
        await olga.post(f"{fixture}/walkover", 400, winners=winners, reason="Slip")
    ruled = await olga.post(f"{fixture}/walkover", winners=[1], reason="The other way round")
    assert (ruled["settled_by"], await exported()) == ("walkover", [(0, 0, 2), (2, 2, 0)])
    ruled = await olga.post(f"{fixture}/walkover", winners=[], reason="Neither")
    assert (ruled["settled_by"], await exported()) == ("no-show", [(0, 0, 2), (0, 0, 2)])
    assert not (await audit(arena)).differences


async def test_the_result_form_gives_every_match_a_winner(arena, olga, ana):
    league = await started(arena, olga, matches_per_fixture=3)
    form = f"{league}/fixtures/1/manage"
    assert (
        re.findall(r'name="wins\d" type="number" value="(.*?)"', await olga.page(form)) == [""] * 2
    )
    for first in "01":
        refused = await olga.form(form, 400, ruling="result", wins0=first, wins1="0", reason="x")
        assert "must add up to 3" in refused.text
    assert (await ana.get(league))["matches_finished"] == 0


async def test_annulled_matches_are_neither_played_nor_to_play(arena, olga, ana):
    league = await started(arena, olga, "easy", "random")
    [own] = [entrant for entrant in await ana.get(f"{league}/entrants") if entrant["is_mine"]]
    await ana.post(f"{league}/entrants/{own['id']}/withdraw")
    assert "0 of 3 matches played" in await ana.page(league)


async def test_the_calendar_has_bots_and_organised_fixtures_after_ones_own(
    arena, client, olga, ana, monkeypatch
):
    async def calendar(person):
        feed = (await person.post("/me/calendar"))["url"]
        return Calendar.from_ical((await client.get(feed)).content)

    [zone] = (await calendar(olga)).subcomponents
    assert (zone.name, list(zone)) == ("VTIMEZONE", ["TZID"])
    league = await started(arena, olga, "easy", "random")

    def give_ana_a_bot(session):
        seat = session.get_one(EntrantPlayerRow, (3, 0))
        session.add(player := PlayerRow(public_id="lince", kind="bot", name="lince"))
        session.flush()
        caps = {"max_at_once": 1, "max_per_day": 1, "created_at": 0, "secret": ""}
        owner = ana.visitor.person.key
        session.add(BotRow(player_id=player.id, owner_id=owner, name_key="lince", **caps))
        seat.player_id = player.id

    await arena.database.write(give_ana_a_bot)
    events = (await calendar(ana)).events
    assert [event["transp"] for event in events] == ["OPAQUE"] * 3 + ["TRANSPARENT"] * 2
    assert all("The easy" in event["summary"] for event in events[3:])
    fixtures = (await olga.get(f"{league}/fixtures"))["items"]
    starts = sorted(f"{event.start:%Y-%m-%dT%H:%M:%SZ}" for event in (await calendar(olga)).events)
    assert starts == [fixture["opens_at"] for fixture in fixtures]

    monkeypatch.setattr(mine, "MAX_IN_CALENDAR", 3)
    assert [event["transp"] for event in (await calendar(ana)).events] == ["OPAQUE"] * 3
