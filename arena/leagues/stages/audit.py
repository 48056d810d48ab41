"""Making every draw again, and the seeding, each stage's field and the final places."""

from collections.abc import Sequence

from sqlmodel import select

from arena.competition.stages.lots import seeded
from arena.competition.stages.progress import final_ranking, next_step
from arena.competition.stages.state import Over, Seed, StageState
from arena.core.findings import Findings
from arena.errors import quoted
from arena.leagues.queries import entrants_in
from arena.leagues.stages.basis import (
    Basis,
    basis_of,
    before_round,
    drawn_in,
    draws_of,
    due_ties,
    tie_of,
)
from arena.leagues.stages.states import states_of
from arena.store.tables import FixtureRow, LeagueRow


def check_draws(findings: Findings, league_key: int) -> None:
    league = findings.session.get_one(LeagueRow, league_key)
    place = f"league {league.slug}"
    try:
        _Redraw(findings, league, place).check()
    except (LookupError, ValueError, TypeError) as error:
        findings.add(place, f"its draws cannot be made again from what is stored ({error!r:.80})")


class _Redraw:
    def __init__(self, findings: Findings, league: LeagueRow, place: str) -> None:
        self._findings = findings
        self._league = league
        self._place = place
        self._states = states_of(findings.session, league)
        self._entrants = sorted(entrants_in(findings.session, league), key=lambda e: e.position)

    def check(self) -> None:
        league = self._league
        beyond = select(FixtureRow.number).where(
            FixtureRow.league_id == league.id,
            FixtureRow.stage > league.stage,
            FixtureRow.matches > FixtureRow.counts_from,
        )
        for number in self._findings.session.exec(beyond):
            self._findings.add(f"{self._place}, fixture {number}", "its stage has not begun")
        for state in self._states:
            self._check_stage(state, f"{self._place}, stage {state.number}")
        if self._states:
            self._check_end(self._states[-1])

    def _check_stage(self, state: StageState, place: str) -> None:
        findings, names = self._findings, {seed.id: seed.name for seed in state.field}
        draws = draws_of(findings.session, self._league, state.number)
        first = basis_of(draws[0]) if draws else Basis()
        field, due = state.field[: first.entrants], self._due_field(state, first)
        if due is None:
            findings.add(place, "it has begun, but the stage before it is not over")
        elif {seed.id for seed in field} != {seed.id for seed in due}:
            findings.add(place, "its entrants are not those who should have reached it")
        elif not first.keeps_seeds and _seeding(field) != _seeding(due):
            findings.add(place, "its entrants are not seeded as they should be")
        if before_round(state, draws[0].round if draws else None).results:
            findings.add(place, "it has fixtures that no draw accounts for")
        for draw in draws:
            findings.require_wanted()
            ties, stored = due_ties(state, draw), set(map(tie_of, drawn_in(state, draws, draw)))
            taken = {(round, slot) for round, slot, _ in stored}
            is_whole = not basis_of(draw).has_gaps and len(basis_of(draw).left) <= 1
            missing = {tie for tie in ties if is_whole and tie[:2] not in taken}
            for round, slot, entrants in sorted((stored - ties) | missing):
                who = " v ".join(quoted(names[entrant]) for entrant in entrants)
                fault = "is not what the draw gives" if (round, slot) in taken else "is missing"
                who = who if len(entrants) > 1 else f"the bye of {who}"
                findings.add(f"{place}, round {round}", f"{who} {fault}")

    def _due_field(self, state: StageState, first: Basis) -> Sequence[Seed] | None:
        if state.number > 1:
            step = next_step(before_round(self._states[state.number - 2], None))
            return step.goes_on if isinstance(step, Over) else None
        late = {seed.id for seed in state.field[first.entrants or len(state.field) :]}
        listed = [
            Seed(entrant.public_id, "")
            for entrant in self._entrants
            if entrant.status in ("entered", "withdrawn", "annulled")
            and entrant.public_id not in late
        ]
        return seeded(state.terms, listed, self._league.draw_seed or "", first.ratings)

    def _check_end(self, last: StageState) -> None:
        league, findings = self._league, self._findings
        if league.finished_at is not None or league.draw_due_at is None:
            step = next_step(before_round(last, None))
            is_over = isinstance(step, Over) and not step.goes_on
            if is_over != (league.finished_at is not None):
                marked, over = ("is not", "is") if is_over else ("is", "is not")
                findings.add(
                    self._place, f"it {marked} marked as finished, but its last stage {over} over"
                )
                return
        ranks = {p.id: p.rank for p in final_ranking(self._states)} if last.is_over else {}
        for entrant in self._entrants:
            rank = None if entrant.status == "annulled" else ranks.get(entrant.public_id)
            name = quoted(entrant.name) if entrant.name else f"entrant {entrant.public_id}"
            findings.compare(f"{self._place}, {name}", entrant, {"place": rank})


def _seeding(field: Sequence[Seed]) -> list[tuple[str, int | None]]:
    return [(seed.id, seed.from_group) for seed in field]
