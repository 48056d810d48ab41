"""One recorded match, with each of its hands played again by `hard` in the bot's place.

`hard` gets the same cards at the same score. The other seats repeat their recorded moves for as
long as it repeats the bot's, and are asked afresh from there on.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from random import Random

from msgspec import Struct

from arena.errors import ArenaError
from arena.games import State, get_variant, new_match, normal_action
from arena.referee.match import Player, turn_for
from arena.referee.ports import Bot
from arena.referee.positions import IllegalPlay, final_state
from arena.referee.records import Record
from arena.workshop.reporting.ledger import ledger_of

YARDSTICK = "hard"
STAND_IN = "normal"
"""It plays on for a rival who cannot be asked again."""

_COSTLIEST = 5
# Ample, since `hard` thinks less when it is short of time.
_THINKING_MS = 5000


class Points(Struct, frozen=True, gc=False):
    times: int = 0
    won: int = 0
    lost: int = 0

    @property
    def net(self) -> int:
        return self.won - self.lost

    def __add__(self, other: "Points") -> "Points":
        return Points(self.times + other.times, self.won + other.won, self.lost + other.lost)


class Play(Struct):
    """A hand as it was played once."""

    state: State
    parts: dict[str, Points] = {}

    @property
    def net(self) -> int:
        return sum(points.net for points in self.parts.values())


class CostlyHand(Struct, frozen=True):
    match_id: str
    hand: int
    action: int
    """The first move at which `hard` does otherwise, as an index in the hand's actions."""
    seat: int
    played: str
    hard_played: str
    net: int
    hard_net: int


class Weighed(Struct, kw_only=True):
    """All that a report needs of one match."""

    deals: str
    """Matches on the same deals are not independent evidence."""
    won: bool
    forfeited: bool
    faults: int
    stood_in: bool
    hands: int = 0
    hands_won: int = 0
    hard_hands_won: int = 0
    parts: dict[str, Points] = {}
    hard_parts: dict[str, Points] = {}
    open: Counter[str]
    """By choice, at how many turns it was open; and then at how many each player takes it."""
    taken: Counter[str]
    hard_taken: Counter[str]
    costliest: list[CostlyHand] = []


def costliest(hands: Iterable[CostlyHand]) -> list[CostlyHand]:
    """By the loss that `hard` avoids. Its own gains would fill the list with its luckiest bets."""

    def cost(hand: CostlyHand) -> tuple[int, int]:
        return min(hand.hard_net, 0) - hand.net, hand.hard_net

    return sorted((h for h in hands if cost(h)[0] > 0), key=cost, reverse=True)[:_COSTLIEST]


class Weighing:
    """`seats` are the bot's, all of one side. `others` play the rest, where they are known.

    `pause` is awaited before any of them is asked.
    """

    def __init__(
        self,
        record: Record,
        seats: Collection[int],
        others: Mapping[int, Bot],
        hard: Bot,
        stand_in: Bot,
        pause: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        variant = get_variant(record.variant)
        if not len(record.seats) == len(record.players) == variant.players:
            raise ArenaError(f"seats and players must each list {variant.players} seats")
        if len(record.places) != variant.sides:
            raise ArenaError(f"places must list {variant.sides} sides")
        try:
            final_state(record)
        except IllegalPlay as error:
            raise ArenaError(f"the record breaks the rules: {error}") from None
        self._record, self._seats, self._hard = record, seats, hard
        self._pause = pause
        self._side = variant.side_of(min(seats))
        self._ledger = ledger_of(record.variant)
        self._players = [Player(id=p.id, name="", luck=p.luck) for p in record.players]
        self._bots = [
            hard if seat in seats else others.get(seat, stand_in) for seat in range(variant.players)
        ]
        self._match = Weighed(
            deals=record.seed_hash,
            won=record.places[self._side] == 1,
            forfeited=record.left in seats,
            faults=sum(fault.seat in seats for fault in record.faults),
            stood_in=len({*seats, *others}) < variant.players,
            open=Counter(),
            taken=Counter(),
            hard_taken=Counter(),
        )

    async def whole(self) -> Weighed:
        match, state = self._match, new_match(self._record.variant, self._record.start)
        for number in range(len(self._record.hands)):
            own, hards = await self._both(state, number)
            match.hands += 1
            match.hands_won += own.state.hand_winner == self._side
            match.hard_hands_won += hards.state.hand_winner == self._side
            _add(match.parts, own.parts)
            _add(match.hard_parts, hards.parts)
            if (at := parting(own.state.actions, hards.state.actions)) is not None:
                moves = own.state.actors[at], own.state.actions[at], hards.state.actions[at]
                hand = CostlyHand(self._record.id, number, at, *moves, own.net, hards.net)
                match.costliest = costliest([*match.costliest, hand])
        return match

    async def hand(self, number: int) -> tuple[tuple[int, ...], Play, Play]:
        """The score before a hand, the bot's play of it and that of `hard`."""
        state = new_match(self._record.variant, self._record.start)
        for earlier in self._record.hands[:number]:
            state.deal(earlier.deal())
            for action in earlier.actions:
                state.apply(action)
        return state.score, *await self._both(state, number)

    async def _both(self, state: State, number: int) -> tuple[Play, Play]:
        hand, own, score = self._record.hands[number], Play(state), state.score
        state.deal(hand.deal())
        self._book(own, (0,) * len(score) if state.points else score)
        hards, sampling = None, Random(f"{self._record.seed_hash}:{number}")
        for action in map(normal_action, hand.actions):
            if state.to_act in self._seats:
                is_counted = sampling.randrange(self._ledger.one_turn_in) == 0
                if hards is None or is_counted:
                    instead = await self._ask(self._hard, state)
                    if is_counted:
                        self._count_choices(state, action, instead)
                    if hards is None and instead != action:
                        hards = Play(state.copy(), dict(own.parts))
                        self._apply(hards, instead)
            self._apply(own, action)
        # A hand that was broken off counts alike for both.
        if hards is None or state.to_act is not None:
            return own, own
        while (seat := hards.state.to_act) is not None:
            self._apply(hards, await self._ask(self._bots[seat], hards.state))
        return own, hards

    async def _ask(self, bot: Bot, state: State) -> str:
        if len(legal := state.legal_actions()) == 1:
            return legal[0]
        if self._pause is not None:
            await self._pause()
        answer = await bot.decide(turn_for(state, self._record.id, self._players, _THINKING_MS))
        action = normal_action(answer.action)
        if answer.fault is None and action in legal:
            return action
        if bot is self._hard:
            raise ArenaError(f"{YARDSTICK} could not play this match again: {answer.note}")
        return state.default_action() or legal[0]

    def _count_choices(self, state: State, action: str, instead: str) -> None:
        view, match = state.view(state.to_act), self._match
        hards = self._ledger.chosen(view, instead)
        for choice, is_taken in self._ledger.chosen(view, action).items():
            match.open[choice] += 1
            match.taken[choice] += is_taken
            match.hard_taken[choice] += hards[choice]

    def _apply(self, play: Play, action: str) -> None:
        before = play.state.points or play.state.score
        play.state.apply(action)
        self._book(play, before)

    def _book(self, play: Play, before: Sequence[int]) -> None:
        state = play.state
        for side, (then, now) in enumerate(zip(before, state.points or state.score, strict=True)):
            if now != then:
                split = self._ledger.split(state.view(min(self._seats)), side, now - then)
                for part, points in split.items():
                    more = Points(1, points, 0) if side == self._side else Points(1, 0, points)
                    _add(play.parts, {part: more})


def parting(actions: Sequence[str], others: Sequence[str]) -> int | None:
    pairs = enumerate(zip(actions, others, strict=False))
    return next((at for at, (one, other) in pairs if one != other), None)


def _add(totals: dict[str, Points], more: Mapping[str, Points]) -> None:
    for part, points in more.items():
        totals[part] = totals.get(part, Points()) + points
