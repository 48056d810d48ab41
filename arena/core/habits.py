"""How the club plays each game: what it offers first, and what it keeps count of."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, cast

from msgspec import Struct

from arena.games import GAMES


class PlayedHand(Struct, frozen=True):
    """One person's hand, in the views of their seat."""

    dealt: Sequence[str]
    view: Any
    """At its end."""
    chosen: Sequence[tuple[str, Any]]
    """Each action that the person took, with the view before it."""
    unaided: bool
    """Nothing in it was played for them."""


class Habits(Struct, frozen=True, kw_only=True):
    first_variant: str
    first_ladder: str
    stands_in: bool
    """Whether in a room the computer takes the seat of somebody who leaves."""
    count: Callable[[Counter[str], Sequence[PlayedHand], bool], None]
    """Adds to the figures a match's hands, given whether the person won it at cards."""
    achievements: Mapping[str, tuple[str, int]]
    """By the name that is stored, a figure and its goal."""


def habits_of(game: str = GAMES[0]) -> Habits:
    return cast(Habits, import_module(f"arena.looks.{game}.habits").HABITS)
