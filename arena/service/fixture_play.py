"""What happens to a fixture when it falls due: it is dealt, waited for, or settled without play."""

import asyncio
import contextlib
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import func
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.competition.pairings import seating
from arena.games import get_variant
from arena.service.bot_admission import call_up, count_dealt
from arena.service.bot_views import obstacle_to, status_of
from arena.service.context import Arena
from arena.service.errors import Refused
from arena.service.fixture_meeting import present_at
from arena.service.fixture_times import fall_back
from arena.service.league_outages import GRACE_MS
from arena.service.table_matches import deal_arranged
from arena.store import bots, fixtures
from arena.store.leagues import terms_of
from arena.store.tables import (
    BotRow,
    EntrantPlayerRow,
    FixtureRow,
    FixtureSideRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
    SeatRow,
)

# Few for each fixture and many for each entrant, so that slow rivals cannot take all its places.
_AT_ONCE_PER_FIXTURE = 2
_AT_ONCE_PER_ENTRANT = 16
_BUSY_MS = 2000
_ABSENT_MS = 15_000


class _Side(Struct):
    row: FixtureSideRow
    players: list[PlayerRow]
    bot_seats: list[tuple[int, EntrantPlayerRow]]
    """Those of its submitted bots, each with the bot's key."""
    people: set[int]
    busy: bool = False


async def advance_fixture(arena: Arena, key: int) -> None:
    """Do what is due. It is safe to call at any time, and twice at once."""

    def bots_to_call(session: Session) -> list[int]:
        return _Fixture(arena, session, key).bots_to_call()

    async def call(bot_key: int) -> None:
        # A failure shows in the bot's row, which is what the decision reads.
        with contextlib.suppress(Refused):
            await call_up(arena, bot_key)

    called = await arena.database.read(bots_to_call)
    await asyncio.gather(*map(call, called))
    await arena.database.write(lambda session: _Fixture(arena, session, key).advance(called))


class _Fixture:
    def __init__(self, arena: Arena, session: Session, key: int) -> None:
        self._arena = arena
        self._session = session
        self._now = arena.clock.now_ms()
        self._row = row = session.get_one(FixtureRow, key)
        self._league = session.get_one(LeagueRow, row.league_id)
        self._terms = terms_of(self._league)
        self._variant = get_variant(self._terms.variant)
        self._sides = [_side(session, side) for side in fixtures.fixture_sides(session, row)]
        self._people = {person for side in self._sides for person in side.people}
        self._present = present_at(session, row, self._now)
        self._in_play = len(fixtures.matches_in_play(session, row))

    def bots_to_call(self) -> list[int]:
        """Only when their answer decides something: a bot with nothing to play is not polled."""
        if not self._can_deal() or self._now < (self._row.opens_at or 0):
            return []
        set_at = self._row.set_at
        is_time = set_at is not None and self._now >= set_at + GRACE_MS
        if self._people <= self._present or is_time:
            return self._bot_keys()
        return []

    def _bot_keys(self) -> list[int]:
        return sorted({key for side in self._sides for key, _ in side.bot_seats})

    def advance(self, called: Sequence[int]) -> None:
        row = self._row
        row.due_at = None
        if not self._can_deal():
            return
        if self._now < (row.opens_at or 0):
            row.due_at = row.opens_at
            return
        once = f"round {row.round}"
        fixtures.log_event(
            self._session, row.league_id, "round-opened", self._now, round=row.round, once=once
        )
        if set(self.bots_to_call()) - set(called):
            row.due_at = self._now
            return
        for side in self._sides:
            self._try_bots(side)
        if self._people:
            self._advance_people()
        else:
            self._advance_bots()

    def _can_deal(self) -> bool:
        at_once = 1 if self._people else _AT_ONCE_PER_FIXTURE
        return self._league.paused_at is None and self._row.to_deal > 0 and self._in_play < at_once

    def _try_bots(self, side: _Side) -> None:
        side.row.absence = None
        for key, seat in side.bot_seats:
            bot = self._session.get_one(BotRow, key, with_for_update=True)
            if status_of(self._session, bot) == "checking":
                side.busy = True
            elif obstacle := obstacle_to(self._session, bot, self._league, seat.locked_version):
                side.row.absence = "version" if obstacle == "version" else "away"
            else:
                side.busy = side.busy or self._is_at_its_cap(bot)
                if seat.locked_version is not None:
                    # A lock on the file alone holds the bot's other parts too, once they are known.
                    seat.locked_version = bot.version or ""

    def _is_at_its_cap(self, bot: BotRow) -> bool:
        """It waits only for its other league matches, and never with people waiting on it."""
        playing = bots.matches_in_play(self._session, bot.player_id, kind="fixture")
        return not self._people and playing >= bot.max_at_once

    def _advance_bots(self) -> None:
        row, there = self._row, [side for side in self._sides if side.row.absence is None]
        if len(there) < len(self._sides):
            if self._now >= row.deadline:
                self._settle(there)
            else:
                row.due_at = min(self._now + _ABSENT_MS, row.deadline)
            return
        # Bots that are there play on past the window: being slow is not being absent.
        if any(side.busy or self._is_full(side) for side in self._sides):
            row.due_at = self._now + _BUSY_MS
            return
        row.due_at = self._now
        self._deal()

    def _advance_people(self) -> None:
        row, now = self._row, self._now
        there = [s for s in self._sides if s.people <= self._present and s.row.absence is None]
        if len(there) == len(self._sides):
            if not any(side.busy for side in self._sides):
                fixtures.clear_ready(self._session, row)
                self._deal()
            else:
                row.due_at = now + _BUSY_MS
            return
        if row.set_at is not None and now >= row.set_at:
            for side in there:
                side.row.came = True
            if now >= row.set_at + GRACE_MS and self._judge(there):
                return
        if row.set_at is None and now >= (row.closes_at or 0):
            self._settle([])
        elif row.set_at is None:
            row.due_at = row.closes_at
        else:
            row.due_at = row.set_at if now < row.set_at else row.set_at + GRACE_MS
        if row.due_at is not None and self._people <= self._present:
            row.due_at = min(row.due_at, now + _ABSENT_MS)

    def _judge(self, there: list[_Side]) -> bool:
        """The grace is over. True if that settles the fixture."""
        if self._row.fallback_at is not None:
            fall_back(self._session, self._row, self._now)
            return False
        came = [side for side in self._sides if side.row.came]
        # Of sides that all came but kept missing each other, the one that stayed wins.
        winners = there if len(came) == len(self._sides) else came
        if winners and self._is_kept_by_another_fixture():
            fixtures.set_time(self._session, self._row, self._now)
        elif winners:
            self._settle(winners)
            return True
        else:
            # They may still meet, or agree on another time, until the window closes.
            fixtures.set_time(self._session, self._row, None)
        return False

    def _is_kept_by_another_fixture(self) -> bool:
        """Rounds that were caught up can overlap, and nobody can play two at once."""
        playing = _seats_in_play().where(MatchRow.kind == "fixture")
        missing = playing.where(col(SeatRow.player_id).in_(self._people - self._present))
        return self._session.exec(missing).one() > 0

    def _is_full(self, side: _Side) -> bool:
        playing = _seats_in_play().where(SeatRow.entrant_id == side.row.entrant_id)
        return self._session.exec(playing).one() >= _AT_ONCE_PER_ENTRANT * len(side.players)

    def _settle(self, winners: Sequence[_Side]) -> None:
        row, keys = self._row, [side.row.entrant_id for side in winners]
        how: fixtures.EventKind = "walkover" if winners else "no-show"
        fixtures.settle_rest(self._session, row, how, keys, self._now)
        detail: dict[str, object] = {
            "sides": [s.row.side for s in winners],
            "matches": row.unplayed,
        }
        fixtures.log_event(self._session, row.league_id, how, self._now, detail, fixture_id=row.id)

    def _deal(self) -> None:
        row, variant = self._row, self._variant
        for key in self._bot_keys():
            count_dealt(self._session, key, self._now)
        order = seating(self._sides, row.started - row.counts_from)
        sides = [order[variant.side_of(seat)] for seat in range(variant.players)]
        row.started += 1
        deal_arranged(
            self._arena,
            self._session,
            variant,
            [side.players[seat // variant.sides] for seat, side in enumerate(sides)],
            kind="fixture",
            person_turn_ms=self._terms.person_turn_seconds * 1000,
            listed=self._league.visibility == "public",
            entrant_keys=[side.row.entrant_id for side in sides],
            bot_turn_ms=round(self._terms.turn_seconds * 1000),
            league_id=row.league_id,
            fixture_id=row.id,
            fixture_match=row.started - 1,
        )


def _side(session: Session, row: FixtureSideRow) -> _Side:
    lineup = fixtures.lineup_of(session, row.entrant_id)
    return _Side(
        row,
        [player for _, player in lineup],
        [(player.id, seat) for seat, player in lineup if player.kind == "bot"],
        {player.id for _, player in lineup if player.kind == "person"},
    )


def _seats_in_play() -> SelectOfScalar[int]:
    unfinished = select(MatchRow.id).where(col(MatchRow.finished_at).is_(None))
    seats = select(func.count()).select_from(SeatRow).join(MatchRow)
    return seats.where(col(SeatRow.match_id).in_(unfinished.correlate(None)))
