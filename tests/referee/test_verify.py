import json

import pytest

from arena.errors import ArenaError
from arena.games import VARIANTS
from arena.referee.positions import parse
from arena.referee.records import Record, record_line, record_of
from arena.referee.verify import verify
from tests.referee.scenes import Scene, always_late, bot_seat, erratic


async def recorded(variant, ending="played"):
    seats = [bot_seat(erratic, listens=False)] * VARIANTS[variant].players
    if ending == "absent":
        seats[1] = bot_seat(always_late)
    scene = Scene(variant, seats)
    if ending in ("resigned", "cancelled"):
        scene.before_append = lambda entry: entry.number == 2 and scene.write(ending, 1)
    await scene.run()
    return json.loads(record_line(record_of(scene.match, 2, notes_of={0})))


def check(record):
    verify(parse(json.dumps(record), Record))


@pytest.mark.parametrize("ending", ["played", "absent", "resigned", "cancelled"])
@pytest.mark.parametrize("variant", VARIANTS)
async def test_a_real_record_verifies(variant, ending):
    record = await recorded(variant, ending)
    assert (record["left_by"] or record["ended"]) == ending
    check(record)


async def test_a_record_verifies_in_capitals_with_unknown_fields_and_cards_reordered():
    record = await recorded("tute-2p-3")
    record.update(comment="hello", seed=record["seed"].upper())
    for hand in record["hands"]:
        hand["cards"] = [[card.upper() for card in sorted(cards)] for cards in hand["cards"]]
        hand["actions"] = [action.upper() for action in hand["actions"]]
    check(record)


async def test_a_record_without_its_luck_verifies():
    record = await recorded("truco-2p-15")
    del record["deal_luck"], record["luck_edition"]
    check(record)


def setting(**fields):
    return lambda record: record.update(fields)


def in_first_hand(change):
    return lambda record: change(record["hands"][0])


def in_first_fault(**fields):
    return lambda record: record["faults"][0].update(fields)


def claim_a_fault_for_a_chosen_action(record):
    actions = record["hands"][0]["actions"]
    cante = next(
        at for at, action in enumerate(actions) if action not in VARIANTS["tute-2p-3"].deck
    )
    record["faults"].append({"hand": 0, "action": cante, "seat": 0, "reason": "late"})


def takeover(**fields):
    return setting(takeovers=[{"hand": 0, "action": 0, "seat": 0, "returned": False, **fields}])


@pytest.mark.parametrize(
    ("ending", "tamper", "cause"),
    [
        ("played", setting(format=2), "unknown format 2"),
        ("played", setting(rules=2), "unknown rules 2"),
        ("played", setting(variant="tute"), "unknown variant 'tute'"),
        ("played", setting(variant="tute-2p-5"), "no side has reached the target"),
        ("played", setting(seats=["a"]), "must each list 2 seats"),
        ("played", setting(start=[1, 0]), "start must be zeros"),
        ("played", setting(hands=[]), "at least one hand"),
        ("played", lambda record: record.pop("seed"), "missing required field `seed`"),
        ("played", setting(seed="abc"), "64 hexadecimal digits"),
        ("played", setting(seed="0" * 64), "not the hash of the seed"),
        ("played", setting(seed_hash="0" * 64), "not the hash of the seed"),
        (
            "played",
            in_first_hand(lambda hand: hand["cards"].reverse()),
            "hand 0: .* the seed gives",
        ),
        (
            "played",
            in_first_hand(lambda hand: hand["stock"].reverse()),
            "hand 0: .* the seed gives",
        ),
        ("played", lambda record: record["hands"].pop(0), "hand 0: .* the seed gives"),
        ("played", in_first_hand(lambda hand: hand["actions"].reverse()), "hand 0, action 0: "),
        ("played", in_first_hand(lambda hand: hand["actions"].pop()), "hand 1: .* unfinished"),
        ("played", lambda record: record["hands"].pop(), "no side has reached the target"),
        ("played", lambda record: record["score"].reverse(), r"score is \[., .\], but the play"),
        ("played", lambda record: record["places"].reverse(), "places is"),
        ("played", setting(winner=None), "winner is null, but the play gives"),
        ("played", setting(ended="cancelled"), "the match was played to the target"),
        ("played", setting(left=0), "left must name a seat when ended is 'left', and only then"),
        ("played", setting(left_by="resigned"), "left_by is 'resigned', but no seat left"),
        ("played", lambda record: record["deal_luck"].reverse(), "deal_luck is .* the cards give"),
        ("played", setting(deal_luck=[]), r"deal_luck is \[\], but"),
        ("played", setting(luck_edition=99), "unknown luck_edition 99"),
        ("resigned", setting(deal_luck=[0, 0]), "deal_luck is .* the cards give"),
        ("played", takeover(seat=2), "a takeover names seat 2"),
        ("played", takeover(hand=99), "a takeover names hand 99"),
        ("played", lambda record: record["notes"][0].update(action=99), "a note names hand 0"),
        ("played", claim_a_fault_for_a_chosen_action, "a fault here means that"),
        ("absent", in_first_fault(seat=0), "was played for seat 1"),
        ("absent", in_first_fault(hand=9), "a fault names hand 9"),
        ("absent", in_first_fault(reason="rude"), "'rude'"),
        ("absent", lambda record: record["faults"].extend(record["faults"][:1]), "twice"),
        ("absent", setting(faults=[]), "absent without three faults in a row"),
        ("absent", setting(left=0, winner=1, places=[2, 1]), "seat 0 is said to be absent"),
        ("resigned", setting(left=None), "left must name a seat"),
        ("resigned", setting(left=2), "left is 2, which is not a seat"),
        ("resigned", setting(winner=1), "winner is 1, but the play gives 0"),
        ("cancelled", setting(winner=0), "winner is 0, but the play gives null"),
    ],
)
async def test_tampering_is_named(ending, tamper, cause):
    record = await recorded("tute-2p-3", ending)
    tamper(record)
    with pytest.raises(ArenaError, match=cause):
        check(record)


async def test_play_cannot_go_on_after_a_bot_has_left():
    scene = Scene("tute-2p-3", [bot_seat(), bot_seat(always_late)])
    await scene.run()
    scene.entries.pop()
    scene.move()
    scene.write("cancelled", 0)
    with pytest.raises(ArenaError, match="seat 1 had already left"):
        verify(record_of(scene.rebuilt()))
