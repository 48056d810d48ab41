"""Who is drawn, and who may come late."""

import pytest

from arena.core.errors import Forbidden, Refused
from arena.leagues.entrants.adding import Entry
from arena.leagues.entrants.lineups import Member
from arena.leagues.evening.check_in import check_in, enter_late
from arena.leagues.evening.controls import stop_waiting
from tests.leagues.evening.hall import NAMES, names


async def arrive(hall, *who, is_here=True):
    for name in who:
        await check_in(hall.arena, hall.people[name], hall.slug, None, is_here)


async def test_only_those_who_are_checked_in_are_drawn(hall):
    await hall.create(4, check_in=True)
    await arrive(hall, "Ana", "Ana", "Beto")
    await arrive(hall, "Beto", is_here=False)
    with pytest.raises(Refused, match="2 entrants must check in"):
        await hall.start()
    carla = await hall.season.entrant_id("Carla")
    with pytest.raises(Forbidden):
        await check_in(hall.arena, hall.people["Ana"], hall.slug, [carla], True)
    await check_in(*hall.signed, [carla], True)
    assert await hall.states(*NAMES[:4]) == ["entered", "check-in", "entered", "check-in"]
    await hall.start()
    assert await hall.states(*NAMES[:4]) == ["called", "absent", "called", "absent"]
    with pytest.raises(Refused, match="Swiss"):
        await arrive(hall, "Beto")
    with pytest.raises(Refused, match="withdraw"):
        await arrive(hall, "Ana", is_here=False)
    await hall.play_round()
    assert set(await hall.season.table()) == {"Ana", "Carla"} and await hall.is_sound()


async def test_a_late_entry_plays_from_the_next_swiss_round_with_nothing_won(hall):
    await hall.create(8, {"format": "swiss", "rounds": 3}, check_in=True, visibility="members")
    await arrive(hall, *NAMES[:6])
    await hall.start()
    await arrive(hall, "Gabi", "Gabi")
    await enter_late(*hall.signed, Entry((Member("guest", "Zoe"),)))
    assert len(await hall.out()) == 3 and await hall.states("Gabi") == ["waiting"]
    await hall.play_round()
    drawn = {name for fixture in await hall.out() for name in names(fixture)}
    assert drawn == {*NAMES[:7], "Zoe"}
    assert (await hall.season.table())["Gabi"] == (0, 0)
    for fixture in await hall.out():
        await stop_waiting(*hall.signed, fixture.number, [1])
    with pytest.raises(Refused, match="too late"):
        await arrive(hall, "Hugo")
    with pytest.raises(Refused, match="too late"):
        await enter_late(*hall.signed, Entry((Member("guest", "Yago"),)))
    assert len((await hall.board()).entrants) == 9 and await hall.is_sound()
    assert len(await hall.season.log("joined-late")) == 2
