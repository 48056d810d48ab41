"""The piece of a stage that one page shows, as its address and its viewer choose it."""

from typing import Annotated

from litestar.params import QueryParameter
from msgspec import Struct

from arena.competition.names import MAX_NAME_LENGTH
from arena.leagues.showing.bracket import Tie, Window, focus_in, tree_of, window_on
from arena.leagues.showing.finding import Listed, find, in_pages, page_number
from arena.leagues.showing.overview import Outline, Overview, Visit
from arena.leagues.stages.browsing import LeagueStanding, StageTable

Number = Annotated[int | None, QueryParameter(ge=1, le=1_000_000)]
Sought = Annotated[str, QueryParameter(max_length=MAX_NAME_LENGTH)]

_MOST_FOUND = 8
_TIES, _ROUNDS = 16, 6


class Whereabouts(Struct, frozen=True):
    """An entrant in the stage that is shown. With no row or tie, it is not there."""

    id: str
    name: str
    group: int | None
    row: LeagueStanding | None
    tie: Tie | None


class View(Struct, frozen=True):
    tables: list[StageTable]
    page: int
    pages: int
    windows: dict[str, Window]
    """By `winners` and `losers`."""
    own: list[Whereabouts]
    found: list[Whereabouts]
    more_found: int
    sought: Whereabouts | None
    """The one that was chosen, or that alone was found."""

    @property
    def marked(self) -> dict[str, Whereabouts]:
        return {each.id: each for each in (*self.own, *filter(None, [self.sought]))}


def view_of(
    visit: Visit[Outline],
    tables: list[StageTable],
    *,
    page: int | None = None,
    tie: int | None = None,
    typed: str = "",
    entrant: str = "",
) -> View:
    overview = visit.overview
    tree = overview.tree if isinstance(overview, Overview) else tree_of([])
    rows = {row.id: (table.group, row) for table in tables for row in table.rows}
    ties = [tie for column in (*tree.winners, *tree.losers) for tie in column.ties]
    ties = sorted([*ties, *filter(None, [tree.third_place])], key=lambda tie: tie.number)
    last_ties = {side.id: tie for tie in ties for side in tie.slot.sides}

    def whereabouts(listed: Listed) -> Whereabouts:
        group, row = rows.get(listed.id, (None, None))
        return Whereabouts(listed.id, listed.name, group, row, last_ties.get(listed.id))

    own = {each.id for each in visit.own}
    found = [each for each in overview.entrants if each.id == entrant]
    found = found or find(overview.entrants, typed)
    sought = [found[0].id] if len(found) == 1 else []
    pages = in_pages(tables)
    # A lone table opens at its leaders, with one's own row under them.
    number = page_number(pages, page, sought or (own if len(tables) > 1 else ()))
    windows = {
        part: window_on(
            columns, focus_in(columns, tie=tie, sought=sought, own=own), tall=_TIES, wide=_ROUNDS
        )
        for part, columns in (("winners", tree.winners), ("losers", tree.losers))
        if columns
    }
    return View(
        pages[number - 1],
        number,
        len(pages),
        windows,
        [whereabouts(each) for each in overview.entrants if each.id in own],
        [whereabouts(each) for each in found[:_MOST_FOUND]],
        max(len(found) - _MOST_FOUND, 0),
        whereabouts(found[0]) if sought else None,
    )
