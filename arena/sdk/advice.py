"""What a bot would do with a turn, and what it thinks of the other actions."""

from msgspec import Struct


class Option(Struct, frozen=True):
    """A legal action as a bot sees it. A figure that the bot does not have is None."""

    action: str
    chance: float | None = None
    """How often the bot takes this action here, from 0 to 1."""
    value: float | None = None
    """Its estimated chance of winning after this action: the match in Truco, or else the hand."""


class Advice(Struct, frozen=True):
    action: str
    """What the bot plays with this turn's `rng`."""
    options: tuple[Option, ...]
