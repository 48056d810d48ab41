"""What a bot's report knows of one game."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, cast

from msgspec import Struct

from arena.errors import Phrase
from arena.games import get_variant


class Heading(Struct, frozen=True):
    label: Phrase
    parts: Mapping[str, Phrase]
    """Ways for points to change hands, by names that the API shows."""


class Ledger(Struct, frozen=True, kw_only=True):
    """The functions take that game's own view, from a seat of the bot's."""

    unit: Phrase
    """A sentence that says which points are counted."""
    headings: Mapping[str, Heading]
    split: Callable[[Any, int, int], Mapping[str, int]]
    """From the view just after a side has scored, the side and its points: where they belong."""
    choices: Mapping[str, Phrase]
    chosen: Callable[[Any, str], Mapping[str, bool]]
    """For each of `choices` that is open at this turn, whether the action takes it."""
    matches: int
    """How many make a report: as many as `hard` can play again in under a minute."""
    one_turn_in: int = 1
    """Choices are counted at a sample of turns, if `hard` is slow at this game."""


def ledger_of(variant: str) -> Ledger:
    return cast(Ledger, import_module(f"arena.looks.{get_variant(variant).game}.ledger").LEDGER)
