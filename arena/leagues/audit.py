"""Counting leagues' fixtures and standings again, from their matches and their awards."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

from sqlalchemy import Row, select

from arena.core.findings import Findings
from arena.errors import quoted
from arena.leagues.standings import TOTALS
from arena.matches.audit import MATCH, Seats, seats_of
from arena.store.tables import EntrantRow, FixtureRow, FixtureSideRow, LeagueRow, MeetingRow

_LEAGUE, _ENTRANT, _MEETING = LeagueRow.__table__, EntrantRow.__table__, MeetingRow.__table__
_FIXTURE, _SIDE = FixtureRow.__table__, FixtureSideRow.__table__


def check_leagues(findings: Findings) -> int:
    """Returns how many there are."""
    count = 0
    for page in findings.pages(select(_LEAGUE), _LEAGUE.c.id):
        count += len(page)
        for league in page:
            _Recount(findings, league).check()
    return count


class _Recount:
    """It shares no sums with `leagues.standings`, so that a mistake there shows here."""

    def __init__(self, findings: Findings, league: Row[Any]) -> None:
        self._findings = findings
        self._league = league
        self._place = f"league {league.slug}"
        entrants = findings.rows(select(_ENTRANT).where(_ENTRANT.c.league_id == league.id))
        self._entrants = {entrant.id: entrant for entrant in entrants}
        self._totals: dict[int, Counter[str]] = defaultdict(Counter)
        self._meetings: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
        self._planned = self._finished = 0

    def check(self) -> None:
        findings = self._findings
        fixtures = select(_FIXTURE).where(_FIXTURE.c.league_id == self._league.id)
        for page in findings.pages(fixtures, _FIXTURE.c.id):
            sides = defaultdict(list)
            of_page = _SIDE.c.fixture_id.in_([fixture.id for fixture in page])
            for side in findings.rows(select(_SIDE).where(of_page)):
                sides[side.fixture_id].append(side)
            for fixture in page:
                self._check_fixture(fixture, sides[fixture.id])
        self._check_progress()
        self._check_standings()

    def _check_fixture(self, fixture: Row[Any], sides: Sequence[Row[Any]]) -> None:
        findings, place = self._findings, f"{self._place}, fixture {fixture.number}"
        entrants = {side.entrant_id for side in sides}
        dealt = in_play = played = 0
        won: Counter[int] = Counter()
        for match, seats in self._matches_of(fixture):
            dealt += 1
            seated = {seat.entrant_id for seat in seats}
            # One that was set aside may have been so for want of a seat.
            is_theirs = seated <= entrants if match.ended == "cancelled" else seated == entrants
            if match.league_id != fixture.league_id or not is_theirs:
                findings.add(place, f"match {match.public_id} is not between its entrants")
            elif (match.fixture_match or 0) < fixture.counts_from:
                continue
            elif match.finished_at is None:
                in_play += 1
            else:
                played += 1
                won.update({seat.entrant_id for seat in seats if seat.place == 1})
                self._count_played(seats)
        left = fixture.matches - dealt - fixture.unplayed
        if left < 0:
            findings.add(place, f"it has {-left} more played or awarded than its length")
        findings.compare(place, fixture, {"started": dealt, "done": left <= 0 and not in_play})
        for side in sides:
            due = {"played": played, "won": won[side.entrant_id]}
            findings.compare(f"{place}, {self._entrant(side.entrant_id)}", side, due)
        if fixture.unplayed and fixture.settled_by != "annulled":
            self._count_unplayed(fixture, sides)
        self._planned += fixture.matches - fixture.counts_from
        self._finished += played + fixture.unplayed

    def _matches_of(self, fixture: Row[Any]) -> Iterator[tuple[Row[Any], Seats]]:
        matches = select(MATCH).where(MATCH.c.fixture_id == fixture.id)
        for page in self._findings.pages(matches, MATCH.c.fixture_match):
            seats = seats_of(self._findings, page)
            yield from ((match, seats[match.id]) for match in page)

    def _count_played(self, seats: Seats) -> None:
        # A cancelled match has no places, and adds to nobody's totals.
        placed = [seat for seat in seats if seat.place and seat.score is not None]
        sides = {seat.entrant_id: seat for seat in placed}
        for seat in placed:
            self._totals[seat.entrant_id].update(faults=seat.faults)
        for key, side in sides.items():
            against = max((rival.score for rival in sides.values() if rival is not side), default=0)
            self._totals[key].update(
                played=1, won=int(side.place == 1), score_for=side.score, score_against=against
            )
        for side, rival in permutations(sides.values(), 2):
            self._meetings[side.entrant_id, rival.entrant_id].update(
                played=1, won=int(side.place < rival.place), lost=int(side.place > rival.place)
            )

    def _count_unplayed(self, fixture: Row[Any], sides: Sequence[Row[Any]]) -> None:
        matches, by_ruling = fixture.unplayed, fixture.settled_by == "ruling"
        for side in sides:
            totals = self._totals[side.entrant_id]
            totals.update(played=matches, won=side.awarded)
            if not by_ruling:
                totals.update(walkovers_won=side.awarded, walkovers_lost=matches - side.awarded)
        for side, rival in permutations(sides, 2):
            shared = 0 if by_ruling else min(side.awarded, rival.awarded)
            self._meetings[side.entrant_id, rival.entrant_id].update(
                played=matches, won=side.awarded - shared, lost=rival.awarded - shared
            )

    def _check_progress(self) -> None:
        due = {"matches_total": self._planned, "matches_finished": self._finished}
        self._findings.compare(self._place, self._league, due)
        is_over = 0 < self._planned == self._finished
        if is_over != (self._league.finished_at is not None):
            state = "is not marked" if is_over else "is marked"
            progress = f"{self._finished} of its {self._planned} matches are over"
            self._findings.add(self._place, f"it {state} as finished, but {progress}")

    def _check_standings(self) -> None:
        findings = self._findings
        for key, entrant in self._entrants.items():
            due = {name: self._totals[key][name] for name in TOTALS}
            findings.compare(f"{self._place}, standings of {self._entrant(key)}", entrant, due)
        meetings = select(_MEETING).where(_MEETING.c.entrant_id.in_(self._entrants))
        findings.compare_all(
            lambda pair: (
                f"{self._place}, {self._entrant(pair[0])} against {self._entrant(pair[1])}"
            ),
            # A ruling that takes results off again leaves a row of zeros.
            {
                (row.entrant_id, row.rival_id): row
                for row in findings.rows(meetings)
                if row.played or row.won or row.lost
            },
            self._meetings,
        )

    def _entrant(self, key: int) -> str:
        if (entrant := self._entrants.get(key)) is None:
            return "an entrant from outside it"
        return quoted(entrant.name) if entrant.name else f"entrant {entrant.public_id}"
