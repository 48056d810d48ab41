"""Closing a ladder, and its seasons."""

from datetime import datetime
from random import Random

import pytest
from sqlalchemy import text

from arena.core.errors import Forbidden, Invalid, NotFound, Refused
from arena.ladders.entry import close_ladder, open_ladder, prepare_ladders
from arena.ladders.histories import get_entrant
from arena.ladders.pairing import deal_proposal, tables_for_bots, tables_for_people
from arena.ladders.search import keep_searching, start_search
from arena.ladders.seasons import SeasonPlan, end_due_seasons, end_season, plan_seasons
from arena.ladders.views import get_ladder, get_standings, list_seasons, standings_sheet
from arena.matches.browsing import get_match
from arena.matches.moves import resign
from arena.matches.running import play_stored
from arena.operations.account_deletion import delete_person
from arena.operations.audit import audit
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.matches import find_match, load_match
from arena.times import in_ms
from tests.leagues.season import StillClock, at
from tests.ranked import ranked
from tests.signing_in import PASSWORD, new_account

TRUCO, EASY = "truco-2p-15", "house-easy"


@pytest.fixture
async def arena(store):
    settings = Settings(ladder_matches_per_minute=60)
    async with open_arena(store, StillClock(at("2027-01-10 12:00")), settings) as opened:
        await prepare_ladders(opened)
        yield opened


@pytest.fixture
async def people(arena):
    roles = {"Olga": "organiser", "Ana": "player", "Beto": "player"}
    return [(await new_account(arena, name, role)).person for name, role in roles.items()]


async def table(arena, season=None, who="people"):
    rungs = (await get_standings(arena, TRUCO, who, season=season)).items
    return [(rung.name, round(rung.rating), rung.played) for rung in rungs]


async def seat(arena, *people):
    for person in people:
        await start_search(arena, person, TRUCO)
    [proposal] = await tables_for_people(arena, (), Random(0))
    return proposal


async def give_up(arena, person, match_id):
    await arena.database.write(lambda s: s.exec(text("UPDATE ranked_match SET unseen_seats = 0")))
    await resign(arena, person, match_id)
    stored = await arena.database.read(lambda s: load_match(s, find_match(s, match_id)))
    assert await play_stored(arena, stored, [])
    return (await get_match(arena, match_id)).rating


async def test_a_final_table_is_kept_and_people_go_halfway_back(arena, people):
    olga, ana, beto = people
    with pytest.raises(Refused, match="no rated match"):
        await end_season(arena, olga, TRUCO, 1)
    await ranked(arena, [ana.id, EASY])
    await ranked(arena, [beto.id, EASY], loser=0)
    await ranked(arena, ["house-random", EASY], loser=0)
    with pytest.raises(Forbidden):
        await end_season(arena, ana, TRUCO, 1)
    await end_season(arena, olga, TRUCO, 1)
    assert await table(arena) == []
    assert ("random", 1450, 0) in await table(arena, who="bots")
    assert (await get_entrant(arena, TRUCO, ana.id)).rating == 1525

    await ranked(arena, [beto.id, EASY])
    await end_season(arena, olga, TRUCO, 1)
    assert [season.number for season in await list_seasons(arena, TRUCO)] == [2, 1]
    assert (await get_entrant(arena, TRUCO, beto.id)).chart[0].before == 1475
    await delete_person(arena, ana, PASSWORD)
    (winner, *result), loser = await table(arena, 1)
    assert winner != "Ana" and result == [1550, 1] and loser == ("Beto", 1450, 1)
    sheet = await standings_sheet(arena, TRUCO, "all", viewer=None, season=1)
    assert [row["rating"] for row in sheet.rows] == [1550, 1500, 1450, 1450]
    assert ana.id.encode() not in sheet.as_csv()
    with pytest.raises(NotFound):
        await table(arena, 3)

    assert (await audit(arena)).differences == []
    tamper = "UPDATE rating SET value = 1550 WHERE value = 1525"
    await arena.database.write(lambda session: session.exec(text(tamper)))
    [difference] = (await audit(arena)).differences
    assert "season 2" in difference and "should be 1525" in difference


async def test_a_match_in_play_and_a_search_go_on_in_the_new_season(arena, people):
    olga, ana, beto = people
    await ranked(arena, [ana.id, EASY])
    match_id = await deal_proposal(arena, await seat(arena, ana, beto))
    await start_search(arena, olga, TRUCO)
    await end_season(arena, olga, TRUCO, 1)
    assert (await get_ladder(arena, TRUCO)).people_waiting == 1
    rating = await give_up(arena, beto, match_id)
    assert rating.season == 2 and [change.before for change in rating.changes] == [1525, 1500]
    assert await table(arena, 1) == [("Ana", 1550, 1)]
    assert (await audit(arena)).differences == []


async def test_seasons_end_at_their_local_hour_however_late_the_server_looks(arena, people):
    olga, ana, _ = people
    for plan, cause in [
        (SeasonPlan(datetime.fromisoformat("2027-01-01")), "has passed"),
        (SeasonPlan(datetime.fromisoformat("2028-01-01"), 0), "1 to 24"),
        (SeasonPlan(datetime.fromisoformat("2028-01-01"), 1, "Madrid"), "time zone"),
    ]:
        with pytest.raises(Invalid, match=cause):
            await plan_seasons(arena, olga, TRUCO, plan)
    await plan_seasons(
        arena,
        olga,
        TRUCO,
        SeasonPlan(datetime.fromisoformat("2027-01-31T20:00"), 1, "Europe/Madrid"),
    )
    await ranked(arena, [ana.id, EASY])
    arena.clock.ms = at("2027-01-31 20:00")
    assert (await get_match(arena, await ranked(arena, [ana.id, EASY]))).rating.season == 2
    for now, season, ends in [("03-05", 3, "03-31"), ("04-02", 3, "04-30")]:
        arena.clock.ms = at(f"2027-{now} 09:00")
        await end_due_seasons(arena)
        ladder = await get_ladder(arena, TRUCO)
        assert (ladder.season.number, in_ms(ladder.ends_at)) == (season, at(f"2027-{ends} 20:00"))
    assert in_ms(ladder.season.started_at) == at("2027-02-28 20:00")
    assert (await audit(arena)).differences == []


async def test_a_closed_ladder_rates_what_is_in_play_and_deals_no_more(arena, people):
    olga, ana, beto = people
    match_id = await deal_proposal(arena, await seat(arena, ana, beto))
    await start_search(arena, olga, TRUCO)
    arena.clock.ms += 5000
    [proposed, *others] = await tables_for_bots(arena, (), Random(0))
    await close_ladder(arena, olga, TRUCO)
    await prepare_ladders(arena)
    assert (await keep_searching(arena, olga)).status == "idle"
    for attempt in (start_search(arena, olga, TRUCO), deal_proposal(arena, proposed)):
        with pytest.raises(Refused, match="closed"):
            await attempt
    arena.clock.ms += 5000
    assert len(await tables_for_bots(arena, (), Random(0))) == len(others)
    assert len((await give_up(arena, beto, match_id)).changes) == 2
    await open_ladder(arena, olga, TRUCO)
    assert (await start_search(arena, olga, TRUCO)).status == "waiting"
    assert [name for name, _, _ in await table(arena)] == ["Ana", "Beto"]
