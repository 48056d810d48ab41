"""The moves of one seat that cost most in a finished match, by a strong bot's advice.

The bot sees only the seat's turns, so the cards that came to light later count for nothing.
"""

from collections.abc import Awaitable, Callable, Sequence
from math import sqrt
from random import Random
from statistics import fmean, stdev

from msgspec import Struct
from msgspec.structs import replace

from arena.games import DECK, View, get_variant, sample_state
from arena.games.chances import CERTAIN
from arena.referee.luck import estimate_for
from arena.referee.records import Record
from arena.sdk import Advice, Turn
from arena.workshop.replaying import PastTurn, past_turns

MOST_MARKED = 3

# Ample, since a bot thinks less when it is short of time.
THINKING_SECONDS = 5.0
_SUSPECTS, _SECOND_LOOKS = 10, 4
_LEAST_COST = 0.02
"""Of the chance of winning the match."""
_LEAST_OF_A_HAND, _LEAST_OF_A_POINT = 0.05, 0.25
"""Of what hangs on the score's next step. Below this, the bot's estimates are not to be trusted."""
_NEARLY_AS_GOOD = 0.6


class Mistake(Struct, frozen=True):
    view: View
    """What the seat saw."""
    played: str
    better: str
    chance: float
    """Of winning the match, after what was played."""
    cost: float
    """How much higher that chance is after the better move."""
    is_decisive: bool
    """The better move wins for certain what the other loses for certain."""

    @property
    def point(self) -> tuple[int, int]:
        """Its hand, and its index in that hand's actions."""
        return self.view.hand, len(self.view.actions)


Adviser = Callable[[Turn], Awaitable[Advice]]
Explainer = Callable[[Mistake], Sequence[str]]
"""Its sentences. With none, a player would not see the fault, and the move is not marked."""


class Review(Struct, frozen=True):
    mistakes: Sequence[Mistake]
    """The costliest first."""
    judged: int
    """How many choices the seat's player made."""
    left_out: int
    """How many the clock or a stand-in made instead."""


def choices_of(record: Record, seat: int) -> tuple[list[PastTurn], int]:
    """The turns at which the seat's own player had a choice, and how many others there were."""
    changes = [each for each in record.takeovers or () if each.seat == seat]

    def is_own(past: PastTurn) -> bool:
        so_far = [c for c in changes if (c.hand, c.action) <= (past.hand, past.action)]
        return past.reply.fault is None and (not so_far or so_far[-1].returned)

    turns = past_turns(record, THINKING_SECONDS)
    choices = [t for t in turns if t.turn.seat == seat and len(t.turn.legal_actions) > 1]
    own = list(filter(is_own, choices))
    return own, len(choices) - len(own)


async def costliest(
    choices: Sequence[PastTurn], advise: Adviser, explain: Explainer
) -> list[Mistake]:
    """The worst at a first look are partly just unlucky in it, so fresh looks give the cost."""
    suspects = []
    for past in choices:
        choice = _Choice(past, advise)
        if suspect := next(filter(explain, await choice.suspected()), None):
            suspects.append((suspect, choice))
    suspects.sort(key=lambda pair: -pair[0].cost)
    confirmed = [await choice.confirmed(seen.better) for seen, choice in suspects[:_SUSPECTS]]
    # To pass up one move at several turns of a hand is one mistake.
    distinct: dict[tuple[int, str], Mistake] = {}
    for mistake in sorted(filter(None, confirmed), key=lambda mistake: -mistake.cost):
        distinct.setdefault((mistake.view.hand, mistake.better), mistake)
    return list(distinct.values())[:MOST_MARKED]


class _Choice:
    def __init__(self, past: PastTurn, advise: Adviser) -> None:
        self._past, self._advise = past, advise
        self._view, self._played = past.turn.view, past.reply.action
        self._variant = get_variant(past.turn.variant)
        self._side = self._variant.side_of(past.turn.seat)
        stepped = [
            self._chance_at(
                [points + (side == scorer) for side, points in enumerate(past.turn.score)]
            )
            for scorer in range(self._variant.sides)
        ]
        won, lost = stepped.pop(self._side), fmean(stepped)
        # Where a hand is won on points of its own, a bot's values are chances of winning that hand.
        is_by_hand = bool(past.state.points)
        self._floor, self._span = (lost, won - lost) if is_by_hand else (0.0, 1.0)
        share = _LEAST_OF_A_HAND if is_by_hand else _LEAST_OF_A_POINT
        self._least = max(share * (won - lost), _LEAST_COST)

    async def suspected(self) -> list[Mistake]:
        """The move beside each that seems clearly better, the plainest of those first."""
        if (look := await self._look(0)) is None:
            return []
        favourite, values = look
        actions = [favourite]
        if favourite not in DECK:
            # A card or a small call that mends most of it shows the fault better than a bold call.
            card = max(filter(DECK.__contains__, values), key=values.__getitem__, default=None)
            actions = [action for action in values if action == card or action not in DECK]
        most = self._beside(favourite, [values]).cost
        least = max(_NEARLY_AS_GOOD * most, self._least)
        return [seen for a in actions if (seen := self._beside(a, [values])).cost >= least]

    async def confirmed(self, better: str) -> Mistake | None:
        looks = []
        for number in range(1, 1 + _SECOND_LOOKS):
            if (look := await self._look(number)) is None or better not in look[1]:
                return None
            looks.append(look[1])
        mistake = self._beside(better, looks)
        noise = stdev(self._beside(better, [values]).cost for values in looks) / sqrt(len(looks))
        return mistake if mistake.cost - 2 * noise >= self._least else None

    def _beside(self, better: str, looks: Sequence[dict[str, float]]) -> Mistake:
        bad, good = (fmean(values[action] for values in looks) for action in (self._played, better))
        chance, cost = self._floor + self._span * bad, self._span * (good - bad)
        return Mistake(self._view, self._played, better, chance, cost, (bad, good) == (0, 1))

    async def _look(self, number: int) -> tuple[str, dict[str, float]] | None:
        """The bot's favourite and its values. None if it may make the same move, or cannot tell."""
        luck = Random(f"{self._past.turn.turn_id}:{number}").getrandbits(53)
        advice = await self._advise(replace(self._past.turn, luck=luck))
        chances = {option.action: option.chance or 0 for option in advice.options}
        if advice.action == self._played or chances.get(self._played):
            return None
        values = {o.action: o.value for o in advice.options if o.value is not None}
        if self._played not in values and (conceded := self._conceded()) is not None:
            values[self._played] = conceded
        favourite = max(chances, key=lambda action: (chances[action], action == advice.action))
        if not {favourite, self._played} <= values.keys():
            return None
        # What the bot passes over gets no credit for seeming better than what it plays.
        return favourite, {
            action: min(value, values[favourite]) for action, value in values.items()
        }

    def _conceded(self) -> float | None:
        """A bot may not value giving up, but the score that it leaves does."""
        state = sample_state(self._view, Random(0))
        state.apply(self._played)
        if self._played in DECK or state.points or state.score == self._view.score:
            return None
        # That is another estimate than the bot's, so the two must be further apart.
        self._least = max(self._least, 2 * _LEAST_COST)
        return self._chance_at(state.score)

    def _chance_at(self, score: Sequence[int]) -> float:
        """Of winning the match, before the next deal."""
        if max(score) >= self._variant.target:
            return float(score[self._side] == max(score))
        first = (self._view.first + 1) % self._view.players
        return estimate_for(self._variant).chances(score, first)[self._side] / CERTAIN
