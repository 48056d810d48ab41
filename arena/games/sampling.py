"""Guessing the hidden cards: a full state that fits all that a seat has seen."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from importlib import import_module
from random import Random

from arena.errors import ArenaError
from arena.games.catalog import get_variant
from arena.games.contract import Deal, State, View

_Draw = Callable[[Random], Deal]


def sample_state(view: View, rng: Random) -> State:
    """A state to search from, whose view for `view.seat` equals `view`.

    Every deal that the rules allow is equally likely. What the others chose to do is no evidence:
    a seat that kept quiet may be given a cante. Raises `ArenaError` for a view that no deal fits.
    """
    if view.hand < 0:
        return get_variant(view.variant).new_state(view.score)
    draw, start = _prepared(view)
    return _replay(view, start, draw(rng))


@lru_cache(maxsize=64)
def _prepared(view: View) -> tuple[_Draw, tuple[int, ...]]:
    """A search asks about one view hundreds of times, so the reasoning is done once."""
    sampling = import_module(f"arena.games.{get_variant(view.variant).game}.sampling")
    try:
        draw, scored = sampling.Deals(view).draw, sampling.scored_in_hand(view)
        deal = draw(Random(0))
    except (LookupError, ValueError):
        pass
    else:
        for start in _scores_before(view, scored):
            try:
                if _replay(view, start, deal).view(view.seat) == view:
                    return draw, start
            except ArenaError:
                continue
    raise ArenaError(f"no deal of {view.variant} fits this view")


def _scores_before(view: View, scored: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """What the score may have been at the deal. A winner's stops at the target, so it is open."""
    start = [now - gained for now, gained in zip(view.score, scored, strict=True)]
    if view.winner is None:
        yield tuple(start)
        return
    for score in range(view.score[view.winner]):
        start[view.winner] = score
        yield tuple(start)


def _replay(view: View, start: Sequence[int], deal: Deal) -> State:
    state = get_variant(view.variant)._state_before(view, start)
    state.deal(deal)
    state.hand = view.hand
    for action in view.actions:
        state.apply(action)
    return state
