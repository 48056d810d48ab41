"""No change of time, and no change to a league's terms, brings a result that nobody earned."""

import pytest

from arena.core.errors import Invalid
from arena.leagues import rulings
from arena.leagues.entrants.entries import Entry, add_entries
from arena.leagues.entrants.lineups import Member
from arena.leagues.fixtures.browsing import get_rounds, next_fixture
from arena.leagues.fixtures.meeting import propose_time
from arena.leagues.fixtures.mine import my_moves, note_seen
from arena.leagues.setup import change_league, delete_league, plan_league, start_league
from arena.leagues.terms import amended, organised_terms
from arena.times import in_ms
from tests.leagues.season import at, local, simulated
from tests.leagues.test_site_leagues import absent_bot

WEEKLY = {"timezone": "Europe/Madrid", "first_round": "2027-03-20T20:00", "every": "7 days"}


@pytest.fixture
async def season(tmp_path):
    async with simulated(tmp_path / "data") as season:
        await season.accounts("Ana", "Beto")
        yield season


def march(time):
    return at(f"2027-03-{time}")


def day(ms):
    return ms and local(ms).removeprefix("2027-03-")


async def start(season):
    await start_league(season.arena, season.organiser, season.slug)


async def started(season, **terms):
    await season.create(["Ana", "Beto"], **terms)
    await start(season)


async def propose(season, time, *names):
    for name in names:
        await propose_time(season.arena, season.people[name], season.slug, 1, march(time))


async def move(season, opens, closes, **place):
    signed = season.arena, season.organiser, season.slug, "Holiday"
    await rulings.reschedule(*signed, march(opens), march(closes), **place or {"round": 1})


async def edit(season, schedule=None, **changes):
    signed = season.arena, season.organiser, season.slug
    terms = await organised_terms(*signed)
    changes |= {"schedule": WEEKLY | schedule} if schedule else {}
    await change_league(*signed, amended(terms, changes))
    await season.work()


async def times(season):
    fixture = await season.fixture("Ana")
    return day(fixture.set_at), day(fixture.fallback_at)


async def told(season, name):
    moves = await my_moves(season.arena, season.people[name])
    return [move.to and day(in_ms(move.to)) for move in moves]


async def ana_comes_alone(season, time):
    """Returns how the fixture stands once the grace is over."""
    await season.until(f"2027-03-{time}")
    await season.come(await season.fixture("Ana"), "Ana")
    await season.until(local(march(time) + 15 * 60_000))
    return (await season.fixture("Ana")).settled_by


@pytest.mark.parametrize("place", [{"round": 1}, {"number": 1}])
async def test_an_agreed_time_stays_when_only_the_closing_changes(season, place):
    await started(season)
    await propose(season, "23 18:00", "Ana", "Beto")
    await note_seen(season.arena, season.people["Ana"], season.slug, 1)
    await move(season, "20 20:00", "29 20:00", **place)
    assert await times(season) == ("23 18:00", None)
    assert await told(season, "Ana") == []
    assert await ana_comes_alone(season, "20 20:00") is None
    assert await ana_comes_alone(season, "23 18:00") == "walkover"


@pytest.mark.parametrize(
    ("agreed", "opens", "closes", "expected"),
    [
        ("23 18:00", "22 10:00", "27 20:00", "23 18:00"),
        ("20 20:00", "18 10:00", "27 20:00", "20 20:00"),
        ("23 18:00", "20 20:00", "23 18:10", "20 20:00"),
        ("23 18:00", "24 10:00", "27 20:00", "24 10:00"),
        (None, "18 10:00", "27 20:00", "18 10:00"),
    ],
)
async def test_a_time_follows_the_opening_unless_it_was_agreed_and_fits(
    season, agreed, opens, closes, expected
):
    await started(season)
    if agreed:
        await propose(season, agreed, "Ana", "Beto")
    await move(season, opens, closes)
    assert await times(season) == (expected, None)
    assert await told(season, "Ana") == await told(season, "Beto") == [expected]


async def test_a_new_closing_keeps_a_proposal_and_the_claim_of_somebody_who_came(season):
    await started(season)
    await propose(season, "23 18:00", "Ana")
    await move(season, "20 20:00", "26 20:00")
    await propose(season, "23 18:00", "Beto")
    await season.until("2027-03-23 18:00")
    await season.come(await season.fixture("Ana"), "Ana")
    await season.until("2027-03-23 18:05")
    await move(season, "20 20:00", "25 20:00")
    await season.until("2027-03-23 18:15")
    assert await season.table() == {"Ana": (1, 1), "Beto": (1, 0)}


async def brought_forward(season):
    await season.until("2027-03-15 17:50")
    await move(season, "15 18:00", "15 19:00")


async def opened_early(season):
    await season.until("2027-03-15 17:50")
    await move(season, "15 18:00", "27 20:00")


async def postponed(season):
    await season.until("2027-03-20 19:50")
    await move(season, "20 20:30", "27 20:00")


async def cut_short(season):
    await season.until("2027-03-22 12:00")
    await move(season, "20 20:00", "22 14:00")


async def replayed(season):
    await season.until("2027-03-28 12:00")
    signed = season.arena, season.organiser, season.slug, 1, "Appeal"
    await rulings.replay_fixture(*signed, march("28 12:10"), march("31 23:00"))


async def accepted_late(season):
    await propose(season, "22 18:00", "Ana")
    await season.until("2027-03-22 17:59")
    await propose(season, "22 18:00", "Beto")


async def server_was_down(season):
    await season.until("2027-03-20 19:00")
    await season.down_until("2027-03-21 19:30")


async def was_paused(season):
    await rulings.pause_league(season.arena, season.organiser, season.slug, "Exams")
    await season.until("2027-03-21 19:30")
    await rulings.resume_league(season.arena, season.organiser, season.slug, "Over")


@pytest.mark.parametrize(
    ("cause", "soon", "fair"),
    [
        (brought_forward, "15 18:00", "16 18:00"),
        (opened_early, "15 18:00", "20 20:00"),
        (postponed, "20 20:30", "21 20:30"),
        (cut_short, "22 13:30", "23 13:30"),
        (replayed, "28 12:10", "29 12:10"),
        (accepted_late, "22 18:00", "23 18:00"),
        (server_was_down, "21 20:00", "22 20:00"),
        (was_paused, "21 20:00", "22 20:00"),
    ],
)
async def test_missing_a_time_set_at_short_notice_only_puts_it_off(season, cause, soon, fair):
    await started(season)
    await cause(season)
    assert await times(season) == (soon, fair)
    assert await told(season, "Ana") == await told(season, "Beto") == [soon]
    await note_seen(season.arena, season.people["Beto"], season.slug, 1)
    assert (await told(season, "Ana"), await told(season, "Beto")) == ([soon], [])

    assert await ana_comes_alone(season, soon) is None
    assert await told(season, "Beto") == [fair]
    assert len(await season.log("put-off")) == 1
    assert await ana_comes_alone(season, fair) == "walkover"


async def test_a_time_that_both_agree_on_promptly_binds_however_soon_it_is(season):
    await started(season)
    await season.until("2027-03-22 17:50")
    await propose(season, "22 18:00", "Ana", "Beto")
    assert await ana_comes_alone(season, "22 18:00") == "walkover"


async def test_a_match_that_ends_does_not_undo_the_postponement_of_the_rest(season):
    await started(season, matches_per_fixture=2)
    await season.until("2027-03-20 20:00")
    fixture = await season.fixture("Ana")
    await season.come(fixture, "Ana", "Beto")
    await move(season, "25 20:00", "27 20:00")
    await season.lose(fixture, "Ana")
    assert await times(season) == ("25 20:00", None)


async def test_a_bots_owner_is_told_of_a_sudden_window_and_has_time_to_start_it(season):
    await absent_bot(season, "ghost", "Ana")
    await season.create(["ghost", "easy"])
    await start(season)
    await move(season, "01 12:00", "01 12:01")
    assert await told(season, "Ana") == [None]
    for time, outcome in (("02 11:59", None), ("02 12:00", "walkover")):
        season.arena.clock.ms = march(time)
        await season.work()
        assert (await season.fixture("ghost")).settled_by == outcome


@pytest.mark.parametrize("replaced", [{"person": "Beto"}, {"bot": "easy"}])
async def test_a_substitute_has_notice_of_a_time_that_is_near(season, replaced):
    pair = {"name": "Oros", "partner_bot": "easy", **replaced}
    await season.create([pair, "random"], variant="truco-4p-15")
    await start(season)
    await season.until("2027-03-20 19:00")
    signed, oros = (season.arena, season.organiser, season.slug), await season.entrant_id("Oros")
    await rulings.substitute(*signed, oros, 0, Member("person", "Ana"), "Flu")
    assert await told(season, "Ana") == ["20 20:00"]
    await season.until("2027-03-20 20:15")
    assert day((await season.fixture("Oros")).set_at) == "21 20:00"


async def test_an_opening_mistyped_as_past_does_not_have_bots_play(season):
    await season.create(["easy", "random"])
    await start(season)
    with pytest.raises(Invalid, match="opening has passed"):
        await move(season, "01 11:00", "27 20:00")


@pytest.mark.parametrize(
    ("every", "now", "rounds", "fallback"),
    [
        ("1 day", "20 20:20", ["20 20:20", "21 20:00"], "21 19:30"),
        ("1 hour", "20 20:20", ["20 20:20", "20 21:00"], "20 20:50"),
        ("7 days", "20 20:20", ["20 20:20", "27 20:00"], "22 20:00"),
        ("30 minutes", "20 20:20", ["20 20:30", "20 21:00"], "20 20:45"),
        ("1 day", "27 12:00", ["27 20:00", "28 20:00"], "28 19:30"),
    ],
)
async def test_a_late_start_gives_the_rounds_that_the_plan_showed(
    season, every, now, rounds, fallback
):
    await season.create(["Ana"], {"every": every}, legs=2)
    await season.until(f"2027-03-{now}")
    signed = season.arena, season.organiser, season.slug
    await add_entries(*signed, [Entry((Member("bot", "easy"),))])
    plan = await plan_league(*signed)
    await start(season)
    fixtures = [row for row, _ in await season.fixtures()]
    assert [(f.opens_at, f.closes_at) for f in fixtures] == [
        (in_ms(f.opens), in_ms(f.closes)) for f in plan
    ]
    assert [day(fixture.set_at) for fixture in fixtures] == rounds
    assert [day(fixture.fallback_at) for fixture in fixtures] == [fallback, None]


async def test_a_first_round_brought_forward_before_the_start_is_told_and_gets_notice(season):
    await season.create(["Ana", "Beto"])
    await edit(season, legs=2)
    assert await told(season, "Beto") == []
    await edit(season, {"first_round": "2027-03-01T12:05"})
    assert await told(season, "Beto") == ["01 12:05"]
    assert await ana_comes_alone(season, "01 12:05") is None
    assert await told(season, "Beto") == ["02 12:05"]


async def test_a_league_whose_entrants_were_told_of_a_change_can_be_deleted(season):
    await season.create(["Ana", "Beto"])
    await edit(season, {"first_round": "2027-03-21T20:00"})
    await delete_league(season.arena, season.organiser, season.slug)
    assert await told(season, "Ana") == []


async def test_saving_a_league_whose_entries_have_closed_does_not_start_it(season):
    await season.create(["Ana"], {"entries_close": "2027-03-10T20:00"})
    await season.until("2027-03-11 09:00")
    entry = Entry((Member("bot", "easy"),))
    await add_entries(season.arena, season.organiser, season.slug, [entry])
    await edit(season, name="Spring Cup")
    summary = (await season.league()).summary
    assert (summary.name, summary.phase) == ("Spring Cup", "entering")

    await edit(season, {"entries_close": "2027-03-12T20:00"})
    await season.until("2027-03-12 20:00")
    assert (await season.league()).summary.phase == "playing"


@pytest.mark.parametrize("key", ["entries_close", "first_round"])
async def test_a_date_mistyped_as_yesterday_starts_no_league(season, key):
    await season.create(["Ana", "Beto"])
    with pytest.raises(Invalid, match="already have closed"):
        await edit(season, {key: "2027-02-28T20:00"})
    await season.create(["Ana", "Beto"], {key: "2027-02-28T20:00"})
    await season.work()
    assert (await season.league()).summary.phase == "entering"


async def test_the_next_fixture_and_the_current_round_go_by_time(season):
    await started(season, legs=3)
    ana, looking = await season.entrant_id("Ana"), (season.arena, season.slug, None)
    await season.until("2027-03-21 12:00")
    await move(season, "20 20:00", "30 20:00")
    assert (await next_fixture(*looking, ana)).round == 2
    await move(season, "29 20:00", "30 20:00")
    assert (await next_fixture(*looking, ana)).round == (await get_rounds(*looking)).current == 2
