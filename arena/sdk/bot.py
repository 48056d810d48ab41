"""A bot: its function, and what it says of itself."""

import sys
import traceback
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from arena.errors import ArenaError, Phrase
from arena.games import GAMES, get_variant
from arena.games.catalog import FIRST_GAMES
from arena.protocol.messages import (
    MAX_BATCH,
    MAX_CALLS,
    MAX_NOTE_CHARS,
    Description,
    Move,
    Notice,
    Turn,
    printable,
)
from arena.sdk.advice import Advice

Choice = str | tuple[str, str]
"""An action, or an action and a note that only the bot's owner sees in the replay."""

# Equal to `FIRST_GAMES`, but no claim: the checklist then finds out which of them it plays.
_UNSAID = (*FIRST_GAMES,)


class Bot(Struct, frozen=True):
    decide: Callable[[Turn], Choice | Awaitable[Choice]]
    """A plain or an async function."""
    name: str = ""
    version: str = ""
    owner: str = ""
    """The account that may submit this bot to a site."""
    variants: Sequence[str] = _UNSAID
    """Variant names. A bare game means all of it, but for variants that `must_be_named`."""
    max_batch: int = 1
    """How many turns may come in one call. They share one deadline, so raise it only if quick."""
    max_calls: int = 1
    """How many calls may be in flight. Above 1, a plain function runs on several threads."""
    notify: Callable[[Notice], Awaitable[None] | None] | None = None
    """Hears of each hand's end, each match's end, and the bot's own faults."""
    instant: bool = False
    """For a plugin that answers in well under a millisecond: the arena may call it directly."""
    advise: Callable[[Turn], Advice] | None = None
    """A plain function that explains a choice. The coach in a replay calls that of `hard`."""
    recalls: bool = False
    """Asks for each turn's `earlier` hands, so that it can study its rivals and keep nothing."""

    def __post_init__(self) -> None:
        if not callable(self.decide):
            raise ArenaError("a Bot's first argument is its function from a turn to an action")
        for field in ("notify", "advise"):
            if (value := getattr(self, field)) is not None and not callable(value):
                raise ArenaError(f"a Bot's {field} must be a function, not {value!r:.40}")
        for field, limit in (("max_batch", MAX_BATCH), ("max_calls", MAX_CALLS)):
            if not isinstance(value := getattr(self, field), int) or not 1 <= value <= limit:
                raise ArenaError(
                    f"a Bot's {field} must be a whole number from 1 to {limit}, not {value!r:.40}"
                )
        for field in ("name", "owner"):
            if not isinstance(value := getattr(self, field), str):
                raise ArenaError(f"a Bot's {field} must be text, not {value!r:.40}")
        for name in self.description.variants:
            if name not in GAMES:
                get_variant(name)

    @property
    def description(self) -> Description:
        variants = (self.variants,) if isinstance(self.variants, str) else tuple(self.variants)
        if self.variants is _UNSAID:
            variants = ()
        limits = self.max_batch, self.max_calls
        return Description(
            self.name, str(self.version), self.owner, variants, *limits, bool(self.recalls)
        )


def move_from(turn: Turn, choice: Any) -> Move:
    """What the function returned, as a move."""
    if isinstance(choice, Move):
        return choice
    if isinstance(choice, str):
        return Move(turn.turn_id, printable(choice, MAX_NOTE_CHARS))
    if isinstance(choice, tuple) and len(choice) == 2 and isinstance(choice[0], str):
        action, note = (printable(str(part), MAX_NOTE_CHARS) for part in choice)
        return Move(turn.turn_id, action, note)
    error = Phrase(
        "the function returned %(text)s, not an action or (action, note)", text=f"{choice!r:.60}"
    )
    return Move(turn.turn_id, error=printable(error, MAX_NOTE_CHARS))


def report(error: BaseException) -> str:
    """Show the author the traceback, from their own code down, and sum it up in a line."""
    own_frames = error.__traceback__.tb_next if error.__traceback__ else None
    traceback.print_exception(type(error), error, own_frames, file=sys.stderr)
    frames = traceback.extract_tb(own_frames)
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return printable(f"{type(error).__name__}: {str(error)[:120]}{place}", MAX_NOTE_CHARS)


def answer(bot: Bot, turn: Turn) -> Move:
    """Put a turn to a plain function."""
    try:
        return move_from(turn, bot.decide(turn))
    except (Exception, SystemExit) as error:
        return Move(turn.turn_id, error=report(error))
