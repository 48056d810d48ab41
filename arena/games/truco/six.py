"""Truco for six: round hands of three against three, and the three duels of pica-pica."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import Phrase
from arena.games.contract import Deal, Variant
from arena.games.truco import envido, tricks
from arena.games.truco.senas import SignallingState
from arena.games.truco.state import Call, TrucoState
from arena.games.truco.view import DUEL_FALTA, TrucoView

PICA_PICA_SCORES = range(5, 25)
"""The higher scores at which a round hand is followed by pica-pica."""

_MOST_PASSES = 2


class _Past(Struct, frozen=True):
    """What stays public of the duels before the latest."""

    flor_seats: tuple[int, ...] = ()
    declarers: tuple[int, ...] = ()
    declared_counts: tuple[int, ...] = ()


class SixState(SignallingState):
    """In pica-pica, all that `TrucoState` keeps of a hand is kept of the latest duel."""

    def __init__(
        self, variant: Variant, start: Sequence[int] | None = None, after_round_hand: bool = False
    ) -> None:
        super().__init__(variant, start)
        self._after_round_hand = after_round_hand

    def _forget_hand(self) -> None:
        super()._forget_hand()
        self._duel: int | None = None
        self._duel_winners: tuple[int, ...] = ()
        self._past = _Past()
        self._score_at_deal = self.score

    def _begin_hand(self, deal: Deal) -> None:
        is_pica_pica = self._after_round_hand and max(self.score) in PICA_PICA_SCORES
        self._after_round_hand = not is_pica_pica
        if is_pica_pica:
            self._begin_duel(0)
        else:
            super()._begin_hand(deal)

    def _begin_duel(self, duel: int) -> None:
        past, dealt = self._past, self._dealt
        past = _Past(
            past.flor_seats + self._flor_seats,
            (*past.declarers, *self._said),
            (*past.declared_counts, *self._said.values()),
        )
        # This forgets the last duel's calls, and keeps what is ours of the hand.
        TrucoState._forget_hand(self)
        self._duel, self._past, self._dealt = duel, past, dealt
        self._trick, self._trick_winners = (), ()
        seats = self._seats_from_mano()
        self._leader = self._turn = self.to_act = seats[0]
        if self.variant.flor and any(envido.flor_count(self._dealt[seat]) for seat in seats):
            self._announce_flor()

    def _seats_from_mano(self) -> tuple[int, ...]:
        if self._duel is None:
            return super()._seats_from_mano()
        mano = (self.first + self._duel) % 6
        return mano, _opposite(mano)

    def _ask(self, call: Call | None) -> None:
        if call is not None and self._duel is not None:
            call = Call(call.word, call.caller, _opposite(call.caller), _MOST_PASSES)
        super()._ask(call)

    def _falta(self) -> int:
        return super()._falta() if self._duel is None else DUEL_FALTA

    def _play(self, seat: int, card: str) -> None:
        if self._duel is None:
            super()._play(seat, card)
            return
        self._hands[seat].remove(card)
        if not self._trick:
            self._trick, self._turn = (card,), _opposite(seat)
            self.to_act = self._turn
            return
        mano = self._seats_from_mano()[0]
        taker = tricks.duel_trick_winner(self._leader, self._trick[0], card)
        self._trick = ()
        self._trick_winners += (taker,)
        self._leader = self._turn = self.to_act = mano if taker == tricks.PARDA else taker
        if (side := tricks.hand_winner(self._trick_winners, mano)) is not None:
            self._win_hand(side)

    def _win_hand(self, side: int) -> None:
        if self._duel is None:
            super()._win_hand(side)
            return
        self._duel_winners += (side,)
        self._add_to_score(side, self._stake)
        self._end_hand()
        if self._duel == 2:
            even, odd = (self.score[each] - self._score_at_deal[each] for each in (0, 1))
            self.hand_winner = None if even == odd else int(odd > even)
        elif self.winner is None:
            self._begin_duel(self._duel + 1)

    def _why_no_paso(self, call: Call) -> str:
        if self._duel is not None:
            return Phrase("in pica-pica each answers alone, so there is no paso")
        return Phrase("this %(call)s has been passed twice, so it must be answered", call=call.word)

    def _view(self, seat: int | None) -> TrucoView:
        view, past = super()._view(seat), self._past
        if self._duel is None:
            return view
        return replace(
            view,
            duel=self._duel,
            duel_winners=self._duel_winners,
            past_flor_seats=past.flor_seats,
            past_declarers=past.declarers,
            past_declared_counts=past.declared_counts,
        )


def _opposite(seat: int) -> int:
    return (seat + 3) % 6
