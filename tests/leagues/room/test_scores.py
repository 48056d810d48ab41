"""Scores from real cards: entered, agreed, corrected, and counted."""

import asyncio
import re
from datetime import timedelta

import pytest
from sqlalchemy import text

from arena.competition.room_scores import checked_score
from arena.errors import ArenaError
from arena.games import get_variant
from arena.operations.audit import audit
from arena.operations.restoring import restore
from arena.server.opening import open_arena
from arena.store.backing_up import back_up
from arena.times import moment
from tests.leagues.organising import account, pass_time
from tests.leagues.room.clubhouse import clubhouse  # noqa: F401
from tests.tables.at_table import hosting_arena  # noqa: F401

SINGLES = {"roster": "Ana\nBeto\nCarla\n", "variant": "truco-2p-15"}


@pytest.mark.parametrize(
    ("variant", "scores", "stopped", "cause"),
    [
        ("truco-4p-15", [16, 3], False, "from 0 to 15"),
        ("truco-4p-15", [15, -1], False, "from 0 to 15"),
        ("truco-4p-15", [15, 3, 2], False, "each side"),
        ("truco-4p-15", [15, 15], True, "only one side"),
        ("truco-4p-30", [15, 3], False, "nobody has 30"),
        ("truco-4p-15", [9, 9], True, "cannot end level"),
        ("tute-3p-3", [2, 2, 1], True, "cannot end level"),
    ],
)
def test_a_score_that_cannot_be_is_refused_with_its_cause(variant, scores, stopped, cause):
    with pytest.raises(ArenaError, match=cause):
        checked_score(get_variant(variant), scores, stopped)


def test_only_a_score_short_of_the_target_is_stopped():
    variant = get_variant("tute-3p-3")
    assert not checked_score(variant, [1, 3, 1], True).stopped
    stopped = checked_score(variant, [1, 2, 1], True)
    assert (stopped.stopped, stopped.places) == (True, [2, 1, 2])


async def test_scores_break_ties_survive_a_backup_and_are_no_matches(club, arena, tmp_path):
    await club.open(**SINGLES)
    beats = {("Ana", "Beto"): 14, ("Beto", "Carla"): 0, ("Carla", "Ana"): 10}
    for fixture in (await club.olga.get(f"{club.league}/fixtures"))["items"]:
        names = tuple(side["name"] for side in fixture["sides"])
        scores = (15, beats[names]) if names in beats else (beats[names[::-1]], 15)
        assert (await club.enter(fixture["number"], *scores))["status"] == "finished"
    assert await club.table() == [("Beto", 1, 29, 15), ("Ana", 1, 25, 29), ("Carla", 1, 15, 25)]
    assert (await club.olga.get(club.league))["status"] == "finished"
    assert (await club.olga.get("/matches"))["items"] == []
    assert {line["actor"] for line in await club.log("scored")} == {"Olga"}
    for page in ("/fixtures", "/fixtures/1"):
        assert "Real cards" in await club.olga.page(club.league + page)

    await asyncio.to_thread(back_up, tmp_path / "data", tmp_path / "backup")
    await restore(tmp_path / "copy", tmp_path / "backup")
    async with open_arena(tmp_path / "copy") as copy:
        report = await audit(copy)
        assert (report.differences, report.leagues, report.careers) == ([], 1, 0)
        await copy.database.write(
            lambda s: s.exec(text("UPDATE room_score SET scores = '[15, 1]'"))
        )
        assert any("score_for" in line for line in (await audit(copy)).differences)


async def test_a_second_tap_adds_nothing_and_a_second_phone_overwrites_nothing(club):
    await club.open(matches_per_fixture=2)
    await asyncio.gather(club.enter(1, 15, 7), club.enter(1, 15, 7))
    assert "entered as 15–7" in str(await club.enter(1, 7, 15, expect=409))
    assert "match 2" in str(await club.enter(1, 7, 15, match=3, expect=409))
    assert await club.scores(1) == [[15, 7]]
    assert len(await club.log("scored")) == 1


async def test_one_side_reports_and_only_the_other_can_confirm(club):
    await club.open()
    (ana, rival), (partner, _) = await club.seated(1), await club.seated(1, position=1)
    stranger, _ = await club.seated(2)
    for phone in (ana, ana, partner):
        await phone.report(club.fixture(1), 15, 9)
    await stranger.report(club.fixture(1), 15, 9, expect=403)
    assert await club.scores(1) == []
    assert "Confirm this score" in await rival.page(club.fixture(1))
    assert "Confirm this score" not in await partner.page(club.fixture(1))

    await rival.report(club.fixture(1), 15, 11)
    assert "reported different scores" in await club.olga.page(f"{club.fixture(1)}/score")
    assert await club.scores(1) == []
    await ana.report(club.fixture(1), 15, 11)
    await rival.report(club.fixture(1), 15, 11)
    await rival.report(club.fixture(1), 11, 15, expect=409)
    await rival.report(club.fixture(1), 11, 15, change="correct", expect=403)
    assert await club.scores(1) == [[15, 11]]
    [line] = await club.log("scored")
    assert sorted(line["agreed_by"]) == sorted([await ana.name(), await rival.name()])


async def test_three_sides_that_report_at_once_must_all_agree(club):
    await club.open("Ana\nBeto\nCarla\n", variant="tute-3p-3")
    *two, third = await club.seated(1)
    await asyncio.gather(*(phone.report(club.fixture(1), 1, 3, 1) for phone in two))
    assert await club.scores(1) == []
    await third.report(club.fixture(1), 1, 3, 1)
    assert [row[1:] for row in await club.table()] == [(1, 3, 1), (0, 1, 3), (0, 1, 3)]
    assert await club.differences() == []


async def test_a_correction_reopens_a_best_of_three_and_a_score_can_be_taken_out(club):
    await club.open(stages=[{"format": "knockout", "best_of": 3}])
    await club.enter(1, 15, 2)
    assert (await club.enter(1, 15, 3, match=2))["status"] == "finished"
    await club.enter(1, 15, 4, match=3, expect=409)
    assert (await club.correct(1, 3, 15, match=2))["status"] == "open"
    assert (await club.enter(1, 9, 8, match=3, stopped=True))["status"] == "finished"
    scores = f"/api/v1{club.fixture(1)}/scores"
    await club.olga.send("DELETE", f"{scores}/2", 409)
    assert (await club.olga.send("DELETE", f"{scores}/3")).json()["status"] == "open"
    assert await club.scores(1) == [[15, 2], [3, 15]]
    assert [line["was"] for line in await club.log("corrected")] == [[9, 8], [15, 3]]
    assert await club.differences() == []


async def test_a_correction_after_the_next_draw_waits_for_the_organisers_word(club, arena, client):
    await club.open(stages=[{"format": "knockout"}])
    ida = await account(arena, client, "Ida")
    await club.olga.post(f"{club.league}/assistants", name="ida")
    for number in (1, 2):
        await club.enter(number, 15, 0, by=ida)
    loser = (await club.olga.get(club.fixture(1)))["sides"][1]["name"]
    refusal = await club.correct(1, 0, 15, expect=409)
    await club.correct(1, 0, 15, by=ida, confirm=refusal["confirm"], expect=403)
    fields = {"match": 1, "score0": 0, "score1": 15, "change": "correct"}
    page = await club.olga.form(f"{club.fixture(1)}/score", 200, **fields)
    assert refusal["confirm"] in page.text
    assert await club.scores(1) == [[15, 0]]
    await club.olga.form(f"{club.fixture(1)}/score", **fields, confirm=refusal["confirm"])
    final = (await club.olga.get(f"{club.league}/fixtures"))["items"][-1]
    assert loser in [side["name"] for side in final["sides"]]
    assert await club.differences() == []


async def test_an_assistant_enters_scores_here_and_does_nothing_else(club, arena, client):
    await club.open(visibility="members")
    ida = await account(arena, client, "Ida")
    await club.enter(1, 15, 0, by=ida, expect=404)
    [named] = await club.olga.post(f"{club.league}/assistants", name="Ida")
    assert f'href="{club.league}/desk"' in await ida.page(club.league)
    assert [each["name"] for each in (await ida.get("/leagues?mine=true"))["items"]] == ["Copa"]
    sent = await ida.form(f"{club.fixture(1)}/score", match=1, score0=15, score1=0)
    assert sent.headers["location"] == f"{club.fixture(2)}/score?saved=1"
    await club.correct(1, 15, 1, by=ida)
    await ida.get(f"{club.league}/codes", 403)
    await ida.post(f"{club.league}/assistants", 403, name="Ida")
    await ida.post(f"{club.fixture(2)}/cards", 403, real_cards=False)
    await ida.post(f"{club.fixture(2)}/walkover", 403, winners=[0], reason="Away")

    await (await club.phone(ida.visitor)).scan((await club.codes_at(2))[0]["code"])
    assert (await club.enter(2, 15, 0, by=ida))["scores"] == [], "her own table must agree"
    await club.olga.send("DELETE", f"/api/v1{club.league}/assistants/{named['id']}")
    await club.correct(1, 15, 2, by=ida, expect=403)
    assert await club.scores(1) == [[15, 1]]


async def test_a_replay_or_a_withdrawal_voids_scores(club):
    await club.open()
    await club.enter(1, 15, 5)
    await club.olga.post(f"{club.fixture(1)}/result", wins=[0, 1], reason="Wrong deck")
    assert await club.scores(1) == []
    await club.correct(1, 15, 6, expect=404)
    gone = (await club.enter(2, 15, 5))["sides"][0]["id"]
    await club.olga.post(f"{club.league}/entrants/{gone}/withdraw", reason="Left")
    assert {row[2:] for row in await club.table()} == {(0, 0)}
    assert await club.differences() == []


async def test_a_report_does_not_outlive_the_match_that_a_ruling_voids(club):
    await club.open()
    ana, _ = await club.seated(1)
    await ana.report(club.fixture(1), 15, 2)
    assert len((await club.olga.get(club.fixture(1)))["reports"]) == 1
    await club.olga.post(f"{club.fixture(1)}/replay", reason="A card was missing")
    assert (await club.olga.get(club.fixture(1)))["reports"] == []


async def test_nobody_loses_by_the_clock_over_real_cards(club, arena):
    await club.open()
    ana, _ = await club.seated(1)
    await ana.form(f"{club.fixture(1)}/ready", 409, ready=1)
    pass_time(arena, 3 * 3600)
    await club.enter(2, 15, 0)
    await club.olga.post(f"{club.fixture(1)}/cards", real_cards=False)
    await club.enter(1, 15, 0, expect=409)
    fixture = await club.olga.post(f"{club.fixture(1)}/cards", real_cards=True)
    assert (fixture["status"], fixture["settled_by"]) == ("open", None)


async def test_a_late_move_to_phones_is_short_notice_in_a_league_with_dates(club, arena):
    first_round = (moment(arena.clock.now_ms()) + timedelta(seconds=30)).isoformat()
    schedule = {"timezone": "UTC", "first_round": first_round, "every": "1 day"}
    await club.open(start=False, schedule=schedule)
    await club.olga.post(f"{club.league}/start")
    pass_time(arena, 2 * 86400)
    await club.olga.post(f"{club.league}/cards", real_cards=False)
    fixture = await club.olga.get(club.fixture(1))
    assert (fixture["status"], fixture["real_cards"]) == ("open", False)
    assert fixture["fallback_at"] > fixture["set_at"] > fixture["closes_at"]


async def test_every_page_leads_a_player_to_the_table_that_is_open(club):
    await club.open()
    phone = (await club.seated(2))[0]
    assert "You are at table 2 in Copa." in await phone.page("/")
    own = re.findall(r'href="/leagues/copa/fixtures/(\d+)"', await phone.page(club.league))
    assert own[0] == "2"
    await club.enter(2, 15, 3)
    assert "You are at table" not in await phone.page("/")


async def test_the_desk_shows_a_dispute_first(club):
    await club.open()
    for phone, losers in zip(await club.seated(2), (3, 4), strict=True):
        await phone.report(club.fixture(2), 15, losers)
    desk = await club.olga.page(f"{club.league}/desk")
    assert re.findall(r'<li id="table-(\d+)"', desk) == ["2", "1"]
