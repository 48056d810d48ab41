"""Making a series, changing it, and beginning its next season."""

import secrets

import msgspec
from limits import parse
from msgspec import UNSET, Struct, UnsetType
from sqlmodel import Session

from arena.competition.names import clean_name, league_slug
from arena.competition.terms import Visibility
from arena.core.context import Arena
from arena.core.errors import Refused, as_invalid
from arena.core.person import Person, require_role
from arena.series.access import organised_series
from arena.series.events import attach
from arena.series.points import Scale, check_scale
from arena.series.queries import events_of, find_series, scale_of, seasons_of
from arena.store.tables import SeriesRow, SeriesSeasonRow
from arena.times import moment

_SERIES_PER_ORGANISER = parse("30/hour")


class NewSeries(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    visibility: Visibility = "public"
    first_event: str | None = None
    """The slug of a league of yours, whose people become the first members."""


class SeriesChanges(Struct, frozen=True, forbid_unknown_fields=True):
    name: str | UnsetType = UNSET
    visibility: Visibility | UnsetType = UNSET
    season_name: str | UnsetType = UNSET
    scale: Scale | UnsetType = UNSET
    """Of the current season. Earlier ones keep theirs."""


async def create_series(arena: Arena, person: Person, new: NewSeries) -> str:
    """Returns its slug."""
    require_role(person, "organiser")
    arena.rates.spend(_SERIES_PER_ORGANISER, "new series", person.key)

    def write(session: Session) -> str:
        name, now = _cleaned(new.name), arena.clock.now_ms()
        slug = league_slug(name)
        # Its address is all that hides an unlisted series.
        if new.visibility != "public" or find_series(session, slug):
            slug += f"-{secrets.token_hex(5)}"
        series = SeriesRow(
            slug=slug, name=name, organiser_id=person.key, visibility=new.visibility, created_at=now
        )
        session.add(series)
        session.flush()
        _add_season(session, series, 1, str(moment(now).year), Scale())
        if new.first_event:
            attach(session, series, person, new.first_event)
        return slug

    return await arena.database.write(write)


async def require_organiser(arena: Arena, person: Person, slug: str) -> None:
    await arena.database.read(lambda session: organised_series(session, slug, person))


async def change_series(arena: Arena, person: Person, slug: str, changes: SeriesChanges) -> None:
    def write(session: Session) -> None:
        series = organised_series(session, slug, person)
        season = seasons_of(session, series)[-1]
        if changes.name is not UNSET:
            series.name = _cleaned(changes.name)
        if changes.visibility is not UNSET:
            series.visibility = changes.visibility
        if changes.season_name is not UNSET:
            season.name = _cleaned(changes.season_name)
        if changes.scale is not UNSET:
            check_scale(changes.scale)
            season.scale = msgspec.json.encode(changes.scale).decode()

    await arena.database.write(write)


async def begin_season(arena: Arena, person: Person, slug: str, name: str) -> None:
    """With the same members and scale. Events stay in their season, finished or not."""

    def write(session: Session) -> None:
        series = organised_series(session, slug, person)
        last = seasons_of(session, series)[-1]
        if not events_of(session, series, last):
            raise Refused("this season has no event yet, so there is no table to keep")
        _add_season(session, series, last.number + 1, _cleaned(name), scale_of(last))

    await arena.database.write(write)


async def delete_series(arena: Arena, person: Person, slug: str) -> None:
    def write(session: Session) -> None:
        series = organised_series(session, slug, person)
        if events_of(session, series):
            raise Refused("take its events out of the series first")
        session.delete(series)

    await arena.database.write(write)


def _add_season(session: Session, series: SeriesRow, number: int, name: str, scale: Scale) -> None:
    text = msgspec.json.encode(scale).decode()
    session.add(SeriesSeasonRow(series_id=series.id, number=number, name=name, scale=text))
    session.flush()


def _cleaned(name: str) -> str:
    with as_invalid():
        return clean_name(name)
