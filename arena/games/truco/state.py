"""A match of Truco."""

from typing import TYPE_CHECKING

from msgspec import Struct

from arena.errors import Phrase
from arena.games.cards import DECK_INDEX
from arena.games.contract import BadDeal, Deal, State
from arena.games.truco import envido, tricks
from arena.games.truco.envido import ENVIDO_CALLS
from arena.games.truco.view import TrucoView

if TYPE_CHECKING:
    from arena.games.truco.variants import TrucoVariant

# The call that raises a hand from each worth; there is none above 4.
_RAISE_FROM = {1: ("truco",), 2: ("retruco",), 3: ("vale-cuatro",), 4: ()}


class Call(Struct, frozen=True, gc=False):
    word: str
    caller: int
    asked: int
    passes: int = 0


class TrucoState(State):
    words = (
        "quiero",
        "no-quiero",
        "paso",
        *ENVIDO_CALLS,
        "truco",
        "retruco",
        "vale-cuatro",
        "mazo",
    )
    variant: "TrucoVariant"

    def _forget_hand(self) -> None:
        self._dealt = [*map(tuple, self._hands)]
        self._turn = self.first
        self._stake = 1
        self._raiser: int | None = None
        self._call: Call | None = None
        self._waiting_truco: Call | None = None
        self._chain: tuple[str, ...] = ()
        self._envido_winner: int | None = None
        self._envido_points = 0
        self._flor_seats: tuple[int, ...] = ()
        self._flor_winner: int | None = None
        self._said: dict[int, int] = {}
        self._best_count_seat: int | None = None

    def _check_deal(self, deal: Deal) -> None:
        if deal.shown is not None or deal.stock:
            raise BadDeal("Truco has no shown card and no stock")
        self._check_hand_sizes(deal, 3)

    def _begin_hand(self, deal: Deal) -> None:
        if self.variant.flor and any(map(envido.flor_count, self._dealt)):
            self._announce_flor()

    def _list_legal(self, seat: int) -> tuple[str, ...]:
        call = self._call
        if call is None:
            envidos = ENVIDO_CALLS if self._stake == 1 and self._envido_is_open() else ()
            raises = _RAISE_FROM[self._stake] if self._raiser in (None, seat % 2) else ()
            return (*self._hands[seat], *envidos, *raises, "mazo")
        paso = ("paso",) if self._players > 2 and call.passes < self._players // 2 - 1 else ()
        if call.word in ENVIDO_CALLS:
            return ("quiero", "no-quiero", *paso, *envido.envido_raises(self._chain))
        envidos = ENVIDO_CALLS if call.word == "truco" and self._envido_is_open() else ()
        return ("quiero", "no-quiero", *paso, *envidos, *_RAISE_FROM[self._stake + 1])

    def _envido_is_open(self) -> bool:
        return not (self._chain or self._trick_winners or self._flor_seats)

    def _apply(self, seat: int, action: str) -> None:
        call = self._call
        if action in DECK_INDEX:
            self._play(seat, action)
        elif action == "mazo":
            self._win_hand(1 - seat % 2)
        elif call is None:
            self._put(action, seat, (seat + 1) % self._players)
        elif action == "paso":
            self._ask(Call(call.word, call.caller, (seat + 2) % self._players, call.passes + 1))
        elif call.word in ENVIDO_CALLS:
            self._answer_envido(seat, action, call)
        else:
            self._answer_truco(seat, action, call)

    def _put(self, word: str, caller: int, asked: int) -> None:
        if word in ENVIDO_CALLS:
            self._chain += (word,)
        self._ask(Call(word, caller, asked))

    def _ask(self, call: Call | None) -> None:
        """Wait for the answer to `call`; with none, the interrupted turn goes on."""
        self._call = call
        self.to_act = self._turn if call is None else call.asked

    def _answer_truco(self, seat: int, action: str, call: Call) -> None:
        if action == "no-quiero":
            self._win_hand(call.caller % 2)
        elif action in ENVIDO_CALLS:
            self._waiting_truco = call
            self._put(action, seat, call.caller)
        else:
            self._stake += 1
            self._raiser = seat % 2
            self._ask(None if action == "quiero" else Call(action, seat, call.caller))

    def _answer_envido(self, seat: int, action: str, call: Call) -> None:
        if action in ENVIDO_CALLS:
            self._put(action, seat, call.caller)
            return
        accepted, refused = self._worth(call)
        if action == "quiero":
            counts = {s: envido.envido_count(self._dealt[s]) for s in self._seats_from_mano()}
            self._best_count_seat, self._said = envido.declare(counts)
            self._envido_winner, self._envido_points = self._best_count_seat % 2, accepted
        else:
            self._envido_winner, self._envido_points = call.caller % 2, refused
        self._ask(self._waiting_truco)
        self._waiting_truco = None
        self._score_in_mid_hand(self._envido_winner, self._envido_points)

    def _worth(self, call: Call) -> tuple[int, int]:
        """What a call is worth accepted, and refused."""
        if call.word in ENVIDO_CALLS:
            chain = self._chain
            falta = self._falta() if call.word == "falta-envido" else 0
            return envido.accepted_worth(chain, falta), envido.refused_worth(chain)
        return self._stake + 1, self._stake

    def _falta(self) -> int:
        return self.variant.target - max(self.score)

    def _seats_from_mano(self) -> tuple[int, ...]:
        return (*range(self.first, self._players), *range(self.first))

    def _announce_flor(self) -> None:
        counts = {
            seat: count
            for seat in self._seats_from_mano()
            if (count := envido.flor_count(self._dealt[seat])) is not None
        }
        best, said = envido.declare(counts)
        if len(said) > 1:
            self._said = said
        self._flor_seats = tuple(counts)
        self._flor_winner = best % 2
        self._score_in_mid_hand(best % 2, envido.FLOR_POINTS * len(counts))

    def _play(self, seat: int, card: str) -> None:
        self._hands[seat].remove(card)
        self._trick += (card,)
        if len(self._trick) < self._players:
            self._turn = self.to_act = (seat + 1) % self._players
            return
        taker = tricks.trick_winner(self._leader, self._trick)
        self._trick = ()
        self._trick_winners += (taker,)
        self._leader = self._turn = self.to_act = self.first if taker == tricks.PARDA else taker
        side = tricks.hand_winner(self._trick_winners, self.first)
        if side is not None:
            self._win_hand(side)

    def _score_in_mid_hand(self, side: int, points: int) -> None:
        self._add_to_score(side, points)
        if self.winner is not None:
            self._end_hand()

    def _win_hand(self, side: int) -> None:
        self.hand_winner = side
        self._add_to_score(side, self._stake)
        self._end_hand()

    def _end_hand(self) -> None:
        self.to_act = self._call = None
        for seat in self._flor_seats:
            self._show(seat, self._dealt[seat])
        if (seat_to_prove := self._best_count_seat) is not None:
            self._show(seat_to_prove, envido.envido_cards(self._dealt[seat_to_prove]))

    def _default(self, seat: int) -> str:
        if self._call is not None:
            return "no-quiero"
        return min(self._hands[seat], key=tricks.STRENGTH.__getitem__)

    def _broken_rule(self, seat: int, action: str) -> str:
        call = self._call
        if action in ENVIDO_CALLS:
            return self._why_no_envido(action)
        if action in ("quiero", "no-quiero", "paso"):
            if call is None:
                return Phrase("%(word)s answers a call, and no call is pending", word=action)
            return self._why_no_paso(call)
        if call is not None and (action in DECK_INDEX or action == "mazo"):
            return Phrase("the %(call)s must be answered first", call=call.word)
        if call is not None and call.word in ENVIDO_CALLS:
            return Phrase(
                "the %(call)s must be settled before %(word)s can be called",
                call=call.word,
                word=action,
            )
        step = _RAISE_FROM[self._stake if call is None else self._stake + 1]
        if not step:
            return Phrase("nothing can be called above vale-cuatro")
        if action not in step:
            return Phrase(
                "calls go truco, retruco, vale-cuatro, and the next one is %(call)s", call=step[0]
            )
        return Phrase("only the side that accepted the last call may raise it")

    def _why_no_paso(self, call: Call) -> str:
        if self._players == 2:
            return Phrase("paso leaves the answer to a partner, and with two players there is none")
        return Phrase("this %(call)s has been passed once, so it must be answered", call=call.word)

    def _why_no_envido(self, action: str) -> str:
        if self._flor_seats:
            return Phrase("there is no envido in a hand in which somebody has flor")
        if self._envido_winner is not None:
            return Phrase("a hand has only one envido contest")
        if self._chain:
            return Phrase(
                "%(call)s cannot follow %(chain)s: a chain is at most two envido, "
                "then one real-envido, then one falta-envido",
                call=action,
                chain=", ".join(self._chain),
            )
        if self._trick_winners:
            return Phrase("envido can be opened only during the first trick")
        return Phrase("envido cannot be opened once a truco has been accepted")

    def _view(self, seat: int | None) -> TrucoView:
        call = self._call
        accepted, refused = (0, 0) if call is None else self._worth(call)
        cards = () if seat is None else self._dealt[seat]
        said = self._said
        own = (
            self._stake,
            self._raiser,
            None if call is None else call.word,
            None if call is None else call.caller,
            accepted,
            refused,
            self._waiting_truco is not None,
            envido.envido_count(cards) if cards else None,
            self._chain,
            self._envido_winner,
            self._envido_points,
            self._flor_seats,
            self._flor_winner,
            envido.FLOR_POINTS * len(self._flor_seats),
            tuple(said) if said else (),
            tuple(said.values()) if said else (),
        )
        return TrucoView(*(self._shared_view(seat) + own))
