"""Where one person stands on an evening, and what they are waiting for."""

from collections.abc import Hashable
from typing import Literal

from msgspec import Struct

from arena.competition.round_clock import RoundClock
from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.access import league_row
from arena.leagues.evening.board import Attendee, Board, SharedBoard, shared_board
from arena.leagues.evening.own_fixtures import OwnFixtures
from arena.leagues.fixtures.browsing import FixtureSummary
from arena.matches.browsing import MatchSummary

State = Literal[
    "visitor",
    "check-in",
    "entered",
    "absent",
    "called",
    "playing",
    "real-cards",
    "waiting",
    "bye",
    "out",
    "withdrawn",
    "finished",
    "champion",
]


class Place(Struct, frozen=True, kw_only=True):
    state: State
    """`check-in` is asked to, `entered` waits for the draw, and `absent` missed it.
    `called` has a table that is dealt once all its people are ready."""
    entrant: str | None = None
    name: str | None = None
    fixture: FixtureSummary | None = None
    """The one that is open for you, or else your next if it has been drawn."""
    side: int | None = None
    ready: list[str] = []
    """The ids of its people who are there."""
    table: str | None = None
    """While your match is in play, the id of its page at /tables."""
    tables_out: int
    clock: RoundClock | None
    last_fixture: FixtureSummary | None = None
    last_match: MatchSummary | None = None
    """Of that fixture."""
    place: int | None = None
    """In the final ranking."""


class PlaceWatcher:
    """It reads the store for its own person only when their fixtures have changed."""

    def __init__(self, arena: Arena, slug: str, viewer: Person | None) -> None:
        self._arena = arena
        self._slug = slug
        self._viewer = viewer
        self._shared: SharedBoard | None = None
        self._own: tuple[Hashable, OwnFixtures] | None = None

    async def look(self) -> tuple[Board, Place]:
        if self._shared is None:
            self._shared = await self.check_sight()
            board = await self._shared.read()
        else:
            board = await self._shared.read(patient=True)
        return board, await self._place(board)

    async def check_sight(self) -> SharedBoard:
        league = await self._arena.database.read(lambda s: league_row(s, self._slug, self._viewer))
        return shared_board(self._arena, league)

    async def _place(self, board: Board) -> Place:
        me = None if self._viewer is None else board.by_player.get(self._viewer.id)
        clock, out, now = board.room.clock, len(board.still_out), self._arena.clock.now_ms()
        ends_at = clock.ends_at if clock else None
        if me is None or me.status in ("invited", "applied", "lapsed"):
            return Place(state="visitor", tables_out=out, clock=board.clock(ends_at, now))
        table = board.by_entrant.get(me.id)
        is_out = table is not None and table.fixture.status in ("open", "playing")
        own = await self._own_fixtures(
            board, me, None if table is None or is_out else table.fixture
        )
        fixture = table.fixture if table and is_out else own.coming
        return Place(
            state=_state_of(board, me, fixture if is_out else None),
            entrant=me.id,
            name=me.name,
            fixture=fixture,
            side=[side.id for side in fixture.sides].index(me.id) if fixture else None,
            ready=table.ready if table and is_out else [],
            table=board.table_ids.get(fixture.number) if fixture else None,
            tables_out=out,
            clock=board.clock(fixture.clock_ends_at if fixture and is_out else ends_at, now),
            last_fixture=own.last_fixture,
            last_match=own.last_match,
            place=me.place,
        )

    async def _own_fixtures(
        self, board: Board, me: Attendee, ended: FixtureSummary | None
    ) -> OwnFixtures:
        if board.room.stage is None or self._shared is None:
            return OwnFixtures()
        stamp = me.key, me.status, ended, board.room.stage.number, board.room.stage.round
        if self._own is None or self._own[0] != stamp:
            self._own = stamp, await self._shared.own_fixtures.read(me.key)
        return self._own[1]


def _state_of(board: Board, me: Attendee, open_fixture: FixtureSummary | None) -> State:
    phase = board.room.league.phase
    if phase == "entering":
        return "check-in" if me.needs_check_in else "entered"
    if me.status != "entered":
        return "absent" if me.status == "absent" else "withdrawn"
    if phase == "finished":
        return "champion" if me.place == 1 else "finished"
    if open_fixture is None:
        if not me.is_still_in:
            return "out"
        return "bye" if _has_bye(board, me) else "waiting"
    if open_fixture.status == "playing":
        return "playing"
    return "real-cards" if open_fixture.real_cards else "called"


def _has_bye(board: Board, me: Attendee) -> bool:
    """A round-robin stores none, since they count for nothing."""
    stage, tables = board.room.stage, board.room.tables
    if stage and stage.format == "round-robin" and tables and not tables[0].fixture.bracket:
        return me.id not in board.by_entrant
    return any(bye.id == me.id for bye in board.room.byes)
