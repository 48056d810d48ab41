"""A view as numbers. It is given only a view, so it cannot show what the seat may not know."""

from array import array
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from operator import index as whole_number
from types import MappingProxyType
from typing import Any, SupportsIndex

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.games import DECK, IllegalAction, Variant, View, get_variant
from arena.training.fields import Fields, Writer

EDITION = 1
"""Raised whenever a view of an existing variant would be given other numbers."""

Observation = dict[str, NDArray[Any]]

# `order` counts up to this many actions in a hand.
_LONGEST_HAND = 64
_SHORT_HISTORY = 3
_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)


class Layout(Struct, frozen=True):
    """What the numbers of a variant mean."""

    actions: tuple[str, ...]
    """The card or word of each index."""
    fields: Mapping[str, slice]
    """Where each field is in the observation."""
    size: int


def layout_of(variant: str) -> Layout:
    return _prepared(variant, 0)[0]


def encode(view: View, edition: int = EDITION) -> Observation:
    """The `observation` and `action_mask` that the environments give for this view.

    Name the `edition` that a model learnt from, and it is never fed another.
    """
    if edition != EDITION:
        raise ArenaError(
            f"the model is for edition {edition} of the encoding, and this arena has {EDITION}: "
            "train it again, or install the arena that it was trained with"
        )
    return encoder_of(_checked(view).variant, view.seat)(view)


def decode(view: View, index: SupportsIndex) -> str:
    """The card or word that a model chose. Raises `IllegalAction` if the mask rules it out."""
    action = action_at(layout_of(_checked(view).variant).actions, index)
    if action not in view.legal_actions:
        raise IllegalAction(f"action {index} is {action}, which action_mask rules out")
    return action


def action_at(actions: tuple[str, ...], index: Any) -> str:
    try:
        if (number := whole_number(index)) >= 0:
            return actions[number]
    except (TypeError, IndexError):
        pass
    raise IllegalAction(
        f"an action is a whole number from 0 to {len(actions) - 1}, not {index!r:.40}"
    )


@cache
def encoder_of(variant: str, seat: int) -> Callable[[View], Observation]:
    return _prepared(variant, seat)[1]


def _checked(view: View) -> View:
    if not isinstance(view, View):
        raise ArenaError(f"this takes a view, such as turn.view, not a {type(view).__name__}")
    if view.seat is None:
        raise ArenaError("a spectator's view has no encoding: give the view of a seat")
    return view


@cache
def _prepared(name: str, seat: int) -> tuple[Layout, Callable[[View], Observation]]:
    """All that can be is worked out here, once, since training encodes millions of views."""
    variant: Variant = get_variant(name)
    actions = (*DECK, *variant.new_state().words)
    index = {action: number for number, action in enumerate(actions)}
    fields = Fields(variant, seat)
    cards = fields.each("cards", DECK)
    trick = fields.each("trick", DECK)
    history = fields.each_by_seat("history", actions)
    order = fields.each("order", actions)
    open_cards = fields.each_by_seat("open_cards", DECK)
    first = fields.seats("first")
    leader = fields.seats("leader")
    score = fields.sides("score")
    write_game: Writer = import_module(f"arena.looks.{variant.game}.encoding").writer(fields)

    target, zeros, no_actions = variant.target, array("f", [0.0]) * fields.size, len(actions)
    tick, frombuffer = 1 / _LONGEST_HAND, np.frombuffer
    # The last long history and its numbers. The seat's next view usually only adds to it.
    remembered: tuple[tuple[str, ...], tuple[int, ...], array[float]] = ((), (), zeros)

    def encode_view(view: View) -> Observation:
        nonlocal remembered
        taken, actors = view.actions, view.actors
        begun, begun_by, out = remembered
        number = len(begun)
        if taken[:number] != begun or actors[:number] != begun_by:
            number, out = 0, zeros
        out = out[:]
        for action in taken[number:]:
            out[history[actors[number]][action]] = 1.0
            number += 1
            out[order[action]] = number * tick
        if number > _SHORT_HISTORY:
            remembered = (taken, actors, out[:])

        mask = bytearray(no_actions)
        for action in view.legal_actions:
            mask[index[action]] = 1
        for card in view.cards:
            out[cards[card]] = 1.0
        for card in view.trick:
            out[trick[card]] = 1.0
        if view.open_cards:
            for number, card in enumerate(view.open_cards):
                out[open_cards[view.open_holders[number]][card]] = 1.0
        out[first[view.first]] = out[leader[view.leader]] = 1.0
        for side, points in enumerate(view.score):
            out[score[side]] = points / target
        write_game(view, out)
        return {"observation": frombuffer(out, _FLOAT32), "action_mask": frombuffer(mask, _INT8)}

    return Layout(actions, MappingProxyType(fields.slices), fields.size), encode_view
