"""Checking a record with nothing but itself: its deals, its play, faults, result and luck."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from msgspec import UNSET

from arena.errors import ArenaError
from arena.games import Deal, State, Variant, get_variant, normal_action
from arena.referee.dealing import deal_for, seed_hash
from arena.referee.luck import LUCK_EDITION, record_luck
from arena.referee.match import DEFAULTS_TO_LEAVE, leader_of, outcome_of
from arena.referee.positions import final_state, steps
from arena.referee.records import Record, RecordedNote, RecordedTakeover


def verify(record: Record) -> None:
    """Raises `ArenaError` naming the first thing that is wrong."""
    variant = get_variant(record.variant)
    if not len(record.seats) == len(record.players) == variant.players:
        raise ArenaError(f"seats and players must each list {variant.players} seats")
    if any(record.start or ()):
        raise ArenaError("a record is a whole match, so its start must be zeros")
    if not record.hands:
        raise ArenaError("a record holds at least one hand")
    # Deals first: a changed card would otherwise be reported as an illegal play.
    _check_deals(record, variant)
    _check_result(record, final_state(record))
    _check_time(record, variant)
    _check_faults(record)
    _check_places_named(record, "note", record.notes or ())
    _check_places_named(record, "takeover", record.takeovers or ())
    _check_luck(record)


def _check_deals(record: Record, variant: Variant) -> None:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", record.seed):
        raise ArenaError("seed must be 64 hexadecimal digits")
    seed = bytes.fromhex(record.seed)
    if seed_hash(seed) != record.seed_hash.lower():
        raise ArenaError("seed_hash is not the hash of the seed")
    for number, hand in enumerate(record.hands):
        if _as_dealt(hand.deal()) != _as_dealt(deal_for(seed, variant, number)):
            raise ArenaError(f"hand {number}: this is not the deal that the seed gives")


def _as_dealt(deal: Deal) -> object:
    """A deal without the order of each seat's cards, which means nothing."""
    return deal.first, [set(cards) for cards in deal.cards], deal.shown, list(deal.stock)


def _check_result(record: Record, state: State) -> None:
    if record.ended == "played" and state.winner is None:
        raise ArenaError("ended is 'played', but no side has reached the target")
    if record.ended != "played" and state.winner is not None:
        raise ArenaError(f"ended is {record.ended!r}, but the match was played to the target")
    if (record.ended == "left") != (record.left is not None):
        raise ArenaError("left must name a seat when ended is 'left', and only then")
    if record.left is not None and not 0 <= record.left < state.variant.players:
        raise ArenaError(f"left is {record.left}, which is not a seat")
    if record.left_by is not None and record.left is None:
        raise ArenaError(f"left_by is {record.left_by!r}, but no seat left")
    if record.set_aside and record.ended != "cancelled":
        raise ArenaError(f"set_aside is true, but ended is {record.ended!r}")
    due = outcome_of(state, record.ended, record.left)
    for field, claimed, played in (
        ("score", record.score, list(due.score)),
        ("winner", record.winner, due.winner),
        ("places", record.places, list(due.places)),
    ):
        if claimed != played:
            raise ArenaError(
                f"{field} is {json.dumps(claimed):.40}, but the play gives {json.dumps(played)}"
            )


def _check_time(record: Record, variant: Variant) -> None:
    last_hand = None
    if call := record.time_called:
        if call.slow_side not in (None, *range(variant.sides)):
            raise ArenaError(f"time_called names side {call.slow_side}, which is not a side")
        _check_place(record, "time_called", call.hand, call.action)
        for state in steps(record):
            leader = leader_of(state.score)
            if state.hand >= call.hand and state.to_act is None and leader is not None:
                if state.winner is None and leader != call.slow_side:
                    last_hand = state.hand
                break
    if last_hand is None and record.ended == "time":
        raise ArenaError("ended is 'time', but no call of time ends the match")
    if last_hand is not None and (record.ended, len(record.hands) - 1) != ("time", last_hand):
        raise ArenaError(f"time was called, so the match ended on time with hand {last_hand}")


def _check_faults(record: Record) -> None:
    faults = {(fault.hand, fault.action): fault for fault in record.faults}
    if len(faults) != len(record.faults):
        raise ArenaError("faults lists one action twice")
    in_a_row: Counter[int] = Counter()
    for state in steps(record):
        hand, index, seat = state.hand, len(state.actions), state.to_act
        actions = record.hands[hand].actions
        if seat is None or index == len(actions):
            continue
        for other, count in in_a_row.items():
            if count >= DEFAULTS_TO_LEAVE and record.players[other].kind == "bot":
                raise ArenaError(f"hand {hand}, action {index}: seat {other} had already left")
        fault = faults.pop((hand, index), None)
        in_a_row[seat] = in_a_row[seat] + 1 if fault else 0
        if fault and (fault.seat, normal_action(actions[index])) != (seat, state.default_action()):
            raise ArenaError(
                f"hand {hand}, action {index}: a fault here means that "
                f"{state.default_action()} was played for seat {seat}"
            )
    for hand, index in faults:
        raise ArenaError(f"a fault names hand {hand}, action {index}, which was never played")
    if record.left_by == "absent" and in_a_row[record.left or 0] < DEFAULTS_TO_LEAVE:
        raise ArenaError(f"seat {record.left} is said to be absent without three faults in a row")


def _check_luck(record: Record) -> None:
    if record.deal_luck is UNSET:
        return
    if record.luck_edition not in (UNSET, LUCK_EDITION):
        raise ArenaError(
            f"unknown luck_edition {record.luck_edition!r:.20}: this version knows {LUCK_EDITION}"
        )
    if record.deal_luck != (due := record_luck(record)):
        raise ArenaError(
            f"deal_luck is {json.dumps(record.deal_luck):.60}, but the cards give {json.dumps(due)}"
        )


def _check_places_named(
    record: Record, kind: str, marks: Iterable[RecordedNote | RecordedTakeover]
) -> None:
    for mark in marks:
        if not 0 <= mark.seat < len(record.seats):
            raise ArenaError(f"a {kind} names seat {mark.seat}, which is not a seat")
        _check_place(record, f"a {kind}", mark.hand, mark.action)


def _check_place(record: Record, what: str, hand: int, action: int) -> None:
    # It may follow the last action played.
    if not (0 <= hand < len(record.hands) and 0 <= action <= len(record.hands[hand].actions)):
        raise ArenaError(f"{what} names hand {hand}, action {action}, which was never played")
