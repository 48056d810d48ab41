"""How a hand of Truco stands for the seat to act, by what that seat can see."""

from arena.games import DECK, TrucoView, get_variant
from arena.games.truco import PARDA, STRENGTH

BRAVA = STRENGTH["7o"]
"""The weakest of the four top cards."""
_REY, _TWO, _THREE = (STRENGTH[card] for card in ("12o", "2o", "3o"))


class Prospects:
    def __init__(self, view: TrucoView) -> None:
        assert view.side is not None
        self.view = view
        target = get_variant(view.variant).target
        self.need, self.rivals_need = (target - view.score[s] for s in (view.side, 1 - view.side))
        self.takers = [None if seat == PARDA else seat % 2 for seat in view.trick_winners]
        """The side that took each trick, or None for a parda."""
        at = view.in_play.index(view.leader)
        order = (*view.in_play[at:], *view.in_play[:at])
        self._to_play = order[len(view.trick) :]
        self.rivals_to_play = any(seat % 2 != view.side for seat in self._to_play)
        self.partner_to_play = any(s % 2 == view.side and s != view.seat for s in self._to_play)
        leads = view.leader % 2 == view.side
        self.ours, self.theirs = (
            max(view.trick[start::2], key=STRENGTH.__getitem__, default=None)
            for start in (int(not leads), int(leads))
        )
        """Each side's best card in this trick."""

    @property
    def must_not_lose(self) -> bool:
        """Losing this trick loses the hand."""
        return bool(self.takers) and self.takers != [self.view.side]

    @property
    def is_sure(self) -> bool:
        """The seat can take the hand, however the unseen cards lie. It may miss a rare case."""
        view = self.view
        seen = {*view.cards, *view.actions, *view.senas}
        unseen = max(STRENGTH[card] for card in DECK if card not in seen)
        against = max(self._strength(self.theirs), unseen if self.rivals_to_play else -1)
        if self.takers == [view.side]:
            return self._reach >= against or self._best_held >= unseen
        if self.takers[:1] == [view.side]:
            return self._reach >= against
        if self._needs_two_tricks:
            # This trick, and another with a card that nothing beats.
            held = sorted(STRENGTH[card] for card in view.cards)
            may_play = held[-2:-1] if view.seat in self._to_play else []
            return max([self._strength(self.ours), *may_play]) > against and held[-1] > unseen
        return self._reach > against

    @property
    def is_lost(self) -> bool:
        """Only a refusal or a fold of the rivals can still give it the hand."""
        if self.partner_to_play or not self.must_not_lose or self.theirs is None:
            return False
        tie_loses = self.takers[0] not in (self.view.side, None)
        return self._reach < self._strength(self.theirs) + tie_loses

    @property
    def is_strong(self) -> bool:
        """By the rules of thumb that any player has."""
        best, second = self._two_best
        can_answer = self._reach > self._strength(self.theirs)
        if self.takers == [self.view.side]:
            return best >= _TWO
        if self._needs_two_tricks:
            return can_answer and best >= _THREE and second >= (_REY if best >= BRAVA else _TWO)
        return can_answer and self._reach >= _THREE

    @property
    def is_weak(self) -> bool:
        best, second = self._two_best
        if self.view.senas and self.view.duel is None:
            return False
        if self.takers == [self.view.side]:
            return best < _REY
        return best <= _REY or (self._needs_two_tricks and best < _THREE and second < _REY)

    def are_equals(self, one: str, other: str) -> bool:
        """No card on the table or still to come can tell these two of the seat's apart."""
        view = self.view
        low, high = sorted((STRENGTH[one], STRENGTH[other]))
        out_of_the_way = {*view.cards, *view.actions}.difference(view.trick)
        return not any(low <= STRENGTH[card] <= high for card in DECK if card not in out_of_the_way)

    @property
    def _needs_two_tricks(self) -> bool:
        return len(self.takers) < 2 and not {None, self.view.side}.intersection(self.takers)

    @property
    def _two_best(self) -> list[int]:
        """Of the seat's cards, and its side's in this trick unless that is beaten."""
        standing = self.ours if self._strength(self.ours) >= self._strength(self.theirs) else None
        return sorted(map(self._strength, (*self.view.cards, standing, None)), reverse=True)[:2]

    @property
    def _best_held(self) -> int:
        return max(map(self._strength, self.view.cards), default=-1)

    @property
    def _reach(self) -> int:
        """The most that the side is known to be able to put on this trick."""
        held = self._best_held if self.view.seat in self._to_play else -1
        return max(self._strength(self.ours), held)

    @staticmethod
    def _strength(card: str | None) -> int:
        return -1 if card is None else STRENGTH[card]
