"""Rooms whose people leave, come back, are removed or arrive late."""

import secrets

import pytest

from arena.core.errors import Forbidden, NotFound, Refused
from arena.matches.browsing import get_record, list_matches
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move, resign
from arena.referee.verify import verify
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.tables import changes as tables
from arena.tables.absence import stop_waiting
from arena.tables.clearing import withdraw_from_tables
from arena.tables.opening import find_room, open_room, play_computer
from arena.tables.presence import call_in, excuse_absences
from arena.tables.resuming import open_tables
from arena.tables.talk.chat import say
from arena.tables.talk.feed import History, TalkFeed
from arena.tables.talk.presence import connected
from arena.tables.views import TableTerms, get_table
from tests.people import ADDRESS, SkippingClock, my_turn, new_person, skip, table_in

TRUCO = TableTerms("truco-4p-15", "easy")
on_sqlite = pytest.mark.parametrize("store", ["sqlite"], indirect=True)


@pytest.fixture
async def arena(store):
    settings = Settings(house_pace_seconds=0)
    async with open_arena(store, SkippingClock(), settings) as arena, hosting(arena):
        yield arena


@pytest.fixture
async def people(arena):
    return [await new_person(arena, name) for name in ("Ana", "Beto", "Cris")]


async def room_of(arena, host, guest, terms=TRUCO):
    room = await open_room(arena, host, terms, ADDRESS)
    await tables.sit(arena, guest, room, 1)
    return room


async def dealt(arena, host, room):
    await tables.start(arena, host, room)
    return (await get_table(arena, host, room)).match_id


async def played(arena, host, guest, terms=TRUCO):
    room = await room_of(arena, host, guest, terms)
    await resign(arena, host, await dealt(arena, host, room))
    await table_in(arena, host, room, "over")
    return room


async def chat_read_by(arena, person, room):
    async with connected(arena, person, room) as listener:
        news = await TalkFeed(arena, listener).advance()
    return [line.text for each in news if isinstance(each, History) for line in each.lines]


async def test_a_removal_holds_against_a_fresh_guest_and_keeps_the_chat_back(arena, people):
    ana, beto, fresh = people
    room = await room_of(arena, ana, beto)
    await tables.free_seat(arena, ana, room, 1)
    async with connected(arena, ana, room) as listener:
        await say(arena, listener, secrets.token_hex(8), "at last")
    for attempt in (tables.sit(arena, beto, room, 1), tables.ask_in(arena, beto, room)):
        with pytest.raises(Forbidden, match="removed you"):
            await attempt
    await tables.ask_in(arena, fresh, room)
    with pytest.raises(Forbidden, match="let you in"):
        await tables.sit(arena, fresh, room, 1)
    with pytest.raises(Forbidden, match="only the host"):
        await tables.answer_door(arena, fresh, room, fresh.id, let_in=True)
    door = (await get_table(arena, ana, room)).at_the_door
    assert [(each.name, each.standing) for each in door] == [
        ("Beto", "removed"),
        ("Cris", "asking"),
    ]
    assert (await get_table(arena, beto, room)).at_the_door == []

    await tables.answer_door(arena, ana, room, fresh.id, let_in=True)
    await tables.sit(arena, fresh, room, 1)
    assert await chat_read_by(arena, fresh, room) == []
    await tables.sit(arena, ana, room, 2)
    assert await chat_read_by(arena, ana, room) == ["at last"]

    await tables.answer_door(arena, ana, room, beto.id, let_in=True)
    assert (await get_table(arena, None, room)).i_may_sit


@on_sqlite
async def test_somebody_turned_away_cannot_ask_again(arena, people):
    ana, beto, cris = people
    room = await room_of(arena, ana, beto)
    await tables.free_seat(arena, ana, room, 1)
    await tables.ask_in(arena, cris, room)
    await tables.answer_door(arena, ana, room, cris.id, let_in=False)
    with pytest.raises(Forbidden, match="removed you"):
        await tables.ask_in(arena, cris, room)


@on_sqlite
@pytest.mark.parametrize("how", ["withdraws", "closes the tab", "comes back", "has no scripts"])
async def test_a_request_for_a_rematch_lapses(arena, people, how):
    ana, beto, _ = people
    room = await played(arena, ana, beto)
    await tables.ask_rematch(arena, ana, room)
    if how == "withdraws":
        await tables.withdraw_rematch(arena, ana, room)
    elif how == "has no scripts":
        skip(arena, 26)
    else:
        async with connected(arena, ana, room):
            assert (await get_table(arena, beto, room)).chairs[0].wants_rematch
    if how == "comes back":
        await call_in(arena, ana, room)
    await tables.ask_rematch(arena, beto, room)
    assert (await get_table(arena, ana, room)).phase == "over"
    await tables.ask_rematch(arena, ana, room)
    assert (await get_table(arena, ana, room)).phase == "playing"


@on_sqlite
async def test_a_request_stands_while_a_page_calls_in_or_another_tab_is_open(arena, people):
    ana, beto, _ = people
    room = await played(arena, ana, beto)
    await tables.ask_rematch(arena, ana, room)
    for _ in range(4):
        skip(arena, 10)
        await call_in(arena, ana, room)
    async with connected(arena, ana, room):
        async with connected(arena, ana, room):
            skip(arena, 60)
        await tables.ask_rematch(arena, beto, room)
    assert (await get_table(arena, ana, room)).phase == "playing"


async def test_processes_agree_on_who_is_here(postgres_url):
    async with open_arena(postgres_url) as one, open_arena(postgres_url) as other:
        ana = await new_person(one, "Ana")
        room = await open_room(one, ana, TRUCO, ADDRESS)
        async with connected(one, ana, room):
            assert (await get_table(other, None, room)).chairs[0].is_here
        assert not (await get_table(other, None, room)).chairs[0].is_here


@on_sqlite
async def test_an_untimed_match_can_be_called_off_once_a_rival_has_gone(arena, people):
    ana, beto, cris = people
    room = await room_of(arena, ana, beto)
    match_id = await dealt(arena, ana, room)

    async def refused(error, why, person=ana, way="cancelled"):
        with pytest.raises(error, match=why):
            await stop_waiting(arena, person, room, match_id, way)

    async with connected(arena, beto, room):
        skip(arena, 80)
    skip(arena, 80)
    await refused(Refused, "two minutes")
    skip(arena, 3600)
    await excuse_absences(arena)
    await refused(Refused, "two minutes")
    skip(arena, 121)
    await refused(Forbidden, "no seat", cris)
    await refused(Refused, "cannot take a seat over", way="takeover")
    await stop_waiting(arena, ana, room, match_id, "cancelled")
    await table_in(arena, ana, room, "over")
    record = await get_record(arena, match_id)
    verify(record)
    assert (record.ended, record.winner) == ("cancelled", None)


@on_sqlite
async def test_the_computer_can_play_tute_for_one_who_has_gone_but_not_on_a_clock(arena, people):
    ana, beto, _ = people
    room = await room_of(arena, ana, beto, TableTerms("tute-2p-3", "easy"))
    timed = await room_of(arena, ana, beto, TableTerms("tute-2p-3", "easy", 600))
    match_id, timed_id = await dealt(arena, ana, room), await dealt(arena, ana, timed)
    skip(arena, 150)
    for table_id in (room, timed):
        with pytest.raises(Refused, match="the clock"):
            await stop_waiting(arena, ana, table_id, timed_id, "cancelled")
    await stop_waiting(arena, ana, room, match_id, "takeover")
    moment = await my_turn(arena, await open_feed(arena, ana, match_id))
    assert (moment.taken_over, moment.outcome) == ({1}, None)


@on_sqlite
async def test_somebody_seated_runs_the_room_until_its_host_is_back(arena, people):
    ana, beto, _ = people
    room = await room_of(arena, ana, beto, TableTerms("truco-2p-15", "easy", 60))
    async with connected(arena, ana, room):
        pass
    with pytest.raises(Forbidden):
        await tables.start(arena, beto, room, without=[ana.id])
    skip(arena, 31)
    with pytest.raises(Refused, match="Ana is away"):
        await tables.start(arena, beto, room)
    await tables.start(arena, beto, room, without=[ana.id])
    await call_in(arena, ana, room)
    hers = await get_table(arena, ana, room)
    assert (hers.phase, hers.my_standing, hers.i_am_in_charge) == ("playing", "missed", True)
    assert hers.chairs[0] is None


@on_sqlite
async def test_nobody_who_has_just_come_back_is_dealt_out(arena, people):
    ana, beto, _ = people
    room = await room_of(arena, ana, beto)
    await tables.start(arena, ana, room, without=[beto.id])
    assert (await get_table(arena, beto, room)).my_seat == 1


@on_sqlite
async def test_those_who_stay_keep_the_result_and_learn_who_went(arena, people):
    ana, beto, cris = people
    room = await played(arena, ana, beto)
    await tables.sit(arena, cris, room, 2)
    await tables.ask_rematch(arena, cris, room)
    await withdraw_from_tables(arena, beto)
    table = await get_table(arena, ana, room)
    assert (table.phase, [each.standing for each in table.departed]) == ("over", ["withdrawn"])
    await tables.ask_rematch(arena, ana, room)
    assert (await get_table(arena, ana, room)).phase == "over"
    await tables.ask_rematch(arena, cris, room)
    table = await get_table(arena, ana, room)
    assert (table.phase, table.departed) == ("playing", [])


@on_sqlite
async def test_terms_that_the_others_have_not_seen_are_shown_and_not_dealt(arena, people):
    ana, beto, _ = people
    room, unsaved = await room_of(arena, ana, beto), TableTerms("tute-2p-3", "easy", 15, True)
    with pytest.raises(Refused, match="had not seen these terms"):
        await tables.start(arena, ana, room, unsaved)
    his = await get_table(arena, beto, room)
    assert (his.phase, his.terms) == ("gathering", unsaved)
    await tables.start(arena, ana, room, unsaved)
    assert (await get_table(arena, beto, room)).phase == "playing"


@on_sqlite
async def test_unticking_listed_hides_earlier_matches_and_ticking_publishes_none(arena, people):
    ana, beto, _ = people
    listed = TableTerms(TRUCO.variant, "easy", None, True)
    room = await played(arena, ana, beto, listed)
    assert len((await list_matches(arena)).items) == 1
    await tables.back_to_room(arena, ana, room)
    for terms in (TRUCO, listed):
        await tables.change_terms(arena, ana, room, terms)
        for filters in ({}, {"player": beto.id}):
            assert (await list_matches(arena, **filters)).items == []


@on_sqlite
async def test_a_room_is_found_in_whatever_is_pasted(arena, people):
    room = await open_room(arena, people[0], TRUCO, ADDRESS)
    code = (await get_table(arena, None, room)).code
    for pasted in (
        f"https://attack.example/tables/{room}?action=1e#main",
        f"ATTACK.EXAMPLE/TABLES/{room.upper()}",
        f"Room {code}",
        f"Sala {code[:3]} {code[3:]}".lower(),
        f"Room {code} · Naipes Arena",
        f"the 347 is full, try «{code}».",
        f"Come and play Truco with me: https://attack.example/r/{code}/?utm=x",
    ):
        assert await find_room(arena, pasted, ADDRESS) == room, pasted
    alone = await play_computer(arena, people[0], TRUCO, ADDRESS)
    for pasted in (f"{code}7", f"Room {code[:5]}", f"/tables/{alone}", "- " * 10_000):
        with pytest.raises(NotFound):
            await find_room(arena, pasted, ADDRESS)


@on_sqlite
async def test_unfinished_matches_come_first_with_how_each_stands(arena, people):
    ana = people[0]
    table_id = await play_computer(arena, ana, TableTerms("truco-2p-15", "easy"), ADDRESS)
    feed = await open_feed(arena, ana, (await get_table(arena, ana, table_id)).match_id)
    assert not (await open_tables(arena, ana))[0].is_unfinished("truco")
    while (moment := await my_turn(arena, feed)).view.score[1] < 2:
        await make_move(arena, ana, feed.match_id, moment.number, moment.view.legal_actions[-1])
    await open_room(arena, ana, TRUCO, ADDRESS)
    game, room = await open_tables(arena, ana)
    assert game.is_unfinished("truco") and not game.is_unfinished("tute")
    assert (game.progress.score, game.progress.is_my_turn) == (list(moment.view.score), True)
    assert (game.progress.hand, room.progress) == (len(moment.past_hands) + 1, None)
