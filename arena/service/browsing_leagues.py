"""Leagues as anybody may see them. Bots' files and addresses never come out."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.competition.standings import Meeting, Standing, rank
from arena.service.browsing_matches import MatchSummary, Status, summarise_matches
from arena.service.context import Arena
from arena.service.league_access import league_row
from arena.service.paging import DEFAULT_LIMIT, Page, moment, page_of
from arena.service.person import Person
from arena.store.leagues import terms_of
from arena.store.standings import read_totals
from arena.store.tables import LeagueRow, MatchRow

_LATEST_MATCHES = 10


class LeagueSummary(Struct, frozen=True):
    slug: str
    name: str
    variant: str
    status: Status
    entrants: int
    legs: int
    matches_per_fixture: int
    turn_seconds: float
    matches_finished: int
    matches_total: int
    created_at: datetime
    finished_at: datetime | None


class League(Struct, frozen=True):
    summary: LeagueSummary
    standings: list[Standing]
    meetings: list[Meeting]
    latest: list[MatchSummary]
    """The matches that finished last, the latest first."""


async def list_leagues(
    arena: Arena,
    *,
    status: Status | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[LeagueSummary]:
    query = select(LeagueRow).where(LeagueRow.visibility == "public")
    if status is not None:
        playing = col(LeagueRow.finished_at).is_(None)
        query = query.where(playing if status == "playing" else ~playing)
    return await arena.database.read(
        lambda session: page_of(session, query, LeagueRow.id, cursor, limit, _summaries)
    )


async def get_league(arena: Arena, slug: str, viewer: Person | None = None) -> League:
    def read(session: Session) -> League:
        row = league_row(session, slug, viewer)
        tallies, meetings = read_totals(session, row.id)
        latest = session.exec(
            select(MatchRow)
            .where(MatchRow.league_id == row.id, col(MatchRow.finished_at).is_not(None))
            .order_by(col(MatchRow.finished_at).desc())
            .limit(_LATEST_MATCHES)
        ).all()
        standings = rank(tallies, meetings)
        return League(_summary(row), standings, meetings, summarise_matches(session, latest))

    return await arena.database.read(read)


def _summaries(_: Session, rows: Sequence[LeagueRow]) -> list[LeagueSummary]:
    return [_summary(row) for row in rows]


def _summary(row: LeagueRow) -> LeagueSummary:
    terms = terms_of(row)
    return LeagueSummary(
        slug=row.slug,
        name=row.name,
        variant=row.variant,
        status="playing" if row.finished_at is None else "finished",
        entrants=len(terms.entrants),
        legs=terms.legs,
        matches_per_fixture=terms.matches_per_fixture,
        turn_seconds=terms.turn_seconds,
        matches_finished=row.matches_finished,
        matches_total=row.matches_total,
        created_at=moment(row.created_at),
        finished_at=None if row.finished_at is None else moment(row.finished_at),
    )
