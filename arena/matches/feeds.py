"""Following a match as it is played, from one seat or as a spectator. Only views come out."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct
from sqlmodel import Session

from arena.core.changes import match_topic
from arena.core.context import Arena
from arena.core.hooks import Sight
from arena.core.person import Person
from arena.games import View
from arena.matches.browsing import SeatSummary, match_row, require_known_variant, seats_of
from arena.matches.moves import load_for, seat_in
from arena.protocol.messages import FaultReason
from arena.referee.match import Entry, EntryKind, Match, Outcome, TimeCall
from arena.referee.timekeeping import deadline_ms
from arena.store.entries import progress_of
from arena.store.matches import StoredMatch


class Moment(Struct, frozen=True, kw_only=True):
    """The match just after one event."""

    index: int
    """How many moments came before it."""
    number: int
    """How many entries led here. A move made from here names it as `after`."""
    event: EntryKind | Literal["deal"]
    actor: int | None
    timed_out: bool
    """The action is the default, played because the actor failed to move."""
    before: View | None
    """For an action, the view before it, which is of the same hand."""
    view: View
    """An action that ends a hand shows that end, and the next deal is a moment of its own."""
    past_hands: tuple[View, ...]
    """How each finished hand ended."""
    taken_over: frozenset[int]
    missed: Mapping[int, Sequence[FaultReason]]
    """By seat, why each default was played for it since it last moved."""
    time_call: TimeCall | None
    is_played_out: bool
    outcome: Outcome | None


class MatchFeed:
    def __init__(
        self,
        arena: Arena,
        stored: StoredMatch,
        seat: int | None,
        seats: Sequence[SeatSummary] = (),
        viewer: Person | None = None,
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
        self.topic = match_topic(stored.key)
        self.resumed_at = stored.resumed_at
        """When people's clocks were last started afresh, which brings no moment."""
        self.is_finished = stored.finished_at is not None
        """Whether its result is stored, which comes just after its last moment."""
        self._arena = arena
        self._key = stored.key
        self._viewer = viewer
        self._can_be_shut_out = seat is None and (
            stored.league_key is not None or stored.kind == "class"
        )
        self._match = Match(known.id, known.variant, known.seed, known.players)
        self._past_hands: tuple[View, ...] = ()
        self._indexes = itertools.count()
        self.latest = self._moment("deal", self._match.state.view(seat))
        self.earlier = [self.latest, *self._take(known.entries)]
        """Every moment up to the opening of this feed, for a reader that has missed some."""

    async def advance(self) -> list[Moment]:
        """What has happened since the last call. Listen to `topic` to know when to ask."""
        self.earlier = []
        if self._can_be_shut_out:
            await self._arena.database.read(
                lambda session: match_row(
                    self._arena, session, self.match_id, self._viewer, Sight.PLAY
                )
            )
        progress = await progress_of(self._arena.database, self._key, self.latest.number)
        self.resumed_at, self.is_finished = progress.resumed_at, progress.is_finished
        return self._take(progress.entries)

    def now_ms(self) -> int:
        return self._arena.clock.now_ms()

    def time_left_ms(self) -> int | None:
        """For the person who is to act now. None if no person's clock is running."""
        match, to_act = self._match, self._match.state.to_act
        if self.turn_ms is None or to_act is None or match.outcome is not None:
            return None
        if self.kinds[to_act] != "person" or to_act in match.taken_over:
            return None
        deadline = deadline_ms(match, self.turn_ms / 1000, self.resumed_at)
        return max(deadline - self._arena.clock.now_ms(), 0)

    def _take(self, entries: Sequence[Entry]) -> list[Moment]:
        moments = []
        for entry in entries:
            before = self.latest.view
            ended_hand = self._match.apply(entry)
            view = (ended_hand or self._match.state).view(self.seat)
            if entry.kind == "action" and view.to_act is None:
                self._past_hands += (view,)
            moments.append(self._moment(entry.kind, view, entry, before, ended_hand is None))
            if ended_hand is not None:
                dealt = self._match.state.view(self.seat)
                if dealt.to_act is None:
                    self._past_hands += (dealt,)
                moments.append(self._moment("deal", dealt))
            self.latest = moments[-1]
        return moments

    def _moment(
        self,
        event: EntryKind | Literal["deal"],
        view: View,
        entry: Entry | None = None,
        before: View | None = None,
        is_last: bool = True,
    ) -> Moment:
        return Moment(
            index=next(self._indexes),
            number=len(self._match.entries),
            event=event,
            actor=None if entry is None else entry.seat,
            timed_out=entry is not None and entry.fault is not None,
            before=before if event == "action" else None,
            view=view,
            past_hands=self._past_hands,
            taken_over=frozenset(self._match.taken_over),
            missed={
                seat: [default.fault for default in defaults if default.fault]
                for seat, defaults in self._match.defaults.items()
            },
            time_call=self._match.time_call,
            is_played_out=self._match.is_played_out,
            # A flor can win at the deal, which must not show before that deal does.
            outcome=self._match.outcome if is_last else None,
        )


async def open_feed(
    arena: Arena, person: Person | None, match_id: str, *, spectating: bool = False
) -> MatchFeed:
    """From the person's own seat if they have one in this match, and else as a spectator."""

    def read_seats(session: Session) -> list[SeatSummary]:
        row = match_row(arena, session, match_id, person, Sight.PLAY)
        require_known_variant(row.variant)
        return seats_of(session, [row])[row.id]

    seats = await arena.database.read(read_seats)
    stored = await load_for(arena, match_id, person)
    seat = None if spectating else seat_in(stored, person)
    await arena.hooks.before_showing_cards(stored, seat)
    return MatchFeed(arena, stored, seat, seats, person)
