"""Environments for reinforcement learning, and the observation that they share with live play.

    from arena.training import decode, encode

    def decide(turn):
        return decode(turn.view, model(encode(turn.view)))

`env` and `gym_env` need the extra `naipes-arena[train]`. The rest needs only NumPy, so a trained
bot runs without it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from arena.errors import ArenaError
from arena.training.encoding import EDITION, Layout, decode, encode, layout_of

if TYPE_CHECKING:
    from arena.training.every_seat import EverySeat
    from arena.training.one_seat import OneSeat
    from arena.training.opponents import Given

__all__ = ["EDITION", "Layout", "decode", "encode", "env", "gym_env", "layout_of"]


def env(variant: str, *, episode: str = "match", render_mode: str | None = None) -> "EverySeat":
    """A PettingZoo AEC environment, with an agent in every seat. An episode may be a `"hand"`."""
    with _needing_the_extra():
        from arena.training.every_seat import EverySeat
    return EverySeat(variant, episode, render_mode)


def gym_env(
    variant: str,
    opponent: "Given",
    *,
    partner: "Given | None" = None,
    episode: str = "match",
    render_mode: str | None = None,
) -> "OneSeat":
    """A Gymnasium environment for one seat.

    `opponent` plays the others, or only the rivals' if there is a `partner`. Each is a house bot's
    name, a `Bot`, a function from a turn to an action, or a Python bot's file or folder.
    """
    with _needing_the_extra():
        from arena.training.one_seat import OneSeat
    return OneSeat(variant, opponent, partner, episode, render_mode)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in ("gymnasium", "pettingzoo"):
            raise
        raise ArenaError(
            f"training needs {error.name}: install naipes-arena[train] from where you took the "
            "arena, or run `pip install gymnasium pettingzoo`"
        ) from None
