"""A league's public log, with names joined as it is read."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, cast

import msgspec
from msgspec import Struct
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person
from arena.leagues.access import league_row
from arena.leagues.fixtures.browsing import summarise_fixtures
from arena.leagues.fixtures.queries import EventKind
from arena.leagues.queries import lineups_of
from arena.store.tables import FixtureRow, LeagueEventRow, PlayerRow
from arena.times import moment, moment_if_any


class LogLine(Struct, frozen=True):
    """Fields that its `kind` has no use for are null or empty."""

    at: datetime
    kind: EventKind
    actor: str | None
    reason: str | None
    stage: int | None
    round: int | None
    fixture: int | None
    entrants: list[str]
    """The names of the fixture's sides, or of the one entrant that it is about."""
    winners: list[str]
    wins: list[int]
    """By side, for a result that was set."""
    opens_at: datetime | None
    closes_at: datetime | None
    set_at: datetime | None
    since: datetime | None
    """When an outage began."""
    player_out: str | None
    player_in: str | None
    cause: str | None
    """Why the league could not start."""
    match: int | None
    """Of its fixture, from 1. With the three below, for a score from real cards."""
    scores: list[int]
    was: list[int]
    """The scores before a correction."""
    agreed_by: list[str]
    """Empty if the organiser or an assistant entered it."""
    minutes: int | None
    """That were added to the round's clock."""


async def read_log(
    arena: Arena,
    slug: str,
    viewer: Person | None,
    *,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[LogLine]:
    """The latest first."""

    def read(session: Session) -> Page[LogLine]:
        league = league_row(session, slug, viewer)
        query = select(LeagueEventRow).where(LeagueEventRow.league_id == league.id)
        return page_of(session, query, LeagueEventRow.id, cursor, limit, _lines)

    return await arena.database.read(read)


def _lines(session: Session, rows: Sequence[LeagueEventRow]) -> list[LogLine]:
    fixtures = {}
    if keys := {row.fixture_id for row in rows} - {None}:
        found = session.exec(select(FixtureRow).where(col(FixtureRow.id).in_(keys))).all()
        summaries = summarise_fixtures(session, found, 0)
        fixtures = {row.id: summary for row, summary in zip(found, summaries, strict=True)}
    entrants = lineups_of(session, (row.entrant_id for row in rows))

    @cache
    def name_of(key: int | None) -> str | None:
        return None if key is None else session.get_one(PlayerRow, key).name

    def line(row: LeagueEventRow) -> LogLine:
        detail: dict[str, Any] = msgspec.json.decode(row.detail)
        fixture = None if row.fixture_id is None else fixtures[row.fixture_id]
        names = [side.name for side in fixture.sides] if fixture else []
        return LogLine(
            at=moment(row.at_ms),
            kind=cast(EventKind, row.kind),
            actor=name_of(row.actor_id),
            reason=row.reason,
            stage=fixture.stage if fixture else row.stage,
            round=fixture.round if fixture else row.round,
            fixture=fixture.number if fixture else None,
            entrants=names if row.entrant_id is None else [entrants[row.entrant_id].name],
            winners=[names[side] for side in detail.get("sides", ())],
            wins=detail.get("wins", []),
            opens_at=moment_if_any(detail.get("opens_ms")),
            closes_at=moment_if_any(detail.get("closes_ms")),
            set_at=moment_if_any(detail.get("set_at_ms")),
            since=moment_if_any(detail.get("since_ms")),
            player_out=name_of(detail.get("out")),
            player_in=name_of(detail.get("in")),
            cause=detail.get("cause"),
            match=detail.get("match"),
            scores=detail.get("scores", []),
            was=detail.get("was", []),
            agreed_by=[session.get_one(PlayerRow, key).name for key in detail.get("by", ())],
            minutes=detail.get("minutes"),
        )

    return [line(row) for row in rows]
