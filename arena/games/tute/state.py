"""A match of Tute."""

from bisect import insort
from collections.abc import Sequence
from typing import ClassVar

from arena.errors import Phrase, quoted
from arena.games.cards import DECK, DECK_INDEX, SUIT_NAMES, SUITS, rank_of, suit_of
from arena.games.contract import BadDeal, Deal, State, Variant
from arena.games.tute import tricks
from arena.games.tute.tricks import POINTS, STRENGTH
from arena.games.tute.view import TuteView

_HAND_SIZE = {2: 8, 3: 13, 4: 10}
_STOCK_SIZE = 23
_CANTES = {f"cante-{suit}": (f"11{suit}", f"12{suit}") for suit in SUITS}
_TUTES = tuple(tuple(f"{rank}{suit}" for suit in SUITS) for rank in (12, 11))
# The rank of the trump that takes a face-up card of each rank.
_SWAPPED_FOR = {1: 7, 3: 7, 12: 7, 11: 7, 10: 7, 6: 2, 5: 2, 4: 2}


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


class TuteState(State):
    words = (*_CANTES, "tute", "cambio")
    variant: TuteVariant

    def _clear_table(self) -> None:
        super()._clear_table()
        self.points = (0,) * self._sides
        self._shown = self._trump = ""
        # In drawing order, so the face-up card is the last.
        self._stock: tuple[str, ...] = ()
        self._drawn: tuple[tuple[str, ...], ...] = ((),) * self._players
        self._sung: tuple[str, ...] = ()
        self._may_declare = False

    def _check_deal(self, deal: Deal) -> None:
        self._check_hand_sizes(deal, _HAND_SIZE[self._players])
        if deal.shown is None:
            raise BadDeal("a hand of Tute needs its shown card")
        if deal.shown not in DECK_INDEX:
            raise BadDeal(f"the shown card {quoted(deal.shown)} is not a card")
        if self._players == 2:
            if len(deal.stock) != _STOCK_SIZE:
                raise BadDeal(f"the stock must hold {_STOCK_SIZE} cards, not {len(deal.stock)}")
            if any(deal.shown in cards for cards in (*deal.cards, deal.stock)):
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
        else:
            self._show((deal.first - 1) % self._players, [deal.shown])

    def _list_legal(self, seat: int) -> tuple[str, ...]:
        hand = self._hands[seat]
        if self._trick:
            if self._stock:
                return tuple(hand)
            return tuple(
                tricks.playable(hand, self._trick, self._trump, relaxed=self.variant.relaxed)
            )
        legal = hand + self._declarations(hand) if self._may_declare else hand
        if self._stock and self._trick_winners and self._swap_card() in hand:
            return (*legal, "cambio")
        return tuple(legal)

    def _declarations(self, hand: list[str]) -> list[str]:
        held = set(hand)
        words = [
            word
            for word, (caballo, rey) in _CANTES.items()
            if caballo in held and rey in held and suit_of(rey) not in self._sung
        ]
        if held.issuperset(_TUTES[0]) or held.issuperset(_TUTES[1]):
            words.append("tute")
        return words

    def _swap_card(self) -> str | None:
        """The trump that takes the face-up card, if any does."""
        rank = _SWAPPED_FOR.get(rank_of(self._stock[-1]))
        return None if rank is None else f"{rank}{self._trump}"

    def _apply(self, seat: int, action: str) -> None:
        if action in DECK_INDEX:
            self._take_from_hand(seat, action)
            self._trick += (action,)
            if len(self._trick) < self._players:
                self.to_act = (seat + 1) % self._players
            else:
                self._finish_trick()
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
            self._add_points(seat, 40 if suit == self._trump else 20)

    def _finish_trick(self) -> None:
        trick = self._trick
        taker = (self._leader + tricks.winning_position(trick, self._trump)) % self._players
        self._add_points(taker, sum(map(POINTS.__getitem__, trick)))
        self._trick = ()
        self._trick_winners += (taker,)
        self._leader = self.to_act = taker
        self._may_declare = True
        if self._stock:
            self._draw(taker)
        elif not self._hands[taker]:
            self._add_points(taker, tricks.LAST_TRICK_POINTS)
            # max keeps the first of equals, which here is the latest to have taken a trick.
            latest_first = [seat % self._sides for seat in reversed(self._trick_winners)]
            self._win_hand(max(latest_first, key=self.points.__getitem__))

    def _draw(self, taker: int) -> None:
        cards, self._stock = self._stock[:2], self._stock[2:]
        to_seat_0, to_seat_1 = cards[taker], cards[1 - taker]
        insort(self._hands[0], to_seat_0, key=DECK_INDEX.__getitem__)
        insort(self._hands[1], to_seat_1, key=DECK_INDEX.__getitem__)
        self._drawn = ((*self._drawn[0], to_seat_0), (*self._drawn[1], to_seat_1))
        if not self._stock:
            self._show(1 - taker, cards[1:])

    def _swap(self, seat: int) -> None:
        given, taken = self._swap_card(), self._stock[-1]
        assert given is not None
        self._take_from_hand(seat, given)
        insort(self._hands[seat], taken, key=DECK_INDEX.__getitem__)
        self._stock = (*self._stock[:-1], given)
        self._show(seat, [taken])

    def _add_points(self, seat: int, gained: int) -> None:
        points = list(self.points)
        points[seat % self._sides] += gained
        self.points = tuple(points)

    def _win_hand(self, side: int) -> None:
        self.hand_winner = side
        self.to_act = None
        self._add_to_score(side, 1)

    def _default(self, seat: int) -> str:
        return min(
            (action for action in self.legal_actions() if action in DECK_INDEX),
            key=lambda card: (POINTS[card], suit_of(card) == self._trump, STRENGTH[card]),
        )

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
            if (needed := self._swap_card()) is None:
                return Phrase("a face-up %(card)s cannot be swapped", card=self._stock[-1])
            return Phrase(
                "only the %(needed)s takes the face-up %(card)s",
                needed=needed,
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
        winning = self._trick[tricks.winning_position(self._trick, self._trump)]
        if suit_of(card) == led:
            return Phrase("you must beat the %(card)s when you can (montar)", card=winning)
        if suit_of(self.legal_actions()[0]) == led:
            return Phrase(
                "you must follow suit: %(suit)s were led, and you hold some", suit=SUIT_NAMES[led]
            )
        return Phrase(
            "with no %(suit)s you must play a trump that beats the %(card)s (fallar)",
            suit=SUIT_NAMES[led],
            card=winning,
        )

    def _view(self, seat: int | None) -> TuteView:
        return TuteView(
            variant=self.variant.name,
            seat=seat,
            hand=self.hand,
            first=self.first,
            to_act=self.to_act,
            cards=() if seat is None else tuple(self._hands[seat]),
            legal_actions=self.legal_actions() if seat == self.to_act else (),
            score=self.score,
            actions=self.actions,
            actors=self.actors,
            leader=self._leader,
            trick=self._trick,
            trick_winners=self._trick_winners,
            cards_left=tuple(map(len, self._hands)),
            open_cards=self._open_cards,
            open_holders=self._open_holders,
            hand_winner=self.hand_winner,
            winner=self.winner,
            trump=self._trump,
            shown=self._shown,
            face_up=self._stock[-1] if self._stock else None,
            stock_size=len(self._stock),
            drawn=() if seat is None else self._drawn[seat],
            arrastre=not self._stock,
            points=self.points,
            sung=self._sung,
        )
