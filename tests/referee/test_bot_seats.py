from itertools import count

import pytest
from msgspec.structs import replace

from arena.games import VARIANTS
from arena.protocol.messages import Fault, HandEnd, MatchEnd
from arena.referee.ports import Answer, Superseded
from arena.referee.records import record_line, record_of
from arena.workshop.replaying import past_turns
from tests.referee.scenes import Scene, always_late, bot_seat, erratic, first_legal


def once(answer, on_turn=0):
    turns = count()
    return lambda turn: answer if next(turns) == on_turn else first_legal(turn)


@pytest.mark.parametrize(
    ("answer", "reason", "detail"),
    [
        (Answer(fault="late", note="slow"), "late", "slow"),
        (Answer("mazo", fault="unreachable", note="gone"), "unreachable", "gone"),
        (Answer(fault="error", note="a\n\x1b" + "x" * 999), "error", "a  " + "x" * 197),
        (Answer("quiero"), "illegal", "quiero answers a call, and no call is pending"),
        (Answer(""), "illegal", "'' is not a card or a word of Truco"),
    ],
)
async def test_a_fault_plays_the_default_and_is_told_to_its_bot_alone(answer, reason, detail):
    scene = Scene("truco-2p-15", [bot_seat(once(answer)), bot_seat()])
    assert (await scene.run()).ended == "played"
    record = record_of(scene.match)
    (fault,) = record.faults
    scene.entries = scene.entries[: fault.action]
    default = scene.rebuilt().state.default_action()
    assert (fault.hand, fault.seat, fault.reason) == (0, 0, reason)
    assert record.hands[0].actions[fault.action] == default
    own, rival = (seat.bot for seat in scene.seats)
    assert own.notices[0] == Fault("m1", 0, own.turns[0].turn_id, reason, detail, default)
    assert not any(isinstance(notice, Fault) for notice in rival.notices)


async def test_an_action_in_capitals_is_no_fault():
    scene = Scene("tute-2p-3", [bot_seat(lambda turn: f" {first_legal(turn).upper()}\n")] * 2)
    await scene.run()
    assert all(entry.fault is None and entry.action.islower() for entry in scene.entries)


@pytest.mark.parametrize(
    ("variant", "leaver", "winner", "places"),
    [
        ("truco-2p-15", 0, 1, (2, 1)),
        ("truco-4p-30", 3, 0, (1, 2)),
        ("tute-4p-3", 2, 1, (2, 1)),
        ("tute-3p-3", 1, None, (1, 3, 1)),
    ],
)
async def test_a_bot_leaves_after_three_faults_in_a_row(variant, leaver, winner, places):
    seats = [bot_seat() for _ in range(int(variant.split("-")[1][0]))]
    seats[leaver] = bot_seat(always_late)
    scene = Scene(variant, seats)
    outcome = await scene.run()
    assert (outcome.ended, outcome.left, outcome.left_by) == ("left", leaver, "absent")
    assert (outcome.winner, outcome.places) == (winner, places)
    assert len(seats[leaver].bot.turns) == 3
    assert [entry.fault for entry in scene.entries[-2:]] == ["late", None]


async def test_a_move_between_faults_keeps_a_bot_in_the_match():
    turns = count(1)
    flaky = bot_seat(lambda turn: always_late(turn) if next(turns) % 3 else first_legal(turn))
    scene = Scene("tute-2p-3", [flaky, bot_seat()])
    assert (await scene.run()).ended == "played"
    assert len(record_of(scene.match).faults) >= 40


async def test_a_third_fault_that_ends_the_match_is_not_leaving():
    scene = Scene("tute-2p-3", [bot_seat(), bot_seat()])
    await scene.run()
    last = scene.entries.pop().seat
    for entry in [entry for entry in scene.entries if entry.seat == last][-2:]:
        scene.entries[entry.number - 1] = replace(entry, fault="late")
    scene.seats[last] = bot_seat(always_late)
    outcome = await scene.run()
    assert (outcome.ended, outcome.left, len(record_of(scene.match).faults)) == ("played", None, 3)


async def test_three_players_are_placed_by_hands_won_and_may_share_second():
    found = set()
    for seed in range(12):
        outcome = await Scene("tute-3p-3", [bot_seat()] * 3, bytes([seed]) * 32).run()
        last, second, first = sorted(range(3), key=outcome.score.__getitem__)
        places = tuple(outcome.places[side] for side in (first, second, last))
        assert places == ((1, 2, 2) if outcome.score[second] == outcome.score[last] else (1, 2, 3))
        assert outcome.winner == first
        found.add(places)
    assert len(found) == 2


@pytest.mark.parametrize("variant", ["truco-4p-15-flor", "tute-2p-3"])
async def test_a_match_resumes_from_any_entry_with_the_same_cards_and_turns(variant):
    seat = bot_seat(erratic)
    scene = Scene(variant, [seat] * int(variant.split("-")[1][0]))
    await scene.run()
    record, entries, turns = record_of(scene.match), list(scene.entries), list(seat.bot.turns)
    assert len({turn.turn_id for turn in turns}) == len(turns)
    for kept in [*range(0, len(entries), len(entries) // 10), len(entries)]:
        scene.entries = entries[:kept]
        seat.bot.turns.clear()
        await scene.run()
        assert (record_of(scene.match), seat.bot.turns) == (record, turns[kept:])


async def test_nobody_is_asked_or_told_anything_that_was_not_stored():
    def supersede(entry):
        if entry.number == 5:
            raise Superseded

    seat = bot_seat(lambda turn: "mazo")
    scene = Scene("truco-2p-15", [seat, seat])
    scene.before_append = supersede
    with pytest.raises(Superseded):
        await scene.run()
    assert (len(scene.match.entries), len(seat.bot.turns), len(seat.bot.notices)) == (4, 5, 8)


async def test_a_turn_holds_its_time_and_the_players_ids():
    scene = Scene("truco-2p-15", [bot_seat(), bot_seat()])
    await scene.run()
    bot = scene.seats[1].bot
    told = {(turn.match_id, turn.seat, turn.players, turn.time_left_ms) for turn in bot.turns}
    assert (told, bot.urgent) == ({("m1", 1, ("id-0", "id-1"), 2000)}, {False})


async def test_a_turns_luck_owes_nothing_to_the_seed():
    lucks = []
    for seed in (b"a" * 32, b"b" * 32):
        seat = bot_seat()
        await Scene("tute-2p-3", [seat, seat], seed).run()
        lucks.append({(turn.turn_id, turn.seat): turn.luck for turn in seat.bot.turns})
    shared = lucks[0].keys() & lucks[1].keys()
    assert len(shared) > 30 and all(lucks[0][turn] == lucks[1][turn] for turn in shared)


async def test_a_listening_bot_hears_of_every_hand_and_then_of_the_match():
    scene = Scene("truco-2p-15", [bot_seat(listens=False), bot_seat()])
    outcome = await scene.run()
    *hands, end = scene.seats[1].bot.notices
    assert [list(hand.view.actions) for hand in hands] == [
        hand.actions for hand in record_of(scene.match).hands
    ]
    assert {(hand.seat, hand.view.seat, hand.view.to_act) for hand in hands} == {(1, 1, None)}
    assert end == MatchEnd("m1", 1, "played", outcome.score, outcome.winner, outcome.places, None)
    assert scene.seats[0].bot.notices == []


@pytest.mark.parametrize("variant", ["truco-4p-15-senas", "truco-6p-30", "tute-2p-3"])
async def test_a_bot_that_recalls_gets_its_own_seats_earlier_hands_even_after_a_restart(variant):
    recalling, other = bot_seat(erratic), bot_seat(erratic)
    recalling.bot.recalls = True
    scene = Scene(variant, [recalling, other] * (VARIANTS[variant].players // 2))
    await scene.run()
    turns, ends = list(recalling.bot.turns), recalling.bot.notices
    for turn in turns:
        seen = [end.view for end in ends if isinstance(end, HandEnd) and end.seat == turn.seat]
        assert turn.earlier == tuple(seen[: turn.view.hand])
    assert turns[-1].earlier and not any(turn.earlier for turn in other.bot.turns)

    replayed = [past.turn_for(recalling.bot) for past in past_turns(record_of(scene.match))]
    assert [turn for turn in replayed if turn.seat % 2 == 0] == turns

    del scene.entries[len(scene.entries) * 2 // 3 :]
    recalling.bot.turns.clear()
    await scene.run()
    assert recalling.bot.turns == turns[-len(recalling.bot.turns) :]


async def test_a_fault_is_told_before_the_end_of_the_hand_that_it_brings():
    caller = bot_seat(lambda turn: "truco")
    scene = Scene("truco-2p-15", [caller, bot_seat(always_late)])
    await scene.run()
    kinds = [type(notice) for notice in scene.seats[1].bot.notices]
    notices = scene.seats[1].bot.notices
    refusal = next(at for at, n in enumerate(notices) if getattr(n, "played", "") == "no-quiero")
    assert kinds.index(HandEnd) == refusal + 1


async def test_a_match_won_by_a_flor_at_the_deal_tells_both_last_hands():
    for seed in range(200):
        scene = Scene("truco-4p-15-flor", [bot_seat() for _ in range(4)], bytes([seed]) * 32)
        await scene.run()
        if not scene.match.state.actions:
            break
    record, notices = record_of(scene.match), scene.seats[0].bot.notices
    assert (record.ended, record.hands[-1].actions) == ("played", [])
    assert [notice.view.hand for notice in notices[:-1]] == list(range(len(record.hands)))


async def test_notes_stay_out_of_a_record_unless_their_seat_is_asked_for():
    seats = [bot_seat(once(Answer("mazo", note="plan A"))), bot_seat(once(always_late(None)))]
    scene = Scene("truco-2p-15", seats)
    await scene.run()
    public = record_line(record_of(scene.match))
    assert not any(text in public for text in (b"plan A", b"no answer", b"notes"))
    for seat, text in enumerate(["plan A", "no answer in time"]):
        notes = record_of(scene.match, notes_of={seat}).notes
        assert [(note.seat, note.text) for note in notes] == [(seat, text)]


def test_a_match_in_play_has_no_record():
    with pytest.raises(ValueError, match="still being played"):
        record_of(Scene("truco-2p-15", [bot_seat()] * 2).rebuilt())
