"""The numbers that `training` fits, for each number of players."""

from functools import cache
from pathlib import Path

from msgspec import Struct, json

PATH = Path(__file__).with_name("weights.json")


class Weights(Struct, frozen=True):
    """`normal`'s. The first five are in points, and the rest are chances for each rival to come."""

    trump: float
    """What keeping any trump is worth."""
    trump_strength: float
    trump_point: float
    plain_point: float
    lead: float
    """What it costs to take the trick, and so to play first to the next."""
    overtaken: float
    """That a plain card is beaten in its suit, for each card above it."""
    trumped: float
    """That a plain card is trumped, for each point in the trick."""
    overtrumped: float
    rescued: float
    """That a partner who has yet to play takes a trick that was lost."""


class Fitted(Struct, frozen=True):
    normal: Weights
    hoarded: tuple[float, ...]
    """By strength, for trumps and then for plain cards: the logarithm of how much likelier than the
    lowest plain card each is to be in a hand, once a few tricks have gone."""


@cache
def fitted() -> dict[int, Fitted]:
    return json.decode(PATH.read_bytes(), type=dict[int, Fitted])
