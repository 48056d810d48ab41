"""What the site asks of each game. The answers are in `arena.looks`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from msgspec import Struct

from arena.games import get_variant
from arena.site.names import Names
from arena.workshop.reviewing import Explainer, Mistake

FOLDER = Path(__file__).parents[1] / "looks"


class Tally(Struct, frozen=True):
    """How the points of a finished hand add up."""

    parts: Mapping[str, Sequence[int]]
    """By heading, each side's points. Empty if they are all of one kind."""
    totals: Sequence[int]
    note: str = ""
    """Why the hand went as it did, if the totals do not say."""


class Question(Struct, frozen=True):
    """What is asked before a move that nobody should make by accident."""

    text: str
    yes: str


class Call(Struct, frozen=True):
    """The button for a word."""

    action: str
    label: str
    hint: str
    key: str
    is_declaration: bool = False
    """It stays on offer while a question is asked."""
    is_side_bet: bool = False


class Looks(Struct, frozen=True, kw_only=True):
    """The functions take that game's own view, or its own variant."""

    terms: Callable[[Any], list[str]]
    """What a variant is played to, and its options."""
    examples: ModuleType
    """For its rules page."""
    narrate_deal: Callable[[Any, Names], Iterable[str]]
    narrate_action: Callable[[Any, Any, Names], Iterable[str]]
    """From the views before and after: all but which card was played, and who won the match."""
    word_name: Callable[[str], str]
    card_order: Callable[[str], Any]
    keeps_tricks: bool
    """Whether played cards stay on the table for the whole hand."""
    speech: Callable[[Any], Mapping[int, str]]
    """What each seat has just said."""
    marks: Callable[[Any], Sequence[tuple[int, str]]]
    """What seats have declared in this hand, as (seat, text)."""
    calls: Callable[[Any], Sequence[tuple[int, str]]]
    """All that was called or sung in a finished hand, in order, as (seat, text)."""
    button: Callable[[Any, str], Call]
    questions: Callable[[Any], Mapping[str, Question]]
    """By action."""
    duty: Callable[[Any], str]
    """Why some of the player's cards cannot be played now."""
    why_costly: Explainer
    """The coach's sentences, to the player who made it."""
    contests: Callable[[Any], Sequence[tuple[Any, int]]] = lambda view: [(view, view.players)]
    """The parts of a hand that have tricks of their own: a view of each, and a trick's size."""
    mano: Callable[[Any], int] = lambda view: view.first
    has_side_bets: bool = False
    """If so, a row is kept for their buttons."""
    awaited: Callable[[Any, Names, bool], tuple[str, str] | None] = lambda view, names, mine: None
    """The call that waits for an answer, and its terms, given whether the reader is to answer."""
    confided: Callable[[Any], Mapping[int, Sequence[str]]] = lambda view: {}
    """By seat, whole hands that a rule shows to this viewer and not to all."""
    tally: Callable[[Any], Tally] | None = None
    """For a game whose hands are won on points."""
    drawings: Mapping[str, Callable[..., object]] = {}
    """Functions for its table's template."""


@cache
def looks_of(variant: str) -> Looks:
    return cast(Looks, import_module(f"arena.looks.{get_variant(variant).game}.site").LOOKS)


def why_costly(mistake: Mistake) -> Sequence[str]:
    return looks_of(mistake.view.variant).why_costly(mistake)
