"""Two evenings from a roster to a champion, on real cards and on phones."""

import asyncio
import itertools
from collections import Counter

import pytest

from arena.competition.room_scores import Score
from arena.leagues.room import scores
from arena.operations.audit import audit
from arena.operations.restoring import restore
from arena.server.opening import open_arena
from arena.store.backing_up import back_up
from tests.leagues.organising import account, pass_time
from tests.leagues.room.clubhouse import clubhouse  # noqa: F401
from tests.tables.at_table import hosting_arena  # noqa: F401

pytestmark = pytest.mark.slow


def number_of(side):
    return int(side["name"].split()[1])


def by_the_book(fixture):
    """The lower number wins, and the loser scores more the lower its own is."""
    numbers = list(map(number_of, fixture["sides"]))
    return [15 if number == min(numbers) else max(14 - number // 2, 0) for number in numbers]


async def open_round(club, stage, round):
    def is_it(room):
        is_open = any(table["fixture"]["status"] == "open" for table in room["tables"])
        return is_open and (room["stage"]["number"], room["stage"]["round"]) == (stage, round)

    room = await club.olga.until(f"{club.league}/evening", is_it)
    return [table["fixture"] for table in room["tables"]]


async def enter_all(club, fixtures, by=None):
    """At once, and past the site, which would double the time that 600 scores take."""
    signed = club.arena, (by or club.olga).visitor.person, "copa"

    async def enter(fixture):
        score = Score(by_the_book(fixture))
        for match in range(fixture["to_win"] or 1):
            await scores.send_score(*signed, fixture["number"], match + 1, score)

    await asyncio.gather(*map(enter, fixtures))


async def play_on_phones(club, fixture, positions):
    """Each phone is led to its table, and the side that should lose resigns."""
    number, page = fixture["number"], f"{club.league}/evening"
    await club.olga.post(f"{club.fixture(number)}/cards", real_cards=False)
    phones = [await club.seated(number, position) for position in positions]
    for phone in itertools.chain(*phones):
        await phone.form(page, act="ready", fixture=number)
    loser = phones[0][1 - by_the_book(fixture).index(15)]
    await loser.until(club.fixture(number), lambda found: found["table"])
    table = (await loser.send("GET", f"{page}?waiting=1", 303)).headers["location"]
    [match] = (await loser.get(f"{club.fixture(number)}/matches"))["items"]
    await loser.form(f"{table}/resign", match=match["id"])


async def check_in(club, count):
    entrants = await club.olga.get(f"{club.league}/codes")
    await club.olga.post(f"{club.league}/check-in", entrants=[e["id"] for e in entrants[:count]])
    await club.olga.form(f"{club.league}/desk", act="start")
    return entrants[count:]


async def final_places(club):
    await club.olga.until(club.league, lambda league: league["status"] == "finished")
    assert await club.differences() == []
    rows = await club.olga.get(f"{club.league}/standings")
    return [(row["rank"], number_of(row)) for row in rows]


async def test_24_pairs_play_six_groups_and_a_knock_out_of_16(club, arena, client, tmp_path):
    groups = {"format": "round-robin", "groups": 6, "advance": 16}
    cup = {"format": "knockout", "final_best_of": 3, "third_place": True}
    roster = "".join(f"Ana {number} & Beto {number}\n" for number in range(1, 26))
    await club.open(roster, start=False, stages=[groups, cup], check_in=True, round_minutes=30)
    asier = await account(arena, client, "Asier")
    await club.olga.post(f"{club.league}/assistants", name="Asier")
    await check_in(club, 24)

    agreed, on_phones, *rest = await open_round(club, 1, 1)
    ours, theirs = await club.seated(agreed["number"])
    await theirs.report(club.fixture(agreed["number"]), *by_the_book(agreed)[::-1])
    await ours.report(club.fixture(agreed["number"]), *by_the_book(agreed))
    assert await club.scores(agreed["number"]) == []
    await theirs.report(club.fixture(agreed["number"]), *by_the_book(agreed))
    await play_on_phones(club, on_phones, (0, 1))
    await enter_all(club, rest, asier)
    for round in (2, 3):
        await enter_all(club, await open_round(club, 1, round), asier)

    last_16 = await open_round(club, 2, 1)
    # Seeds 13 to 18 come third, and the best four of them go on.
    through = {number_of(side) for each in last_16 for side in each["sides"]}
    assert len(through) == 16
    assert set(range(1, 13)) < through < set(range(1, 19))
    for round in (1, 2, 3, 4):
        await enter_all(club, fixtures := await open_round(club, 2, round), asier)
    assert [len(await club.scores(each["number"])) for each in fixtures] == [2, 1]
    places = await final_places(club)
    assert (places[0], len(places)) == ((1, 1), 24)
    assert [rank for rank, _ in places[:9]] == [1, 2, 3, 4, 5, 5, 5, 5, 9]
    assert "You won the tournament!" in await ours.page(f"{club.league}/evening")

    await ours.form("/account/delete", person=(await ours.get("/me"))["id"])
    await asyncio.to_thread(back_up, tmp_path / "data", tmp_path / "backup")
    await restore(tmp_path / "copy", tmp_path / "backup")
    async with open_arena(tmp_path / "copy") as copy:
        assert (await audit(copy)).differences == []
    assert "Ana 1 " not in await club.olga.page(club.league)


async def test_200_people_play_six_swiss_rounds_and_a_cut_of_8(club, arena, monkeypatch):
    monkeypatch.setattr(scores, "_SCORES_PER_PERSON", scores.parse("1000/minute"))
    stages = [{"format": "swiss", "rounds": 6, "advance": 8}, {"format": "knockout"}]
    roster = "".join(f"Ana {number}\n" for number in range(1, 200))
    await club.open(roster, start=False, variant="truco-2p-15", stages=stages, check_in=True)
    [straggler], desk = await check_in(club, 198), f"{club.league}/desk"

    first, *rest, deserted = played = await open_round(club, 1, 1)
    phone = await club.phone()
    await phone.scan(straggler["code"])
    await phone.form(f"{club.league}/evening", act="check-in")
    await club.olga.form(desk, act="late", kind1="guest", name1="Ana 200")
    await club.olga.post(f"{club.fixture(deserted['number'])}/cards", real_cards=False)
    await play_on_phones(club, first, (0,))
    await enter_all(club, rest)
    pass_time(arena, 11 * 60)
    for round in range(2, 7):
        fixtures = await open_round(club, 1, round)
        assert len(fixtures) == (100 if round <= 3 else 99)
        await enter_all(club, fixtures[1:])
        if round == 3:
            leaver = max(fixtures[0]["sides"], key=number_of)
            await club.olga.post(f"{club.league}/entrants/{leaver['id']}/withdraw", reason="Left")
        else:
            await enter_all(club, fixtures[:1])
        played += fixtures
    assert (await club.olga.get(club.fixture(deserted["number"])))["settled_by"] == "no-show"
    meetings = Counter(frozenset(map(number_of, each["sides"])) for each in played)
    assert set(meetings.values()) == {1}
    assert sum(200 in meeting for meeting in meetings) >= 4

    for round, tables in enumerate((4, 2, 1), 1):
        fixtures = await open_round(club, 2, round)
        assert len(fixtures) == tables
        await enter_all(club, fixtures)
    places = await final_places(club)
    assert (places[0], len(places)) == ((1, 1), 200)
    assert number_of(leaver) not in [number for _, number in places[:8]]
