"""What a feature needs from those above it. `server.opening` fills these in, in one place."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from enum import IntEnum
from typing import Literal

from msgspec import Struct
from sqlmodel import Session

from arena.core.person import Person
from arena.referee.ports import Bot
from arena.store.matches import StoredMatch
from arena.store.tables import LeagueRow, MatchRow


class Sight(IntEnum):
    """Each includes those before it."""

    NOTHING = 0
    RESULT = 1
    """Who played, when, and how it ended."""
    PLAY = 2
    """Its moves, as the table saw them."""
    RECORD = 3
    """Every card and the seed, once it is over."""


Unrated = Literal[
    "friendly",
    "practice",
    "league",
    "cancelled",
    "void",
    "same-owner",
    "shared-cards",
    "daily-limit",
]


class RatingChange(Struct, frozen=True):
    """`after` is `before + k * (score - expected)`."""

    player_id: str
    name: str
    before: float
    after: float
    k: float
    score: float
    expected: float
    provisional: bool
    pinned: bool
    given: bool
    """A newcomer handed the win over, and so `k` is 0."""


class MatchRating(Struct, frozen=True):
    ladder: str | None
    """The address of its ladder: the variant, unless it is a class's."""
    unrated: Unrated | None
    changes: list[RatingChange]
    """One for each player, once a rated match is over."""
    season: int | None = None


class Class(Struct, frozen=True, kw_only=True):
    """A league's entrants or a series' members, who may practise together, for one viewer."""

    name: str
    path: str
    variant: str
    league_key: int | None = None
    series_key: int | None = None
    league_keys: tuple[int, ...]
    """Where it competes."""
    accounts: frozenset[int]
    has_bots: bool
    is_over: bool
    is_taught: bool
    """By the viewer."""
    sight: Sight
    """Of the viewer, into matches that they had no part in."""


Attend = Callable[[StoredMatch, int | None], Awaitable[None]]


class Hooks(Struct, frozen=True, kw_only=True):
    after_finish: Sequence[Callable[[Session, Sequence[StoredMatch], int], None]]
    """In order, in the transaction that stores these matches' results."""
    after_damage: Sequence[Callable[[Session, MatchRow, int], None]]
    """Instead, for a match that was cancelled because it cannot be loaded."""
    after_rename: Callable[[Session, int], None]

    league_row: Callable[[Session, str, Person | None], LeagueRow]
    """By slug. Raises `NotFound` for a viewer who may not see the league."""
    sight_in_league: Callable[[Session, MatchRow, Person | None], Sight]
    watching_members: Callable[[Session, int], Collection[int]]
    """By league key, the accounts that may watch its play for being its members."""
    hidden_entrants: Callable[[Session, int, Person | None, Sight], tuple[int, ...]]
    classes: Mapping[str, Callable[[Session, str, Person | None], Class | None]]
    """By `league` or `series`, and then by slug."""
    sight_in_class: Callable[[Session, MatchRow, Person | None], Sight]
    ratings: Callable[[Session, Sequence[MatchRow]], dict[int, MatchRating]]
    ladder_ratings: Callable[[Session, str, Collection[int]], dict[int, float]]
    """By player key, for those of these players who are rated in a variant's present season."""

    entrants_bot: Callable[[StoredMatch, int], Awaitable[Bot]]
    """Who fills a seat that an operator's league file names."""
    before_showing_cards: Attend
    before_resigning: Attend
