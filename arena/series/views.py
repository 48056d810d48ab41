"""Series and their tables, as one viewer may see them.

A table is worked out when it is read, from the places of the finished events that the viewer may
see. So it follows any later ruling.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction
from typing import Literal, cast

from msgspec import Struct
from sqlalchemy import or_
from sqlmodel import Session, col, select

from arena.competition.terms import Visibility
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person
from arena.core.sheets import Row, Sheet
from arena.leagues.access import league_row
from arena.leagues.queries import terms_of
from arena.series import access
from arena.series.points import Placing, Scale, ranked
from arena.series.queries import Roll, events_of, scale_of, seasons_of, series_of_league
from arena.store.tables import EntrantRow, LeagueRow, SeriesRow, SeriesSeasonRow
from arena.times import moment_if_any

_TOTALS = ("rank", "id", "name", "player_id", "points", "events", "wins")


class SeriesSummary(Struct, frozen=True):
    slug: str
    name: str
    visibility: Visibility
    i_organise: bool


class SeriesEvent(Struct, frozen=True):
    slug: str
    name: str
    phase: Literal["entering", "playing", "finished"]
    finished_at: datetime | None
    has_bots: bool


class SeriesSeason(Struct, frozen=True):
    number: int
    name: str
    scale: Scale


class Series(SeriesSummary, frozen=True):
    """In one of its seasons."""

    season: SeriesSeason
    seasons: list[SeriesSeason]
    events: list[SeriesEvent]
    hidden_events: int
    """Those that the viewer may not see, which are left out of their table too."""


class EventResult(Struct, frozen=True):
    event: str
    """Its slug."""
    place: int
    points: float
    counts: bool
    """False if it is not among the person's best."""


class SeriesStanding(Struct, frozen=True):
    rank: int
    id: str
    """The member's."""
    name: str
    player_id: str | None
    points: float
    events: int
    wins: int
    results: list[EventResult]


async def list_series(
    arena: Arena, viewer: Person | None, cursor: str | None = None, limit: int = DEFAULT_LIMIT
) -> Page[SeriesSummary]:
    """The public ones and the viewer's own, the newest first."""

    def read(session: Session) -> Page[SeriesSummary]:
        shown = [col(SeriesRow.visibility) == "public"]
        if viewer is not None:
            shown.append(col(SeriesRow.id).in_(access.series_joined(session, viewer)))
        if viewer is not None and viewer.has_role("organiser"):
            shown.append(col(SeriesRow.organiser_id) == viewer.key)
        query = select(SeriesRow).where(or_(*shown))
        return page_of(session, query, SeriesRow.id, cursor, limit, summarise)

    def summarise(_session: Session, rows: Sequence[SeriesRow]) -> list[SeriesSummary]:
        return [SeriesSummary(*_summary(row, viewer)) for row in rows]

    return await arena.database.read(read)


async def series_of_event(arena: Arena, league: str, viewer: Person | None) -> SeriesSummary | None:
    """A public event must not give away the address of an unlisted series."""

    def read(session: Session) -> SeriesSummary | None:
        row = series_of_league(session, league_row(session, league, viewer).id)
        if row is None or not (
            row.visibility == "public" or access.is_insider(session, row, viewer)
        ):
            return None
        return SeriesSummary(*_summary(row, viewer))

    return await arena.database.read(read)


async def get_series(
    arena: Arena, slug: str, viewer: Person | None, season: int | None = None
) -> Series:
    return await arena.database.read(lambda s: _Reading(s, slug, viewer, season).series())


async def get_table(
    arena: Arena, slug: str, viewer: Person | None, season: int | None = None
) -> tuple[Series, list[SeriesStanding]]:
    def read(session: Session) -> tuple[Series, list[SeriesStanding]]:
        reading = _Reading(session, slug, viewer, season)
        return reading.series(), reading.standings()

    return await arena.database.read(read)


async def standings_sheet(
    arena: Arena, slug: str, viewer: Person | None, season: int | None = None
) -> Sheet:
    series, standings = await get_table(arena, slug, viewer, season)
    finished = [event.slug for event in series.events if event.phase == "finished"]
    columns = [*_TOTALS, *(f"{slug}_{part}" for slug in finished for part in ("place", "points"))]

    def row_of(standing: SeriesStanding) -> Row:
        row: Row = dict.fromkeys(columns) | {name: getattr(standing, name) for name in _TOTALS}
        for result in standing.results:
            row[f"{result.event}_place"], row[f"{result.event}_points"] = (
                result.place,
                result.points,
            )
        return row

    return Sheet(columns, list(map(row_of, standings)))


class _Reading:
    def __init__(
        self, session: Session, slug: str, viewer: Person | None, number: int | None
    ) -> None:
        self._session, self._viewer = session, viewer
        self._row = row = access.series_row(session, slug, viewer)
        self._seasons = seasons_of(session, row)
        if number is not None and not 1 <= number <= len(self._seasons):
            raise NotFound("this series has no such season")
        self._season = self._seasons[(number or 0) - 1]
        events = list(events_of(session, row, self._season))
        self._events = access.events_seen(session, row, events, viewer)
        self._hidden = len(events) - len(self._events)

    def series(self) -> Series:
        return Series(
            *_summary(self._row, self._viewer),
            season=_season(self._season),
            seasons=list(map(_season, self._seasons)),
            events=list(map(_event, self._events)),
            hidden_events=self._hidden,
        )

    def standings(self) -> list[SeriesStanding]:
        roll, scale = Roll(self._session, self._row), scale_of(self._season)
        slugs = {event.id: event.slug for event in self._events if event.finished_at is not None}
        places = defaultdict(list)
        placed = select(EntrantRow.league_id, EntrantRow.place)
        for key, place in self._session.exec(placed.where(col(EntrantRow.league_id).in_(slugs))):
            if place is not None:
                places[key].append(place)
        points = {key: scale.of_places(own) for key, own in places.items()}
        placings = {}
        for member_id, seats in roll.seats().items():
            # The owner of several bots scores once in an event, with the best of them.
            best: dict[int, int] = {}
            for seat in seats:
                if seat.league_key in points and seat.place is not None:
                    best[seat.league_key] = min(seat.place, best.get(seat.league_key, seat.place))
            if best:
                placings[member_id] = [Placing(slugs[k], p, points[k][p]) for k, p in best.items()]
        labels, members = roll.labels(), {row.public_id: row for row in roll.members}
        by_name = dict(sorted(placings.items(), key=lambda item: labels[item[0]].casefold()))
        return [
            SeriesStanding(
                rank=total.rank,
                id=total.key,
                name=labels[total.key],
                player_id=roll.player_id(members[total.key]),
                points=_rounded(total.points),
                events=len(own := placings[total.key]),
                wins=sum(placing.place == 1 for placing in own),
                results=[
                    EventResult(p.event, p.place, _rounded(p.points), p in total.counted)
                    for p in own
                ],
            )
            for total in ranked(scale, by_name)
        ]


def _summary(row: SeriesRow, viewer: Person | None) -> tuple[str, str, Visibility, bool]:
    return row.slug, row.name, cast(Visibility, row.visibility), access.may_organise(row, viewer)


def _season(row: SeriesSeasonRow) -> SeriesSeason:
    return SeriesSeason(row.number, row.name, scale_of(row))


def _event(row: LeagueRow) -> SeriesEvent:
    return SeriesEvent(
        slug=row.slug,
        name=row.name,
        phase="entering" if row.taking_entries else "finished" if row.finished_at else "playing",
        finished_at=moment_if_any(row.finished_at),
        has_bots=terms_of(row).players != "people",
    )


def _rounded(points: Fraction) -> float:
    return int(points) if points.denominator == 1 else round(float(points), 2)
