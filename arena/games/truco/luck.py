"""The chance of winning a match of Truco, given the score and the cards."""

from collections.abc import Sequence

from arena.games.chances import CERTAIN, BySide, PlayedHand
from arena.games.contract import Variant
from arena.games.truco.envido import envido_count
from arena.games.truco.tricks import STRENGTH


class Estimate:
    def __init__(self, variant: Variant) -> None:
        self._target = variant.target

    def chances(self, score: Sequence[int], first: int) -> BySide:
        ours, theirs = (self._target - own for own in score)
        chance = CERTAIN * theirs**2 // (ours**2 + theirs**2)
        return chance, CERTAIN - chance

    def luck(self, hands: Sequence[PlayedHand]) -> list[tuple[BySide, BySide]]:
        return [((luck, -luck), (0, 0)) for luck in map(self._deal, hands)]

    def _deal(self, hand: PlayedHand) -> int:
        worth = [
            4 * sum(STRENGTH[card] for card in cards) + envido_count(cards)
            for cards in hand.deal.cards
        ]
        ours, theirs = self.chances(hand.score, 0)
        return (sum(worth[::2]) - sum(worth[1::2])) * (ours * theirs // CERTAIN // 100)
