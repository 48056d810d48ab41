"""The running totals behind a league's table, so that reading it costs the same at any size.

Whatever adds to them can also be taken off again, with `sign` -1, which is how rulings work.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from operator import itemgetter
from typing import Any

from msgspec import Struct
from sqlalchemy import text
from sqlmodel import Session, col, select

from arena.competition.standings import Meeting, Tally
from arena.leagues.queries import Lineup
from arena.store.matches import StoredMatch, faults_by_seat
from arena.store.tables import FixtureRow, FixtureSideRow, MatchRow, MeetingRow, SeatRow
from arena.store.tables.leagues import IN_STANDINGS

TOTALS = (
    "played",
    "won",
    "score_for",
    "score_against",
    "faults",
    "walkovers_won",
    "walkovers_lost",
)
_NOTHING = dict.fromkeys(TOTALS, 0)
_COUNT_ENTRANT = text(
    f"UPDATE entrant SET {', '.join(f'{n} = {n} + :sign * :{n}' for n in TOTALS)} WHERE id = :key"
)
_COUNT_MEETING = text(
    "INSERT INTO meeting (entrant_id, stage, rival_id, played, won, lost)"
    " VALUES (:key, 1, :rival, :played, :won, :lost)"
    " ON CONFLICT (entrant_id, stage, rival_id) DO UPDATE SET"
    " played = meeting.played + :played, won = meeting.won + :won, lost = meeting.lost + :lost"
)
_COUNT_SIDE = text(
    "UPDATE fixture_side SET played = played + :played, won = won + :won"
    " WHERE fixture_id = :fixture AND entrant_id = :key"
)
_COUNT_LEAGUE = text("UPDATE league SET matches_finished = matches_finished + :n WHERE id = :key")


class _SideResult(Struct):
    entrant_key: int | None
    place: int
    score: int
    faults: int


def count_results(session: Session, matches: Sequence[StoredMatch]) -> None:
    """Add finished league matches. A shared first place is a win for each."""
    if not matches:
        return
    for league_key, count in Counter(stored.league_key for stored in matches).items():
        count_progress(session, league_key, count)
    results = list(map(_results_of, matches))
    _count_played(session, results, 1)
    sides = []
    for stored, its_results in zip(matches, results, strict=True):
        winners = {result.entrant_key for result in its_results if result.place == 1}
        sides += [
            {"fixture": stored.fixture_key, "key": key, "played": 1, "won": int(key in winners)}
            for key in {sitter.entrant_key for sitter in stored.sitters}
        ]
    session.connection().execute(_COUNT_SIDE, _summed(sides, "fixture", "key"))


def _results_of(stored: StoredMatch) -> list[_SideResult]:
    match, outcome = stored.match, stored.match.outcome
    assert outcome is not None
    faults, side_of = faults_by_seat(match), match.variant.side_of
    return [
        _SideResult(
            stored.sitters[side].entrant_key,
            place,
            outcome.score[side],
            sum(count for seat, count in faults.items() if side_of(seat) == side),
        )
        for side, place in enumerate(outcome.places)
    ]


def count_progress(session: Session, league_key: int | None, matches: int) -> None:
    session.connection().execute(_COUNT_LEAGUE, {"key": league_key, "n": matches})


def count_fixture(
    session: Session, fixture: FixtureRow, sides: Sequence[FixtureSideRow], sign: int
) -> None:
    """All that a fixture has added, worked out afresh from its stored matches and its awards."""
    matches: dict[int, dict[int | None, _SideResult]] = defaultdict(dict)
    for seat in session.exec(
        select(SeatRow)
        .join(MatchRow)
        .where(MatchRow.fixture_id == fixture.id, col(MatchRow.finished_at).is_not(None))
        .where(col(MatchRow.fixture_match) >= fixture.counts_from)
    ):
        fresh = _SideResult(seat.entrant_id, seat.place or 0, seat.score or 0, 0)
        matches[seat.match_id].setdefault(seat.entrant_id, fresh).faults += seat.faults
    placed = [[side for side in results.values() if side.place] for results in matches.values()]
    _count_played(session, placed, sign)
    count_progress(session, fixture.league_id, sign * len(matches))
    count_unplayed(session, fixture, sides, sign)


def count_unplayed(
    session: Session, fixture: FixtureRow, sides: Sequence[FixtureSideRow], sign: int
) -> None:
    """The matches that were settled without play. They count as played, with no score."""
    matches, by_ruling = fixture.unplayed, fixture.settled_by == "ruling"
    count_progress(session, fixture.league_id, sign * matches)
    if not matches or fixture.settled_by == "annulled":
        return

    def ahead(side: FixtureSideRow, rival: FixtureSideRow) -> int:
        # Two sides of three that both get a walkover are level with each other.
        return side.awarded if by_ruling else max(side.awarded - rival.awarded, 0)

    _add(
        session,
        sign,
        [
            {
                "key": side.entrant_id,
                "played": matches,
                "won": side.awarded,
                "walkovers_won": 0 if by_ruling else side.awarded,
                "walkovers_lost": 0 if by_ruling else matches - side.awarded,
            }
            for side in sides
        ],
        [
            (side.entrant_id, rival.entrant_id, matches, ahead(side, rival), ahead(rival, side))
            for side, rival in permutations(sides, 2)
        ],
    )


def _count_played(session: Session, matches: Sequence[Sequence[_SideResult]], sign: int) -> None:
    if not any(matches):
        return
    _add(
        session,
        sign,
        [
            {
                "key": side.entrant_key,
                "played": 1,
                "won": int(side.place == 1),
                "score_for": side.score,
                "score_against": max(rival.score for rival in results if rival is not side),
                "faults": side.faults,
            }
            for results in matches
            for side in results
        ],
        [
            (
                side.entrant_key,
                rival.entrant_key,
                1,
                side.place < rival.place,
                side.place > rival.place,
            )
            for results in matches
            for side, rival in permutations(results, 2)
        ],
    )


def _add(
    session: Session,
    sign: int,
    entrants: Sequence[dict[str, int | None]],
    meetings: Sequence[tuple[int | None, int | None, int, int, int]],
) -> None:
    connection = session.connection()
    totals = [{**_NOTHING, **row, "sign": sign} for row in _summed(entrants, "key")]
    connection.execute(_COUNT_ENTRANT, totals)
    met = (
        {"key": key, "rival": rival, "played": sign * n, "won": sign * won, "lost": sign * lost}
        for key, rival, n, won, lost in meetings
    )
    connection.execute(_COUNT_MEETING, _summed(met, "key", "rival"))


def _summed(rows: Iterable[dict[str, Any]], *keys: str) -> list[dict[str, Any]]:
    """One row for all that have the same `keys`, with their other values added up."""
    sums: dict[object, dict[str, Any]] = {}
    key_of = itemgetter(*keys)
    for row in rows:
        if (total := sums.setdefault(key_of(row), row)) is not row:
            for name, value in row.items():
                if name not in keys:
                    total[name] += value
    return list(sums.values())


def read_totals(session: Session, lineups: Iterable[Lineup]) -> tuple[list[Tally], list[Meeting]]:
    sides = [side for side in lineups if side.entrant.status in IN_STANDINGS]
    ids = {side.entrant.id: side.entrant.public_id for side in sides}
    meetings = session.connection().execute(
        MeetingRow.__table__.select().where(
            col(MeetingRow.entrant_id).in_(ids), col(MeetingRow.played) > 0
        )
    )
    return (
        [
            Tally(e.public_id, name, e.played, e.won, e.score_for, e.score_against, e.faults)
            for e, name in ((side.entrant, side.name) for side in sides)
        ],
        [Meeting(ids[m.entrant_id], ids[m.rival_id], m.played, m.won, m.lost) for m in meetings],
    )
