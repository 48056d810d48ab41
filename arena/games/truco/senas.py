"""Señas: what partners tell each other of their cards, with their faces."""

from collections.abc import Sequence

from msgspec.structs import replace

from arena.games.contract import Deal
from arena.games.truco.envido import envido_count
from arena.games.truco.state import TrucoState
from arena.games.truco.tricks import STRENGTH
from arena.games.truco.view import TrucoView

SENA_STRENGTH = {
    "1e": STRENGTH["1e"],
    "1b": STRENGTH["1b"],
    "7e": STRENGTH["7e"],
    "7o": STRENGTH["7o"],
    "tres": STRENGTH["3o"],
    "dos": STRENGTH["2o"],
    "falso": STRENGTH["1o"],
}
"""The señas that stand for a card, and its strength. Weaker cards have none."""
SENAS = (*SENA_STRENGTH, "ciego", "tanto")
TANTO_COUNT = 27

_BY_STRENGTH = {strength: sena for sena, strength in SENA_STRENGTH.items()}


def senas_of(cards: Sequence[str]) -> tuple[str, ...]:
    """What a seat that was dealt these three cards signals."""
    strengths = sorted(map(STRENGTH.__getitem__, cards), reverse=True)
    senas = [_BY_STRENGTH[each] for each in strengths if each in _BY_STRENGTH] or ["ciego"]
    return (*senas, "tanto") if envido_count(cards) >= TANTO_COUNT else tuple(senas)


def signalled_strengths(view: TrucoView, partner: int) -> list[int]:
    """Those of the cards that a partner signalled and still holds, strongest first."""
    held = [SENA_STRENGTH[sena] for sena in view.senas_from(partner) if sena in SENA_STRENGTH]
    for seat, card in view.played if held else ():
        if seat == partner and STRENGTH[card] in held:
            held.remove(STRENGTH[card])
    return held


class SignallingState(TrucoState):
    def _forget_hand(self) -> None:
        super()._forget_hand()
        self._senas: tuple[tuple[str, ...], ...] = ()

    def _begin_hand(self, deal: Deal) -> None:
        if self.variant.senas:
            self._senas = tuple(map(senas_of, self._dealt))
        super()._begin_hand(deal)

    def _view(self, seat: int | None) -> TrucoView:
        view = super()._view(seat)
        if seat is None or not self._senas:
            return view
        made = [(p, sena) for p in self.variant.partners_of(seat) for sena in self._senas[p]]
        seats, senas = zip(*made, strict=True)
        return replace(view, senas=senas, sena_seats=seats)
