"""The ways to play Truco."""

from collections.abc import Sequence
from math import floor
from random import Random
from typing import ClassVar

from arena.games.cards import DECK
from arena.games.contract import Deal, Variant, View
from arena.games.truco.senas import SignallingState
from arena.games.truco.six import SixState
from arena.games.truco.state import TrucoState
from arena.games.truco.view import TrucoView


class TrucoVariant(Variant, frozen=True, kw_only=True):
    game: ClassVar[str] = "truco"
    flor: bool
    senas: bool = False

    def new_state(self, start: Sequence[int] | None = None) -> TrucoState:
        if self.players == 6:
            return SixState(self, start)
        return (SignallingState if self.senas else TrucoState)(self, start)

    def _state_in_mid_match(self, start: Sequence[int], rng: Random) -> TrucoState:
        if self.players == 6:
            return SixState(self, start, after_round_hand=rng.random() < 0.5)
        return self.new_state(start)

    def _state_before(self, view: View, start: Sequence[int]) -> TrucoState:
        if isinstance(view, TrucoView) and view.duel is not None:
            return SixState(self, start, after_round_hand=True)
        return self.new_state(start)

    def deal_from(self, shuffled: Sequence[str], first: int) -> Deal:
        return Deal(first, [shuffled[at : at + 3] for at in range(0, 3 * self.players, 3)])

    def _shuffled(self, rng: Random) -> list[str]:
        # A hand is only a few actions long, so shuffling the whole deck would be most of its cost.
        deck, drawn = list(self.deck), []
        for _ in range(3 * self.players):
            drawn.append(deck.pop(floor(rng.random() * len(deck))))
        return drawn


VARIANTS = tuple(
    TrucoVariant(
        name=f"truco-{players}p-{target}{'-flor' * flor}{'-senas' * senas}",
        players=players,
        target=target,
        deck=DECK,
        flor=flor,
        senas=senas,
        must_be_named=senas or players == 6,
    )
    for players, targets in ((2, (15, 30)), (4, (15, 30)), (6, (30,)))
    for senas in ((False,) if players == 2 else (False, True))
    for target in targets
    for flor in (False, True)
)
