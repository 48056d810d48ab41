"""The running totals behind a league's table, so that reading it costs the same at any size."""

from itertools import permutations

from sqlalchemy import text
from sqlmodel import Session, col, select

from arena.competition.standings import Meeting, Tally
from arena.store.matches import StoredMatch, faults_by_seat
from arena.store.tables import EntrantRow, MeetingRow

_COUNT_ENTRANT = text(
    "UPDATE entrant SET played = played + 1, won = won + :won, score_for = score_for + :score_for,"
    " score_against = score_against + :score_against, faults = faults + :faults WHERE id = :key"
)
_COUNT_MEETING = text(
    "INSERT INTO meeting (entrant_id, rival_id, played, won, lost)"
    " VALUES (:key, :rival, 1, :won, :lost) ON CONFLICT (entrant_id, rival_id) DO UPDATE SET"
    " played = meeting.played + 1, won = meeting.won + :won, lost = meeting.lost + :lost"
)
_COUNT_LEAGUE = text(
    "UPDATE league SET matches_finished = matches_finished + 1,"
    " finished_at = CASE WHEN matches_finished + 1 = matches_total THEN :now END WHERE id = :key"
)


def count_result(session: Session, stored: StoredMatch, now: int) -> None:
    """Add a finished league match to the totals. A shared first place is a win for each."""
    match, outcome = stored.match, stored.match.outcome
    assert outcome is not None
    connection = session.connection()
    connection.execute(_COUNT_LEAGUE, {"key": stored.league_key, "now": now})
    places, score = outcome.places, outcome.score
    if not places:
        return
    sides = range(match.variant.sides)
    keys = [stored.sitters[side].entrant_key for side in sides]
    faults = faults_by_seat(match)
    connection.execute(
        _COUNT_ENTRANT,
        [
            {
                "key": keys[side],
                "won": int(places[side] == 1),
                "score_for": score[side],
                "score_against": max(score[rival] for rival in sides if rival != side),
                "faults": sum(n for s, n in faults.items() if match.variant.side_of(s) == side),
            }
            for side in sides
        ],
    )
    connection.execute(
        _COUNT_MEETING,
        [
            {
                "key": keys[side],
                "rival": keys[rival],
                "won": int(places[side] < places[rival]),
                "lost": int(places[side] > places[rival]),
            }
            for side, rival in permutations(sides, 2)
        ],
    )


def read_totals(session: Session, league_key: int) -> tuple[list[Tally], list[Meeting]]:
    entrants = session.exec(select(EntrantRow).where(EntrantRow.league_id == league_key)).all()
    ids = {entrant.id: entrant.public_id for entrant in entrants}
    meetings = session.connection().execute(
        MeetingRow.__table__.select().where(col(MeetingRow.entrant_id).in_(ids))
    )
    return (
        [
            Tally(e.public_id, e.name, e.played, e.won, e.score_for, e.score_against, e.faults)
            for e in entrants
        ],
        [Meeting(ids[m.entrant_id], ids[m.rival_id], m.played, m.won, m.lost) for m in meetings],
    )
