"""The record of a finished match: the replay, the export and the bug report."""

from collections.abc import Container
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from arena.protocol.messages import Ending, FaultReason
from arena.referee.dealing import seed_hash
from arena.referee.luck import LUCK_EDITION, match_luck
from arena.referee.match import LeftBy, Match, TimeCall
from arena.referee.positions import Hand, Position


class RecordedPlayer(Struct):
    id: str
    version: str | None = None
    kind: Literal["bot", "person"] | None = None
    luck: int = 0
    entrant: str | UnsetType = UNSET
    """In a league, its side's name in the standings, unless that is just its players'."""


class RecordedFault(Struct):
    hand: int
    action: int
    seat: int
    reason: FaultReason


class RecordedNote(Struct):
    """A bot's note on an action, or the cause of its fault there."""

    hand: int
    action: int
    seat: int
    text: str


class RecordedTakeover(Struct):
    """From this action on, the computer plays the seat; with `returned`, its person does again."""

    hand: int
    action: int
    seat: int
    returned: bool


class Record(Position, kw_only=True):
    id: str
    seats: list[str]
    players: list[RecordedPlayer]
    score: list[int]
    winner: int | None
    places: list[int]
    ended: Ending
    left: int | None = None
    left_by: LeftBy | None = None
    time_called: TimeCall | UnsetType = UNSET
    set_aside: bool | UnsetType = UNSET
    """It was cancelled because it could not be resumed, and holds what could be replayed."""
    overruled: bool | UnsetType = UNSET
    """A ruling has taken it out of its league's standings."""
    stage: int | UnsetType = UNSET
    """In a league, its fixture's stage, and its `round` within that. Both count from 1."""
    round: int | UnsetType = UNSET
    deal_luck: list[float] | UnsetType = UNSET
    """By side, what the cards did to its chance of winning, by the estimate of `luck_edition`."""
    luck_edition: int | UnsetType = UNSET
    seed: str
    seed_hash: str
    faults: list[RecordedFault]
    takeovers: list[RecordedTakeover] | UnsetType = UNSET
    notes: list[RecordedNote] | UnsetType = UNSET
    turn_seconds: float | None = None
    """The time that bots had for a turn."""
    started_at: datetime | UnsetType = UNSET
    finished_at: datetime | UnsetType = UNSET


def record_of(
    match: Match, turn_seconds: float | None = None, notes_of: Container[int] = ()
) -> Record:
    """It shows every card and the seed, so a match in play has none.

    Notes are private: only those of the seats in `notes_of` are included.
    """
    outcome = match.outcome
    if outcome is None:
        raise ValueError(f"match {match.id} is still being played, so it has no record")
    hands, faults, notes, takeovers = [], [], [], []
    for number, entries in enumerate(match.entries_by_hand()):
        hand = Hand.of(match.deals[number][0])
        hands.append(hand)
        for entry in entries:
            place = number, len(hand.actions), entry.seat
            if entry.fault is not None:
                faults.append(RecordedFault(*place, entry.fault))
            if entry.note is not None and entry.seat in notes_of:
                notes.append(RecordedNote(*place, entry.note))
            if entry.kind in ("takeover", "return"):
                takeovers.append(RecordedTakeover(*place, entry.kind == "return"))
            if entry.action is not None:
                hand.actions.append(entry.action)
    return Record(
        id=match.id,
        variant=match.variant.name,
        start=[0] * match.variant.sides,
        hands=hands,
        seats=[player.name for player in match.players],
        players=[RecordedPlayer(p.id, p.version, p.kind, p.luck) for p in match.players],
        score=list(outcome.score),
        winner=outcome.winner,
        places=list(outcome.places),
        ended=outcome.ended,
        left=outcome.left,
        left_by=outcome.left_by,
        time_called=match.time_call or UNSET,
        deal_luck=match_luck(match),
        luck_edition=LUCK_EDITION,
        seed=match.seed.hex(),
        seed_hash=seed_hash(match.seed),
        faults=faults,
        takeovers=takeovers or UNSET,
        notes=notes or UNSET,
        turn_seconds=turn_seconds,
    )


def record_line(record: Record) -> bytes:
    """The record as a line of a JSON Lines file."""
    return msgspec.json.encode(record) + b"\n"
