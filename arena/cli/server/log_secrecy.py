"""Keeping secrets and unshown cards out of the log, whoever wrote the line.

An operator may also be a player, and logs are sent to other people's machines.
"""

import re
import textwrap
import traceback

from sqlalchemy.exc import StatementError

from arena.errors import ArenaError, StorageError
from arena.games import BadDeal, IllegalAction

# Their texts name places and causes. Any other's may quote a value: a key, a row or a hand.
_TOLD = (ArenaError, StorageError, OSError, ImportError, NameError, AttributeError, TypeError)
_OF_CARDS = (IllegalAction, BadDeal)

_SECRETS = re.compile(
    r"""
      (?<=://)[^\s/]*(?=@)                       # the user and password of a URL
    | (?<=password=)\S+
    | (?<=/go/)[\w-]+ | (?<=/codes/)[\w-]+        # an entrant's code
    | (?<=DETAIL:).*                             # where PostgreSQL quotes a row
    | \bb'(?:\\.|[^'\\])*' | \bb"(?:\\.|[^"\\])*"  # bytes, such as a seed
    | [0-9a-f]{24,}                              # a link's key, a session or a seed
    | \bna[a-z]_[\w-]{20,}                       # a token, or a bot's secret
    | (?<![\w.-])(?:1[0-2]|[1-7])[oceb](?![\w-]) # a card
    """,
    re.VERBOSE,
)


def masked(text: str) -> str:
    return _SECRETS.sub("***", text)


def traceback_of(error: BaseException) -> str:
    """As Python prints it, but with an error's own text only where that is known to be safe."""
    return _with_causes(error, set())


def _with_causes(error: BaseException, seen: set[int]) -> str:
    seen.add(id(error))
    cause = error.__cause__ if error.__suppress_context__ else error.__context__
    before = "" if cause is None or id(cause) in seen else f"{_with_causes(cause, seen)}\n\n"
    frames = "".join(traceback.format_tb(error.__traceback__))
    text = f"{before}Traceback (most recent call last):\n{frames}{_summary(error)}"
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        text += "\n" + textwrap.indent(_with_causes(member, seen), "    ")
    return text


def _summary(error: BaseException) -> str:
    kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, StatementError):
        return f"{kind}: in {error.statement}"
    if isinstance(error, _TOLD) and not isinstance(error, _OF_CARDS):
        return f"{kind}: {error}"
    return f"{kind} (its text is withheld)" if error.args else kind
