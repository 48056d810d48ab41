"""Who may see a series and each of its events, and who may organise it."""

from sqlmodel import Session, col, select

from arena.core.errors import Forbidden, NotFound
from arena.core.hooks import Class, Sight
from arena.core.person import Person
from arena.errors import Phrase, quoted
from arena.leagues import access as leagues
from arena.leagues.queries import terms_of
from arena.series.queries import TOOK_PART, Roll, events_of, find_series
from arena.store.tables import (
    EntrantRow,
    LeagueRow,
    SeriesEventRow,
    SeriesMemberRow,
    SeriesRow,
    SeriesSeasonRow,
)


def series_row(session: Session, slug: str, viewer: Person | None) -> SeriesRow:
    """To an outsider, a members-only series does not exist."""
    row = find_series(session, slug)
    if row is None or not may_see(session, row, viewer):
        raise NotFound(Phrase("there is no series %(slug)s", slug=quoted(slug)))
    return row


def organised_series(session: Session, slug: str, person: Person) -> SeriesRow:
    row = series_row(session, slug, person)
    if not may_organise(row, person):
        raise Forbidden("only the series' organiser can do that")
    return row


def may_organise(series: SeriesRow, viewer: Person | None) -> bool:
    if viewer is None:
        return False
    is_own = viewer.key == series.organiser_id and viewer.has_role("organiser")
    return is_own or viewer.has_role("admin")


def may_see(session: Session, series: SeriesRow, viewer: Person | None) -> bool:
    return series.visibility != "members" or is_insider(session, series, viewer)


def is_insider(session: Session, series: SeriesRow, viewer: Person | None) -> bool:
    return may_organise(series, viewer) or (
        viewer is not None and series.id in series_joined(session, viewer)
    )


def series_joined(session: Session, person: Person) -> set[int]:
    listed = select(SeriesMemberRow.series_id).where(SeriesMemberRow.player_id == person.key)
    entered = leagues.entrants_of(person).where(col(EntrantRow.status).in_(TOOK_PART)).subquery()
    played = select(SeriesSeasonRow.series_id).join(SeriesEventRow)
    played = played.where(col(SeriesEventRow.league_id).in_(select(entered.c.league_id)))
    return {*session.exec(listed), *session.exec(played)}


def events_seen(
    session: Session, series: SeriesRow, events: list[LeagueRow], viewer: Person | None
) -> list[LeagueRow]:
    """A public series must not give away the address of an unlisted event."""
    has_links = series.visibility != "public" or is_insider(session, series, viewer)
    return [
        event
        for event in events
        if leagues.may_see(session, event, viewer) and (has_links or event.visibility != "unlisted")
    ]


def class_of_series(session: Session, slug: str, viewer: Person | None) -> Class | None:
    """It practises the variant of its latest event."""
    series = find_series(session, slug)
    if series is None or not (events := events_of(session, series)):
        return None
    sight = Sight.RECORD if may_see(session, series, viewer) else Sight.NOTHING
    if any(leagues.withholds_replays(event, viewer) for event in events):
        sight = min(sight, Sight.RESULT)
    members = Roll(session, series).members
    return Class(
        name=series.name,
        path=f"/series/{series.slug}",
        variant=events[-1].variant,
        series_key=series.id,
        league_keys=tuple(event.id for event in events),
        accounts=frozenset(row.player_id for row in members if row.player_id and row.active),
        has_bots=terms_of(events[-1]).players != "people",
        is_over=False,
        is_taught=may_organise(series, viewer),
        sight=sight,
    )
