"""The one match loop, for every kind of seat."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from arena.games import State, View, normal_action
from arena.protocol.messages import MAX_NOTE_CHARS, Fault, HandEnd, MatchEnd, printable
from arena.referee.match import Entry, EntryKind, Match, Outcome, turn_for
from arena.referee.ports import Away, Bot, BotSeat, Clock, Log, PersonSeat, Seat
from arena.referee.timekeeping import deadline_ms, next_departure

# An untimed table may wait for days, and needs no runner meanwhile.
PARK_AFTER_SECONDS = 60.0


async def run_match(
    match: Match, seats: Sequence[Seat], log: Log, clock: Clock, resumed_ms: int | None = None
) -> Outcome | None:
    """Play on from wherever the match stands.

    Returns its outcome, or None if it is parked: waiting, with no clock running, for a person or
    for a bot that is `Away`.
    """
    try:
        return await _Runner(match, seats, log, clock, resumed_ms).run()
    except Away:
        return None


class _Runner:
    def __init__(
        self, match: Match, seats: Sequence[Seat], log: Log, clock: Clock, resumed_ms: int | None
    ) -> None:
        self._match = match
        self._seats = seats
        self._log = log
        self._clock = clock
        self._resumed_ms = clock.now_ms() if resumed_ms is None else resumed_ms
        self._has_people = any(isinstance(seat, PersonSeat) for seat in seats)
        self._earlier: dict[int, tuple[State, list[View]]] = {}

    async def run(self) -> Outcome | None:
        match = self._match
        while match.outcome is None:
            departure = next_departure(match, self._resumed_ms) if match.defaults else None
            if departure is not None and departure[0] <= self._clock.now_ms():
                await self._see_off(departure[1])
                continue
            to_act = match.state.to_act
            assert to_act is not None
            seat = self._seats[to_act]
            if isinstance(seat, BotSeat):
                await self._ask(to_act, seat)
            elif seat.stand_in is not None and to_act in match.taken_over:
                await self._ask(to_act, seat.stand_in)
            elif not await self._wait_for(to_act, seat, departure):
                return None
        self._announce(match.outcome)
        return match.outcome

    async def _ask(self, number: int, seat: BotSeat) -> None:
        match, state = self._match, self._match.state
        turn = turn_for(state, match.id, match.players, round(seat.turn_seconds * 1000))
        if seat.bot.recalls:
            turn = replace(turn, earlier=self._earlier_hands(number))
        answer = await seat.bot.decide(turn, urgent=self._has_people)
        action, fault, note = answer.action, answer.fault, answer.note
        if action in (legal := state.legal_actions()):
            # The rules' own string, which all matches share, is sure to be in the caches.
            action = legal[legal.index(action)]
        elif fault is None:
            action = normal_action(action)
            if refusal := state.refusal(action):
                fault, note = "illegal", str(refusal)
        if fault is not None:
            action = state.default_action() or ""
        note = printable(note, MAX_NOTE_CHARS) if note else note
        now = self._clock.now_ms()
        entry = Entry(
            match.next_number, "action", number, now, action, answer.took_ms, fault, note or None
        )
        if not await self._log.append(entry):
            await self._catch_up(0)
            return
        # Before applying, so that a fault is told ahead of the hand's end that it brings.
        if fault is not None and seat.bot.listens:
            seat.bot.notify(Fault(match.id, number, turn.turn_id, fault, note, action))
        match.apply(entry, self._announce_hand)

    def _earlier_hands(self, number: int) -> tuple[View, ...]:
        """Played again from the log, so a match that is resumed recalls them too."""
        match = self._match
        if number not in self._earlier:
            self._earlier[number] = match.variant.new_state(), []
        state, views = self._earlier[number]
        for (deal, start), (_, end) in pairwise(match.deals[len(views) :]):
            state.deal(deal)
            for entry in match.entries[start:end]:
                if entry.kind == "action" and entry.action is not None:
                    state.apply(entry.action)
            views.append(state.view(number))
        return tuple(views)

    async def _wait_for(
        self, number: int, seat: PersonSeat, departure: tuple[int, int] | None
    ) -> bool:
        """Wait for a person's move, or call time. False if the match should be parked."""
        match, now = self._match, self._clock.now_ms()
        if seat.turn_seconds is None:
            if departure is None:
                return await self._catch_up(PARK_AFTER_SECONDS)
            await self._catch_up(max(departure[0] - now, 0) / 1000)
            return True
        deadline = deadline_ms(match, seat.turn_seconds, self._resumed_ms)
        if now < deadline:
            wake = deadline if departure is None else min(deadline, departure[0])
            await self._catch_up((wake - now) / 1000)
        elif await self._clock_ran_fairly():
            default, now = match.state.default_action(), self._clock.now_ms()
            await self._enter(
                Entry(match.next_number, "action", number, now, default, fault="late")
            )
        return True

    async def _see_off(self, number: int) -> None:
        seat = self._seats[number]
        if isinstance(seat, PersonSeat) and not await self._clock_ran_fairly():
            return
        replaced = isinstance(seat, PersonSeat) and seat.stand_in is not None
        kind: EntryKind = "takeover" if replaced else "absent"
        await self._enter(Entry(self._match.next_number, kind, number, self._clock.now_ms()))

    async def _clock_ran_fairly(self) -> bool:
        """If it did not, it has been started afresh."""
        before = self._resumed_ms
        self._resumed_ms = max(before, await self._log.clock_restart_ms())
        return self._resumed_ms == before

    async def _enter(self, entry: Entry) -> None:
        """Store an entry before anybody sees it. If another came first, take that instead."""
        if await self._log.append(entry):
            self._match.apply(entry, self._announce_hand)
        else:
            await self._catch_up(0)

    async def _catch_up(self, wait_seconds: float) -> bool:
        entries = await self._log.entries_after(len(self._match.entries), wait_seconds)
        for entry in entries:
            self._match.apply(entry, self._announce_hand)
        return bool(entries)

    def _listeners(self) -> list[tuple[int, Bot]]:
        return [
            (number, seat.bot)
            for number, seat in enumerate(self._seats)
            if isinstance(seat, BotSeat) and seat.bot.listens
        ]

    def _announce_hand(self, state: State) -> None:
        for number, bot in self._listeners():
            bot.notify(HandEnd(self._match.id, number, state.view(number)))

    def _announce(self, outcome: Outcome) -> None:
        if outcome.ended == "played":
            self._announce_hand(self._match.state)
        for number, bot in self._listeners():
            bot.notify(
                MatchEnd(
                    self._match.id,
                    number,
                    outcome.ended,
                    outcome.score,
                    outcome.winner,
                    outcome.places,
                    outcome.left,
                )
            )
