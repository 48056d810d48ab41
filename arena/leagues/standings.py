"""The running totals of each fixture's sides, so that reading a table adds up no matches."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from sqlalchemy import bindparam, text
from sqlmodel import Session, col, select

from arena.games.chances import CERTAIN
from arena.store.matches import StoredMatch, faults_by_seat
from arena.store.tables import FixtureRow, FixtureSideRow, MatchRow, SeatRow

AHEAD = ("ahead_of_first", "ahead_of_second", "ahead_of_third")
LUCK = ("deal_luck", "luck_squares")
TOTALS = ("played", "won", "placed", "score_for", "score_against", "faults", *LUCK, *AHEAD)

_SIDES = select(FixtureSideRow).where(col(FixtureSideRow.fixture_id).in_(bindparam("keys")))
_COUNT_FINISHED = text("UPDATE league SET matches_finished = matches_finished + :n WHERE id = :key")
_COUNT_PLANNED = text("UPDATE league SET matches_total = matches_total + :n WHERE id = :key")


class SideResult(Struct):
    entrant_key: int | None
    place: int
    score: int
    faults: int = 0
    luck: int = 0


def count_results(session: Session, matches: Sequence[StoredMatch]) -> None:
    """Add finished league matches."""
    for league_key, count in Counter(stored.league_key for stored in matches).items():
        count_progress(session, league_key, count)
    by_fixture: dict[int | None, list[list[SideResult]]] = {}
    for stored in matches:
        by_fixture.setdefault(stored.fixture_key, []).append(_results_of(stored))
    sides = _sides_of(session, list(by_fixture))
    for fixture_key, results in by_fixture.items():
        _add(sides[fixture_key], results, 1)


def count_match(
    session: Session, fixture: FixtureRow, results: Sequence[SideResult], sign: int
) -> None:
    """Add one that has no stored match, or with `sign` -1 take it off."""
    count_progress(session, fixture.league_id, sign)
    _add(_sides_of(session, [fixture.id])[fixture.id], [results], sign)


def recount_luck(session: Session, by_match: Mapping[int, Sequence[int]]) -> None:
    """Put this luck, by seat, in the place of what these matches' seats still hold."""
    seats = session.exec(
        select(SeatRow, MatchRow.fixture_id)
        .join(MatchRow)
        .join(FixtureRow)
        .where(col(MatchRow.id).in_([key for key, luck in by_match.items() if luck]))
        .where(col(MatchRow.fixture_match) >= FixtureRow.counts_from)
        .where(col(SeatRow.place).is_not(None))
    ).all()
    sides = _sides_of(session, {fixture_key for _, fixture_key in seats})
    # Partners have the same luck, which counts once.
    for seat, fixture_key in {(s.match_id, s.entrant_id): (s, f) for s, f in seats}.values():
        side, has_won = sides[fixture_key][seat.entrant_id], seat.place == 1
        _change(side, _luck_totals(has_won, seat.deal_luck), -1)
        _change(side, _luck_totals(has_won, by_match[seat.match_id][seat.seat]), 1)


def clear_results(session: Session, fixture: FixtureRow, sides: Sequence[FixtureSideRow]) -> None:
    count_progress(session, fixture.league_id, -sides[0].played)
    for side in sides:
        side.sqlmodel_update(dict.fromkeys(TOTALS, 0))


def set_unplayed(session: Session, fixture: FixtureRow, matches: int, how: str | None) -> None:
    count_progress(session, fixture.league_id, matches - fixture.unplayed)
    fixture.unplayed, fixture.settled_by = matches, how


def set_matches(session: Session, fixture: FixtureRow, counts_from: int, matches: int) -> None:
    """Change which of a fixture's matches count, and so how many its league has."""
    more = (matches - counts_from) - (fixture.matches - fixture.counts_from)
    count_planned(session, fixture.league_id, more)
    fixture.counts_from, fixture.matches = counts_from, matches


def count_planned(session: Session, league_key: int, matches: int) -> None:
    if matches:
        session.connection().execute(_COUNT_PLANNED, {"key": league_key, "n": matches})


def count_progress(session: Session, league_key: int | None, matches: int) -> None:
    if matches:
        session.connection().execute(_COUNT_FINISHED, {"key": league_key, "n": matches})


def _results_of(stored: StoredMatch) -> list[SideResult]:
    match, outcome = stored.match, stored.match.outcome
    assert outcome is not None
    faults, side_of = faults_by_seat(match), match.variant.side_of
    return [
        SideResult(
            stored.sitters[side].entrant_key,
            place,
            outcome.score[side],
            sum(count for seat, count in faults.items() if side_of(seat) == side),
            stored.deal_luck[side],
        )
        for side, place in enumerate(outcome.places)
    ]


def _sides_of(
    session: Session, fixture_keys: Iterable[int | None]
) -> dict[int | None, dict[int | None, FixtureSideRow]]:
    """By fixture, and then by entrant."""
    found: dict[int | None, dict[int | None, FixtureSideRow]] = {}
    for side in session.exec(_SIDES, params={"keys": list(fixture_keys)}):
        found.setdefault(side.fixture_id, {})[side.entrant_id] = side
    return found


def _add(
    sides: dict[int | None, FixtureSideRow], matches: Sequence[Sequence[SideResult]], sign: int
) -> None:
    """A shared first place is a win for each."""
    # Summed first, since setting a row's attribute costs as much as a move does.
    totals = {key: Counter(played=len(matches)) for key in sides}
    for results in matches:
        for own in results:
            total, rivals = totals[own.entrant_key], [r for r in results if r is not own]
            total["placed"] += 1
            total["won"] += own.place == 1
            total["score_for"] += own.score
            total["score_against"] += max(rival.score for rival in rivals)
            total["faults"] += own.faults
            total.update(_luck_totals(own.place == 1, own.luck))
            for rival in rivals:
                total[AHEAD[sides[rival.entrant_key].side]] += own.place < rival.place
    for key, total in totals.items():
        _change(sides[key], total, sign)


def _luck_totals(has_won: bool, luck: int) -> dict[str, int]:
    return {"deal_luck": luck, "luck_squares": luck**2 // CERTAIN - 2 * luck * has_won}


def _change(side: FixtureSideRow, amounts: Mapping[str, int], sign: int) -> None:
    for name, amount in amounts.items():
        if amount:
            setattr(side, name, getattr(side, name) + sign * amount)
