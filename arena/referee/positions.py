"""Positions: reading them, playing them through, and the verdict on where they stand."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

import msgspec
from msgspec import UNSET, Struct, UnsetType

from arena.errors import ArenaError
from arena.games import RULES, BadDeal, Deal, IllegalAction, State, new_match, normal_action
from arena.textfiles import MAX_FILE_BYTES

FORMAT = 1


class Hand(Struct, kw_only=True):
    first: int
    cards: list[list[str]]
    shown: str | UnsetType | None = UNSET
    stock: list[str] | UnsetType | None = UNSET
    actions: list[str] = []

    @classmethod
    def of(cls, deal: Deal, actions: Iterable[str] = ()) -> "Hand":
        return cls(
            first=deal.first,
            cards=[list(cards) for cards in deal.cards],
            shown=deal.shown or UNSET,
            stock=list(deal.stock) or UNSET,
            actions=list(actions),
        )

    def deal(self) -> Deal:
        return Deal(
            first=self.first,
            cards=[[normal_action(card) for card in cards] for cards in self.cards],
            shown=normal_action(self.shown) if self.shown else None,
            stock=[normal_action(card) for card in self.stock or ()],
        )


class Position(Struct, kw_only=True):
    format: int = FORMAT
    variant: str
    rules: int = RULES
    start: list[int] | None = None
    hands: list[Hand]


class Verdict(Struct):
    to_act: int | None
    legal: tuple[str, ...]
    default: str | None
    score: tuple[int, ...]
    winner: int | None
    points: tuple[int, ...] | UnsetType = UNSET


class IllegalPlay(ArenaError):
    """An action of a position breaks a rule. `hand` and `action` count from 0."""

    def __init__(self, rule: str, hand: int, action: int) -> None:
        super().__init__(f"hand {hand}, action {action}: {rule}")
        self.hand = hand
        self.action = action


class _Editions(Struct):
    format: Any = FORMAT
    rules: Any = RULES


P = TypeVar("P", bound=Position)


def parse(text: str | bytes, kind: type[P], called: str = "") -> P:
    """Read one position or record. Unknown fields are ignored, and unknown editions refused."""
    try:
        # Editions first: a later format may have changed the other fields.
        editions = msgspec.json.decode(text, type=_Editions)
        if editions.format != FORMAT:
            raise ArenaError(f"unknown format {editions.format!r:.20}: this version reads {FORMAT}")
        if editions.rules != RULES:
            raise ArenaError(f"unknown rules {editions.rules!r:.20}: this version knows {RULES}")
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise ArenaError(f"not a {called or kind.__name__.lower()}: {error}") from None
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise ArenaError(f"not one JSON object on one line: {error}") from None


def documents(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The JSON texts of a file with their line numbers, skipping blank lines.

    A file that is one object or list, laid out as an editor or a browser saves it, is read too.
    """
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    opening = next(numbered, None)
    if opening is None:
        return
    numbered_all: Iterable[tuple[int, str]] = chain([opening], numbered)
    # Only a line that promises more is read past, since a pipe may be waiting for its verdict.
    head = opening[1].strip()
    if head.startswith("[{") or (head.startswith(("{", "[")) and head.endswith(("{", "[", ","))):
        held = _first_lines(numbered_all)
        numbered_all = chain(held, numbered)
        whole = "\n".join(line for _, line in held)
        try:
            value = msgspec.json.decode(whole)
        except (msgspec.DecodeError, RecursionError):
            pass
        else:
            items = value if isinstance(value, list) else [value]
            texts = ((opening[0], msgspec.json.encode(item).decode()) for item in items)
            numbered_all = chain(texts, numbered)
    yield from numbered_all


def _first_lines(numbered: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    """As many as one laid-out document may fill."""
    held, size = [], 0
    for number, line in numbered:
        held.append((number, line))
        if (size := size + len(line)) > MAX_FILE_BYTES:
            break
    return held


def steps(position: Position) -> Iterator[State]:
    """The state after each deal and each action. It is one object, moved on: copy it to keep it."""
    state = new_match(position.variant, position.start)
    for hand_number, hand in enumerate(position.hands):
        try:
            state.deal(hand.deal())
        except BadDeal as error:
            raise BadDeal(f"hand {hand_number}: {error}") from None
        yield state
        for action_number, action in enumerate(hand.actions):
            try:
                state.apply(action)
            except IllegalAction as error:
                raise IllegalPlay(str(error), hand_number, action_number) from None
            yield state


def final_state(position: Position) -> State:
    states = list(steps(position))
    return states[-1] if states else new_match(position.variant, position.start)


def judge(position: Position) -> Verdict:
    state = final_state(position)
    return Verdict(
        to_act=state.to_act,
        legal=state.legal_actions(),
        default=state.default_action(),
        score=state.score,
        winner=state.winner,
        points=state.points or UNSET,
    )
