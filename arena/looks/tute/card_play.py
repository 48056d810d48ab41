"""One card set beside a better one, in any game with Tute's tricks. It says only what is so."""

from collections.abc import Iterator, Mapping, Sequence

from arena.games import BriscaView, TuteView, get_variant, suit_of
from arena.games.tute import POINTS, STRENGTH, TuteVariant, beats, winning_position
from arena.site.i18n import _, ngettext
from arena.site.wording import suit_name, the_card

_BIG = 10
"""The points of a three. An ace has more."""
_FREE_TRICKS = 12
"""With two players, nobody must follow suit in so many."""


def _points(number: int) -> str:
    return ngettext("%(num)s point", "%(num)s points", number)


def _suits_lacked(view: TuteView, seat: int) -> set[str]:
    """What the seat's cards in arrastre have shown it to be out of."""
    variant, lacks = get_variant(view.variant), set()
    assert isinstance(variant, TuteVariant)
    for trick in view.tricks[_FREE_TRICKS if view.players == 2 else 0 :]:
        suits = [suit_of(card) for card in trick.cards[: (seat - trick.leader) % view.players + 1]]
        if suits[-1] != suits[0]:
            lacks.add(suits[0])
            if view.trump not in suits and not variant.relaxed:
                lacks.add(view.trump)
    return lacks


class CardPlay:
    def __init__(
        self,
        view: TuteView | BriscaView,
        played: str,
        better: str,
        *,
        partners: Sequence[str] = (),
    ) -> None:
        """`partners` are the cards that the seat knows its partner to hold."""
        assert view.seat is not None
        self._view, self._played, self._better = view, played, better
        self._must_follow = isinstance(view, TuteView) and view.arrastre
        self._sides = len(view.points)
        self._table = sum(POINTS[card] for card in view.trick)
        at = winning_position(view.trick, view.trump)
        self._holding = view.trick[at] if view.trick else ""
        self._holder = (view.leader + at) % view.players
        self._to_play = [
            (view.seat + n) % view.players for n in range(1, view.players - len(view.trick))
        ]
        self.is_last = not self._to_play
        rivals = [seat for seat in range(view.players) if not self._is_ours(seat)]
        seen = {*view.cards, *view.actions, view.face_up, *partners}
        unseen = [card for card in get_variant(view.variant).deck if card not in seen]
        holders = dict(zip(view.open_cards, view.open_holders, strict=True))
        self._may_hold = {}
        for seat in range(view.players):
            lacks = _suits_lacked(view, seat) if isinstance(view, TuteView) else set()
            self._may_hold[seat] = {
                card
                for card in unseen
                if holders.get(card, seat) == seat and suit_of(card) not in lacks
            }
        self._out = {card for seat in rivals for card in self._may_hold[seat]}
        """The cards that a rival may hold."""
        self._rivals_to_play = [seat for seat in self._to_play if seat in rivals]

    def why(self) -> str:
        if not self._view.trick:
            return self._lead()
        if self._is_ours(self._holder):
            return self._on_partners_trick()
        return self._taking() if self.takes(self._played) else self._not_taking()

    def takes(self, card: str) -> bool:
        return beats(card, self._holding, self._view.trump)

    def outcome(self, card: str) -> tuple[int, int]:
        """If it is the trick's last card: the side that takes it, and that side's points then."""
        side = ((self._view.seat or 0) if self.takes(card) else self._holder) % self._sides
        return side, self._view.points[side] + self._table + POINTS[card]

    def missed_swap(self, swaps: Mapping[str, str]) -> str:
        face_up = self._view.face_up or ""
        return _(
            "You could have swapped %(low)s for %(face_up)s, which lay face up.",
            low=the_card(swaps[face_up]),
            face_up=the_card(face_up),
        )

    def counting(self, is_decisive: bool) -> Iterator[str]:
        if is_decisive and self._view.players == 2 and not self._view.stock_size:
            yield _(
                "With the stock gone you could work out your rival’s cards, "
                "and this threw away a hand that was won."
            )

    @property
    def _cards(self) -> dict[str, str]:
        named = {"played": self._played, "better": self._better, "holding": self._holding}
        return {name: the_card(card) for name, card in named.items() if card}

    def _not_taking(self) -> str:
        played, better, cards = self._played, self._better, self._cards
        if self.takes(better):
            if POINTS[played] >= _BIG:
                return _(
                    "You gave away %(played)s, worth %(points)s, when %(better)s beat %(holding)s.",
                    points=_points(POINTS[played]),
                    **cards,
                )
            if stake := self._table + POINTS[played]:
                return _(
                    "You let a trick of %(points)s go, when %(better)s beat %(holding)s.",
                    points=_points(stake),
                    **cards,
                )
            if POINTS[better] and self.is_last:
                return _(
                    "You passed up taking the trick with %(better)s, which "
                    "would have made its %(points)s safe.",
                    points=_points(POINTS[better]),
                    **cards,
                )
            return _("You let the trick go, when %(better)s beat %(holding)s.", **cards)
        if POINTS[played] > POINTS[better]:
            points = _points(POINTS[played])
            if any(map(self._is_ours, self._to_play)):
                return _(
                    "You put %(played)s, worth %(points)s, on a trick that a "
                    "rival was winning with %(holding)s.",
                    points=points,
                    **cards,
                )
            return _(
                "You gave %(played)s, worth %(points)s, to a trick that was already lost.",
                points=points,
                **cards,
            )
        taker, points_by_side = self._holder % self._sides, self._view.points
        others = [
            p for side, p in enumerate(points_by_side) if side not in (taker, self._view.side)
        ]
        if (
            POINTS[better] > POINTS[played]
            and others
            and self.is_last
            and points_by_side[taker] < others[0]
        ):
            return _(
                "The trick was going to the rival with fewer points, so it "
                "was the moment to be rid of %(better)s.",
                **cards,
            )
        return self._parting()

    def _taking(self) -> str:
        played, better, cards, view = self._played, self._better, self._cards, self._view
        if POINTS[played] >= _BIG > POINTS[better] and (danger := self._danger(played)):
            return _("You risked %(played)s with a rival still to play.", **cards) + " " + danger
        if self.takes(better):
            if POINTS[better] > POINTS[played] and not self._is_trump(better) and self.is_last:
                return _(
                    "You took the trick with %(played)s, when %(better)s would have "
                    "taken it too and made its %(points)s safe.",
                    points=_points(POINTS[better]),
                    **cards,
                )
            if beats(played, better, view.trump):
                return _(
                    "You spent %(played)s, when %(better)s was enough to beat %(holding)s.", **cards
                )
            if len(self._beaters(played)) > len(self._beaters(better)) and self._rivals_to_play:
                return _(
                    "You went in too low with %(played)s. A rival was still to "
                    "play, and %(better)s was harder to beat.",
                    **cards,
                )
            return self._parting()
        if view.face_up and view.stock_size == view.players == 2 and POINTS[view.face_up]:
            return _(
                "You took the trick, and so left %(face_up)s to your rival. "
                "Whoever lost it would draw that card.",
                face_up=the_card(view.face_up),
            )
        if self._is_trump(played) and self._table < _BIG:
            if not self._table:
                return _("You spent a trump, %(played)s, on a trick with no points in it.", **cards)
            return _(
                "You spent a trump, %(played)s, on a trick with only %(points)s in it.",
                points=_points(self._table),
                **cards,
            )
        if self._is_trump(played):
            return _(
                "You trumped with %(played)s, which you needed more for the tricks to come.",
                **cards,
            )
        return _(
            "You beat %(holding)s with %(played)s. It was better to throw "
            "%(better)s, and leave the next lead to them.",
            **cards,
        )

    def _on_partners_trick(self) -> str:
        played, better, cards = self._played, self._better, self._cards
        if self.takes(played) and not self.takes(better):
            return _(
                "Your partner was already winning the trick with "
                "%(holding)s, and you spent %(played)s on it.",
                **cards,
            )
        if self.takes(better) and not self.takes(played) and self._danger(self._holding):
            return _(
                "You left the trick to %(holding)s with a rival still to play, "
                "when %(better)s would have guarded it.",
                **cards,
            )
        if POINTS[better] > POINTS[played]:
            return _(
                "Your partner was winning the trick with %(holding)s, and you could "
                "have loaded it with %(better)s, worth %(points)s.",
                points=_points(POINTS[better]),
                **cards,
            )
        best = played if self.takes(played) else self._holding
        if POINTS[played] > POINTS[better] and (danger := self._danger(best)):
            return _("You risked %(played)s with a rival still to play.", **cards) + " " + danger
        return self._parting()

    def _lead(self) -> str:
        played, better, cards = self._played, self._better, self._cards
        led = _("You led %(played)s.", **cards)
        exposed = ""
        is_under_ace = POINTS[played] == _BIG and self._above(played) and not self._above(better)
        if (POINTS[played] > POINTS[better] or is_under_ace) and (danger := self._danger(played)):
            worth = _points(POINTS[played])
            exposed = (
                _("You led %(played)s, worth %(points)s.", points=worth, **cards) + f" {danger}"
            )
        if exposed and POINTS[played] >= _BIG:
            return exposed
        if (
            not self._is_trump(played)
            and self._may_be_trumped(played)
            and not self._may_be_trumped(better)
        ):
            return f"{led} {self._shown_out(played)}"
        if bare := self._left_bare():
            return bare
        if aim := self._aim_of_leading(better):
            return f"{led} {aim}"
        if self._is_trump(played) and not self._is_trump(better):
            return _(
                "You led a trump, %(played)s, when it was better kept back to catch their points.",
                **cards,
            )
        if exposed:
            return exposed
        if self._big_out(played) > self._big_out(better):
            return (
                led
                + " "
                + _(
                    "That invited them to win it with %(card)s, which was still out.",
                    card=the_card(self._above(played)[-1]),
                )
            )
        return self._parting()

    def _aim_of_leading(self, card: str) -> str:
        named = {"better": the_card(card), "suit": suit_name(suit_of(card))}
        if any(self._can_trump(seat, card) for seat in self._to_play if self._is_ours(seat)):
            return _(
                "Your partner had run out of %(suit)s, and might have trumped %(better)s.", **named
            )
        draws = self._is_trump(card) and any(map(self._is_trump, self._out))
        if self._must_follow and draws and not self._is_trump(self._played):
            return _("It was time to draw their trumps with %(better)s.", **named)
        if self._may_be_trumped(card):
            if POINTS[card] >= _BIG:
                return ""
            return _(
                "A rival had run out of %(suit)s, so %(better)s could "
                "have forced out a trump cheaply.",
                **named,
            )
        if POINTS[card] and not (self._above(card) if self._must_follow else self._beaters(card)):
            return _(
                "It was time to cash %(better)s, which no rival could top in its suit.", **named
            )
        return ""

    def _parting(self) -> str:
        """For when the trick goes much the same way, and what matters is the card that is kept."""
        played, better, cards, view = self._played, self._better, self._cards, self._view
        if self._is_trump(played) and not self._is_trump(better):
            return _(
                "You threw away a trump, %(played)s, when %(better)s would have done.", **cards
            )
        if bare := self._left_bare():
            return bare
        if self._must_follow and not self._above(played) and self._above(better):
            return _("You parted with %(played)s, which no rival could top in its suit.", **cards)
        is_alone = [suit_of(card) for card in view.cards].count(suit_of(better)) == 1
        if (
            self._must_follow
            and is_alone
            and not self._is_trump(better)
            and any(self._is_trump(c) for c in view.cards)
        ):
            return _(
                "You played %(played)s. Playing %(better)s would have left you "
                "out of %(suit)s, and free to trump them.",
                suit=suit_name(suit_of(better)),
                **cards,
            )
        if POINTS[better] > POINTS[played] and self._beaters(better):
            return _(
                "You played %(played)s, and were left with %(better)s, "
                "whose points they could catch later.",
                **cards,
            )
        return _(
            "You played %(played)s, which was more use for the tricks to come than %(better)s.",
            **cards,
        )

    def _left_bare(self) -> str:
        suit = suit_of(self._played)
        left = [card for card in self._view.cards if suit_of(card) == suit and card != self._played]
        if (
            left == [f"3{suit}"]
            and f"1{suit}" in self._out
            and self._better not in left
            and self._must_follow
        ):
            return _(
                "You played %(played)s, and left %(three)s bare with the ace still out.",
                three=the_card(left[0]),
                **self._cards,
            )
        return ""

    def _danger(self, card: str) -> str:
        """How a rival who is yet to play might beat it. Empty if none can."""
        threats = {each for seat in self._rivals_to_play for each in self._may_hold[seat]}
        led = (*self._view.trick, card)[0]
        if self._may_be_trumped(led) and not self._is_trump(card):
            return self._shown_out(led)
        above = [other for other in self._above(card) if other in threats]
        if above and (
            not self._must_follow or suit_of(card) == suit_of(led) or self._may_be_trumped(led)
        ):
            return _(
                "They could beat it with %(card)s, which was still out.", card=the_card(above[-1])
            )
        if self._is_trump(card) or not any(map(self._is_trump, threats)):
            return ""
        if not self._must_follow:
            return _("Nobody had to follow suit, so any trump could take it.")
        return _("A rival with no %(suit)s would trump it.", suit=suit_name(suit_of(led)))

    def _shown_out(self, card: str) -> str:
        return _(
            "A rival had run out of %(suit)s, and could trump it.", suit=suit_name(suit_of(card))
        )

    def _may_be_trumped(self, card: str) -> bool:
        return any(self._can_trump(seat, card) for seat in self._rivals_to_play)

    def _can_trump(self, seat: int, card: str) -> bool:
        """Whether the seat is known to lack its suit, and not known to lack trumps."""
        if not self._must_follow or self._is_trump(card):
            return False
        suits = {suit_of(other) for other in self._may_hold[seat]}
        return suit_of(card) not in suits and self._view.trump in suits

    def _above(self, card: str) -> list[str]:
        """The cards of its suit that a rival may beat it with, the highest last."""
        above = [other for other in self._beaters(card) if suit_of(other) == suit_of(card)]
        return sorted(above, key=STRENGTH.__getitem__)

    def _big_out(self, card: str) -> int:
        return sum(POINTS[other] >= _BIG for other in self._above(card))

    def _beaters(self, card: str) -> list[str]:
        return [other for other in self._out if beats(other, card, self._view.trump)]

    def _is_trump(self, card: str) -> bool:
        return suit_of(card) == self._view.trump

    def _is_ours(self, seat: int) -> bool:
        return seat % self._sides == self._view.side
