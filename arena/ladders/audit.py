"""Rating every ladder's matches again, in the order that is stored."""

from collections import Counter, defaultdict
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import Row, select

from arena.competition.ratings import Rating, carried_over, first_rating
from arena.core.findings import Findings, Values
from arena.games import VARIANTS, get_variant
from arena.ladders.results import leads_of, rating_steps
from arena.matches.audit import MATCH, Seats, seats_of
from arena.store.tables import (
    LadderRow,
    PlayerRow,
    RankedMatchRow,
    RatingChangeRow,
    RatingRow,
    RivalryRow,
)

_LADDER, _RANKED, _RATING = LadderRow.__table__, RankedMatchRow.__table__, RatingRow.__table__
_CHANGE, _RIVALRY = RatingChangeRow.__table__, RivalryRow.__table__


def check_ladders(findings: Findings) -> int:
    """Returns how many matches were rated again."""
    _check_which_are_rated(findings)
    rated, latest = 0, dict[tuple[object, ...], _Rerating]()
    for row in findings.rows(select(_LADDER).order_by(_LADDER.c.id)):
        if row.variant not in VARIANTS:
            findings.add(f"ladder {row.variant}", "there is no such variant")
            continue
        # The ladders of deleted classes are all of one kind, and are told apart by their times.
        kind = (row.variant, row.is_practice, row.league_id, row.series_id)
        before = latest.pop((*kind, row.season - 1, row.opened_at), None)
        season = latest[*kind, row.season, row.ended_at] = _Rerating(findings, row, before)
        rated += season.check()
    for (*_, ended_at), season in latest.items():
        if ended_at is not None:
            findings.add(season.place, "it has ended, but no season follows it")
    return rated


def _check_which_are_rated(findings: Findings) -> None:
    is_over, is_rated = MATCH.c.finished_at.is_not(None), _RANKED.c.number.is_not(None)
    has_reason = _RANKED.c.unrated.is_not(None)
    has_changes = select(_CHANGE).where(_CHANGE.c.match_id == MATCH.c.id).exists()
    matches = select(MATCH.c.id, MATCH.c.public_id).outerjoin(_RANKED)
    for is_wrong, difference in (
        (
            MATCH.c.kind.in_(("ranked", "class")) & is_over & ~is_rated & ~has_reason,
            "it is ranked and over, but was never rated",
        ),
        (is_rated & has_reason, "it was rated, but is marked as unrated"),
        (~is_rated & has_changes, "it changed ratings, but has no place in a ladder's order"),
    ):
        for page in findings.pages(matches.where(is_wrong), MATCH.c.id):
            for match in page:
                findings.add(f"match {match.public_id}", difference)


class _Rerating:
    def __init__(self, findings: Findings, ladder: Row[Any], before: "_Rerating | None") -> None:
        self._findings = findings
        self._ladder = ladder
        self.place = f"{'practice ladder' if ladder.is_practice else 'ladder'} {ladder.variant}"
        if ladder.season > 1:
            self.place += f", season {ladder.season}"
            if before is None:
                findings.add(self.place, "it does not begin where a season ended")
        self._variant = get_variant(ladder.variant)
        carried = before._ratings if before else {}
        self._ratings: dict[int, Rating] = {key: carried_over(r) for key, r in carried.items()}
        self._played: Counter[int] = Counter()
        self._won: Counter[int] = Counter()
        self._rivalries: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)

    def check(self) -> int:
        findings, count, last = self._findings, 0, 0
        rated = select(MATCH, _RANKED.c.number, _RANKED.c.given).join(_RANKED)
        rated = rated.where(_RANKED.c.ladder_id == self._ladder.id, _RANKED.c.number.is_not(None))
        for page in findings.pages(rated, _RANKED.c.number):
            seats = seats_of(findings, page)
            changes: dict[int, dict[int, object]] = defaultdict(dict)
            of_page = _CHANGE.c.match_id.in_([match.id for match in page])
            for change in findings.rows(select(_CHANGE).where(of_page)):
                changes[change.match_id][change.player_id] = change
            for match in page:
                if match.number != last + 1:
                    findings.add(self.place, f"no match has place {last + 1} in its order")
                count, last = count + 1, match.number
                self._check_match(match, seats[match.id], changes[match.id])
        findings.compare(self.place, self._ladder, {"rated_matches": count})
        self._check_totals()
        return count

    def _check_match(self, match: Row[Any], seats: Seats, changes: dict[int, object]) -> None:
        findings, variant = self._findings, self._variant
        place = f"{self.place}, match {match.public_id}"
        is_whole = len(seats) == variant.players and all(seat.place for seat in seats)
        if match.variant != variant.name or match.finished_at is None or not is_whole:
            findings.add(place, "it was rated, but has no result in this variant")
            return
        if match.finished_at > (self._ladder.ended_at or match.finished_at):
            findings.add(place, "it was rated in a season that had ended")
        before = {seat.player_id: self._rating(seat.player_id, seat.kind) for seat in seats}
        places = [seat.place for seat in seats[: variant.sides]]
        versions = [(seat.player_id, seat.version) for seat in seats]
        due: dict[int, Values] = {}
        steps = rating_steps(
            variant, before, versions, places, match.finished_at, given=match.given
        )
        for key, step in steps.items():
            self._ratings[key] = step.after
            self._played[key] += 1
            self._won[key] += step.score > 0.5
            due[key] = {
                "ladder_id": self._ladder.id,
                "number": self._played[key],
                "before": before[key].value,
                "after": step.after.value,
                "k": step.k,
                "score": step.score,
                "expected": step.expected,
                "margin": step.after.margin,
                "provisional": step.after.is_provisional,
            }
        findings.compare_all(lambda key: f"{place}, change of {findings.player(key)}", changes, due)
        for pair, lead in leads_of(variant, [seat.player_id for seat in seats], places).items():
            self._rivalries[pair].update(played=1, won=int(lead > 0), lost=int(lead < 0))

    def _check_totals(self) -> None:
        findings, key, name = self._findings, self._ladder.id, self._findings.player
        ratings = select(_RATING, PlayerRow.__table__.c.kind).join(PlayerRow.__table__)
        rows = {r.player_id: r for r in findings.rows(ratings.where(_RATING.c.ladder_id == key))}
        self._ratings |= {k: self._rating(k, row.kind) for k, row in rows.items()}
        findings.compare_all(
            lambda player: f"{self.place}, rating of {name(player)}",
            rows,
            {
                player: {"played": self._played[player], "won": self._won[player], **asdict(rating)}
                for player, rating in self._ratings.items()
            },
        )
        rivalries = findings.rows(select(_RIVALRY).where(_RIVALRY.c.ladder_id == key))
        findings.compare_all(
            lambda pair: f"{self.place}, {name(pair[0])} against {name(pair[1])}",
            {(row.player_id, row.rival_id): row for row in rivalries},
            self._rivalries,
        )

    def _rating(self, key: int, kind: str) -> Rating:
        is_pinned = key == self._ladder.pinned_id
        return self._ratings.get(key) or first_rating(
            is_person=kind == "person", is_pinned=is_pinned
        )
