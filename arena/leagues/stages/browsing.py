"""A league's stages, tables, brackets and ranking, for whoever has been found to see the league."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Literal, cast

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select

from arena.competition.stages.knockout import bracket, empty_bracket
from arena.competition.stages.progress import best_of_the_rest, final_ranking, tables
from arena.competition.stages.sizes import StageSize, best_of, sizes
from arena.competition.stages.stage import Format
from arena.competition.stages.state import Bracket, Edge, Source, StageState, Table
from arena.competition.stages.totals import pooled
from arena.competition.standings import Meeting, RankBy, Standing, Tally, at_rank, rank
from arena.leagues.entrants.browsing import EntrantPlayer, EntrantStatus, players_of
from arena.leagues.queries import Lineup, lineups_in, lineups_of, terms_of
from arena.leagues.stages.states import (
    field_size,
    shown_state,
    shown_states,
    still_in,
    withholds_luck,
)
from arena.store.plain import run
from arena.store.tables import ByeRow, EntrantRow, FixtureRow, FixtureSideRow, LeagueRow
from arena.store.tables.leagues import IN_DRAW, IN_STANDINGS

_DRAWN = select(FixtureRow.round, FixtureRow.slot, FixtureRow.number).where(
    FixtureRow.league_id == bindparam("league"), FixtureRow.stage == bindparam("stage"), IN_DRAW
)
_ONE_ROUND = _DRAWN.with_only_columns(col(FixtureRow.round)).limit(1)
_ROUNDS = select(
    _ONE_ROUND.order_by(col(FixtureRow.round).desc()).scalar_subquery(),
    _ONE_ROUND.where(~col(FixtureRow.done))
    .order_by(col(FixtureRow.held), col(FixtureRow.opens_at), col(FixtureRow.round))
    .scalar_subquery(),
)
_BYES = (
    select(ByeRow.round, ByeRow.entrant_id)
    .where(ByeRow.league_id == bindparam("league"), ByeRow.stage == bindparam("stage"))
    .order_by(col(ByeRow.round), col(ByeRow.slot))
)
_WALKOVERS = (
    select(
        FixtureSideRow.entrant_id, func.sum(FixtureSideRow.awarded), func.sum(FixtureRow.unplayed)
    )
    .join(FixtureRow)
    .where(FixtureRow.league_id == bindparam("league"))
    .where(col(FixtureRow.stage).in_(bindparam("stages")))
    .where(col(FixtureRow.settled_by).not_in(("ruling", "annulled")))
    .where(col(FixtureRow.bracket).is_distinct_from("extra"))
    .group_by(col(FixtureSideRow.entrant_id))
)


class StageSummary(Struct, frozen=True):
    number: int
    format: Format
    status: Literal["waiting", "playing", "finished"]
    entrants: int
    groups: int
    advance: int | None
    rounds: int
    """As many as are expected, until it is over."""
    rounds_drawn: int
    round: int
    """The earliest that is not over, or else the last drawn. 0 before any is."""
    variant: str
    matches_per_fixture: int
    best_of: int | None
    third_place: bool
    rank_by: RankBy
    sure_of: tuple[int, ...]


class LeagueStanding(Standing, frozen=True):
    status: EntrantStatus
    one_owner: bool
    walkovers_won: int
    walkovers_lost: int
    players: list[EntrantPlayer]
    stage: int
    """The table's, or in a ranking of the whole league the last that it reached."""
    seed: int | None
    """In that stage."""
    goes_on: bool
    """In a table, if the stage ended now; from the last stage only its champion does.
    In a ranking, whether it is still in a league that is not over."""
    edge: Edge | None
    """Of a line below this row, which the stage plays on to be sure of."""


class StageTable(Struct, frozen=True):
    group: int | None
    rows: list[LeagueStanding]


class StageTables(Struct, frozen=True):
    tables: list[StageTable]
    """One for each group, one for a Swiss stage, and none for a knock-out."""
    best_of_the_rest: list[LeagueStanding]
    """The best thirds, or whichever place only some groups send on."""


class BracketSide(Struct, frozen=True):
    source: Source
    id: str | None
    """The entrant's, once it is known, as are `name` and `seed`."""
    name: str | None
    seed: int | None
    won: int


class BracketSlot(Struct, frozen=True):
    round: int
    slot: int
    bracket: Bracket
    best_of: int
    sides: list[BracketSide]
    winner: str | None
    """An entrant's id."""
    fixture: int | None
    """Its number, once it is drawn."""
    is_bye: bool
    if_needed: bool
    """A second final that may yet not be played."""


class Bye(Struct, frozen=True):
    round: int
    id: str
    name: str


def stages_of(session: Session, league: LeagueRow) -> list[StageSummary]:
    terms, summaries = terms_of(league), []
    for number, size in enumerate(_sizes(session, league), 1):
        stage, own = terms.all_stages[number - 1], terms.in_stage(number)
        has_begun = number <= league.stage
        is_over = number < league.stage or league.finished_at is not None
        drawn, current = rounds_of(session, league, number)
        summaries.append(
            StageSummary(
                number=number,
                format=stage.format,
                status="finished" if is_over else "playing" if has_begun else "waiting",
                entrants=field_size(session, league, number) if has_begun else size.entrants,
                groups=stage.groups,
                advance=stage.advance,
                rounds=drawn if is_over else max(drawn, size.rounds),
                rounds_drawn=drawn,
                round=current,
                variant=own.variant,
                matches_per_fixture=own.matches_per_fixture,
                best_of=best_of(terms, number) if stage.is_knockout else None,
                third_place=stage.third_place,
                rank_by=terms.ranks_by(number),
                sure_of=terms.sure_places(number),
            )
        )
    return summaries


def rounds_of(session: Session, league: LeagueRow, stage: int) -> tuple[int, int]:
    """How many have been drawn, and the earliest in time that is not over, or else the last."""
    count, unsettled = run(session, _ROUNDS, league=league.id, stage=stage).one()
    return count or 0, unsettled or count or 0


def expected_matches(session: Session, league: LeagueRow) -> int:
    """With those still to be drawn. It exceeds `matches_finished` until the league is over."""
    if league.finished_at is not None or league.taking_entries:
        return league.matches_total
    planned = (
        sum(size.matches for size in _sizes(session, league)) if terms_of(league).stages else 0
    )
    return max(planned, league.matches_total, league.matches_finished + 1)


def tables_of(
    session: Session, league: LeagueRow, stage: int, everybody: Iterable[Lineup] = ()
) -> StageTables:
    """`everybody` spares reading the league's lineups again."""
    if stage > league.stage:
        return StageTables([], [])
    state = shown_state(session, league, stage)
    rows = _Rows(session, league, everybody or lineups_in(session, league.id).values(), [state])
    rest = best_of_the_rest(state) if state.stage.groups > 1 else None
    return StageTables(
        [StageTable(table.group, rows.of_table(table)) for table in tables(state)],
        rows.of_table(rest) if rest else [],
    )


def bracket_of(session: Session, league: LeagueRow, stage: int) -> list[BracketSlot]:
    """Every slot, drawn or not. Empty unless the stage is a knock-out."""
    terms = terms_of(league)
    if not terms.all_stages[stage - 1].is_knockout:
        return []
    if stage <= league.stage:
        slots = bracket(state := shown_state(session, league, stage))
    else:
        slots = empty_bracket(terms, stage, _sizes(session, league)[stage - 1].entrants)
        state = StageState(terms, stage, ())
    seeds = {seed.id: (seed.name, number) for number, seed in enumerate(state.field, 1)}
    wins = {
        (result.pairing.round, entrant): won
        for result in state.results
        for entrant, won in zip(result.pairing.entrants, result.wins, strict=True)
    }
    drawn = run(session, _DRAWN, league=league.id, stage=stage)
    numbers = {(round, slot): number for round, slot, number in drawn}

    def side(round: int, source: Source, entrant: str | None) -> BracketSide:
        if entrant is None:
            return BracketSide(source, None, None, None, 0)
        return BracketSide(source, entrant, *seeds[entrant], wins.get((round, entrant), 0))

    return [
        BracketSlot(
            slot.round,
            slot.slot,
            slot.bracket,
            slot.matches,
            [side(slot.round, *each) for each in zip(slot.sources, slot.entrants, strict=True)],
            slot.winner,
            numbers.get((slot.round, slot.slot)),
            slot.is_bye,
            slot.if_needed,
        )
        for slot in slots
    ]


def byes_of(session: Session, league: LeagueRow, stage: int, round: int | None = None) -> list[Bye]:
    in_stage = run(session, _BYES, league=league.id, stage=stage)
    byes = [bye for bye in in_stage if round in (None, bye.round)]
    sides = lineups_of(session, (bye.entrant_id for bye in byes))
    return [
        Bye(bye.round, sides[bye.entrant_id].entrant.public_id, sides[bye.entrant_id].name)
        for bye in byes
    ]


def ranking_of(session: Session, league: LeagueRow) -> list[LeagueStanding]:
    """All entrants but the annulled, with totals over all stages."""
    everybody = lineups_in(session, league.id).values()
    return _ranking(session, league, everybody, shown_states(session, league))


def standings_of(
    session: Session, league: LeagueRow, everybody: Iterable[Lineup], states: Sequence[StageState]
) -> list[LeagueStanding]:
    """The league's table if it has just one, and else its ranking."""
    first, *later = terms_of(league).all_stages
    if later or first.is_knockout or first.groups > 1 or not states:
        return _ranking(session, league, everybody, states)
    return _Rows(session, league, everybody, states).of_table(tables(states[0])[0])


def meetings_in(states: Sequence[StageState]) -> list[Meeting]:
    """Each entrant's results against each rival, without play-offs or extra matches."""
    met: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    for result in (result for state in states for result in state.results):
        if result.played and result.pairing.bracket not in ("play-off", "extra"):
            for one, other in permutations(range(len(result.sides)), 2):
                meeting = met[result.pairing.entrants[one], result.pairing.entrants[other]]
                meeting[0] += result.played
                meeting[1] += result.sides[one].ahead[other]
                meeting[2] += result.sides[other].ahead[one]
    return [Meeting(*pair, *counts) for pair, counts in met.items()]


def _sizes(session: Session, league: LeagueRow) -> list[StageSize]:
    entered = select(func.count()).where(
        EntrantRow.league_id == league.id, EntrantRow.status == "entered"
    )
    count = field_size(session, league, 1) if league.stage else session.exec(entered).one()
    return sizes(terms_of(league), count)


def _ranking(
    session: Session, league: LeagueRow, everybody: Iterable[Lineup], states: Sequence[StageState]
) -> list[LeagueStanding]:
    ranked = [side for side in everybody if side.entrant.status in IN_STANDINGS]
    rows, totals = _Rows(session, league, ranked, states), defaultdict[str, Counter[str]](Counter)
    results = [result for state in states for result in state.results]
    adjusted = pooled(result for result in results if result.pairing.bracket != "extra")
    for result in results:
        for entrant, side in zip(result.pairing.entrants, result.sides, strict=False):
            if result.pairing.bracket == "extra":
                totals[entrant].update(extra_played=result.played, faults=side.faults)
                continue
            totals[entrant].update(
                played=result.played,
                won=side.won,
                score_for=side.score_for,
                score_against=side.score_against,
                faults=side.faults,
            )
    ids = ((side.entrant.public_id, side.name) for side in ranked)
    tallies = [Tally(id, name, **totals[id], adjusted=adjusted.get(id)) for id, name in ids]
    overall = rank(tallies, meetings_in(states))
    if not states:
        return [rows.row(standing, 1, goes_on=True) for standing in overall]
    by_id, staying = {standing.id: standing for standing in overall}, still_in(states[-1])
    all_tables = [(state.number, table) for state in states for table in tables(state)]
    in_table = {(stage, row.id): row for stage, table in all_tables for row in table.rows}
    edges = {(stage, id): edge for stage, table in all_tables for id, edge in table.edges.items()}
    placings = [placing for placing in final_ranking(states) if placing.id in by_id]
    ranking = []
    for placing, below in zip(placings, [*placings[1:], None], strict=False):
        standing = replace(
            by_id[placing.id], tie_break=None, too_close=False, best_rank=None, worst_rank=None
        )
        if (row := in_table.get((placing.stage, placing.id))) is not None:
            is_one_table = states[placing.stage - 1].stage.groups == 1
            has_next = is_one_table and below is not None and below.stage == placing.stage
            standing = replace(
                standing,
                tie_break=row.tie_break,
                too_close=row.too_close and has_next,
                sonneborn_berger=row.sonneborn_berger,
                fixtures_won=row.fixtures_won,
                buchholz=row.buchholz,
                byes=row.byes,
            )
            if is_one_table and placing.stage == states[-1].number:
                standing = replace(standing, best_rank=row.best_rank, worst_rank=row.worst_rank)
            if states[0].terms.ranks_by(placing.stage) == "adjusted":
                # The figure that gave it its place.
                figures = ("adjusted", "adjusted_low", "adjusted_high")
                standing = replace(standing, **{name: getattr(row, name) for name in figures})
        standing, edge = at_rank(standing, placing.rank), edges.get((placing.stage, placing.id))
        ranking.append(rows.row(standing, placing.stage, goes_on=placing.id in staying, edge=edge))
    return ranking


class _Rows:
    """Adds to rows of standings what the store knows of their entrants in these stages."""

    def __init__(
        self,
        session: Session,
        league: LeagueRow,
        everybody: Iterable[Lineup],
        states: Sequence[StageState],
    ) -> None:
        self._lineups = {lineup.entrant.public_id: lineup for lineup in everybody}
        self._stage = states[-1].number if states else 1
        self._seeds = {(s.number, e.id): n for s in states for n, e in enumerate(s.field, 1)}
        self._withholds_luck = withholds_luck(league)
        self._walkovers = _walkovers(session, league, [state.number for state in states])

    def of_table(self, table: Table) -> list[LeagueStanding]:
        return [
            self.row(
                row, self._stage, goes_on=row.id in table.goes_on, edge=table.edges.get(row.id)
            )
            for row in table.rows
        ]

    def row(
        self, standing: Standing, stage: int, *, goes_on: bool, edge: Edge | None = None
    ) -> LeagueStanding:
        lineup = self._lineups[standing.id]
        won, lost = self._walkovers.get(lineup.entrant.id, (0, 0))
        if self._withholds_luck:
            standing = replace(standing, adjusted=None, adjusted_low=None, adjusted_high=None)
        return LeagueStanding(
            **asdict(standing),
            status=cast(EntrantStatus, lineup.entrant.status),
            one_owner=lineup.entrant.one_owner,
            walkovers_won=won,
            walkovers_lost=lost,
            players=players_of(lineup),
            stage=stage,
            seed=self._seeds.get((stage, standing.id)),
            goes_on=goes_on,
            edge=edge,
        )


def _walkovers(
    session: Session, league: LeagueRow, stages: Sequence[int]
) -> Mapping[int, tuple[int, int]]:
    """Matches won and lost without play, by entrant key."""
    sums = run(session, _WALKOVERS, league=league.id, stages=stages)
    return {key: (won, matches - won) for key, won, matches in sums}
