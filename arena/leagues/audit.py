"""Counting leagues' fixtures again, from matches, scores and awards, and then their draws."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Row, select

from arena.core.findings import Findings
from arena.errors import quoted
from arena.games.chances import CERTAIN
from arena.leagues.stages.audit import check_draws
from arena.leagues.standings import AHEAD, TOTALS
from arena.matches.audit import MATCH, Seats, seats_of
from arena.store.tables import (
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueEventRow,
    LeagueRow,
    RoomScoreRow,
)

_LEAGUE, _ENTRANT, _EVENT = LeagueRow.__table__, EntrantRow.__table__, LeagueEventRow.__table__
_FIXTURE, _SIDE, _SCORE = FixtureRow.__table__, FixtureSideRow.__table__, RoomScoreRow.__table__


class _RoomSeat(Struct):
    """A side in a match with real cards, in the shape of a seat's row."""

    entrant_id: int
    score: int
    place: int
    faults: int = 0
    deal_luck: int = 0


def check_leagues(findings: Findings) -> int:
    """Returns how many there are."""
    count = 0
    for page in findings.pages(select(_LEAGUE), _LEAGUE.c.id):
        count += len(page)
        for league in page:
            _Recount(findings, league).check()
            check_draws(findings, league.id)
    return count


class _Recount:
    """It shares no sums with `leagues.standings`, so that a mistake there shows here."""

    def __init__(self, findings: Findings, league: Row[Any]) -> None:
        self._findings = findings
        self._league = league
        self._place = f"league {league.slug}"
        entrants = findings.rows(select(_ENTRANT).where(_ENTRANT.c.league_id == league.id))
        self._entrants = {entrant.id: entrant for entrant in entrants}
        awards = select(_EVENT).where(
            _EVENT.c.league_id == league.id,
            _EVENT.c.kind.in_(("walkover", "no-show", "result-set")),
        )
        self._last_award = {
            event.fixture_id: json.loads(event.detail)
            for event in findings.rows(awards.order_by(_EVENT.c.id))
        }
        entries = select(_EVENT).where(
            _EVENT.c.league_id == league.id, _EVENT.c.kind.in_(("scored", "corrected"))
        )
        self._logged_scores = {
            (event.fixture_id, detail["match"]): detail["scores"]
            for event in findings.rows(entries.order_by(_EVENT.c.id))
            for detail in [json.loads(event.detail)]
        }
        self._room_scores: dict[int, list[Row[Any]]] = defaultdict(list)
        scores = select(_SCORE).join(_FIXTURE).where(_FIXTURE.c.league_id == league.id)
        for score in findings.rows(scores):
            self._room_scores[score.fixture_id].append(score)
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
        due = {"matches_total": self._planned, "matches_finished": self._finished}
        findings.compare(self._place, self._league, due)

    def _check_fixture(self, fixture: Row[Any], sides: Sequence[Row[Any]]) -> None:
        findings, place = self._findings, f"{self._place}, fixture {fixture.number}"
        entrants = {side.entrant_id for side in sides}
        dealt = in_play = played = 0
        totals: dict[int, Counter[str]] = {side.entrant_id: Counter() for side in sides}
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
                _count_played(seats, sides, totals)
        for row in self._room_scores[fixture.id]:
            dealt += 1
            if (number := row.fixture_match - fixture.counts_from + 1) > 0:
                played += 1
                scores = json.loads(row.scores)
                if scores != (logged := self._logged_scores.get((fixture.id, number))):
                    findings.add(place, f"match {number} is {scores}, but its log says {logged}")
                room_seats = [
                    _RoomSeat(side.entrant_id, own, 1 + sum(other > own for other in scores))
                    for side, own in zip(sorted(sides, key=lambda s: s.side), scores, strict=False)
                ]
                _count_played(room_seats, sides, totals)
        left = fixture.matches - dealt - fixture.unplayed
        if left < 0:
            findings.add(place, f"it has {-left} more played or awarded than its length")
        findings.compare(place, fixture, {"started": dealt, "done": left <= 0 and not in_play})
        for side in sides:
            due = {name: totals[side.entrant_id][name] for name in TOTALS}
            due |= {"played": played, "awarded": self._award(fixture, side)}
            findings.compare(f"{place}, {self._entrant(side.entrant_id)}", side, due)
        self._planned += fixture.matches - fixture.counts_from
        self._finished += played + fixture.unplayed

    def _matches_of(self, fixture: Row[Any]) -> Iterator[tuple[Row[Any], Seats]]:
        matches = select(MATCH).where(MATCH.c.fixture_id == fixture.id)
        for page in self._findings.pages(matches, MATCH.c.fixture_match):
            seats = seats_of(self._findings, page)
            yield from ((match, seats[match.id]) for match in page)

    def _award(self, fixture: Row[Any], side: Row[Any]) -> int:
        """What the league's log says that it was given without play."""
        logged, unplayed = self._last_award.get(fixture.id, {}), int(fixture.unplayed)
        if fixture.settled_by == "ruling":
            return int(dict(enumerate(logged.get("wins", ()))).get(side.side, 0))
        if fixture.settled_by == "withdrawal":
            entrant = self._entrants.get(side.entrant_id)
            # One that has left since may have been given them first.
            return unplayed if side.awarded or (entrant and entrant.status == "entered") else 0
        is_winner = fixture.settled_by == "walkover" and side.side in logged.get("sides", ())
        return unplayed if is_winner else 0

    def _entrant(self, key: int) -> str:
        if (entrant := self._entrants.get(key)) is None:
            return "an entrant from outside it"
        return quoted(entrant.name) if entrant.name else f"entrant {entrant.public_id}"


def _count_played(
    seats: Sequence[Row[Any] | _RoomSeat],
    sides: Sequence[Row[Any]],
    totals: dict[int, Counter[str]],
) -> None:
    # A cancelled match has no places, and adds to nobody's totals.
    placed = [seat for seat in seats if seat.place and seat.score is not None]
    results = {seat.entrant_id: seat for seat in placed}
    for seat in placed:
        totals[seat.entrant_id].update(faults=seat.faults)
    for key, own in results.items():
        against = max((rival.score for rival in results.values() if rival is not own), default=0)
        totals[key].update(
            placed=1, won=int(own.place == 1), score_for=own.score, score_against=against
        )
        result = CERTAIN * (own.place == 1)
        squares = (result - own.deal_luck) ** 2 // CERTAIN - result
        totals[key].update(deal_luck=own.deal_luck, luck_squares=squares)
        behind = [
            s for s in sides if s.entrant_id in results and results[s.entrant_id].place > own.place
        ]
        totals[key].update(AHEAD[side.side] for side in behind)
