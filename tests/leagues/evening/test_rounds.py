"""Rounds with no set times: their opening, the absent, and the clock."""

import pytest

from arena.core.errors import Refused
from arena.leagues import rulings
from arena.leagues.entrants.withdrawal import withdraw
from arena.leagues.evening.controls import give_time, stop_waiting
from arena.leagues.fixtures.meeting import propose_time
from arena.leagues.fixtures.mine import my_calls, read_calendar, replace_calendar
from arena.leagues.outages import note_pulse
from arena.referee.records import record_of
from arena.referee.verify import verify
from tests.leagues.evening.hall import Hall, names
from tests.leagues.season import simulated

KNOCKOUT = {"format": "knockout"}


async def test_a_round_opens_when_its_last_table_ends_and_not_before(store):
    async with simulated(store) as season:
        hall = Hall(season)
        await hall.start(4, round_minutes=20)
        first, second = await hall.out()
        await hall.play(first)
        waiting = await hall.place(names(first)[0])
        assert (waiting.state, waiting.tables_out, waiting.fixture.round) == ("waiting", 1, 2)
        assert waiting.last_fixture.number == first.number and waiting.fixture.opens_at is None
        with pytest.raises(Refused, match="not opened"):
            await hall.come(names(first)[0])
        await hall.after(3)
        await hall.play(second)
        assert await hall.round() == (1, 2) and await hall.minutes_left("Ana") == 20
        [call] = await my_calls(hall.arena, hall.people["Ana"])
        assert call.path == "/leagues/night/evening"
        await hall.play_round()
        await hall.play_round()
        assert await hall.states("Ana", "Beto") == ["champion", "finished"]
        assert await hall.is_sound()


async def test_groups_lead_to_a_knock_out_and_each_player_is_told_where_they_stand(hall):
    groups = {"format": "round-robin", "groups": 2, "advance": 3}
    await hall.start(5, groups, KNOCKOUT | {"final_best_of": 3})
    assert (await hall.states(*hall.people)).count("bye") == 1
    while (await hall.round())[0] == 1:
        await hall.play_round()
    states = sorted(await hall.states(*hall.people))
    assert states == ["bye", "called", "called", "out", "out", "visitor"]
    await hall.play_round()
    [final] = await hall.out()
    await hall.after(9)
    await hall.play(final)
    await hall.after(9)
    assert await hall.states(*names(final)) == ["called", "called"]
    await hall.play(final)
    assert await hall.states("Ana") == ["champion"] and await hall.is_sound()


async def test_a_large_rounds_tables_are_dealt_at_once_and_its_absent_still_judged(
    hall, monkeypatch
):
    monkeypatch.setattr("arena.leagues.evening.rounds._LOOKED_AT_ONCE", 1)
    await hall.start(6)
    first, second, third = await hall.out()
    await hall.come(*names(second))
    assert await hall.states(*names(second)) == ["playing", "playing"]
    await hall.play(first)
    await hall.play(second)
    await hall.after(11)
    assert (await hall.row(third)).settled_by == "no-show"


async def test_the_side_that_came_wins_after_ten_minutes(hall):
    await hall.start(2)
    await hall.come("Beto")
    await hall.after(9)
    assert await hall.states("Beto") == ["called"]
    await hall.after(1)
    assert await hall.states("Ana", "Beto") == ["finished", "champion"]


async def test_an_empty_table_can_begin_while_another_plays_and_then_holds_nobody(hall):
    await hall.start(6, person_turn_seconds=600)
    played, late, empty = await hall.out()
    await hall.come(*names(played))
    await hall.after(12)
    await hall.come(names(late)[0])
    await hall.play(played)
    await hall.after(9)
    assert await hall.round() == (1, 1)
    await hall.play(late)
    await hall.after(1)
    assert await hall.round() == (1, 2)
    assert [(await hall.row(f)).settled_by for f in (late, empty)] == [None, "no-show"]


async def test_a_room_that_has_gone_to_dinner_loses_nothing_to_one_phone_left_on(hall):
    await hall.start(6, round_minutes=20)
    await hall.come("Ana")
    await hall.after(45)
    assert len(await hall.out()) == 3 and await hall.round() == (1, 1)
    await hall.come("Carla")
    assert await hall.minutes_left("Beto") == 20
    await hall.after(9)
    assert len(await hall.out()) == 3


async def test_the_organiser_waits_longer_or_not_at_all(hall):
    await hall.start(6)
    waited, dropped, begun = await hall.out()
    await hall.come(names(waited)[0], *names(begun))
    await give_time(*hall.signed, 5, waited.number)
    await stop_waiting(*hall.signed, dropped.number, [0])
    for fixture, cause in ((dropped, "nothing left"), (begun, "has begun")):
        with pytest.raises(Refused, match=cause):
            await stop_waiting(*hall.signed, fixture.number, [1])
    assert (await hall.place(names(dropped)[1])).last_fixture.winner == 1
    await hall.play(begun)
    await hall.after(14)
    assert await hall.round() == (1, 1)
    await hall.after(1)
    assert await hall.round() == (1, 2)


async def test_a_withdrawal_of_the_last_to_come_opens_the_next_round(hall):
    await hall.start(4)
    played, awaited = await hall.out()
    await hall.play(played)
    await withdraw(*hall.signed, awaited.sides[0].id, "went home")
    await hall.season.work()
    assert await hall.round() == (1, 2)
    assert await hall.states(*names(awaited)) == ["withdrawn", "called"]


async def test_the_clock_gives_a_knock_out_a_winner_and_a_sound_record(hall):
    await hall.start(2, KNOCKOUT | {"best_of": 3, "round_minutes": 2}, person_turn_seconds=600)
    [final] = await hall.out()
    await hall.come("Ana", "Beto")
    await hall.after(1)
    assert (await hall.match(final)).time_call is None
    await hall.after(1)
    while await hall.out():
        if await hall.states("Ana") == ["called"]:
            await hall.come("Ana", "Beto")
        match = await hall.play_on(final)
        assert (match.outcome.ended, len(match.deals)) == ("time", 1)
        verify(record_of(match))
    assert sorted(await hall.states("Ana", "Beto")) == ["champion", "finished"]
    assert await hall.is_sound()


async def test_more_time_counts_from_now_once_time_has_been_called(hall):
    await hall.start(2, round_minutes=1, person_turn_seconds=600)
    [fixture] = await hall.out()
    await hall.come("Ana", "Beto")
    await hall.after(2)
    assert (await hall.match(fixture)).time_call is not None
    await give_time(*hall.signed, 5)
    await hall.season.work()
    assert (await hall.match(fixture)).time_call is None and await hall.minutes_left("Ana") == 5


async def test_a_pause_and_an_outage_cost_no_time_and_a_pause_holds_the_next_round(hall):
    await hall.start(4, round_minutes=12, person_turn_seconds=600)
    playing, awaited = await hall.out()
    await hall.come(*names(playing), names(awaited)[0])
    await hall.after(2)
    await rulings.pause_league(*hall.signed, "speeches")
    await hall.after(15)
    assert await hall.minutes_left("Ana") == 10 and (await hall.match(playing)).time_call is None
    await rulings.resume_league(*hall.signed, "over")
    await note_pulse(hall.arena, after_a_stop=False)
    hall.arena.clock.ms += 20 * 60_000
    await note_pulse(hall.arena, after_a_stop=True)
    await hall.after(7)
    assert await hall.minutes_left("Ana") == 3 and len(await hall.out()) == 2
    await hall.after(1)
    assert (await hall.row(awaited)).settled_by == "walkover"
    await rulings.pause_league(*hall.signed, "dinner")
    await hall.play(playing)
    await hall.after(30)
    assert not await hall.out()
    await rulings.resume_league(*hall.signed, "over")
    assert len(await hall.out()) == 2 and await hall.minutes_left("Ana") == 12


async def test_a_fixture_is_played_again_when_its_players_are_free(hall):
    await hall.start(4)
    first = (await hall.out())[0]
    await hall.play_round()
    await rulings.replay_fixture(*hall.signed, first.number, "wrong phone", None, None)
    assert {fixture.round for fixture in await hall.out()} == {2}
    await hall.play_round()
    assert [fixture.number for fixture in await hall.out()] == [first.number]
    await hall.play_round()
    assert await hall.round() == (1, 3)


async def test_real_cards_are_neither_dealt_nor_walked_over(hall):
    await hall.start(4, real_cards=True, round_minutes=20)
    await hall.after(25)
    assert len(await hall.out()) == 2 and await hall.states("Ana") == ["real-cards"]
    assert await hall.minutes_left("Ana") == 0


async def test_bots_among_people_keep_to_the_rounds(hall):
    field = [{"name": "Ana", "person": "Ana"}, *({"name": n, "bot": "random"} for n in "XYZ")]
    await hall.start(1, entrants=field)
    assert [row.done for row, _ in await hall.season.fixtures()].count(True) == 1
    await hall.after(10)
    assert await hall.round() == (1, 2)


async def test_it_has_no_times_to_move_or_to_put_in_a_calendar(hall):
    await hall.start(2)
    ana, now = hall.people["Ana"], hall.arena.clock.ms
    with pytest.raises(Refused, match="no set times"):
        await propose_time(hall.arena, ana, hall.slug, 1, now + 60_000)
    with pytest.raises(Refused, match="no set times"):
        await rulings.reschedule(*hall.signed, "later", now, now + 10**7, number=1)
    assert await read_calendar(hall.arena, await replace_calendar(hall.arena, ana)) == []
