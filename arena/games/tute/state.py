"""A match of Tute."""

from bisect import insort
from collections.abc import Sequence
from functools import cache
from typing import ClassVar, Self

from arena.errors import Phrase, quoted
from arena.games.cards import DECK, DECK_INDEX, SUIT_NAMES, SUITS, deck_position, rank_of, suit_of
from arena.games.contract import BadDeal, Deal, State, Variant
from arena.games.tute import tricks
from arena.games.tute.tricks import BEATERS, POINTS
from arena.games.tute.view import TuteView

_HAND_SIZE = {2: 8, 3: 13, 4: 10}
_STOCK_SIZE = 23
_CANTES = {f"cante-{suit}": (f"11{suit}", f"12{suit}") for suit in SUITS}
_TUTES = tuple(tuple(f"{rank}{suit}" for suit in SUITS) for rank in (12, 11))
# The rank of the trump that takes a face-up card of each rank.
_SWAPPED_FOR = {1: 7, 3: 7, 12: 7, 11: 7, 10: 7, 6: 2, 5: 2, 4: 2}
# A face-up card is a trump, so the card that takes it is of its own suit.
SWAP_CARD = {
    card: f"{_SWAPPED_FOR[rank_of(card)]}{suit_of(card)}"
    for card in DECK
    if rank_of(card) in _SWAPPED_FOR
}
_CABALLOS_AND_REYES = frozenset(card for four in _TUTES for card in four)


class TuteVariant(Variant, frozen=True, kw_only=True):
    game: ClassVar[str] = "tute"
    relaxed: bool

    def new_state(self, start: Sequence[int] | None = None) -> "TuteState":
        return TuteState(self, start)

    def deal_from(self, shuffled: Sequence[str], first: int) -> Deal:
        size = _HAND_SIZE[self.players]
        cards = [shuffled[size * seat : size * (seat + 1)] for seat in range(self.players)]
        if self.players == 2:
            return Deal(first, cards, shown=shuffled[-1], stock=shuffled[2 * size : -1])
        return Deal(first, cards, shown=cards[first - 1][-1])


VARIANTS = tuple(
    TuteVariant(
        name=f"tute-{players}p-{target}{'-relaxed' if relaxed else ''}",
        players=players,
        target=target,
        deck=tuple(card for card in DECK if players != 3 or card != "2o"),
        relaxed=relaxed,
    )
    for players, relaxed in ((2, False), (3, False), (4, False), (4, True))
    for target in (3, 5, 7)
)


@cache
def _declarations(held: frozenset[str], sung: tuple[str, ...]) -> tuple[str, ...]:
    """What may be declared with these caballos and reyes."""
    cantes = [word for word, pair in _CANTES.items() if held >= set(pair) and word[-1] not in sung]
    return (*cantes, "tute") if any(map(held.issuperset, _TUTES)) else tuple(cantes)


class TuteState(State):
    words = (*_CANTES, "tute", "cambio")
    variant: TuteVariant

    @property
    def points(self) -> tuple[int, ...]:
        return tuple(self._points)

    def copy(self) -> Self:
        twin = super().copy()
        twin._points = self._points.copy()
        return twin

    def _forget_hand(self) -> None:
        self._sides = self.variant.sides
        self._points = [0] * self._sides
        self._shown = self._trump = ""
        # In drawing order, so the face-up card is the last.
        self._stock: tuple[str, ...] = ()
        # The trump that takes the face-up card, while there is one and any does.
        self._swap_card: str | None = None
        # By turns what seat 0 drew and what seat 1 did.
        self._drawn: tuple[str, ...] = ()
        self._sung: tuple[str, ...] = ()
        self._may_declare = False
        # The card that holds the trick in progress, its seat, and the points on the table.
        self._winning, self._taker, self._trick_points = "", self.first, 0

    def _check_deal(self, deal: Deal) -> None:
        self._check_hand_sizes(deal, _HAND_SIZE[self._players])
        if deal.shown is None:
            raise BadDeal("a hand of Tute needs its shown card")
        if deal.shown not in DECK_INDEX:
            raise BadDeal(f"the shown card {quoted(deal.shown)} is not a card")
        if self._players == 2:
            if len(deal.stock) != _STOCK_SIZE:
                raise BadDeal(f"the stock must hold {_STOCK_SIZE} cards, not {len(deal.stock)}")
            if deal.shown in (*deal.cards[0], *deal.cards[1], *deal.stock):
                raise BadDeal(f"{deal.shown} is the shown card, and is dealt as well")
        elif deal.stock:
            raise BadDeal("only Tute for two has a stock")
        elif deal.shown not in deal.cards[deal.first - 1]:
            dealer = (deal.first - 1) % self._players
            raise BadDeal(f"the shown card {deal.shown} must belong to the dealer, seat {dealer}")

    def _begin_hand(self, deal: Deal) -> None:
        assert deal.shown is not None
        self._shown = deal.shown
        self._trump = suit_of(deal.shown)
        if self._players == 2:
            self._stock = (*deal.stock, deal.shown)
            self._swap_card = SWAP_CARD.get(deal.shown)
        else:
            self._show((deal.first - 1) % self._players, [deal.shown])

    def _list_legal(self, seat: int) -> tuple[str, ...]:
        hand = self._hands[seat]
        if self._trick:
            if self._stock:
                return tuple(hand)
            excused = self.variant.relaxed and self._taker % 2 == seat % 2
            beaters = () if excused else BEATERS[self._trump][self._winning]
            return tricks.follow_and_beat(hand, self._trick[0], beaters)
        legal = tuple(hand)
        if self._may_declare and len(held := _CABALLOS_AND_REYES.intersection(hand)) > 1:
            legal += _declarations(held, self._sung)
        if self._swap_card and self._trick_winners and self._swap_card in hand:
            legal += ("cambio",)
        return legal

    def _apply(self, seat: int, action: str) -> None:
        if action in DECK_INDEX:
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
        elif action == "cambio":
            self._swap(seat)
        elif action == "tute":
            held = set(self._hands[seat])
            self._show(seat, next(four for four in _TUTES if held.issuperset(four)))
            self._win_hand(seat % self._sides)
        else:
            suit = action[-1]
            self._sung += (suit,)
            self._may_declare = False
            self._show(seat, _CANTES[action])
            self._points[seat % self._sides] += 40 if suit == self._trump else 20

    def _finish_trick(self) -> None:
        taker = self._taker
        self._points[taker % self._sides] += self._trick_points
        self._trick, self._trick_points = (), 0
        self._trick_winners += (taker,)
        self._leader = self.to_act = taker
        self._may_declare = True
        if self._stock:
            self._draw(taker)
        elif not self._hands[taker]:
            self._points[taker % self._sides] += tricks.LAST_TRICK_POINTS
            self._win_hand(self._side_with_most_points())

    def _side_with_most_points(self) -> int:
        """Of sides that tie, the latest to have taken a trick."""
        most = max(self._points)
        latest_first = (seat % self._sides for seat in reversed(self._trick_winners))
        return next(side for side in latest_first if self._points[side] == most)

    def _draw(self, taker: int) -> None:
        stock = self._stock
        insort(self._hands[taker], stock[0], key=deck_position)
        insort(self._hands[1 - taker], stock[1], key=deck_position)
        self._drawn += (stock[taker], stock[1 - taker])
        self._stock = stock[2:]
        if not self._stock:
            self._swap_card = None
            self._show(1 - taker, stock[1:])

    def _swap(self, seat: int) -> None:
        given, taken = self._swap_card, self._stock[-1]
        assert given is not None
        self._hands[seat].remove(given)
        self._open.pop(given, None)
        insort(self._hands[seat], taken, key=deck_position)
        self._stock = (*self._stock[:-1], given)
        self._swap_card = SWAP_CARD.get(given)
        self._show(seat, [taken])

    def _win_hand(self, side: int) -> None:
        self.hand_winner = side
        self.to_act = None
        self._add_to_score(side, 1)

    def _default(self, seat: int) -> str:
        cards = (action for action in self.legal_actions() if action in DECK_INDEX)
        return tricks.cheapest(cards, self._trump)

    def _broken_rule(self, seat: int, action: str) -> str:
        if action in DECK_INDEX:
            return self._broken_arrastre(action)
        if action == "cambio" and self._players != 2:
            return Phrase("cambio belongs to Tute for two")
        if self._trick or not self._trick_winners:
            return Phrase(
                "%(word)s is only for the seat that has just won a trick, before it leads",
                word=action,
            )
        if action == "cambio":
            if not self._stock:
                return Phrase("the face-up card has been drawn, so there is nothing to swap")
            if self._swap_card is None:
                return Phrase("a face-up %(card)s cannot be swapped", card=self._stock[-1])
            return Phrase(
                "only the %(needed)s takes the face-up %(card)s",
                needed=self._swap_card,
                card=self._stock[-1],
            )
        if not self._may_declare:
            return Phrase("only one declaration may be made for each trick won")
        if action == "tute":
            return Phrase("tute needs all four 12s or all four 11s in hand")
        suit = SUIT_NAMES[action[-1]]
        if action[-1] in self._sung:
            return Phrase("%(suit)s has already been sung in this hand", suit=suit)
        return Phrase(
            "%(word)s needs both the 11 and the 12 of %(suit)s in hand", word=action, suit=suit
        )

    def _broken_arrastre(self, card: str) -> str:
        led = suit_of(self._trick[0])
        if suit_of(card) == led:
            return Phrase("you must beat the %(card)s when you can (montar)", card=self._winning)
        if suit_of(self.legal_actions()[0]) == led:
            return Phrase(
                "you must follow suit: %(suit)s were led, and you hold some", suit=SUIT_NAMES[led]
            )
        return Phrase(
            "with no %(suit)s you must play a trump that beats the %(card)s (fallar)",
            suit=SUIT_NAMES[led],
            card=self._winning,
        )

    def _view(self, seat: int | None) -> TuteView:
        stock = self._stock
        own = (
            self._trump,
            self._shown,
            stock[-1] if stock else None,
            len(stock),
            () if seat is None else self._drawn[seat::2],
            not stock,
            tuple(self._points),
            self._sung,
        )
        return TuteView(*(self._shared_view(seat) + own))
