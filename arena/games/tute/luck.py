"""The chance of winning a match of Tute, given the score and the cards."""

from collections.abc import Sequence

from arena.games.chances import CERTAIN, BySide, PlayedHand
from arena.games.contract import Variant
from arena.games.tute.tricks import POINTS


class Estimate:
    def __init__(self, variant: Variant) -> None:
        self._variant = variant

    def chances(self, score: Sequence[int], first: int) -> BySide:
        odds = [2**own for own in score]
        return [CERTAIN * own // sum(odds) for own in odds]

    def luck(self, hands: Sequence[PlayedHand]) -> list[tuple[BySide, BySide]]:
        return [(self._deal(hand), [0] * self._variant.sides) for hand in hands]

    def _deal(self, hand: PlayedHand) -> BySide:
        sides = self._variant.sides
        held = [
            sum(POINTS[card] for cards in hand.deal.cards[side::sides] for card in cards)
            for side in range(sides)
        ]
        return [1000 * (sides * own - sum(held)) for own in held]
