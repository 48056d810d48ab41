"""A hand of Tute for two, turned back a step at a time, for many guesses at the rival's cards."""

from dataclasses import dataclass

import numpy as np

from arena.games import TuteView
from arena_bots.tute.masks import CANTE_WORTH, PAIR, SWAP_CARD, WORTH, numbering, suit_number
from arena_bots.tute.tables import Array, Tables, by_suit
from arena_bots.tute.tracking import Tracked


@dataclass(slots=True)
class Moment:
    view: TuteView
    seat: int
    actions: int
    """How many of the view's actions have been taken."""
    tricks: int
    lead: int | None
    """The card that has been led and not answered."""
    ours: int
    theirs: Array
    """A mask for each guess."""
    unplayed: int
    points: list[int]
    sung: list[int]
    face_ups: list[int]
    """The cards that have lain under the stock, the present one last."""
    lacking: list[int]
    shown_by: list[int]
    """By seat, the cards that it has sung or taken from under the stock."""

    @classmethod
    def now(cls, view: TuteView, known: Tracked, theirs: Array) -> "Moment":
        face_up = 0 if known.face_up is None else 1 << known.face_up
        moment = cls(
            view=view,
            seat=known.seat,
            actions=len(view.actions),
            tricks=len(view.trick_winners),
            lead=known.trick[0] if known.trick else None,
            ours=known.hand,
            theirs=theirs,
            unplayed=sum(known.held) | known.hidden | face_up,
            points=list(view.points),
            sung=list(known.sung),
            face_ups=[],
            lacking=known.lacking,
            shown_by=[],
        )
        moment._recall_words()
        return moment

    def _recall_words(self) -> None:
        view = self.view
        self.face_ups, self.shown_by = [numbering(view.trump)[view.shown]], [0, 0]
        for seat, action in zip(view.actors[: self.actions], view.actions, strict=False):
            if action == "cambio":
                self.shown_by[seat] |= 1 << self.face_up
                self.face_ups.append(SWAP_CARD[self.face_up])
            elif action.startswith("cante"):
                self.shown_by[seat] |= PAIR[suit_number(action[-1], view.trump)]

    @property
    def face_up(self) -> int:
        return self.face_ups[-1]

    @property
    def shown(self) -> int:
        return self.shown_by[1 - self.seat]

    def _words(self) -> list[str]:
        """What has been said since the last card."""
        number, at = numbering(self.view.trump), self.actions
        while at and self.view.actions[at - 1] not in number:
            at -= 1
        return list(self.view.actions[at : self.actions])

    def has_just_sung(self) -> bool:
        return any(word.startswith("cante") for word in self._words())

    def follows_a_draw(self) -> bool:
        return self.lead is None and not self._words()

    def put_back(self, drawn: Array) -> None:
        """Undo both draws. The rival's was the card `drawn`."""
        self.theirs = self.theirs ^ 1 << drawn
        self.ours ^= 1 << numbering(self.view.trump)[self.view.drawn[self.tricks - 1]]

    def take_back(self) -> int | None:
        """Undo the last action. Returns its card, if it was a card of the rival's."""
        self.actions -= 1
        view, number = self.view, numbering(self.view.trump)
        seat, action = view.actors[self.actions], view.actions[self.actions]
        card, moved = number.get(action), 0
        if card is not None:
            moved = 1 << card
            self.unplayed |= moved
            if self.lead is None:
                self.tricks -= 1
                self.lead = number[view.actions[self.actions - 1]]
                self.points[view.trick_winners[self.tricks]] -= WORTH[self.lead] + WORTH[card]
            else:
                self.lead = None
        else:
            if action == "cambio":
                moved = 1 << self.face_ups[-1] | 1 << self.face_ups[-2]
            else:
                self.points[seat] -= CANTE_WORTH[self.sung.pop()]
            self._recall_words()
        if seat == self.seat:
            self.ours ^= moved
            return None
        self.theirs = self.theirs ^ moved
        return card

    def tables(self, club: Array, stock: Array | None = None) -> Tables:
        """Without `stock`, they are fit only to ask what the seat to play would choose."""
        size, view = len(self.theirs), self.view
        leader = view.trick_winners[self.tricks - 1] if self.tricks else view.first
        if stock is None:
            stock = np.full((24 - 2 * self.tricks, size), self.face_up)
        rival = int(leader == self.seat)
        hands = np.empty((2, size), np.int64)
        hands[1 - rival], hands[rival] = self.ours, self.theirs
        lead = 0 if self.lead is None else 1 << self.lead
        hands[0] |= lead
        tables = Tables.dealt(by_suit(hands), stock[-1:], leader, False)
        tables.stock, tables.tricks_left = stock, 20 - self.tricks
        tables.unplayed[:] = by_suit([self.unplayed | lead])
        tables.sung[self.sung] = True
        tables.style[rival] = club
        for row, seat in enumerate((leader, 1 - leader)):
            tables.shown[row] = by_suit([self.shown_by[seat]])
            tables.lacking[row] = by_suit([self.lacking[seat]])
            tables.points[row] = self.points[seat]
        if self.lead is not None:
            tables.play(np.full(size, self.lead))
        return tables
