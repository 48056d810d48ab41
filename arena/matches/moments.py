"""A followed match, played through once in a process. A seat's moments hold its view alone."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from arena.core.followed import FollowedLog
from arena.games import State, View
from arena.protocol.messages import FaultReason
from arena.referee.match import Entry, EntryKind, Match, Outcome, TimeCall

KEPT_MOMENTS = 20
"""For each seat. Earlier ones are played through again for whoever asks."""

_NOBODY: frozenset[int] = frozenset()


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


class _Course:
    """The moments of one seat, or of the spectators."""

    def __init__(self, match: Match, seat: int | None, kept: int | None) -> None:
        self._seat = seat
        self._past_hands: tuple[View, ...] = ()
        self.moments: deque[Moment] = deque(maxlen=kept)
        self._add(match, "deal", match.state.view(seat))

    def note(self, match: Match, entry: Entry, ended_hand: State | None) -> None:
        view = (ended_hand or match.state).view(self._seat)
        if entry.kind == "action" and view.to_act is None:
            self._past_hands += (view,)
        self._add(match, entry.kind, view, entry, is_last=ended_hand is None)
        if ended_hand is not None:
            dealt = match.state.view(self._seat)
            if dealt.to_act is None:
                self._past_hands += (dealt,)
            self._add(match, "deal", dealt)

    def _add(
        self,
        match: Match,
        event: EntryKind | Literal["deal"],
        view: View,
        entry: Entry | None = None,
        is_last: bool = True,
    ) -> None:
        moment = Moment(
            index=self.moments[-1].index + 1 if self.moments else 0,
            number=len(match.entries),
            event=event,
            actor=None if entry is None else entry.seat,
            timed_out=entry is not None and entry.fault is not None,
            before=self.moments[-1].view if event == "action" else None,
            view=view,
            past_hands=self._past_hands,
            taken_over=frozenset(match.taken_over) or _NOBODY,
            missed={
                seat: [default.fault for default in defaults if default.fault]
                for seat, defaults in match.defaults.items()
            },
            time_call=match.time_call,
            is_played_out=match.is_played_out,
            # A flor can win at the deal, which must not show before that deal does.
            outcome=match.outcome if is_last else None,
        )
        self.moments.append(moment)


class Playthrough:
    """Get it as `log.derived(Playthrough)`."""

    def __init__(self, log: FollowedLog) -> None:
        self._entries = log.entries
        self.stored = replace(log.stored, match=_at_its_deal(log.stored.match))
        """It holds the seed and every card. Nobody else may apply an entry to it."""
        self._courses: dict[int | None, _Course] = {}

    def catch_up(self) -> None:
        match = self.stored.match
        for entry in self._entries[len(match.entries) :]:
            ended_hand = match.apply(entry)
            for course in self._courses.values():
                course.note(match, entry, ended_hand)

    def latest_moments(self, seat: int | None) -> Sequence[Moment]:
        """As of `catch_up`. It changes with the next."""
        if seat not in self._courses:
            self._courses[seat] = _course_of(self.stored.match, seat, KEPT_MOMENTS)
        return self._courses[seat].moments


def all_moments(match: Match, seat: int | None) -> list[Moment]:
    return list(_course_of(match, seat, None).moments)


def _course_of(played: Match, seat: int | None, kept: int | None) -> _Course:
    match = _at_its_deal(played) if played.entries else played
    course = _Course(match, seat, kept)
    for entry in played.entries:
        course.note(match, entry, match.apply(entry))
    return course


def _at_its_deal(match: Match) -> Match:
    return Match(match.id, match.variant, match.seed, match.players)
