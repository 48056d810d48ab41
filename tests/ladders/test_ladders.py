"""Ladders on a real store: searching, pairing, rating, and real bots that misbehave."""

import asyncio
from random import Random

import pytest
from msgspec.structs import replace

from arena.authors.submission import BotChanges, change_bot, submit_bot
from arena.authors.views import bot_row
from arena.core import house
from arena.core.errors import Forbidden, Refused, Unauthorized
from arena.ladders import jobs as job
from arena.ladders import pairing
from arena.ladders.entry import open_ladder, prepare_ladders, set_enrolled
from arena.ladders.histories import get_entrant
from arena.ladders.pairing import deal_proposal, tables_for_bots, tables_for_people
from arena.ladders.search import cancel_search, keep_searching, start_search
from arena.ladders.views import get_standings
from arena.matches.browsing import get_match, list_matches
from arena.operations.account_deletion import delete_person
from arena.operations.audit import audit
from arena.server.opening import open_arena
from arena.settings import Settings
from tests.people import SkippingClock, skip
from tests.ranked import ranked
from tests.signing_in import PASSWORD, new_account, new_guest
from tests.submitted import TAKES_BOTS, arena_with_gateway, bot_in, folder, until  # noqa: F401

TRUCO, EASY, DAY = "truco-2p-15", "house-easy", 24 * 3600


class StillClock(SkippingClock):
    def now_ms(self):
        return 20_000 * DAY * 1000 + self.skipped_ms


@pytest.fixture
async def arena(store):
    """With no server, so nothing happens but what the test does."""
    settings = Settings(bot_port=0, ladder_daily_limit=2)
    async with open_arena(store, StillClock(), settings) as opened:
        await prepare_ladders(opened)
        yield opened


async def accounts(arena, *names, role="player"):
    return [(await new_account(arena, name, role)).person for name in names]


async def set_bot(arena, name, **fields):
    def write(session):
        row = bot_row(session, name)
        for field, value in fields.items():
            setattr(row, field, value)

    await arena.database.write(write)


async def paper_bot(arena, owner, name):
    """Enrolled and well by its row, for tests in which it is never called. Returns its id."""
    bot = (await submit_bot(arena, owner, name, None)).bot
    await set_bot(arena, name, passed=True, relay="unused", version="1", variants="truco")
    await set_enrolled(arena, owner, TRUCO, bot.id, True)
    return bot.id


async def seat_everybody(arena):
    return [await deal_proposal(arena, p) for p in await tables_for_people(arena, (), Random(0))]


async def assert_recomputable(arena):
    report = await audit(arena)
    assert report.rated_matches > 0 and report.differences == []


async def test_two_people_meet_once_and_are_sent_back_to_their_match(arena):
    ana, beto = await accounts(arena, "Ana", "Beto")
    for person in (ana, ana, beto):
        assert (await start_search(arena, person, TRUCO)).status == "waiting"
    [proposal] = await tables_for_people(arena, (), Random(0))
    await deal_proposal(arena, proposal)
    with pytest.raises(Refused):
        await deal_proposal(arena, proposal)
    found = await keep_searching(arena, ana)
    assert found.status == "playing" and found == await cancel_search(arena, beto)
    assert await start_search(arena, ana, "tute-2p-3") == found
    with pytest.raises(Unauthorized):
        await start_search(arena, (await new_guest(arena)).person, TRUCO)


async def test_those_who_cancel_or_go_away_are_not_seated(arena):
    ana, beto, cris = await accounts(arena, "Ana", "Beto", "Cris")
    for person in (ana, beto, cris):
        await start_search(arena, person, TRUCO)
    await cancel_search(arena, cris)
    skip(arena, 19)
    assert (await keep_searching(arena, ana)).seconds_to_bot == 1
    assert await seat_everybody(arena) == []
    skip(arena, 1)
    [match_id] = await seat_everybody(arena)
    assert {seat.name for seat in (await get_match(arena, match_id)).seats} == {"Ana", "easy"}
    skip(arena, 41)
    assert (await keep_searching(arena, beto)).status == "idle"


async def test_the_daily_limit_covers_owners_and_their_bots_and_ends_with_the_day(arena):
    ana, beto = await accounts(arena, "Ana", "Beto")
    his = await paper_bot(arena, beto, "lince")
    matches = [await ranked(arena, [ana.id, rival]) for rival in (beto.id, his, beto.id)]
    reasons = [(await get_match(arena, match)).rating.unrated for match in matches]
    assert reasons == [None, None, "daily-limit"]
    assert (await get_entrant(arena, TRUCO, ana.id)).played == 2
    for seconds, tables in ((0, 0), (DAY, 1)):
        skip(arena, seconds)
        for person in (ana, beto):
            await start_search(arena, person, TRUCO)
        skip(arena, 5)
        assert len(await seat_everybody(arena)) == tables


async def test_unrated_matches_say_why_and_change_nothing(arena):
    ana, beto = await accounts(arena, "Ana", "Beto", role="organiser")
    await open_ladder(arena, ana, "truco-4p-15")
    one, two = [await paper_bot(arena, beto, name) for name in ("lince", "puma")]
    for reason, match in [
        ("same-owner", await ranked(arena, [beto.id, one])),
        ("shared-cards", await ranked(arena, [ana.id, one, EASY, two], variant="truco-4p-15")),
        ("cancelled", await ranked(arena, [ana.id, EASY], ending="cancelled")),
    ]:
        rating = (await get_match(arena, match)).rating
        assert (rating.unrated, rating.changes) == (reason, [])
    assert {(r.rating, r.played) for r in (await get_standings(arena, TRUCO)).items} == {(1500, 0)}


async def test_ratings_follow_from_the_stored_matches_through_versions_and_deletion(arena):
    arena.settings = replace(arena.settings, ladder_daily_limit=1000)
    ana, beto, cris = await accounts(arena, "Ana", "Beto", "Cris", role="organiser")
    lince, rng = await paper_bot(arena, cris, "lince"), Random(4)
    for variant, seats in (("truco-4p-15", 4), ("tute-3p-3", 3), (TRUCO, 2)):
        await open_ladder(arena, ana, variant)
        pool = [ana.id, beto.id, EASY, EASY, "house-random", *[lince] * (seats != 3)]
        for number in range(12):
            await set_bot(arena, "lince", version=str(number // 3))
            await ranked(arena, rng.sample(pool, seats), rng.randrange(seats), variant)
            skip(arena, DAY / 5)
    await assert_recomputable(arena)

    await delete_person(arena, cris, PASSWORD)
    await delete_person(arena, beto, PASSWORD)
    await assert_recomputable(arena)
    assert {r.name for r in (await get_standings(arena, TRUCO)).items} == {"Ana", *house.levels()}


async def test_only_owners_enrol_and_rejoining_keeps_the_rating(arena):
    ana, beto = await accounts(arena, "Ana", "Beto")
    lince = await paper_bot(arena, ana, "lince")
    await ranked(arena, [lince, EASY], loser=0)
    for player_id in (lince, EASY, ana.id):
        with pytest.raises(Forbidden):
            await set_enrolled(arena, beto, TRUCO, player_id, False)
    with pytest.raises(Refused, match="does not play"):
        await set_enrolled(arena, ana, "tute-2p-3", lince, True)
    for enrolled in (False, True):
        await set_enrolled(arena, ana, TRUCO, lince, enrolled)
        rungs = (await get_standings(arena, TRUCO, "bots")).items
        assert [r.rating for r in rungs if r.player_id == lince] == [1450] * enrolled


async def test_bots_are_paired_at_the_pace_and_within_caps(arena, monkeypatch):
    monkeypatch.setattr(pairing.matchmaking, "SETTLED_MATCHES", 0)
    [ana] = await accounts(arena, "Ana")

    async def paired(seconds):
        skip(arena, seconds)
        return len(await tables_for_bots(arena, (), Random(0)))

    await paper_bot(arena, ana, "lince")
    assert await paired(3600) == 0
    arena.settings = replace(arena.settings, ladder_matches_per_minute=6)
    assert [await paired(seconds) for seconds in (0, 0, 9, 2, 9)] == [1, 0, 0, 1, 1]
    for unfit in ({"down_since": 1}, {"paused": True}, {"max_at_once": 0}, {"variants": "tute"}):
        await set_bot(arena, "lince", **unfit)
        assert await paired(10) == 0
        await set_bot(arena, "lince", down_since=None, paused=False, max_at_once=1)


async def test_a_chart_has_a_bounded_number_of_points_from_first_to_last(arena, monkeypatch):
    monkeypatch.setattr("arena.ladders.histories.CHART_POINTS", 4)
    [ana] = await accounts(arena, "Ana")
    for number in range(10):
        await ranked(arena, [ana.id, EASY], loser=int(number < 7))
    entrant = await get_entrant(arena, TRUCO, ana.id)
    assert [point.number for point in entrant.chart] == [1, 4, 7, 10]
    assert entrant.chart[-1].rating == entrant.rating
    assert [(r.name, r.played, r.won, r.lost) for r in entrant.rivals] == [("easy", 10, 7, 3)]


async def test_a_real_bot_plays_to_its_cap_and_is_not_dealt_in_once_it_is_down(
    tmp_path,
    folder,  # noqa: F811
    monkeypatch,
):
    monkeypatch.setattr(pairing.matchmaking, "SETTLED_MATCHES", 0)
    settings = replace(TAKES_BOTS, ladder_matches_per_minute=600)
    async with arena_with_gateway(tmp_path / "data", settings) as arena:
        [ana] = await accounts(arena, "Ana")
        await submit_bot(arena, ana, "lince", await folder.serve("Ana"))
        bot = await bot_in(arena, ana, "lince", "ready")
        await change_bot(arena, ana, "lince", BotChanges(max_per_day=2))
        await set_enrolled(arena, ana, TRUCO, bot.id, True)

        async def has_played_twice():
            return (await get_entrant(arena, TRUCO, bot.id)).played == 2

        await until(has_played_twice)
        await folder.stop()
        await change_bot(arena, ana, "lince", BotChanges(max_per_day=100))
        await bot_in(arena, ana, "lince", "down")
        assert len((await list_matches(arena, player=bot.id)).items) == 2
        await assert_recomputable(arena)


async def test_a_bot_that_is_slow_to_wake_holds_up_nobody_and_plays_later(arena, monkeypatch):
    ana, beto, cris = await accounts(arena, "Ana", "Beto", "Cris")
    slow, awake, called = await paper_bot(arena, beto, "lento"), asyncio.Event(), asyncio.Event()

    async def call_up(arena, key):
        assert not called.is_set()
        called.set()
        await awake.wait()

    async def rival_of(person):
        await start_search(arena, person, TRUCO)
        skip(arena, 20)

        async def is_seated():
            return (await keep_searching(arena, person)).status == "playing"

        await until(is_seated)
        [match] = (await list_matches(arena, player=person.id)).items
        return {seat.player_id for seat in match.seats} - {person.id}

    def owned_first(candidates, *_):
        return max(candidates, key=lambda each: (each.owner is not None, each.rating.is_pinned))

    monkeypatch.setattr(pairing.matchmaking, "_one_of_the_closest", owned_first)
    monkeypatch.setattr(job, "call_up", call_up)
    monkeypatch.setattr(job, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(job, "_LOOK_SECONDS", 0.02)
    running = asyncio.create_task(job.run_ladders(arena))
    try:
        assert await rival_of(ana) == {EASY} and called.is_set()
        awake.set()
        assert await rival_of(cris) == {slow}
    finally:
        running.cancel()
        await asyncio.wait([running])
