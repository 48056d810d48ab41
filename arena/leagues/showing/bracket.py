"""A bracket in columns, and the piece of it that fits a screen."""

from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from arena.competition.stages.state import Bracket
from arena.leagues.stages.browsing import BracketSide, BracketSlot


class Origin(Struct, frozen=True):
    """Who will fill a side that has no entrant."""

    kind: Literal["seed", "winner", "loser", "nobody"]
    number: int | None = None
    """The seed's, or the tie's."""


class Tie(Struct, frozen=True):
    number: int
    """From 1, through its stage."""
    slot: BracketSlot
    origins: list[Origin | None]
    """By side. None where the entrant is known."""

    @property
    def is_empty(self) -> bool:
        return all(origin and origin.kind == "nobody" for origin in self.origins)

    @property
    def is_undecided(self) -> bool:
        return self.slot.winner is None and not self.slot.is_bye

    def has(self, entrants: Collection[str]) -> bool:
        return any(side.id in entrants for side in self.slot.sides)


class Column(Struct, frozen=True):
    bracket: Bracket
    round: int
    """The stage's."""
    number: int
    """From 1, among the columns of its `bracket`."""
    is_last: bool
    """Among those."""
    ties: list[Tie]


class Tree(Struct, frozen=True):
    """The finals end the winners' columns."""

    winners: list[Column]
    losers: list[Column]
    third_place: Tie | None


class ColumnView(Struct, frozen=True):
    column: Column
    ties: list[Tie]
    """Those that fit, if any do."""
    way_in: int
    """The tie to go to for this column, on the same branch."""
    is_focus: bool
    is_near: bool
    """It is one of the two that a phone shows."""
    merges: bool


class Window(Struct, frozen=True):
    columns: list[ColumnView]
    pages: list[int]
    """The first tie of each piece of the column in focus."""
    page: int
    """From 1."""

    @property
    def ties(self) -> list[Tie]:
        return [tie for view in self.columns for tie in view.ties]


def tree_of(slots: Sequence[BracketSlot]) -> Tree:
    """`slots` are in order of round, and from the top."""
    ties: dict[tuple[int | None, int | None], Tie] = {}

    def origin(side: BracketSide) -> Origin | None:
        source = side.source
        if side.id is not None:
            return None
        if source.kind in ("seed", "nobody"):
            return Origin(source.kind, source.seed)
        before = ties[source.round, source.slot]
        if not before.slot.is_bye:
            return Origin(source.kind, before.number)
        # A bye has no loser, and its winner is whoever reaches it.
        coming = (each for each in before.origins if each and each.kind != "nobody")
        return next(coming, Origin("nobody")) if source.kind == "winner" else Origin("nobody")

    for number, slot in enumerate(slots, 1):
        ties[slot.round, slot.slot] = Tie(number, slot, [origin(side) for side in slot.sides])

    def columns(bracket: Bracket) -> list[Column]:
        own = (tie for tie in ties.values() if tie.slot.bracket == bracket)
        rounds = [(round, list(tied)) for round, tied in groupby(own, lambda t: t.slot.round)]
        return [
            Column(bracket, round, number, number == len(rounds), tied)
            for number, (round, tied) in enumerate(rounds, 1)
        ]

    third = next((tie for tie in ties.values() if tie.slot.bracket == "third-place"), None)
    return Tree(columns("winners") + columns("final"), columns("losers"), third)


def focus_in(
    columns: Sequence[Column],
    *,
    tie: int | None = None,
    sought: Collection[str] = (),
    own: Collection[str] = (),
) -> Tie:
    """The tie asked for, or a sought entrant's last, or one's own next, or the next of all."""
    ties = [each for column in columns for each in column.ties]
    undecided = [each for each in ties if each.is_undecided]
    choices = (
        *(each for each in ties if each.number == tie),
        *(each for each in reversed(ties) if each.has(sought)),
        *(each for each in undecided if each.has(own)),
        *undecided,
        ties[-1],
    )
    return choices[0]


def window_on(columns: Sequence[Column], focus: Tie, *, tall: int, wide: int) -> Window:
    """At most `tall` ties, a power of two, in each of at most `wide` columns."""
    at = next(index for index, each in enumerate(columns) if each.round == focus.slot.round)
    sizes = [len(column.ties) for column in columns]
    place = focus.number - columns[at].ties[0].number
    pages, page = max(sizes[at] // tall, 1), place // tall
    fitting = next(index for index, size in enumerate(sizes) if size <= tall * pages)
    first = at if pages > 1 else max(fitting, min(at, len(columns) - wide))
    shown = [index for index in range(first, len(columns)) if sizes[index] >= pages][:wide]
    near = (at, at + 1) if at + 1 in shown else (at - 1, at)

    def view(index: int, column: Column) -> ColumnView:
        each = sizes[index] // pages
        return ColumnView(
            column,
            column.ties[page * each : (page + 1) * each] if index in shown else [],
            way_in=column.ties[place * sizes[index] // sizes[at]].number,
            is_focus=index == at,
            is_near=index in near,
            merges=index + 1 in shown and sizes[index + 1] < sizes[index],
        )

    starts = [tie.number for tie in columns[at].ties[::tall]]
    return Window([view(*each) for each in enumerate(columns)], starts, page + 1)
