"""Scores from real cards: entered by the organiser or an assistant, or agreed by the sides.

Each names the match that it is of, so that a second tap or a second phone adds nothing.
"""

import json
from collections.abc import Sequence
from functools import partial
from typing import Literal

from limits import parse
from sqlmodel import Session, select

from arena.competition.room_scores import Score, checked_score
from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound, Refused, as_invalid
from arena.core.person import Person
from arena.errors import Phrase
from arena.games import get_variant
from arena.leagues.access import fixture_row, hold_league, league_row, may_organise, may_score
from arena.leagues.fixtures import queries
from arena.leagues.fixtures.due import has_real_cards
from arena.leagues.queries import lineup_of, terms_of
from arena.leagues.room.queries import score_in
from arena.leagues.rulings import end_matches
from arena.leagues.stages.amending import Unconfirmed, amend
from arena.leagues.stages.progress import move_on
from arena.leagues.standings import SideResult, count_match
from arena.store.tables import FixtureRow, LeagueRow, RoomScoreRow, ScoreReportRow

_SCORES_PER_PERSON = parse("240/minute")

Role = Literal["organiser", "assistant", "player"]


async def send_score(
    arena: Arena, person: Person, slug: str, number: int, match: int, score: Score
) -> None:
    """From the organiser or an assistant it counts at once, and from a side once all agree."""
    arena.rates.spend(_SCORES_PER_PERSON, "score", person.key)

    def write(session: Session) -> None:
        hold_league(session, slug)
        table = _Table(session, person, slug, number, arena.clock.now_ms())
        checked = table.checked(score)
        if (entered := table.score_row(match)) is not None:
            if score_in(entered) == checked:
                return
            raise Refused(
                Phrase(
                    "that match has been entered as %(score)s: the organiser can correct it",
                    score="–".join(map(str, score_in(entered).scores)),
                )
            )
        table.require_due(match)
        if table.role != "player":
            table.enter(match, checked, [])
        elif agreed := table.report(checked):
            table.enter(match, checked, agreed)

    await arena.database.write(write, about=())
    arena.changes.publish(LEAGUES_TOPIC)


async def correct_score(
    arena: Arena,
    person: Person,
    slug: str,
    number: int,
    match: int,
    score: Score | None,
    confirm: str | None = None,
) -> None:
    """With no score, take it out. If later draws would change, the organiser must confirm."""
    arena.rates.spend(_SCORES_PER_PERSON, "score", person.key)

    def write(session: Session) -> Sequence[str]:
        table = _Table(session, person, slug, number, now := arena.clock.now_ms())
        if table.role == "player":
            raise Forbidden("only the league's organiser can do that")
        if table.role == "assistant" and table.league.finished_at is not None:
            raise Forbidden("the league is over: only its organiser can correct a score")
        if (row := table.score_row(match)) is None:
            raise NotFound("that match has no score from real cards")
        checked = score and table.checked(score)
        if checked == score_in(row):
            return ()
        change = partial(table.correct, row, checked)
        if table.role == "organiser":
            return amend(session, table.fixture, now, change, confirm)
        try:
            return amend(session, table.fixture, now, change, None)
        except Unconfirmed:
            raise Forbidden(
                "later rounds were drawn from this result: only the organiser can change it"
            ) from None

    await end_matches(arena, await arena.database.write(write))


def role_at(session: Session, league: LeagueRow, fixture: FixtureRow, person: Person) -> Role:
    """At their own table, an assistant is a player like any other."""
    if may_organise(league, person):
        return "organiser"
    if _side_of(session, fixture, person) is not None:
        return "player"
    if may_score(session, league, person):
        return "assistant"
    raise Forbidden("you do not play in this fixture")


def _side_of(session: Session, fixture: FixtureRow, person: Person) -> int | None:
    for side in queries.fixture_sides(session, fixture):
        if person.key in lineup_of(session, side.entrant_id).people:
            return side.side
    return None


class _Table:
    def __init__(self, session: Session, person: Person, slug: str, number: int, now: int) -> None:
        self._session, self._person, self._now = session, person, now
        self.league = league_row(session, slug, person)
        self.fixture = fixture_row(session, self.league, number)
        self.role = role_at(session, self.league, self.fixture, person)

    def checked(self, score: Score) -> Score:
        variant = get_variant(terms_of(self.league).in_stage(self.fixture.stage).variant)
        with as_invalid():
            return checked_score(variant, score.scores, score.stopped)

    def score_row(self, match: int) -> RoomScoreRow | None:
        fixture = self.fixture
        if not 0 < match <= fixture.started - fixture.counts_from:
            return None
        return self._session.get(RoomScoreRow, (fixture.id, fixture.counts_from + match - 1))

    def require_due(self, match: int) -> None:
        fixture = self.fixture
        if not has_real_cards(self.league, fixture):
            raise Refused("this fixture is not played with real cards")
        if queries.matches_in_play(self._session, fixture):
            raise Refused("a match of this fixture is in play on phones")
        if not fixture.to_deal:
            raise Refused("this fixture has no match left to begin")
        if match != (due := fixture.started - fixture.counts_from + 1):
            raise Refused(Phrase("the next score is that of match %(number)s", number=due))
        if self.role == "player" and not fixture.has_opened(self._now):
            raise Refused("this fixture's round has not opened yet")

    def report(self, score: Score) -> list[int]:
        """Returns who spoke for each side, once they all say the same."""
        session, fixture = self._session, self.fixture
        side = _side_of(session, fixture, self._person)
        assert side is not None, "only a player reports"
        session.merge(
            ScoreReportRow(
                fixture_id=fixture.id,
                side=side,
                fixture_match=fixture.started,
                scores=json.dumps(score.scores),
                stopped=score.stopped,
                player_id=self._person.key,
            )
        )
        reports = select(ScoreReportRow).where(
            ScoreReportRow.fixture_id == fixture.id, ScoreReportRow.fixture_match == fixture.started
        )
        same = [row.player_id for row in session.exec(reports) if score_in(row) == score]
        return same if len(same) == len(score.scores) else []

    def enter(self, match: int, score: Score, agreed_by: list[int]) -> None:
        session, fixture = self._session, self.fixture
        session.add(
            RoomScoreRow(
                fixture_id=fixture.id,
                fixture_match=fixture.started,
                scores=json.dumps(score.scores),
                stopped=score.stopped,
                at_ms=self._now,
            )
        )
        fixture.started += 1
        self._count(score, 1)
        self._log("scored", match=match, scores=score.scores, by=agreed_by)
        self._settle()
        move_on(session, self.league, self._now)

    def correct(self, row: RoomScoreRow, score: Score | None) -> None:
        fixture, old = self.fixture, score_in(row)
        match = row.fixture_match - fixture.counts_from + 1
        self._count(old, -1)
        if score is not None:
            row.scores, row.stopped = json.dumps(score.scores), score.stopped
            self._count(score, 1)
        elif fixture.settled_by or len(queries.staying(self._session, fixture)) < len(old.scores):
            raise Refused("a side has not played this fixture out: rule on it instead")
        elif row.fixture_match == fixture.started - 1:
            self._session.delete(row)
            fixture.started -= 1
        else:
            raise Refused("only a fixture's last match can be taken out")
        self._log("corrected", match=match, was=old.scores, scores=score.scores if score else [])
        self._settle()

    def _count(self, score: Score, sign: int) -> None:
        sides = queries.fixture_sides(self._session, self.fixture)
        results = [
            SideResult(side.entrant_id, place, points, 0)
            for side, place, points in zip(sides, score.places, score.scores, strict=True)
        ]
        count_match(self._session, self.fixture, results, sign)

    def _settle(self) -> None:
        queries.clear_reports(self._session, self.fixture)
        queries.results_changed(self._session, [self.fixture], self._now)

    def _log(self, kind: queries.EventKind, **detail: object) -> None:
        signed = {"fixture_id": self.fixture.id, "actor_id": self._person.key}
        queries.log_event(self._session, self.league.id, kind, self._now, detail, **signed)
