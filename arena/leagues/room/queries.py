"""Reading the scores and reports of fixtures that are played with real cards."""

import json
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.competition.room_scores import Score
from arena.store.tables import FixtureRow, RoomScoreRow, ScoreReportRow


class RoomScore(Struct, frozen=True):
    """A match played with real cards. It has no record and no replay."""

    match: int
    """Which of its fixture's, from 1."""
    scores: list[int]
    """By the fixture's sides."""
    stopped: bool
    """It ended before anybody reached the target."""


class Report(RoomScore, frozen=True):
    """What one side says. It counts once every side has said the same."""

    side: int


def score_in(row: RoomScoreRow | ScoreReportRow) -> Score:
    return Score(json.loads(row.scores), row.stopped)


def scores_of(session: Session, fixtures: Sequence[FixtureRow]) -> dict[int, list[RoomScore]]:
    """Those that count, by fixture key."""
    found: dict[int, list[RoomScore]] = defaultdict(list)
    first = {fixture.id: fixture.counts_from for fixture in fixtures if fixture.started}
    rows = select(RoomScoreRow).where(col(RoomScoreRow.fixture_id).in_(first))
    for row in session.exec(rows.order_by(col(RoomScoreRow.fixture_match))) if first else ():
        if (match := row.fixture_match - first[row.fixture_id] + 1) > 0:
            found[row.fixture_id].append(RoomScore(match, json.loads(row.scores), row.stopped))
    return found


def reports_of(session: Session, fixtures: Sequence[FixtureRow]) -> dict[int, list[Report]]:
    """Those of the match that is due, by fixture key."""
    found: dict[int, list[Report]] = defaultdict(list)
    waiting = {fixture.id: fixture for fixture in fixtures if fixture.to_deal}
    rows = select(ScoreReportRow).where(col(ScoreReportRow.fixture_id).in_(waiting))
    for row in session.exec(rows.order_by(col(ScoreReportRow.side))) if waiting else ():
        fixture = waiting[row.fixture_id]
        if row.fixture_match == fixture.started:
            match = fixture.started - fixture.counts_from + 1
            found[fixture.id].append(Report(match, json.loads(row.scores), row.stopped, row.side))
    return found
