"""The kinds of situation that a bot must be able to answer, and which of them a view is."""

from collections.abc import Callable, Mapping
from importlib import import_module
from random import Random
from typing import Any, cast

from msgspec import Struct

from arena.games import DECK, VARIANTS, Deal, State, View


class Situations(Struct, frozen=True):
    """What the checklist knows of one game. The first two take that game's own view."""

    kind: Callable[[Any], str]
    notable: Callable[[Any], Mapping[str, bool]]
    turns_searched: int
    """Enough play for every kind of turn to come up, as a test holds."""
    weights: Mapping[str, float] = {}
    """How likely a word is beside a card. Hands must last for their later turns to be met."""
    deal: Callable[[State, Random], Deal] = State.shuffled_deal


def situations_of(variant: str) -> Situations:
    module = import_module(f"arena.looks.{VARIANTS[variant].game}.situations")
    return cast(Situations, module.SITUATIONS)


def kinds_of(view: View) -> tuple[str, ...]:
    """The main kind first, and then whatever else is notable."""
    game = situations_of(view.variant)
    words = [f"may say {action}" for action in view.legal_actions if action not in DECK]
    return (game.kind(view), *(kind for kind, holds in game.notable(view).items() if holds), *words)
