"""Setting a league up, getting into it, playing and ruling, by its forms and by the API."""

import asyncio
import csv
import io
import re
from datetime import datetime

import pytest
from icalendar import Calendar

from arena.accounts.signing_up import SIGN_UP_CLOSED
from arena.leagues import demo
from arena.leagues.pages import terms_form
from arena.leagues.terms import organised_terms
from arena.operations.account_deletion import delete_person
from arena.store.tables import SwitchRow
from tests.leagues.organising import (
    Api,
    account,
    in_hours,
    meet,
    new_league,
    open_first_round,
    pass_time,
    persons,
)
from tests.people import play_out
from tests.signing_in import PASSWORD
from tests.tables.at_table import hosting_arena  # noqa: F401


@pytest.fixture
async def olga(arena, client):
    return await account(arena, client, "Olga", "organiser")


@pytest.fixture
async def ana(arena, client):
    return await account(arena, client, "Ana")


@pytest.fixture
async def bo(arena, client):
    return await account(arena, client, "Bo")


async def invite(organiser, league, roster):
    reply = await organiser.send("POST", f"/api/v1{league}/roster", content=roster)
    return [f"/invitations/{s['invitation']}" for entrant in reply.json() for s in entrant["seats"]]


async def sheet(visitor, path):
    text = (await visitor.send("GET", f"/api/v1{path}")).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


async def test_the_form_keeps_what_was_typed_and_gives_back_what_was_saved(arena, olga, ana):
    await ana.page("/leagues/new", 403)
    fields = terms_form.first_fields(in_hours(arena, 0)) | {"name": "<Copa>", "legs": "2"}
    slips = {
        "at least 30 minutes": {"every": "10", "every_unit": "minutes"},
        "already be over": {"first_round": "2020-01-01T10:00"},
        "Entries must close before": {"entries_close": "2999-01-01T10:00"},
        "time zone": {"timezone": "../etc"},
        "must be by invitation": {"visibility": "members", "entry": "open"},
        "whole number": {"legs": "nan"},
    }
    for said, slip in slips.items():
        refused = await olga.form("/leagues/new", 400, **(fields | slip))
        assert said in refused.text and 'value="&lt;Copa&gt;"' in refused.text
    await olga.form("/leagues/new", **(fields | {"window": "24", "window_unit": "hours"}))
    terms = await organised_terms(arena, olga.visitor.person, "copa")
    assert (terms.legs, terms.schedule.every, terms.schedule.window) == (2, "1 week", "24 hours")
    assert terms_form.terms_in(terms_form.fields_of(terms)) == terms

    await olga.page("/leagues/copa/edit")
    changed = await olga.send("PATCH", "/api/v1/leagues/copa", json={"legs": 3})
    assert (changed.json()["legs"], changed.json()["players"]) == (3, "people")
    await ana.form("/leagues/copa/delete", 403)
    await olga.form("/leagues/copa/delete")
    await olga.page("/leagues/copa", 404)


@pytest.mark.slow
async def test_a_league_file_of_bots_is_planned_played_and_exported(olga):
    file = 'name = "Bots"\nvariant = "truco-2p-15"\nmatches_per_fixture = 3\n'
    file += '[[entrants]]\nname = "A"\nbot = "easy"\n[[entrants]]\nname = "B"\nbot = "random"\n'
    bad = await olga.form("/leagues/new", 400, text=file.replace("random", "bot.py"))
    assert "Entrant 2: there is no bot" in bad.text
    command = file.replace("random", "exec:true")
    assert "runs nobody’s code" in (await olga.form("/leagues/new", 400, text=command)).text
    refused = await olga.send("POST", "/api/v1/league-files", 400, content=command)
    assert "runs nobody’s code" in str(refused.json())
    await olga.send("POST", "/api/v1/league-files", 400, content=file + "legs 2")
    await olga.send("POST", "/leagues/new", 303, files={"file": ("a.toml", file.encode("utf-16"))})
    assert sorted((await olga.get("/leagues/bots/plan"))[0]["entrants"]) == ["A", "B"]
    await olga.page("/leagues/bots/plan")
    await olga.form("/leagues/bots/start")
    await olga.until("/leagues/bots", lambda league: league["phase"] == "finished")

    fixture, rows = (
        await olga.get("/leagues/bots/fixtures/1"),
        await sheet(olga, "/leagues/bots/standings.csv"),
    )
    assert {side["id"]: side["won"] for side in fixture["sides"]} == {
        r["id"]: int(r["won"]) for r in rows
    }
    assert (fixture["status"], fixture["played"]) == ("finished", 3)
    assert len((await olga.page("/api/v1/leagues/bots/records.jsonl")).splitlines()) == 3


async def test_an_invitation_outlasts_previews_and_opens_a_closed_site_once(arena, client, olga):
    await arena.database.write(lambda session: session.add(SwitchRow(name=SIGN_UP_CLOSED)))
    league = await new_league(arena, olga, visibility="members")
    [link], stranger = await invite(olga, league, "name,id\nCarla Ruiz,042"), Api(client)
    for _ in range(2):
        assert "Carla Ruiz" in await stranger.page(link)
    await stranger.form(link, 409, name="Olga", password=PASSWORD)
    joined = await stranger.form(link, name="Carla", password=PASSWORD)
    assert joined.headers["location"] == league
    page = await stranger.page(league)
    assert "You are in" in page and "042" not in re.findall(r"\w+", page) and "Ruiz" not in page
    entered = (await stranger.send("GET", "/account/export")).json()["leagues"]["entered"]
    assert [(row["roster_name"], row["outside_id"]) for row in entered] == [("Carla Ruiz", "042")]

    client.cookies.clear()
    assert "Ruiz" not in (await stranger.form(link, 409, name="Eva", password=PASSWORD)).text
    refused = await client.post("/sign-in", data={"name": "Eva", "password": PASSWORD})
    assert refused.status_code != 303


async def test_a_partners_link_joins_a_pair_but_opens_no_closed_site(arena, client, olga, ana, bo):
    await arena.database.write(lambda session: session.add(SwitchRow(name=SIGN_UP_CLOSED)))
    league = await new_league(arena, olga, variant="truco-4p-15", entry="approval")
    assert "Computer: Easy" in await ana.page(f"{league}/join")
    await ana.form(f"{league}/join", partner="invitee", team="Oros")
    [link] = re.findall(r'value="[^"]*(/invitations/\w+)', await ana.page(league))
    assert await bo.get(f"{league}/entrants") == []
    await Api(client).form(link, 403, name="Eva", password=PASSWORD)
    await bo.form(link)
    [entrant] = await olga.get(f"{league}/entrants")
    await ana.post(f"{league}/entrants/{entrant['id']}/approve", 403)
    await olga.form(f"{league}/entrants/{entrant['id']}/approve")
    await olga.form(f"{league}/entrants", kind1="bot", name1="easy")
    await olga.post(f"{league}/start")

    path = f"{league}/entrants/{entrant['id']}"
    await olga.page(f"{path}/substitute")
    await olga.form(f"{path}/substitute", position="1", kind="bot", name="random", reason="Flu")
    assert "Random took the place of Bo in Oros" in await bo.page(f"{league}/log")
    await bo.page(f"{path}/withdraw", 403)
    assert "under half of its matches" in await ana.page(f"{path}/withdraw")
    await ana.form(f"{path}/withdraw")
    assert "results annulled: Oros" in await bo.page(league)
    assert [row["status"] for row in await sheet(bo, f"{league}/standings.csv")] == [
        "entered",
        "annulled",
    ]


async def test_only_the_organisers_export_has_ids_and_no_cell_is_a_formula(arena, olga, ana, bo):
    league = await new_league(arena, olga)
    links = await invite(olga, league, 'name,id\n=cmd(),007\n"x;@sum(1)",-1+1')
    for person, link in zip((ana, bo), links, strict=True):
        await person.post(link)
    rows = await sheet(olga, f"{league}/standings.csv?roster=true")
    assert [(r["name"], r["player_1_roster_name"], r["player_1_outside_id"]) for r in rows] == [
        ("Ana", "'=cmd()", "007"),
        ("Bo", "x;'@sum(1)", "'-1+1"),
    ]
    assert (await olga.get(f"{league}/standings.json?roster=true"))[1][
        "player_1_outside_id"
    ] == "-1+1"
    for path in ("standings.csv", "standings.json", "entrants", "standings"):
        assert "cmd" not in await ana.page(f"/api/v1{league}/{path}")
    for path in ("standings.csv?roster=true", "standings.json?roster=true", "invitations.csv"):
        await ana.page(f"/api/v1{league}/{path}", 403)


@pytest.mark.slow
async def test_reloading_keeps_somebody_ready_until_their_walkover(arena, olga, ana, bo):
    league = await new_league(arena, olga, entrants=persons("Ana", "Bo"))
    await open_first_round(arena, olga, league)
    fixture = f"{league}/fixtures/1"
    assert "It is time for your fixture" in await bo.page("/")
    await bo.page(f"{fixture}?waiting=1")
    waiting = (await ana.form(f"{fixture}/ready", ready="1")).headers["location"]
    for _ in range(3):
        pass_time(arena, 60)
        assert 'http-equiv="refresh"' in await ana.page(waiting)
    assert (await olga.get(fixture))["ready"] == [ana.visitor.person.id]
    assert "Ana is waiting for you" in await bo.page("/rules")
    assert "waiting for you" not in await bo.page(fixture) + await ana.page("/rules")

    while (await olga.get(fixture))["grace_ends_at"] and arena.clock.skipped_ms < 4_600_000:
        pass_time(arena, 60)
        await ana.page(waiting)
    await olga.until(fixture, lambda found: found["settled_by"] == "walkover")
    page = await bo.page(league)
    assert "1 won by walkover" in page and "Walkover for Ana" in page
    rows = await sheet(bo, f"{league}/standings.csv")
    assert [(r["name"], r["walkovers_won"], r["walkovers_lost"]) for r in rows] == [
        ("Ana", "1", "0"),
        ("Bo", "0", "1"),
    ]


async def test_an_agreed_time_moves_the_same_event_in_the_calendar(arena, client, olga, ana, bo):
    league = await new_league(arena, olga, name="Copa; 3,B", entrants=persons("Ana", "Bo"))
    await olga.post(f"{league}/start")
    feed = (await ana.post("/me/calendar"))["url"]

    async def event():
        [only] = Calendar.from_ical((await client.get(feed)).content).events
        return only

    before, later = await event(), in_hours(arena, 5).replace(second=0)
    assert str(before["summary"]).startswith("Copa; 3,B: ")
    assert "(Europe/Madrid)" in await ana.page("/fixtures")
    propose = f"{league}/fixtures/1/propose"
    await ana.form(propose, 400, at="2020-01-01T10:00", timezone="UTC")
    await ana.form(propose, at=later.strftime("%Y-%m-%dT%H:%M"), timezone="UTC")
    assert (await event()).start == before.start
    [offer] = re.findall(r'name="at" value="([^"]+)', await bo.page(f"{league}/fixtures/1"))
    await bo.form(propose, at=offer)
    after = await event()
    assert (after["uid"], after.start) == (before["uid"], later)
    assert after["sequence"] > before["sequence"]

    replacement = (await ana.post("/me/calendar"))["url"]
    assert [(await client.get(url)).status_code for url in (feed, replacement)] == [404, 200]
    await delete_person(arena, ana.visitor.person, PASSWORD)
    assert (await client.get(replacement)).status_code == 404


@pytest.mark.slow
async def test_each_ruling_needs_a_reason_and_shows_in_the_log(arena, olga, ana, bo):
    league = await new_league(arena, olga, entrants=persons("Ana", "Bo"), legs=3)
    await olga.post(f"{league}/start")
    manage, rule = f"{league}/rulings", f"{league}/fixtures/1/manage"
    window = {"opens": "2990-07-01T18:00", "closes": "2990-07-02T18:00"}
    await olga.page(rule)
    for path, fields in [
        (manage, {"ruling": "pause"}),
        (manage, {"ruling": "resume"}),
        (manage, {"ruling": "reschedule", "round": "2", **window}),
        (rule, {"ruling": "reschedule", **window}),
        (rule, {"ruling": "result", "wins0": "1", "wins1": "0"}),
        (rule, {"ruling": "replay", **window}),
    ]:
        await ana.form(path, 403, **fields, reason="Mine")
        assert "Give a reason" in (await olga.form(path, 400, **fields)).text
        await olga.form(path, **fields, reason=f"<b>{fields['ruling']}")
    assert (await bo.page(f"{league}/log")).count("&lt;b&gt;") == 6

    first = await ana.get(f"{league}/fixtures?limit=2")
    rest = await ana.get(f"{league}/fixtures?cursor={first['next']}")
    assert [f["number"] for f in first["items"] + rest["items"]] == [1, 2, 3]
    assert first["items"][1]["opens_at"] == "2990-07-01T16:00:00Z"
    assert [side["won"] for side in first["items"][0]["sides"]] == [0, 0]
    assert (await ana.get("/me/fixtures"))["items"] == first["items"] + rest["items"]

    times = {"opens_at": "2991-01-01T10:00:00Z", "closes_at": "2991-01-02T10:00:00Z", "reason": "x"}
    for path in ("rounds/3/reschedule", "fixtures/3/reschedule", "fixtures/3/replay"):
        await olga.post(f"{league}/{path}", **times)
        await olga.post(f"{league}/{path}", 400, **times | {"closes_at": "9999-12-31T23:59:59Z"})
    ruled = await olga.post(f"{league}/fixtures/3/result", wins=[0, 1], reason="x")
    assert [side["won"] for side in ruled["sides"]] == [0, 1]
    assert (await olga.post(f"{league}/pause", reason="x"))["phase"] == "paused"
    assert (await ana.get(f"{league}/log?limit=1"))["items"][0]["actor"] == "Olga"
    await ana.get(f"{league}/fixtures/{10**30}", 404)


@pytest.mark.slow
async def test_the_demos_league_waits_for_a_visitor_who_then_plays_at_once(arena, ana, bo):
    host = await demo.demo_organiser(arena)
    for _ in range(10):
        await demo.keep_a_league_open(arena, host)
        pass_time(arena, 30)
    await demo.keep_a_league_open(arena, host)
    [open_one] = (await ana.get("/leagues"))["items"]
    league = f"/leagues/{open_one['slug']}"
    await ana.form(f"{league}/join")
    await bo.post(f"{league}/join", members=[{"kind": "person", "name": "Bo"}])
    await demo.keep_a_league_open(arena, host)
    wait = datetime.fromisoformat(open_one["entries_close_at"]) - in_hours(arena, 0)
    assert wait.total_seconds() <= 120
    pass_time(arena, wait.total_seconds())

    for visitor in (ana, bo):
        mine = await visitor.until("/me/fixtures", lambda page: page["items"])
        assert mine["items"][0]["round"] == 1
    fixture = mine["items"][0]
    people = [bo, ana] if "Ana" in [side["name"] for side in fixture["sides"]] else [bo]
    table, match = await meet(league, *people, number=fixture["number"])
    assert "Your match in Visitors" in await bo.page("/")
    assert "has begun" not in await bo.page(f"/tables/{table}")
    await asyncio.gather(*(play_out(arena, one.visitor.person, match) for one in people))
    await demo.keep_a_league_open(arena, host)
    assert [item["phase"] for item in (await ana.get("/leagues"))["items"]] == [
        "entering",
        "playing",
    ]
