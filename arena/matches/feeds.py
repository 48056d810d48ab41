"""Following a match as it is played, from one seat or as a spectator. Only views come out."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import TypeVar

from sqlmodel import Session

from arena.core.context import Arena
from arena.core.followed import FollowedLog
from arena.core.hooks import Sight
from arena.core.person import Person
from arena.matches.access import sight_of
from arena.matches.browsing import (
    SeatSummary,
    Withheld,
    match_row,
    require_known_variant,
    seats_at,
    seats_of,
)
from arena.matches.moments import Moment, Playthrough, all_moments
from arena.matches.moves import seat_in, unparking_the_damaged
from arena.referee.luck import HandLuck, match_luck_by_hand
from arena.referee.timekeeping import deadline_ms
from arena.store.matches import StoredMatch, find_match, load_match

_AUDIENCE_KEEPS_SECONDS = 2.0

T = TypeVar("T")


class _Audience:
    """Who may surely watch a match, asked once a move for all who do."""

    def __init__(self, _log: FollowedLog) -> None:
        self.asking = asyncio.Lock()
        self.is_anybody = False
        self.members: Collection[int] = ()
        self.number = -1
        self.keeps_until = 0.0


def _luck_by_hand(log: FollowedLog) -> Sequence[HandLuck]:
    return match_luck_by_hand(log.derived(Playthrough).stored.match)


class MatchFeed:
    """One reader's place in a match that the whole process follows."""

    def __init__(
        self,
        arena: Arena,
        stored: StoredMatch,
        seat: int | None,
        seats: Sequence[SeatSummary],
        viewer: Person | None,
    ) -> None:
        known = stored.match
        self.match_id = known.id
        self.seat = seat
        self.seats = seats
        self.is_friendly = stored.league_key is None and stored.kind not in ("ranked", "class")
        self.names = tuple(player.name for player in known.players)
        self.kinds = tuple(sitter.kind for sitter in stored.sitters)
        """By seat: `person`, `house`, or another kind of bot."""
        self.turn_ms = stored.person_turn_ms
        self.has_stand_in = stored.stand_in is not None
        self._arena = arena
        self._viewer = viewer
        self._is_guarded = stored.league_key is not None or stored.kind == "class"
        self._log = arena.followed.follow(stored)
        self._playthrough = self._log.derived(Playthrough)
        self.topic = self._log.topic
        self.earlier = list(self._take_stock())
        """The latest moments up to the opening of this feed, for a reader that has missed some."""

    async def advance(self, *, may_skip: bool = False) -> list[Moment]:
        """What has happened since the last call. Listen to `topic` to know when to ask.

        With `may_skip`, a reader that is far behind gets only the latest moments.
        """
        self.earlier = []
        await self._log.refresh()
        had = self.latest.index
        moments = self._take_stock()
        if moments[0].index > had + 1 and not may_skip:
            moments = all_moments(self._playthrough.stored.match, self.seat)
        news = list(islice(moments, max(had + 1 - moments[0].index, 0), None))
        if self._is_guarded and self.seat is None and not await self._is_in_audience():
            await self._require_sight(Sight.PLAY)
        return news

    def look_again(self) -> None:
        """For a reader who knows of a change. The next `advance` asks the store."""
        self._log.doubt()

    def shared(self, make: Callable[[FollowedLog], T]) -> T:
        """One for all the readers of this match, whatever their seats."""
        return self._log.derived(make)

    async def luck(self) -> Sequence[HandLuck]:
        """Of each hand, once the result is stored, and if the viewer may see every card."""
        if not self.is_finished or self.latest.outcome is None:
            return ()
        if self._is_guarded:
            try:
                await self._require_sight(Sight.RECORD)
            except Withheld:
                return ()
        return self.shared(_luck_by_hand)

    def now_ms(self) -> int:
        return self._arena.clock.now_ms()

    def time_left_ms(self) -> int | None:
        """For the person who is to act now. None if no person's clock is running."""
        return None if self._deadline is None else max(self._deadline - self.now_ms(), 0)

    def _take_stock(self) -> Sequence[Moment]:
        """All at once, since other readers move the match on."""
        self._playthrough.catch_up()
        moments = self._playthrough.latest_moments(self.seat)
        self.latest = moments[-1]
        self.resumed_at = self._log.resumed_at
        """When people's clocks were last started afresh, which brings no moment."""
        self.is_finished = self._log.is_finished
        """Whether its result is stored, which comes just after its last moment."""
        self._deadline = self._deadline_ms()
        return moments

    def _deadline_ms(self) -> int | None:
        match = self._playthrough.stored.match
        to_act = match.state.to_act
        if self.turn_ms is None or to_act is None or match.outcome is not None:
            return None
        if self.kinds[to_act] != "person" or to_act in match.taken_over:
            return None
        return deadline_ms(match, self.turn_ms / 1000, self.resumed_at)

    async def _is_in_audience(self) -> bool:
        known, now = self.shared(_Audience), asyncio.get_running_loop().time
        async with known.asking:
            if known.number < self.latest.number or now() >= known.keeps_until:
                number = len(self._log.entries)
                known.is_anybody, known.members = await self._arena.database.read(self._audience)
                known.number, known.keeps_until = number, now() + _AUDIENCE_KEEPS_SECONDS
            return known.is_anybody or bool(self._viewer and self._viewer.key in known.members)

    def _audience(self, session: Session) -> tuple[bool, Collection[int]]:
        if (row := find_match(session, self.match_id)) is None:
            return False, ()
        if sight_of(self._arena, session, row, None) >= Sight.PLAY:
            return True, ()
        if row.league_id is None:
            return False, ()
        return False, self._arena.hooks.watching_members(session, row.league_id)

    async def _require_sight(self, needs: Sight) -> None:
        await self._arena.database.read(
            lambda session: match_row(self._arena, session, self.match_id, self._viewer, needs)
        )


async def open_feed(
    arena: Arena, person: Person | None, match_id: str, *, spectating: bool = False
) -> MatchFeed:
    """From the person's own seat if they have one in this match, and else as a spectator."""

    def read(session: Session) -> tuple[StoredMatch, list[SeatSummary]]:
        row = match_row(arena, session, match_id, person, Sight.PLAY)
        require_known_variant(row.variant)
        return load_match(session, row), seats_of(session, [row])[row.id]

    async with unparking_the_damaged(arena):
        found = await _just_dealt_to(arena, person, match_id)
        stored, seats = found or await arena.database.read(read)
    seat = None if spectating else seat_in(stored, person)
    await arena.hooks.before_showing_cards(stored, seat)
    return MatchFeed(arena, stored, seat, seats, person)


async def _just_dealt_to(
    arena: Arena, person: Person | None, match_id: str
) -> tuple[StoredMatch, list[SeatSummary]] | None:
    """If this process knows it. All of a table ask for it at once, and each may see its play."""
    log = arena.followed.find(match_id)
    if log is None or log.entries or seat_in(log.stored, person) is None:
        return None
    seats = await seats_at(arena, log.stored)
    if [seat.player_id for seat in seats] != [player.id for player in log.stored.match.players]:
        return None
    log.doubt()
    await log.refresh()
    return None if log.entries else (log.stored, seats)
