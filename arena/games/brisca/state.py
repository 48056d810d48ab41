"""A match of Brisca."""

from bisect import insort
from collections.abc import Sequence
from typing import ClassVar, Self

from arena.errors import Phrase, quoted
from arena.games.brisca.view import BriscaView
from arena.games.cards import DECK, DECK_INDEX, deck_position, rank_of, suit_of
from arena.games.contract import BadDeal, Deal, State, Variant
from arena.games.tute.tricks import BEATERS, POINTS, cheapest

HAND_SIZE = 3
SWAP_CARD = {
    card: f"{7 if POINTS[card] else 2}{suit_of(card)}" for card in DECK if rank_of(card) != 2
}
"""The trump that takes each face-up card."""


class BriscaVariant(Variant, frozen=True, kw_only=True):
    game: ClassVar[str] = "brisca"

    def new_state(self, start: Sequence[int] | None = None) -> "BriscaState":
        return BriscaState(self, start)

    def deal_from(self, shuffled: Sequence[str], first: int) -> Deal:
        dealt = HAND_SIZE * self.players
        cards = [shuffled[at : at + HAND_SIZE] for at in range(0, dealt, HAND_SIZE)]
        return Deal(first, cards, shown=shuffled[-1], stock=shuffled[dealt:-1])


VARIANTS = tuple(
    BriscaVariant(
        name=f"brisca-{players}p-{target}",
        players=players,
        target=target,
        deck=tuple(card for card in DECK if players != 3 or card != "2o"),
    )
    for players in (2, 3, 4)
    for target in (3, 1)
)


class BriscaState(State):
    words = ("cambio",)
    variant: BriscaVariant

    @property
    def points(self) -> tuple[int, ...]:
        return tuple(self._points)

    def copy(self) -> Self:
        twin = super().copy()
        twin._points, twin._drawn = self._points.copy(), self._drawn.copy()
        return twin

    def _forget_hand(self) -> None:
        self._sides = self.variant.sides
        self._points = [0] * self._sides
        self._shown = self._trump = ""
        # In drawing order, so the face-up card is the last.
        self._stock: tuple[str, ...] = ()
        # The trump that takes the face-up card, while there is one and any does.
        self._swap_card: str | None = None
        self._drawn: list[tuple[str, ...]] = [()] * self._players
        # The card that holds the trick in progress, its seat, and the points on the table.
        self._winning, self._taker, self._trick_points = "", self.first, 0

    def _check_deal(self, deal: Deal) -> None:
        self._check_hand_sizes(deal, HAND_SIZE)
        deck = self.variant.deck
        if deal.shown is None:
            raise BadDeal("a hand of Brisca needs its shown card")
        if deal.shown not in DECK_INDEX:
            raise BadDeal(f"the shown card {quoted(deal.shown)} is not a card")
        if deal.shown not in deck:
            raise BadDeal(f"{deal.shown} is left out of the deck in {self.variant.name}")
        if len(deal.stock) != (size := len(deck) - HAND_SIZE * self._players - 1):
            raise BadDeal(f"the stock must hold {size} cards, not {len(deal.stock)}")
        if any(deal.shown in cards for cards in (*deal.cards, deal.stock)):
            raise BadDeal(f"{deal.shown} is the shown card, and is dealt as well")

    def _begin_hand(self, deal: Deal) -> None:
        assert deal.shown is not None
        self._shown, self._trump = deal.shown, suit_of(deal.shown)
        self._stock = (*deal.stock, deal.shown)
        self._swap_card = SWAP_CARD.get(deal.shown)

    def _list_legal(self, seat: int) -> tuple[str, ...]:
        hand = self._hands[seat]
        if self._swap_card in hand and self._has_a_trick(seat):
            return (*hand, "cambio")
        return tuple(hand)

    def _has_a_trick(self, seat: int) -> bool:
        return any((taker - seat) % self._sides == 0 for taker in self._trick_winners)

    def _apply(self, seat: int, action: str) -> None:
        if action == "cambio":
            self._swap(seat)
            return
        self._hands[seat].remove(action)
        if action in self._open:
            del self._open[action]
        if not self._trick or action in BEATERS[self._trump][self._winning]:
            self._winning, self._taker = action, seat
        self._trick_points += POINTS[action]
        self.to_act = (seat + 1) % self._players
        if self.to_act == self._leader:
            self._finish_trick()
        else:
            self._trick += (action,)

    def _finish_trick(self) -> None:
        taker, points = self._taker, self._points
        points[taker % self._sides] += self._trick_points
        self._trick, self._trick_points = (), 0
        self._trick_winners += (taker,)
        self._leader = self.to_act = taker
        if self._stock:
            self._draw(taker)
        elif not self._hands[taker]:
            self.to_act = None
            if points.count(most := max(points)) == 1:
                self.hand_winner = points.index(most)
                self._add_to_score(self.hand_winner, 1)

    def _draw(self, taker: int) -> None:
        cards, self._stock = self._stock[: self._players], self._stock[self._players :]
        for step, card in enumerate(cards):
            seat = (taker + step) % self._players
            insort(self._hands[seat], card, key=deck_position)
            self._drawn[seat] += (card,)
        if not self._stock:
            self._swap_card = None
            self._show((taker - 1) % self._players, cards[-1:])

    def _swap(self, seat: int) -> None:
        given, taken = self._swap_card, self._stock[-1]
        assert given is not None
        self._hands[seat].remove(given)
        insort(self._hands[seat], taken, key=deck_position)
        self._stock = (*self._stock[:-1], given)
        self._swap_card = SWAP_CARD.get(given)
        self._show(seat, [taken])

    def _default(self, seat: int) -> str:
        return cheapest(self._hands[seat], self._trump)

    def _broken_rule(self, seat: int, action: str) -> str:
        if not self._stock:
            return Phrase("the face-up card has been drawn, so there is nothing to swap")
        if not self._has_a_trick(seat):
            return Phrase("cambio is only for a side that has taken a trick in this hand")
        if self._swap_card is None:
            return Phrase("a face-up %(card)s cannot be swapped", card=self._stock[-1])
        return Phrase(
            "only the %(needed)s takes the face-up %(card)s",
            needed=self._swap_card,
            card=self._stock[-1],
        )

    def _view(self, seat: int | None) -> BriscaView:
        stock = self._stock
        shares = self._players == 4 and not stock
        own = (
            self._trump,
            self._shown,
            stock[-1] if stock else None,
            len(stock),
            () if seat is None else self._drawn[seat],
            tuple(self._points),
            tuple(self._hands[seat ^ 2]) if shares and seat is not None else (),
        )
        return BriscaView(*(self._shared_view(seat) + own))
