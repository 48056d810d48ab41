"""What a league's pages, its paper and its files say, in each format."""

import csv
import html
import io
import re
import subprocess

import pytest

from tests.leagues.organising import account, pass_time
from tests.leagues.showing.staging import GROUPS, KNOCKOUT, numbered, staging  # noqa: F401
from tests.tables.at_table import hosting_arena  # noqa: F401

SWISS = {"format": "swiss", "rounds": 2}


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def rows_with(kind, markup):
    rows = re.findall(rf'(?s)<tr id="entrant-\w+" class="[^"]*{kind}.*?<bdi>(.*?)</bdi>', markup)
    return sorted(rows)


async def sheet(api, path):
    response = await api.send("GET", f"/api/v1{path}")
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


@pytest.mark.slow
async def test_groups_and_a_knockout_are_shown_and_exported_to_the_podium(cup):
    finals = KNOCKOUT | {"final_best_of": 3, "third_place": True}
    league, anybody = await cup.open(numbered(12), GROUPS, finals), cup.anybody
    assert "#1 Seed 1 Seed 8" in words(await anybody.page(f"{league}?stage=2"))
    await anybody.page(f"{league}?stage=3", 404)
    await cup.play(3)

    groups = await anybody.page(f"{league}?stage=1")
    went_on = {s["name"] for fixture in await cup.due() for s in fixture["sides"]}
    assert set(rows_with("goes-on", groups)) == went_on and len(went_on) == 8
    assert "Best thirds" in groups and words(groups).count("by a draw") == 3
    now = words(await anybody.page(league))
    assert "#5 Winner of #1 Winner of #2" in now and "Loser of #5 Loser of #6" in now
    assert "Podium" not in await anybody.page(league)

    # The three thirds are level, and the page's own command gives the first lot.
    draw = await anybody.page(f"{league}/draw?stage=1")
    of_seed, of_lot = (
        subprocess.check_output(command, shell=True, text=True).split()[0]
        for command in re.findall(r'"command"><code>(.*?)</code>', draw)
    )
    lots = re.findall(r"<bdi>(No \d+)</bdi></th><td><code>\w+</code></td><td><code>(\w+)", draw)
    assert of_seed == (await anybody.get(league))["draw_seed_hash"]
    assert of_lot.startswith(lots[0][1])
    assert [name in went_on for name, _ in lots] == [True, True, False]

    await cup.play()
    ranking = await sheet(anybody, f"{league}/standings.csv")
    first, second, third = (row["name"] for row in ranking[:3])
    for path in ("", "/ranking", "/projector"):
        assert f"{first} 1 {second} 2 {third} 3" in words(await anybody.page(league + path))
    assert [row["rank"] for row in ranking[:8]] == list("12345555")
    assert list(ranking[0])[18:22] == ["too_close", "player_1_id", "player_1_name", "stage"]
    assert [ranking[0][key] for key in ("stage", "real_card_matches")] == ["2", "7"]
    assert ranking[-1]["stage"] == "1" and ranking[-1]["group"]

    tables = await anybody.get(f"{league}/standings.json?stage=1")
    assert [row["group"] for row in tables] == [1] * 4 + [2] * 4 + [3] * 4
    assert {row["name"] for row in tables if row["goes_on"]} == went_on
    assert "knock-out" in str(await anybody.get(f"{league}/standings.json?stage=2", 404))
    crossed = await sheet(anybody, f"{league}/cross-table.csv")
    assert [crossed[1][f"against_{n}"] for n in range(1, 5)] == ["0–1", "", "1–0", "1–0"]
    fixtures = await anybody.get(f"{league}/fixtures.json")
    [final] = [row for row in fixtures if row["bracket"] == "final"]
    assert len(fixtures) == 18 + 8 and final["winner"] == first and final["table_number"]
    assert final["real_card_scores"] in ("15–9, 15–9", "9–15, 9–15")


async def test_a_double_knockout_tells_of_byes_walkovers_and_its_second_final(cup):
    league = await cup.open(numbered(3), {"format": "double-knockout"})
    [opener] = await cup.due()
    await cup.olga.post(f"{league}/fixtures/{opener['number']}/walkover", winners=[1], reason="-")
    await cup.due()
    page = words(await cup.anybody.page(league))
    assert "#1 Bye 1 No 0001 (Winner)" in page
    assert "#2 Walkover 2 No 0002 0 3 No 0003 1 (Winner)" in page
    assert "Second final #7 If needed Winner of #6 Loser of #6" in page
    assert "Losers’ final #5 Loser of #3 2 No 0002" in page
    await cup.play()
    assert "Second final" not in await cup.anybody.page(league)


async def test_a_league_that_everybody_left_has_no_podium(cup):
    league = await cup.open(numbered(4), GROUPS | {"groups": 2, "advance": 2}, KNOCKOUT)
    await cup.olga.post(f"{league}/pause", reason="Rain")
    for entrant in await cup.olga.get(f"{league}/ranking"):
        await cup.olga.post(f"{league}/entrants/{entrant['id']}/withdraw", reason="Rain")
    await cup.olga.post(f"{league}/resume", reason="Called off")
    assert await cup.due() == []
    for path in ("", "/ranking", "/projector"):
        assert "Champion" not in await cup.anybody.page(league + path)


async def test_swiss_tute_for_three_has_its_byes_everywhere(cup):
    league = await cup.open(numbered(10), SWISS, variant="tute-3p-3")
    await cup.play(1, lambda _: [3, 2, 1])
    assert "No 0010 Bye" in words(await cup.anybody.page(league))
    assert "No 0010 – Bye" in words(await cup.anybody.page(f"{league}/print?sheet=names&round=1"))
    assert "Bye: No 0010." in words(await cup.anybody.page(f"{league}/fixtures?round=1"))
    rows = await cup.anybody.get(f"{league}/fixtures.json")
    assert [row["bye"] for row in rows] == [False, False, False, True] * 2
    winner, middle, last = (rows[0][f"side_{n}_name"] for n in (1, 2, 3))
    crossed = words(await cup.anybody.page(f"{league}/cross-table"))
    assert f"{middle} 0–1 {winner} 1–0 {last}" in crossed
    lines = {row["name"]: row for row in await cup.anybody.get(f"{league}/cross-table.json")}
    assert lines["No 0010"]["round_1"] == "bye"
    assert lines[middle]["round_1"] == f"0–1 v {lines[winner]['line']}, 1–0 v {lines[last]['line']}"


async def test_in_a_large_field_a_name_and_ones_own_row_are_found(cup, arena, client):
    zoe = await account(arena, client, "Zoé")
    league = await cup.open(numbered(119), SWISS, start=False, entry="open")
    await zoe.post(f"{league}/join", members=[{"kind": "person", "name": "Zoé"}])
    await cup.olga.post(f"{league}/start")
    await cup.due()

    def names(page):
        return re.findall(r'(?s)<tr id="entrant-.*?<bdi>(.*?)</bdi>', page)

    pages = [await cup.anybody.page(f"{league}?page={page}") for page in (1, 2, 99)]
    assert [name for page in pages for name in names(page)] == [*numbered(119), "Zoé"]
    assert names(await zoe.page(league)) == [*numbered(50), "Zoé"]
    # The reading is shared, and the mark is not.
    assert "is-marked" not in await cup.anybody.page(league)
    found = await cup.anybody.page(f"{league}?find=ZOE")
    assert rows_with("is-marked", found) == ["Zoé"] and names(found)[0] == "No 0101"
    assert re.search(r"Zoé .{0,40}Round 1 · Table \d+", words(found))
    assert "find=ZOE" in re.search(r'data-refresh="(.*?)"', found)[1]
    assert "And 111 more" in await cup.anybody.page(f"{league}?find=no")
    assert "Nobody here" in await cup.anybody.page(f"{league}?find=<b>")

    wall = await cup.anybody.page(f"{league}/projector?show=names")
    seats = dict(re.findall(r'<bdi>([^<]*)</bdi></span><b class="table-number">(\d+)', wall))
    tables = {s["name"]: str(f["table_number"]) for f in await cup.due() for s in f["sides"]}
    assert seats == tables and len(seats) == 120


async def test_screens_share_one_reading_but_not_the_right_to_see_it(cup, arena):
    league = await cup.open(numbered(4), KNOCKOUT, visibility="members", round_minutes=20)
    live = f"{league}/projector/live"
    shown = await cup.olga.page(live)
    await cup.anybody.page(live, 404)
    assert "2 tables to finish" in shown and "data-seconds-left" in shown
    slips = await cup.olga.page(f"{league}/print?sheet=slips")
    for entrant in await cup.olga.get(f"{league}/codes"):
        assert entrant["code"] not in shown + slips

    seen = f"{live}?seen=" + re.search(r'data-version="(\w+)"', shown)[1]
    assert "No 0001" not in await cup.olga.page(seen)
    await cup.score((await cup.due())[0])
    pass_time(arena, 2)
    assert "No 0001 15 No 0004 9" in words(await cup.olga.page(seen))
    await cup.olga.post(f"{league}/pause", reason="Supper")
    paused = await cup.olga.page(live)
    assert "Paused" in paused and "data-seconds-left" not in paused and "19:" in paused


async def test_every_page_opens_before_the_start_in_both_languages(cup, client):
    league = await cup.open(numbered(1), GROUPS, KNOCKOUT, start=False, seeding="draw")
    paths = ("", "?stage=2", "/ranking", "/cross-table", "/print", "/projector", "/fixtures")
    for path in paths:
        for language in ("en", "es"):
            response = await client.get(league + path, headers={"accept-language": language})
            assert response.status_code == 200 and f'lang="{language}"' in response.text
    assert "Secret until entries close" in await cup.anybody.page(f"{league}/draw")
    assert await cup.anybody.get(f"{league}/fixtures.json") == []
    await cup.anybody.get(f"{league}/cross-table.json", 404)
