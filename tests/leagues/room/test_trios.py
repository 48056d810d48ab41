"""Leagues of Truco for six: joining, substituting, real cards, phones and a series."""

import re

from arena.series import members
from tests.leagues.organising import account, meet, new_league, open_first_round
from tests.leagues.room.clubhouse import clubhouse  # noqa: F401
from tests.leagues.room.test_whole_evenings import open_round
from tests.tables.at_table import hosting_arena  # noqa: F401

TRIOS = "Ana, Beto y Carla\nDani & Eva & Fito\n"


async def names_in(api, league):
    return [entrant["name"] for entrant in await api.get(f"{league}/entrants")]


async def test_a_trio_joins_by_two_links_plays_and_has_its_third_substituted(arena, client):
    olga = await account(arena, client, "Olga", "organiser")
    ana, bo, cy = [await account(arena, client, name) for name in ("Ana", "Bo", "Cy")]
    league = await new_league(arena, olga, variant="truco-6p-30-senas", entry="open", legs=2)
    assert "Third player" in await ana.page(f"{league}/join")
    assert "played in trios" in (await ana.form(f"{league}/join", 400, partner="invitee")).text
    await ana.form(f"{league}/join", partner="invitee", third="invitee")
    first, second = re.findall(r'value="[^"]*(/invitations/\w+)', await ana.page(league))
    await bo.form(first)
    assert "own partner" in (await bo.form(second, 400)).text
    assert "You play with Ana &amp; Bo." in await cy.page(second)
    await cy.form(second)
    await olga.form(f"{league}/entrants", kind1="bot", name1="easy")
    assert await names_in(olga, league) == ["Ana & Bo & Cy", "easy"]

    await open_first_round(arena, olga, league)
    table, match = await meet(league, ana, bo, cy)
    seats = [seat["name"] for seat in (await ana.get(f"/matches/{match}"))["seats"]]
    assert ["Ana", "Bo", "Cy"] in (seats[0::2], seats[1::2]) and seats.count("easy") == 3
    await cy.form(f"/tables/{table}/resign", match=match)
    rows = await olga.until(f"{league}/standings", lambda rows: rows[0]["won"])
    assert [(row["name"], row["won"]) for row in rows] == [("easy", 1), ("Ana & Bo & Cy", 0)]
    assert "player_3_name" in await olga.page(f"/api/v1{league}/standings.csv")

    path = f"{league}/entrants/{rows[1]['id']}/substitute"
    await olga.form(path, 404, position="3", kind="bot", name="random", reason="Flu")
    await olga.form(path, position="2", kind="bot", name="random", reason="Flu")
    assert (await names_in(olga, league))[0] == "Ana & Bo & random"


async def test_nobody_takes_the_first_and_third_seats_of_a_trio(arena, client):
    olga = await account(arena, client, "Olga", "organiser")
    await account(arena, client, "Ana")
    league = await new_league(arena, olga, variant="truco-6p-30")
    seats = {"kind1": "person", "name1": "Ana", "kind2": "bot", "name2": "easy", "kind3": "person"}
    assert "own partner" in (await olga.form(f"{league}/entrants", 400, **seats, name3="Ana")).text


async def test_trios_play_a_knock_out_with_real_cards_and_on_phones(club):
    roster = TRIOS + "Gabi & Hugo & Inés\nJuan & Kiko & Lola\n"
    await club.open(roster, variant="truco-6p-30", stages=[{"format": "knockout"}])
    in_room, on_phones = [fixture["number"] for fixture in await open_round(club, 1, 1)]
    for phone in await club.seated(in_room, position=2):
        await phone.report(club.fixture(in_room), 30, 21)
    assert await club.scores(in_room) == [[30, 21]]

    await club.olga.post(f"{club.fixture(on_phones)}/cards", real_cards=False)
    phones = [phone for position in range(3) for phone in await club.seated(on_phones, position)]
    for phone in phones:
        await phone.form(f"{club.league}/evening", act="ready", fixture=on_phones)
    table = (await phones[5].until(club.fixture(on_phones), lambda found: found["table"]))["table"]
    [match] = (await phones[5].get(f"{club.fixture(on_phones)}/matches"))["items"]
    assert len({seat["name"] for seat in match["seats"]}) == 6
    await phones[5].form(f"/tables/{table}/resign", match=match["id"])
    [final] = await open_round(club, 1, 2)
    await club.enter(final["number"], 30, 12)
    await club.olga.until(club.league, lambda league: league["status"] == "finished")
    assert await club.differences() == []


async def test_a_series_keeps_last_weeks_trios_and_draws_a_third_for_two(club, arena):
    await club.open(TRIOS, variant="truco-6p-30")
    await club.enter(1, 30, 12)
    olga = club.olga
    await olga.until(club.league, lambda league: league["status"] == "finished")
    await olga.post("/series", name="Club", first_event="copa")
    await olga.form("/series/club/members", names="Zoe")
    here = (await olga.form("/series/club/next", name="Second")).headers["location"]
    ids = {m.name: m.id for m in await members.list_members(arena, olga.visitor.person, "club")}
    form = dict(re.findall(r'name="(pair-\w+)"[^>]*value="(\w*)"', await olga.page(here)))
    form |= {f"in-{id}": "on" for id in ids.values()}
    assert "cannot be drawn into trios: Zoe" in (await olga.form(here, 400, **form, draw="on")).text
    del form[f"in-{ids['Fito']}"]
    assert "Without a whole trio" in (await olga.form(here, 400, **form)).text
    await olga.form(here, **form, draw="on")
    trios = sorted(sorted(name.split(" & ")) for name in await names_in(olga, "/leagues/second"))
    assert trios == [["Ana", "Beto", "Carla"], ["Dani", "Eva", "Zoe"]]
