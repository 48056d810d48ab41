"""The whole room at one moment. It is read once, for everybody who is waiting."""

import asyncio
from collections import defaultdict
from datetime import datetime
from statistics import mode
from weakref import WeakValueDictionary

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.competition.round_clock import RoundClock, clock_until
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.person import Person
from arena.leagues.access import league_row, may_organise, may_score
from arena.leagues.browsing import LeagueSummary, summary_of
from arena.leagues.entrants.browsing import EntrantPlayer, needs_check_in, players_of
from arena.leagues.evening.own_fixtures import OwnFixturesReader
from arena.leagues.fixtures.browsing import FixtureSummary, summarise_fixtures
from arena.leagues.fixtures.meeting import PRESENCE_MS
from arena.leagues.queries import Lineup, seen_lineups_in, terms_of
from arena.leagues.stages.browsing import Bye, StageSummary, byes_of, stages_of
from arena.leagues.stages.states import state_of, still_in
from arena.store.tables import (
    EntrantRow,
    FixtureRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
    ReadyRow,
    StageEntrantRow,
    TableRow,
)
from arena.store.tables.leagues import IN_DRAW
from arena.times import in_ms

_LEAST_REST_SECONDS, _REST_SECONDS_PER_ENTRANT = 0.1, 0.001
_TIMES_SLOWER_IN_PLAY = 5
_LAST_TABLES = 4


class RoomTable(Struct, frozen=True):
    fixture: FixtureSummary
    ready: list[str]
    """The ids of its people who are there, while it waits to be dealt."""


class Room(Struct, frozen=True):
    league: LeagueSummary
    stage: StageSummary | None
    """The one in play. Its `round` is the round that is being played."""
    clock: RoundClock | None
    """That of most tables still out: one may have been given more time."""
    tables: list[RoomTable]
    """The round's, by number."""
    byes: list[Bye]
    takes_late_entries: bool


class Attendee(Struct, frozen=True):
    key: int
    id: str
    name: str
    players: list[EntrantPlayer]
    status: str
    checked_in: bool
    needs_check_in: bool
    is_still_in: bool
    place: int | None


class Board(Struct, frozen=True):
    """It holds what not every viewer may see. `room` is the part that all may."""

    room: Room
    still_out: list[RoomTable]
    entrants: list[Attendee]
    by_player: dict[str, Attendee]
    by_entrant: dict[str, RoomTable]
    table_ids: dict[int, str]
    """By fixture number, where its match is in play."""
    paused_at: int | None

    def clock(self, ends_at: datetime | None, now: int) -> RoundClock | None:
        return None if ends_at is None else clock_until(in_ms(ends_at), self.paused_at, now)


class Desk(Struct, frozen=True):
    board: Board
    i_organise: bool
    i_score: bool


class SharedBoard:
    """One league's, in one process, for as long as anybody holds it."""

    def __init__(self, arena: Arena, league_key: int) -> None:
        self._arena = arena
        self._league_key = league_key
        self._reading = asyncio.Lock()
        self._readings_begun = 0
        self._latest: tuple[Board, int] | None = None
        """With which reading it was."""
        self._rested_at = 0.0
        self.own_fixtures = OwnFixturesReader(arena, league_key)

    async def read(self, *, patient: bool = False) -> Board:
        """It shows all that happened before this call. Callers still share readings."""
        least, now = self._readings_begun + 1, asyncio.get_running_loop().time
        if patient:
            # Even with no time to wait, so that all who heard the same notice ask together.
            await asyncio.sleep(self._rested_at - now())
        async with self._reading:
            if self._latest is None or self._latest[1] < least:
                self._readings_begun += 1
                at = self._arena.clock.now_ms()
                board = await self._arena.database.read(lambda s: _read(s, self._league_key, at))
                self._latest = board, self._readings_begun
                self._rested_at = now() + _rest_seconds(board)
            return self._latest[0]


def _rest_seconds(board: Board) -> float:
    """Between readings for those who wait. It is short when a round may be turning over."""
    rest = max(_LEAST_REST_SECONDS, len(board.entrants) * _REST_SECONDS_PER_ENTRANT)
    is_dealing = any(table.fixture.status == "open" for table in board.still_out)
    is_turning = is_dealing or len(board.still_out) <= _LAST_TABLES
    is_live = board.room.league.is_evening and board.room.league.phase == "playing"
    return rest if is_live and is_turning else rest * _TIMES_SLOWER_IN_PLAY


_SHARED = WeakValueDictionary[tuple[Arena, int, int], SharedBoard]()


def shared_board(arena: Arena, league: LeagueRow) -> SharedBoard:
    """For a viewer who has been found to see the league."""
    # SQLite may give a deleted league's key to the next.
    return _SHARED.setdefault((arena, league.id, league.created_at), SharedBoard(arena, league.id))


async def get_desk(arena: Arena, slug: str, viewer: Person | None) -> Desk:
    def read(session: Session) -> tuple[LeagueRow, bool]:
        league = league_row(session, slug, viewer)
        return league, may_score(session, league, viewer)

    league, i_score = await arena.database.read(read)
    board = await shared_board(arena, league).read()
    return Desk(board, may_organise(league, viewer) and league.organiser_id is not None, i_score)


def _read(session: Session, league_key: int, now: int) -> Board:
    if (league := session.get(LeagueRow, league_key)) is None:
        raise NotFound("this league has been deleted")
    stage = stages_of(session, league)[league.stage - 1] if league.stage else None
    lineups = seen_lineups_in(session, league.id)
    tables = _tables(session, league, stage, lineups, now) if stage else []
    out = [table for table in tables if table.fixture.status in ("open", "playing")]
    ends = [table.fixture.clock_ends_at for table in out if table.fixture.clock_ends_at]
    room = Room(
        summary_of(session, league),
        stage,
        clock_until(in_ms(mode(ends)), league.paused_at, now) if ends else None,
        tables,
        byes_of(session, league, stage.number, stage.round) if stage else [],
        takes_late_entries=stage is not None
        and (stage.number, stage.format) == (1, "swiss")
        and stage.rounds_drawn < stage.rounds,
    )
    entrants = _entrants(session, league, stage, lineups)
    in_play = (
        select(FixtureRow.number, TableRow.public_id)
        .select_from(MatchRow)
        .join(FixtureRow)
        .join(TableRow, col(MatchRow.table_id) == TableRow.id)
        .where(MatchRow.league_id == league.id, col(MatchRow.finished_at).is_(None))
        .where(col(MatchRow.fixture_match) >= FixtureRow.counts_from)
    )
    return Board(
        room,
        out,
        entrants,
        {player.id: entrant for entrant in entrants for player in entrant.players},
        {side.id: table for table in (*tables, *out) for side in table.fixture.sides},
        dict(session.exec(in_play).all()),
        league.paused_at,
    )


def _tables(
    session: Session, league: LeagueRow, stage: StageSummary, lineups: dict[int, Lineup], now: int
) -> list[RoomTable]:
    drawn = select(FixtureRow).where(FixtureRow.league_id == league.id, IN_DRAW)
    of_round = (col(FixtureRow.stage) == stage.number) & (col(FixtureRow.round) == stage.round)
    if terms_of(league).is_evening:
        # A ruling may have reopened a fixture of another round.
        of_round |= ~col(FixtureRow.done) & ~col(FixtureRow.held)
    order = (col(FixtureRow.table_number), col(FixtureRow.number))
    rows = session.exec(drawn.where(of_round).order_by(*order)).all()
    ready = defaultdict(list)
    for key, player_id in session.exec(
        select(ReadyRow.fixture_id, PlayerRow.public_id)
        .join(PlayerRow)
        .join(FixtureRow)
        .where(FixtureRow.league_id == league.id, ReadyRow.seen_at > now - PRESENCE_MS)
        .order_by(col(PlayerRow.id))
    ):
        ready[key].append(player_id)
    summaries = zip(rows, summarise_fixtures(session, rows, now, lineups), strict=True)
    return [
        RoomTable(each, ready[row.id]) for row, each in summaries if row.settled_by != "annulled"
    ]


def _entrants(
    session: Session, league: LeagueRow, stage: StageSummary | None, lineups: dict[int, Lineup]
) -> list[Attendee]:
    if stage is not None and stage.format in ("knockout", "double-knockout"):
        staying = still_in(state_of(session, league, stage.number))
    else:
        in_stage = select(EntrantRow.public_id).join(StageEntrantRow)
        in_stage = in_stage.where(StageEntrantRow.league_id == league.id)
        staying = set(session.exec(in_stage.where(StageEntrantRow.stage == league.stage)))
    terms = terms_of(league)
    return [
        Attendee(
            lineup.entrant.id,
            lineup.entrant.public_id,
            lineup.name,
            players_of(lineup),
            lineup.entrant.status,
            lineup.entrant.checked_in,
            needs_check_in(terms, lineup),
            lineup.entrant.public_id in staying,
            lineup.entrant.place,
        )
        for lineup in lineups.values()
    ]
