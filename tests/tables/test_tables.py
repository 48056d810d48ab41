import asyncio

import pytest

from arena.core.errors import Forbidden, Invalid, NotFound, Refused, TooMany
from arena.errors import ArenaError
from arena.games import DECK, VARIANTS
from arena.matches.browsing import get_match, get_record, list_matches
from arena.matches.feeds import open_feed
from arena.matches.moves import come_back, make_move, resign
from arena.referee.dealing import deal_for
from arena.referee.verify import verify
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.tables import changes as tables
from arena.tables.clearing import clear_abandoned_tables, withdraw_from_tables
from arena.tables.opening import CODE_ALPHABET, find_room, open_room, play_computer
from arena.tables.views import TableTerms, get_table, last_choices, my_tables, table_of_match
from tests.people import (
    ADDRESS,
    SkippingClock,
    claimed,
    follow,
    my_turn,
    new_person,
    play_out,
    skip,
    table_in,
)

QUICK = Settings(house_pace_seconds=0)
DAY = 24 * 3600


@pytest.fixture
async def arena(store):
    async with open_arena(store, SkippingClock(), QUICK) as arena, hosting(arena):
        yield arena


@pytest.fixture
async def ana(arena):
    return await new_person(arena, "Ana")


@pytest.fixture
async def beto(arena):
    return await new_person(arena, "Beto")


async def against_computer(arena, person, variant="tute-2p-3"):
    table_id = await play_computer(arena, person, TableTerms(variant, "easy"), ADDRESS)
    return await get_table(arena, person, table_id)


async def started_room(arena, host, guest, variant, turn_seconds=None):
    table_id = await open_room(arena, host, TableTerms(variant, "easy", turn_seconds), ADDRESS)
    await tables.sit(arena, guest, table_id, 1)
    await tables.start(arena, host, table_id)
    return await get_table(arena, host, table_id)


async def on_turn(arena, match_id, *people):
    """The person who is to act with their feed, and the other person."""
    watcher = await open_feed(arena, None, match_id)
    await follow(arena, watcher, lambda moment: moment.view.to_act < len(people))
    seat = watcher.latest.view.to_act
    return people[seat], await open_feed(arena, people[seat], match_id), people[1 - seat]


@pytest.mark.parametrize(
    ("store", "variant"),
    [("sqlite", name) for name in VARIANTS if name.split("-")[2] in ("15", "3")]
    + [("postgresql", "truco-4p-15-flor")],
    indirect=["store"],
)
async def test_a_person_plays_the_computer_to_a_record_that_verifies(arena, ana, variant):
    arena.rates.spend = lambda *_: None  # A test moves faster than any person may.
    table = await against_computer(arena, ana, variant)
    last = await play_out(arena, ana, table.match_id)
    await table_in(arena, ana, table.id, "over")
    record = await get_record(arena, table.match_id)
    verify(record)
    assert (record.ended, record.faults, record.seats[0]) == ("played", [], "Ana")
    assert [view.score for view in last.past_hands][-1] == tuple(record.score)
    assert len(last.past_hands) == len(record.hands)


async def test_a_flor_that_wins_at_the_deal_is_the_last_of_the_hands(arena, ana, monkeypatch):
    arena.rates.spend = lambda *_: None
    variant = VARIANTS["truco-2p-15-flor"]

    def folded_to_the_end(seed):
        state = variant.new_state()
        while state.winner is None:
            state.deal(deal_for(seed, variant, state.hand + 1))
            if state.winner is None:
                state.apply("mazo")
        return state

    seeds = (bytes([number]) * 32 for number in range(256))
    seed = next(seed for seed in seeds if not folded_to_the_end(seed).actions)
    monkeypatch.setattr("arena.tables.dealing.new_seed", lambda: seed)
    beto = await new_person(arena, "Beto")
    table = await started_room(arena, ana, beto, variant.name)
    last, _ = await asyncio.gather(
        *(play_out(arena, person, table.match_id, lambda _: "mazo") for person in (ana, beto))
    )
    assert (last.event, last.past_hands[-1].score) == ("deal", last.outcome.score)


async def test_a_double_click_deals_once_and_plays_once(arena, ana):
    first, second = await asyncio.gather(*(against_computer(arena, ana) for _ in range(2)))
    assert first.id == second.id
    feed = await open_feed(arena, ana, first.match_id)
    moment = await my_turn(arena, feed)
    card, other = moment.view.cards[:2]
    await asyncio.gather(
        *(make_move(arena, ana, first.match_id, moment.number, card) for _ in range(3))
    )
    with pytest.raises(Refused, match="already been made"):
        await make_move(arena, ana, first.match_id, moment.number, other)
    assert (await my_turn(arena, feed)).view.actors.count(0) == 1


async def test_a_refused_move_says_why_and_changes_nothing(arena, ana, beto):
    table = await started_room(arena, ana, beto, "truco-2p-15")
    mover, feed, waiter = await on_turn(arena, table.match_id, ana, beto)
    held = feed.latest.view.cards
    stranger = await new_person(arena, "Caro")
    for person, after, action, reason in [
        (waiter, 0, held[0], "not your turn"),
        (stranger, 0, held[0], "no seat"),
        (mover, 0, next(card for card in DECK if card not in held), "does not hold"),
        (mover, 0, "quiero", "no call is pending"),
        (mover, 7, held[0], "moved on"),
        (mover, -1, held[0], "moved on"),
    ]:
        with pytest.raises(ArenaError, match=reason):
            await make_move(arena, person, table.match_id, after, action)
    assert await feed.advance() == []


async def test_a_move_is_judged_by_the_store_and_not_by_what_this_process_has_heard(
    arena, ana, beto, monkeypatch
):
    table = await started_room(arena, ana, beto, "truco-2p-15")
    first, feed, second = await on_turn(arena, table.match_id, ana, beto)
    await make_move(arena, first, table.match_id, 0, feed.latest.view.cards[0])
    card = (await open_feed(arena, second, table.match_id)).latest.view.legal_actions[0]
    # As if another process took them, and its notices were lost.
    with monkeypatch.context() as unheard:
        unheard.setattr(arena.followed, "announce", lambda key, entry: None)
        await make_move(arena, second, table.match_id, 1, card)
        await make_move(arena, second, table.match_id, 1, card)
        await resign(arena, first, table.match_id)
    with pytest.raises(Refused, match="is over"):
        await make_move(arena, first, table.match_id, 2, feed.latest.view.cards[1])
    moments = await follow(arena, feed, lambda moment: moment.outcome)
    assert [moment.event for moment in moments] == ["action", "action", "resigned"]


async def test_time_runs_out_and_the_late_move_is_refused(arena, ana, beto):
    table = await started_room(arena, ana, beto, "tute-2p-3", turn_seconds=30)
    mover, feed, _ = await on_turn(arena, table.match_id, ana, beto)
    card = feed.latest.view.cards[0]
    await claimed(arena, table.match_id)
    skip(arena, 20, feed)
    reloaded = await open_feed(arena, mover, table.match_id)
    assert 0 < reloaded.time_left_ms() <= 14_000
    skip(arena, 15, feed)
    (moment,) = await follow(arena, feed, lambda moment: moment.number == 1)
    assert moment.timed_out
    with pytest.raises(Refused, match="too late"):
        await make_move(arena, mover, table.match_id, 0, card)


async def test_resigning_loses_and_a_rematch_needs_everybody(arena, ana, beto):
    table = await started_room(arena, ana, beto, "truco-4p-30")
    await resign(arena, beto, table.match_id)
    await table_in(arena, ana, table.id, "over")
    record = await get_record(arena, table.match_id)
    assert (record.ended, record.left, record.left_by, record.winner) == ("left", 1, "resigned", 0)
    await tables.ask_rematch(arena, ana, table.id)
    assert (await get_table(arena, ana, table.id)).phase == "over"
    await tables.ask_rematch(arena, beto, table.id)
    again = await get_table(arena, ana, table.id)
    assert (again.phase, again.match_id != table.match_id) == ("playing", True)


async def test_in_a_tute_room_the_computer_keeps_a_seat_until_its_player_returns(arena, ana, beto):
    table = await started_room(arena, ana, beto, "tute-2p-3")
    await resign(arena, beto, table.match_id)
    feed = await open_feed(arena, ana, table.match_id)
    for _ in range(2):
        moment = await my_turn(arena, feed)
        await make_move(arena, ana, table.match_id, moment.number, moment.view.cards[0])
    moment = await my_turn(arena, feed)
    assert (moment.taken_over, moment.outcome, 1 in moment.view.actors) == ({1}, None, True)
    await come_back(arena, beto, table.match_id)
    assert (await my_turn(arena, feed)).taken_over == set()
    await resign(arena, beto, table.match_id)
    await resign(arena, ana, table.match_id)
    await table_in(arena, ana, table.id, "over")
    record = await get_record(arena, table.match_id)
    verify(record)
    assert (record.left, [t.returned for t in record.takeovers]) == (0, [False, True, False])


async def test_a_match_resumes_with_the_same_cards_and_a_fresh_clock(store):
    clock = SkippingClock()
    async with open_arena(store, clock, QUICK) as arena, hosting(arena):
        ana, beto = await new_person(arena, "Ana"), await new_person(arena, "Beto")
        table = await started_room(arena, ana, beto, "truco-2p-15", turn_seconds=60)
        before = (await open_feed(arena, ana, table.match_id)).latest
    skip(arena, 3600)
    restarted = clock.now_ms()
    async with open_arena(store, clock, QUICK) as arena, hosting(arena):
        await claimed(arena, table.match_id, restarted)
        feed = await open_feed(arena, ana, table.match_id)
        assert (feed.latest, feed.time_left_ms() > 30_000) == (before, True)


async def test_a_second_server_on_one_folder_is_refused(tmp_path):
    async with open_arena(tmp_path) as first, hosting(first), open_arena(tmp_path) as second:
        with pytest.raises(ArenaError, match="another server"):
            async with hosting(second):
                pass


async def test_a_code_is_found_however_it_is_typed_and_guessing_is_limited(arena, ana):
    table_id = await open_room(arena, ana, TableTerms("tute-3p-5", "easy"), ADDRESS)
    code = (await get_table(arena, ana, table_id)).code
    assert len(code) == 6
    assert set(code) <= set(CODE_ALPHABET) - set("0O1IL")
    assert await find_room(arena, f" {code[:3].lower()}-{code[3:]} ", ADDRESS) == table_id
    for _ in range(120):
        with pytest.raises(NotFound):
            await find_room(arena, "OOOOOO", ADDRESS)
    with pytest.raises(TooMany):
        await find_room(arena, code, ADDRESS)
    assert await find_room(arena, code, "192.0.2.2") == table_id


async def test_seats_and_terms_are_the_right_peoples_to_change(arena, ana, beto):
    table_id = await open_room(arena, ana, TableTerms("truco-4p-15", "easy"), ADDRESS)
    await tables.sit(arena, beto, table_id, 2)
    await tables.sit(arena, beto, table_id, 3)
    two = TableTerms("tute-2p-3", "random", 45)
    for error, attempt in [
        (Refused, lambda: tables.sit(arena, beto, table_id, 0)),
        (Invalid, lambda: tables.sit(arena, beto, table_id, 4)),
        (Forbidden, lambda: tables.free_seat(arena, beto, table_id, 0)),
        (Forbidden, lambda: tables.start(arena, beto, table_id)),
        (Forbidden, lambda: tables.change_terms(arena, beto, table_id, two)),
        (Forbidden, lambda: tables.set_listed(arena, beto, table_id, True)),
        (
            Invalid,
            lambda: tables.change_terms(arena, ana, table_id, TableTerms("tute-2p-3", "x.py")),
        ),
    ]:
        with pytest.raises(error):
            await attempt()
    await tables.change_terms(arena, ana, table_id, two)
    table = await get_table(arena, beto, table_id)
    assert (table.terms, table.my_seat) == (two, 1)
    await tables.leave(arena, ana, table_id)
    assert (await get_table(arena, beto, table_id)).i_am_host
    await tables.leave(arena, beto, table_id)
    assert (await get_table(arena, beto, table_id)).phase == "closed"


async def test_a_table_is_unlisted_until_its_host_says_otherwise(arena, ana, beto):
    table = await against_computer(arena, ana)

    async def found(**filters):
        return [match.id for match in (await list_matches(arena, **filters)).items]

    assert await found() == await found(player=ana.id, viewer=beto) == []
    assert await found(player=ana.id, viewer=ana) == [table.match_id]
    await tables.set_listed(arena, ana, table.id, True)
    assert await found() == [table.match_id]
    assert await table_of_match(arena, beto, table.match_id) is None


async def test_the_last_choice_of_each_game_is_remembered(arena, ana):
    first = await last_choices(arena, None)
    offered = [terms.variant for terms in first.values()]
    assert offered == ["truco-2p-15", "tute-4p-3", "brisca-2p-3"]
    await play_computer(arena, ana, TableTerms("tute-3p-7", "random"), ADDRESS)
    assert await last_choices(arena, ana) == {**first, "tute": TableTerms("tute-3p-7", "random")}


async def test_an_untimed_match_waits_a_week_and_is_then_cleared_away(arena, ana):
    table = await against_computer(arena, ana)
    room_id = await open_room(arena, ana, TableTerms("tute-2p-3", "easy"), ADDRESS)
    feed = await open_feed(arena, ana, table.match_id)
    await my_turn(arena, feed)
    skip(arena, 6.9 * DAY, feed)
    await clear_abandoned_tables(arena)
    assert [mine.id for mine in await my_tables(arena, ana)] == [table.id]
    assert (await get_table(arena, ana, room_id)).code is None

    moment = await my_turn(arena, feed)
    await make_move(arena, ana, table.match_id, moment.number, moment.view.cards[0])
    await my_turn(arena, feed)
    skip(arena, 7.1 * DAY)
    await clear_abandoned_tables(arena)
    await table_in(arena, ana, table.id, "over")
    assert (await get_match(arena, table.match_id)).ended == "cancelled"
    skip(arena, 1.1 * DAY)
    await clear_abandoned_tables(arena)
    assert (await get_table(arena, ana, table.id)).phase == "closed"


async def test_a_withdrawn_person_resigns_and_hands_their_room_on(arena, ana, beto):
    table = await started_room(arena, ana, beto, "truco-2p-15")
    await withdraw_from_tables(arena, ana)
    assert await my_tables(arena, ana) == []
    assert (await get_table(arena, beto, table.id)).i_am_host
    assert (await open_feed(arena, beto, table.match_id)).latest.outcome.winner == 1
