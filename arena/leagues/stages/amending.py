"""Changing a result that later draws were made from.

The change is made for real, and what follows is gathered. Unless the organiser has confirmed
just that, it is raised, and the transaction is rolled back.
"""

import hashlib
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from arena.competition.stages.progress import next_step
from arena.competition.stages.state import Over, Pairing, Seed, StageState
from arena.core.errors import Refused
from arena.leagues.fixtures.queries import fixture_sides, log_event, note_change, set_aside
from arena.leagues.queries import lineup_of, lineups, terms_of
from arena.leagues.stages.basis import (
    basis_of,
    before_round,
    drawn_in,
    draws_of,
    due_ties,
    first_gap,
    keep_basis,
    tie_of,
)
from arena.leagues.stages.drawing import store_field
from arena.leagues.stages.progress import move_on
from arena.leagues.stages.states import place_of, state_of
from arena.store.tables import ByeRow, DrawRow, EntrantRow, FixtureRow, LeagueRow, StageEntrantRow
from arena.store.tables.leagues import IN_DRAW, PLAY_OFF, REDRAWN


class Affected(Struct, frozen=True):
    """A fixture."""

    number: int
    stage: int
    round: int
    entrants: list[str]
    """Names, by side."""
    wins: list[int]
    begun: bool
    """It has a result, or a match in play."""


class StageRound(Struct, frozen=True):
    stage: int
    round: int


class WhatFollows(Struct):
    changed: Affected
    """The fixture itself, as it would be."""
    struck: list[Affected] = []
    """Later fixtures that leave the draw. Their results stop counting, and play in them stops."""
    drawn: list[Affected] = []
    """Those drawn at once. Others follow when their rounds are reached."""
    rounds_kept: list[StageRound] = []
    """Swiss or extra rounds whose pairings stand, though they were made from the old result."""
    go_on: list[str] = []
    """Names of those who now reach a later stage, and in `go_out` of those who no longer do."""
    go_out: list[str] = []
    stages_undone: list[int] = []
    """They begin again when the stage before them is over."""
    reopens: bool = False
    """The league had finished, and has more to play."""
    champion_before: list[str] = []
    champion_after: list[str] = []


class Unconfirmed(Refused):
    def __init__(self, what_follows: WhatFollows, token: str, *, is_stale: bool) -> None:
        stale = Refused("things have changed since you looked: see what follows now, and confirm")
        fresh = Refused("later rounds were drawn from this result: see what follows, and confirm")
        super().__init__(*(stale if is_stale else fresh).args)
        self.what_follows = what_follows
        self.token = token


def amend(
    session: Session,
    fixture: FixtureRow,
    now: int,
    change: Callable[[], Sequence[str] | None],
    confirm: str | None,
) -> list[str]:
    """Make a change to a fixture's results, and move its league on.

    This and `change` return the ids of matches in play that no longer count.
    """
    league = session.get_one(LeagueRow, fixture.league_id)
    if fixture.settled_by == REDRAWN:
        raise Refused("this fixture has been struck from the draw")
    if not _has_sequel(session, league, fixture):
        voided = list(change() or ())
        move_on(session, league, now)
        return voided
    was_over, champions = league.finished_at is not None, _champions(session, league)
    in_league = col(FixtureRow.league_id) == league.id
    last = session.exec(select(func.max(FixtureRow.number)).where(in_league)).one()
    before = state_of(session, league, fixture.stage)
    voided = list(change() or ())
    undoing = _Undoing(session, league, WhatFollows(_affected(session, fixture)), now)
    undoing.follow(before, fixture.round)
    note_change(league, now)
    move_on(session, league, now)
    follows = undoing.follows
    drawn = select(FixtureRow).where(in_league, FixtureRow.number > last)
    follows.drawn = [
        _affected(session, f) for f in session.exec(drawn.order_by(col(FixtureRow.id))).all()
    ]
    follows.reopens = was_over and league.finished_at is None
    follows.champion_before, follows.champion_after = champions, _champions(session, league)
    token = hashlib.sha256(msgspec.json.encode([league.slug, follows])).hexdigest()[:32]
    if confirm != token:
        raise Unconfirmed(follows, token, is_stale=bool(confirm))
    return voided + undoing.voided


def _has_sequel(session: Session, league: LeagueRow, fixture: FixtureRow) -> bool:
    if fixture.stage < league.stage or (league.finished_at is not None and terms_of(league).stages):
        return True
    return any(draw.round > fixture.round for draw in draws_of(session, league, fixture.stage))


def _champions(session: Session, league: LeagueRow) -> list[str]:
    first = lineups(session, EntrantRow.league_id == league.id, EntrantRow.place == 1)
    return [lineup.name for lineup in first.values()]


def _affected(session: Session, fixture: FixtureRow) -> Affected:
    sides = fixture_sides(session, fixture)
    return Affected(
        fixture.number,
        fixture.stage,
        fixture.round,
        [lineup_of(session, side.entrant_id).name for side in sides],
        [side.won + side.awarded for side in sides],
        begun=fixture.started > fixture.counts_from or fixture.unplayed > 0,
    )


class _Undoing:
    """Strikes what no longer follows from the results, and keeps all else."""

    def __init__(self, session: Session, league: LeagueRow, follows: WhatFollows, now: int) -> None:
        self._session = session
        self._league = league
        self._now = now
        self.follows = follows
        self.voided: list[str] = []

    def follow(self, before: StageState, round: int) -> None:
        stage = before.number
        self._note_withdrawals(stage)
        self._check_draws(stage, round, before)
        while stage < self._league.stage:
            if (goes_on := self._who_goes_on(stage)) is None:
                self._undo_stages_after(stage)
            elif self._change_field(stage + 1, goes_on):
                stage += 1
                self._note_withdrawals(stage)
                self._check_draws(stage, 0, None)
            else:
                break

    def _state(self, stage: int) -> StageState:
        return state_of(self._session, self._league, stage)

    def _who_goes_on(self, stage: int) -> Sequence[Seed] | None:
        if first_gap(draws_of(self._session, self._league, stage)) is not None:
            return None
        step = next_step(before_round(self._state(stage), None))
        return step.goes_on if isinstance(step, Over) and step.goes_on else None

    def _note_withdrawals(self, stage: int) -> None:
        """One that withdrew when it was out already must not be brought back in."""
        member, league_key = StageEntrantRow.__table__.c, self._league.id
        gone = select(EntrantRow.id).where(
            EntrantRow.league_id == league_key, EntrantRow.status != "entered"
        )
        went_on = select(member.entrant_id).where(
            member.league_id == league_key, member.stage > stage
        )
        self._session.exec(
            update(StageEntrantRow)
            .where(member.stage == stage, member.status == "entered")
            .where(member.entrant_id.in_(gone), member.entrant_id.not_in(went_on.correlate(None)))
            .values(status="withdrawn")
        )

    def _check_draws(self, stage: int, after: int, before: StageState | None) -> None:
        state, draws = self._state(stage), draws_of(self._session, self._league, stage)
        emptied: list[DrawRow] = []
        for draw in (each for each in draws if each.round > after):
            drawn, basis = drawn_in(state, draws, draw), basis_of(draw)
            is_play_off = any(pairing.bracket == PLAY_OFF for pairing in drawn)
            stands = state.stage.format == "swiss" or any(p.bracket == "extra" for p in drawn)
            if stands and before is not None and not is_play_off:
                known = {place_of(result.pairing) for result in basis.was}
                changed = set(before_round(before, draw.round).results) - set(state.results)
                basis.was = [*basis.was, *(r for r in changed if place_of(r.pairing) not in known)]
                self.follows.rounds_kept.append(StageRound(stage, draw.round))
                struck = []
            else:
                due = due_ties(state, draw)
                struck = [pairing for pairing in drawn if tie_of(pairing) not in due]
                places = {place_of(pairing) for pairing in drawn}
                has_more = any((round, slot) not in places for round, slot, _ in due)
                basis.has_gaps = basis.has_gaps or bool(struck) or (is_play_off and has_more)
                self._strike(stage, struck)
                gone = set(struck)
                state = replace(
                    state, results=tuple(r for r in state.results if r.pairing not in gone)
                )
            keep_basis(draw, basis)
            emptied = [*emptied, draw] if len(struck) == len(drawn) and draw.round > 1 else []
        for draw in emptied:
            self._session.delete(draw)

    def _change_field(self, stage: int, goes_on: Sequence[Seed]) -> bool:
        """False if there is no change to follow up."""
        state = self._state(stage)
        old, new = ({seed.id: seed for seed in field} for field in (state.field, goes_on))
        if [(s.id, s.from_group) for s in state.field] == [(s.id, s.from_group) for s in goes_on]:
            return False
        joining = [seed for seed in goes_on if seed.id not in old]
        self.follows.go_on += [seed.name for seed in joining]
        self.follows.go_out += [seed.name for seed in state.field if seed.id not in new]
        if len(old) != len(new) or (joining and state.stage.format == "swiss"):
            self._undo_stages_after(stage - 1)
            return False
        field = [replace(s, status=old[s.id].status) if s.id in old else s for s in goes_on]
        draws = draws_of(self._session, self._league, stage)
        if draws and (not state.stage.is_knockout or self._has_begun(stage)):
            # Whoever comes in takes the place of one who goes out, so that other results stand.
            newcomers = iter(joining)
            field = [
                seed if seed.id in new else replace(next(newcomers), from_group=seed.from_group)
                for seed in state.field
            ]
            keep_basis(draws[0], replace(basis_of(draws[0]), keeps_seeds=True))
            if not joining:
                return False
        leaving = old.keys() - new.keys()
        self._strike(stage, [r.pairing for r in state.results if leaving & {*r.pairing.entrants}])
        self._delete(StageEntrantRow, stage)
        store_field(self._session, self._league, stage, field)
        return True

    def _has_begun(self, stage: int) -> bool:
        begun = select(FixtureRow.id).where(
            FixtureRow.league_id == self._league.id,
            FixtureRow.stage == stage,
            (col(FixtureRow.started) > FixtureRow.counts_from) | (col(FixtureRow.unplayed) > 0),
        )
        return self._session.exec(begun.limit(1)).first() is not None

    def _undo_stages_after(self, kept: int) -> None:
        for stage in range(kept + 1, self._league.stage + 1):
            self._strike(stage, [result.pairing for result in self._state(stage).results])
            self._delete(DrawRow, stage)
            self._delete(StageEntrantRow, stage)
            self.follows.stages_undone.append(stage)
        self._league.stage = kept
        self._note_withdrawals(kept)

    def _delete(self, table: type[DrawRow | StageEntrantRow], stage: int) -> None:
        of_stage = (col(table.league_id) == self._league.id, col(table.stage) == stage)
        self._session.exec(delete(table).where(*of_stage))

    def _strike(self, stage: int, pairings: Sequence[Pairing]) -> None:
        session, key, now = self._session, self._league.id, self._now
        draws = draws_of(session, self._league, stage)
        for pairing in pairings:
            draw = [each for each in draws if each.round <= pairing.round][-1]
            keep_basis(draw, replace(basis_of(draw), has_gaps=True))
            if pairing.is_bye:
                session.delete(session.get_one(ByeRow, (key, stage, *place_of(pairing))))
                continue
            fixture = session.exec(
                select(FixtureRow)
                .where(FixtureRow.league_id == key, FixtureRow.stage == stage, IN_DRAW)
                .where(FixtureRow.round == pairing.round, FixtureRow.slot == pairing.slot)
            ).one()
            self.follows.struck.append(_affected(session, fixture))
            self.voided += set_aside(session, fixture, REDRAWN, (), now)
            log_event(session, key, "redrawn", now, fixture_id=fixture.id)
