"""A match is its log: everything about it is rebuilt from its seed and its entries."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Literal, get_args

from msgspec import Struct

from arena.games import RULES, Deal, State, Variant
from arena.protocol.messages import Ending, FaultReason, Turn
from arena.referee.dealing import deal_for

DEFAULTS_TO_LEAVE = 3

_LUCK_BITS = 53
_LUCK_STRIDE = 0x13C6EF372FE94F

LeftBy = Literal["resigned", "absent"]
EntryKind = Literal[
    "action", "resigned", "absent", "takeover", "return", "cancelled", "time", "slow", "more-time"
]
"""`time` calls time on the match. So does `slow`, naming a seat whose side cannot win by it."""

_KINDS, _FAULTS = frozenset(get_args(EntryKind)), frozenset((None, *get_args(FaultReason)))
_id_of = attrgetter("id")


def new_id() -> str:
    """A public id: too long to guess, and owing nothing to any seed."""
    return secrets.token_hex(8)


def new_luck() -> int:
    return secrets.randbits(_LUCK_BITS)


class Player(Struct, frozen=True, kw_only=True):
    """Who sits in a seat."""

    id: str
    name: str
    kind: Literal["bot", "person"] = "bot"
    version: str | None = None
    luck: int = 0
    """What the seat's `Turn.luck` is drawn from. It is secret until the match is over."""


class Entry(Struct, frozen=True):
    """One line of the log. Numbers run from 1 with no gaps."""

    number: int
    kind: EntryKind
    seat: int
    at_ms: int
    action: str | None = None
    took_ms: int | None = None
    fault: FaultReason | None = None
    note: str | None = None
    """The bot's note, or the cause of its fault. For its owner alone."""


class Outcome(Struct, frozen=True):
    ended: Ending
    score: tuple[int, ...]
    winner: int | None
    places: tuple[int, ...]
    """Each side's place from 1. Empty for a cancelled match."""
    left: int | None = None
    left_by: LeftBy | None = None


class TimeCall(Struct, frozen=True):
    """Its round's clock has run out. The first hand to end with one side ahead ends the match,
    unless that is the slow side: then it is played to its target, so that stalling gains nothing.
    """

    hand: int
    action: int
    slow_side: int | None


def leader_of(score: Sequence[int]) -> int | None:
    return score.index(max(score)) if score.count(max(score)) == 1 else None


def outcome_of(
    state: State, ended: Ending, left: int | None = None, left_by: LeftBy | None = None
) -> Outcome:
    score = state.score
    if ended == "cancelled":
        return Outcome(ended, score, None, ())
    if left is None:
        places = tuple(1 + sum(other > own for other in score) for own in score)
    else:
        loser = state.variant.side_of(left)
        places = tuple(len(score) if side == loser else 1 for side in range(len(score)))
    winner = places.index(1) if places.count(1) == 1 else None
    return Outcome(ended, score, winner, places, left, left_by)


def turn_for(state: State, match_id: str, players: Sequence[Player], time_left_ms: int) -> Turn:
    """The request to the seat that is to act. The same state always gives the same request."""
    assert state.to_act is not None
    view = state.view(state.to_act)
    hand, action = view.hand, len(view.actions)
    return Turn(
        turn_id=f"{match_id}:{hand}:{action}",
        match_id=match_id,
        view=view,
        players=tuple(map(_id_of, players)),
        time_left_ms=time_left_ms,
        luck=(players[state.to_act].luck + (hand * 64 + action) * _LUCK_STRIDE) % 2**_LUCK_BITS,
        rules=RULES,
    )


class Match:
    """It holds the seed and every card, so only its views may leave until it has an outcome."""

    def __init__(
        self,
        id: str,
        variant: Variant,
        seed: bytes,
        players: Sequence[Player],
        entries: Iterable[Entry] = (),
    ) -> None:
        self.id = id
        self.variant = variant
        self.seed = seed
        self.players = tuple(players)
        self.state = variant.new_state()
        self.entries: list[Entry] = []
        self.deals: list[tuple[Deal, int]] = []
        """Each deal, with how many entries came before it."""
        self.scores: list[tuple[int, ...]] = []
        """The score before each deal."""
        self.outcome: Outcome | None = None
        self.taken_over: set[int] = set()
        self.defaults: dict[int, list[Entry]] = {}
        """By seat, the default actions played for it since it last moved."""
        self.time_call: TimeCall | None = None
        self.time_called_ms = 0
        self.is_played_out = False
        """Time was called, and the slow side was ahead."""
        self.last_action_ms = 0
        self.dealt_ms = 0
        """When the hand in play was dealt; 0 for the first."""
        self._deal()
        for entry in entries:
            self.apply(entry)

    @property
    def next_number(self) -> int:
        return len(self.entries) + 1

    def entries_by_hand(self) -> list[list[Entry]]:
        starts = [start for _, start in self.deals]
        return [self.entries[start:end] for start, end in pairwise([*starts, len(self.entries)])]

    def apply(
        self, entry: Entry, before_deal: Callable[[State], None] | None = None
    ) -> State | None:
        """Take the next entry. If it ends a hand and another is dealt, returns the one it ended.

        `before_deal` is shown that hand instead, which spares the copy.
        """
        if entry.number != len(self.entries) + 1 or self.outcome is not None:
            raise ValueError(f"entry {entry.number} does not continue the log of match {self.id}")
        is_seat = 0 <= entry.seat < len(self.players)
        if entry.kind not in _KINDS or entry.fault not in _FAULTS or not is_seat:
            raise ValueError(f"entry {entry.number} has an unknown kind, seat or fault")
        is_deal_due = False
        if entry.kind == "action":
            is_deal_due = self._act(entry)
        elif entry.kind == "takeover":
            self.taken_over.add(entry.seat)
            self.defaults.pop(entry.seat, None)
        elif entry.kind == "return":
            # Coming back to a seat that one still holds is no move, and resets nothing.
            if entry.seat in self.taken_over:
                self.taken_over.remove(entry.seat)
                self.defaults.pop(entry.seat, None)
        elif entry.kind in ("time", "slow"):
            slow_side = self.variant.side_of(entry.seat) if entry.kind == "slow" else None
            self.time_call = TimeCall(self.state.hand, len(self.state.actions), slow_side)
            self.time_called_ms, self.is_played_out = entry.at_ms, False
        elif entry.kind == "more-time":
            self.time_call, self.is_played_out = None, False
        elif entry.kind == "cancelled":
            self.outcome = outcome_of(self.state, "cancelled")
        else:
            self.outcome = outcome_of(self.state, "left", entry.seat, entry.kind)
        self.entries.append(entry)
        if not is_deal_due:
            return None
        ended_hand = self.state.copy() if before_deal is None else before_deal(self.state)
        self.dealt_ms = entry.at_ms
        self._deal()
        return ended_hand

    def _act(self, entry: Entry) -> bool:
        """Whether another hand is to be dealt."""
        state = self.state
        if entry.seat != state.to_act or entry.action is None:
            raise ValueError(f"entry {entry.number} of match {self.id} is out of turn")
        state.apply(entry.action)
        self.last_action_ms = entry.at_ms
        if entry.fault is None:
            self.defaults.pop(entry.seat, None)
        else:
            self.defaults.setdefault(entry.seat, []).append(entry)
        if state.winner is not None:
            self.outcome = outcome_of(state, "played")
        elif state.to_act is None:
            self._judge_on_time()
            return self.outcome is None
        return False

    def _judge_on_time(self) -> None:
        leader = leader_of(self.state.score)
        if self.time_call is None or self.is_played_out or leader is None:
            return
        if leader == self.time_call.slow_side:
            self.is_played_out = True
        else:
            self.outcome = outcome_of(self.state, "time")

    def _deal(self) -> None:
        deal = deal_for(self.seed, self.variant, len(self.deals))
        self.deals.append((deal, len(self.entries)))
        self.scores.append(self.state.score)
        self.state.deal(deal)
        if self.state.winner is not None:
            self.outcome = outcome_of(self.state, "played")
