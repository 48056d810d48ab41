from random import Random

import pytest
from msgspec.structs import replace

from arena.games import VARIANTS, TrucoView, TuteView, View
from arena.protocol import convert
from arena.protocol.messages import Description, Fault, HandEnd, MatchEnd, Move
from arena.protocol.v1 import bot_pb2, view_pb2
from arena.referee.match import Player, turn_for
from tests.games.tables import random_match, truco

PLAYERS = [Player(id=f"p{seat}", name="", luck=2**53 - 1 - seat) for seat in range(6)]


def over_the_wire(message):
    return type(message).FromString(message.SerializeToString())


def notices_received(notices):
    return list(map(convert.read_notice, over_the_wire(convert.notify_request(notices)).notices))


def fields_of(message):
    return set(message.DESCRIPTOR.fields_by_name)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_turn_and_hand_end_arrives_as_it_was_sent(variant):
    players, turns, ends = PLAYERS[: VARIANTS[variant].players], [], []
    for state, _, _ in random_match(variant, Random(variant)):
        if state.to_act is not None:
            turns.append(turn_for(state, "m", players, 1500))
        else:
            ends += [HandEnd("m", seat, state.view(seat)) for seat in range(len(players))]
    assert turns and ends
    own = tuple(end.view for end in ends if end.seat == turns[-1].seat)
    turns.append(replace(turns[-1], earlier=own))
    assert list(map(convert.read_turn, over_the_wire(convert.decide_request(turns)).turns)) == turns
    assert notices_received(ends) == ends


def test_a_bot_in_any_language_finds_each_fact_under_its_name():
    state = truco("1e 7e 4c | 3o 2b 12b", "4c truco envido", start=[3, 5])
    (turn,) = convert.decide_request([turn_for(state, "m", PLAYERS[:2], 1500)]).turns
    assert (turn.seat, turn.cards, turn.score, turn.rules) == (1, ["3o", "2b", "12b"], [3, 5], 1)
    assert turn.legal_actions == ["quiero", "no-quiero", "envido", "real-envido", "falta-envido"]
    assert (turn.hand.trick, turn.hand.actors, turn.hand.cards_left) == (["4c"], [0, 1, 0], [2, 3])
    view = turn.truco
    assert (view.call, view.caller, view.envido_count, view.truco_waiting) == (
        "envido",
        0,
        22,
        True,
    )
    assert view.HasField("caller") and not view.HasField("raiser")


def test_match_ends_and_faults_arrive_as_they_were_sent():
    notices = [
        MatchEnd("m", 0, "played", (15, 3), 0, (1, 2), None),
        MatchEnd("m", 2, "left", (0, 1, 2), None, (3, 1, 1), 0),
        MatchEnd("m", 1, "cancelled", (0, 0), None, (), None),
        Fault("m", 1, "m:0:3", "illegal", "seat 1 does not hold 1e", "4c"),
    ]
    assert notices_received(notices) == notices


def test_a_newer_kind_of_notice_is_skipped():
    assert convert.read_notice(bot_pb2.Notice(match_id="m")) is None


def test_moves_arrive_as_they_were_sent():
    moves = [Move("t1", "1e", "¡quiero!"), Move("t2", error="out of ideas")]
    response = over_the_wire(convert.decide_response(moves, "v2"))
    arrived = [Move(move.turn_id, move.action, move.note, move.error) for move in response.moves]
    assert (arrived, response.version) == (moves, "v2")


def test_a_description_arrives_as_it_was_sent():
    sent = Description("Ñandú", "1.2", "ada", tuple(VARIANTS), 32, 4)
    assert convert.read_description(over_the_wire(convert.describe_response(sent))) == sent


def test_a_description_is_held_to_the_limits():
    wild = bot_pb2.DescribeResponse(
        name="a\x1b" + "b" * 999, variants=[" Truco "], max_batch=10**6, max_calls=-1
    )
    read = convert.read_description(wild)
    assert read == Description("a " + "b" * 62, "", "", ("truco",), 256, 1)
    assert read.plays(VARIANTS["truco-4p-30"]) and not read.plays(VARIANTS["tute-2p-3"])


def test_an_empty_description_plays_the_first_twenty_variants_one_turn_at_a_time():
    read = convert.read_description(bot_pb2.DescribeResponse())
    assert (read.max_batch, read.max_calls) == (1, 1)
    played = [name for name, variant in VARIANTS.items() if read.plays(variant)]
    assert len(played) == 20 and not any("brisca" in name or "6p" in name for name in played)


@pytest.mark.parametrize("kind", [TrucoView, TuteView])
def test_a_games_view_has_the_fields_of_its_message(kind):
    own = set(kind.__struct_fields__) - set(View.__struct_fields__)
    assert own == fields_of(getattr(view_pb2, kind.__name__))


def test_every_shared_field_of_a_view_has_its_place_in_a_message():
    beside_the_hand = set(View.__struct_fields__) - fields_of(view_pb2.Hand)
    assert beside_the_hand - fields_of(bot_pb2.Turn) - fields_of(bot_pb2.HandEnd) == {"to_act"}
    assert fields_of(view_pb2.Hand) - set(View.__struct_fields__) == {"number"}
