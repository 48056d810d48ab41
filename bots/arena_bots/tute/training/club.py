"""Club players on many tables at once: `normal`'s own rules, compiled, with any weights."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import getmembers, isfunction
from typing import Any

import numpy as np

from arena_bots.tute import masks, rules
from arena_bots.tute.rules import Seen, count_cards, merit
from arena_bots.tute.tables import Array, Tables, as_masks
from arena_bots.tute.weights import Weights

RULES = len(Weights._fields)
ILLEGAL = -1000.0

_RECORD = np.dtype([(rule, float) for rule in Weights._fields])
_SCALARS = Seen._fields.index("held")


def merits(tables: Tables, weights: Array) -> Array:
    """By card, table and opinion, for `weights` by table, opinion and rule."""
    players, row, stock = tables.players, tables.position, len(tables.stock)
    hands, shown, lacking = (
        as_masks(np.roll(cards, -row, 0)) for cards in (tables.hands, tables.shown, tables.lacking)
    )
    held, face_up = hands & shown, tables.stock[-1] if stock else -1
    out = as_masks(tables.unplayed) & ~hands[0] & ~(1 << face_up if stock else 0)
    hidden, room = out & ~held.sum(0), np.bitwise_count(hands ^ held).astype(np.int64)
    led = tables.led.argmax(0)
    # The winning card is the one just below those of its suit that would beat it.
    suit = np.where(tables.beaters[0] == 1023, led, 0)
    winning = 10 * suit + 9 - np.bitwise_count(tables.beaters[suit, np.arange(tables.size)])
    scalars = np.broadcast_arrays(
        players,
        40 // players - tables.tricks_left,
        stock,
        face_up,
        np.array(masks.PAIR) @ ~tables.sung,
        row,
        led,
        winning,
        (players == 4) & (tables.taker == row - 2),
        tables.at_stake * (row > 0),
        hands[0],
        out,
        hidden,
    )
    facts = np.vstack((*scalars, held, hidden & ~lacking * (room > 0), room)).T.copy()
    found = np.full((40, *weights.shape[:2]), ILLEGAL)
    opinions = np.ascontiguousarray(weights, float).view(_RECORD).view(np.recarray)[..., 0]
    _compiled()(facts, as_masks(tables.legal()), opinions, np.zeros(40, int), np.zeros(16), found)
    return found


def _weigh(facts: Any, legal: Any, opinions: Any, places: Any, suited: Any, found: Any) -> None:
    for table in range(len(facts)):
        f, players = facts[table], facts[table, 0]
        by_seat = f[_SCALARS:]
        held, possible, room = by_seat, by_seat[players:], by_seat[2 * players :]
        # Compiled code cannot unpack an array into arguments.
        seen = Seen(
            f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], f[10], f[11], f[12],
            held, possible, room, places, suited,
        )  # fmt: skip
        count_cards(seen)
        for card in range(40):
            if legal[table] >> card & 1:
                for at in range(opinions.shape[1]):
                    found[card, table, at] = merit(seen, opinions[table, at], card)


@cache
def _compiled() -> Callable[..., None]:
    """Without Numba the same code runs as Python, far too slowly for training."""
    if not find_spec("numba"):
        return _weigh
    numba, extending = import_module("numba"), import_module("numba.extending")
    # Nothing compiled allocates, so reference counting (_nrt) would only cost time.
    options = {"_nrt": False, "error_model": "numpy"}
    ones = extending.intrinsic(
        lambda _, bits: (bits(bits), lambda _, builder, __, given: builder.ctpop(given[0]))
    )
    extending.overload_method(numba.types.Integer, "bit_count")(lambda n: lambda n: ones(n))
    for _, function in getmembers(rules, isfunction):
        if function.__module__ == rules.__name__:
            extending.register_jitable(**options)(function)
    compiled: Callable[..., None] = numba.njit(**options)(_weigh)
    return compiled
