"""What the arena and a bot say to each other, as plain values. Importing this loads no gRPC."""

from functools import cached_property
from random import Random
from typing import Literal

from msgspec import Struct

from arena.games import RULES, Variant, View
from arena.games.catalog import FIRST_GAMES

SECRET_METADATA = "x-arena-secret"
_MAX_CLAIMS_CHARS = 200
MAX_REPLY_BYTES = 256 * 1024
MAX_BATCH = 256
MAX_CALLS = 64
MAX_LABEL_CHARS = 64
MAX_NOTE_CHARS = 200

FaultReason = Literal["late", "illegal", "unreachable", "error"]
Ending = Literal["played", "time", "left", "cancelled"]


def printable(text: str, limit: int) -> str:
    """A bot's text made safe to store and to print: one line, no control characters, cut short."""
    text = text[:limit]
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


class Description(Struct, frozen=True):
    name: str = ""
    version: str = ""
    owner: str = ""
    variants: tuple[str, ...] = ()
    max_batch: int = 1
    max_calls: int = 1
    recalls: bool = False

    def plays(self, variant: Variant) -> bool:
        """No bot is taken to play what did not exist when its claim was first possible."""
        claims = self.variants or FIRST_GAMES
        return variant.name in claims or (variant.game in claims and not variant.must_be_named)

    def why_not(self, variant: Variant) -> str:
        """Of a variant that it does not play. The bot is the subject."""
        claims = printable(", ".join(self.variants or FIRST_GAMES), _MAX_CLAIMS_CHARS)
        if Description().plays(variant):
            return f"plays {claims}, not {variant.name}"
        name = variant.name if variant.must_be_named else variant.game
        return f'plays {claims}, not {variant.name}: if it can, add "{name}" to its variants'


class Turn(Struct, frozen=True, kw_only=True, dict=True):
    """A request for one action. `view` is its game's own, such as a `TrucoView`."""

    turn_id: str
    match_id: str
    view: View
    players: tuple[str, ...]
    """The stable id of each seat's player."""
    time_left_ms: int
    luck: int
    rules: int = RULES
    earlier: tuple[View, ...] = ()
    """The seat's last view of each finished hand of the match, for a bot that `recalls`."""

    @cached_property
    def rng(self) -> Random:
        """Make random choices with this, and a rebuilt turn gets the same answer."""
        return Random(self.luck)

    @property
    def variant(self) -> str:
        return self.view.variant

    @property
    def seat(self) -> int:
        assert self.view.seat is not None
        return self.view.seat

    @property
    def cards(self) -> tuple[str, ...]:
        return self.view.cards

    @property
    def legal_actions(self) -> tuple[str, ...]:
        return self.view.legal_actions

    @property
    def score(self) -> tuple[int, ...]:
        return self.view.score


class Move(Struct, frozen=True):
    turn_id: str
    action: str = ""
    note: str = ""
    error: str = ""


class HandEnd(Struct, frozen=True):
    match_id: str
    seat: int
    view: View


class MatchEnd(Struct, frozen=True):
    match_id: str
    seat: int
    ended: Ending
    score: tuple[int, ...]
    winner: int | None
    places: tuple[int, ...]
    left: int | None


class Fault(Struct, frozen=True):
    """One of the bot's own turns went wrong, and `played` was played for it."""

    match_id: str
    seat: int
    turn_id: str
    reason: FaultReason
    detail: str
    played: str


Notice = HandEnd | MatchEnd | Fault
