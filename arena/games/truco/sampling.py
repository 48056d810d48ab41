"""The deals that a view of Truco leaves possible."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from random import Random

from arena.games.cards import DECK, in_deck_order
from arena.games.contract import Deal
from arena.games.truco.duels import duels_of, scored_in
from arena.games.truco.envido import SON_BUENAS, envido_cards, envido_count, flor_count
from arena.games.truco.senas import senas_of
from arena.games.truco.variants import VARIANTS
from arena.games.truco.view import TrucoView

_Cards = tuple[str, ...]

_ANY_COUNT = range(39)
_WITH_FLOR = frozenset(variant.name for variant in VARIANTS if variant.flor)
_TRIES = 500


class Deals:
    def __init__(self, view: TrucoView) -> None:
        self._first = view.first
        self._known: list[list[str]] = [[] for _ in range(view.players)]
        for seat, card in (*view.played, *zip(view.open_holders, view.open_cards, strict=True)):
            self._known[seat].append(card)
        if view.seat is not None:
            self._known[view.seat] += [c for c in view.cards if c not in view.open_cards]
        seen = {card for cards in self._known for card in cards}
        self._unseen = [card for card in DECK if card not in seen]
        # For each seat that has told something of its hand, the hidden cards that it may hold.
        self._options = {
            seat: _fitting(duel, seat, self._known[seat], self._unseen)
            for duel in duels_of(view)
            for seat in sorted(duel.in_play)
            if len(self._known[seat]) < 3
            and (seat in (*duel.declarers, *view.sena_seats) or view.variant in _WITH_FLOR)
        }

    def draw(self, rng: Random) -> Deal:
        hidden = dict(zip(self._options, self._without_overlap(rng), strict=True))
        taken = {card for cards in hidden.values() for card in cards}
        hands = [[*known, *hidden.get(seat, ())] for seat, known in enumerate(self._known)]
        if missing := sum(3 - len(hand) for hand in hands):
            rest = rng.sample([card for card in self._unseen if card not in taken], missing)
            for hand in hands:
                while len(hand) < 3:
                    hand.append(rest.pop())
        return Deal(self._first, hands)

    def _without_overlap(self, rng: Random) -> Sequence[_Cards]:
        options = list(self._options.values())
        # Drawing for each seat alone and starting again on a clash is exactly uniform.
        for _ in range(_TRIES):
            picks = [rng.choice(each) for each in options]
            if len({card for cards in picks for card in cards}) == sum(map(len, picks)):
                return picks
        found = _search([rng.sample(each, len(each)) for each in options])
        if found is None:
            raise LookupError("the seats cannot all hold what they have declared")
        return found


def scored_in_hand(view: TrucoView) -> list[int]:
    """What each side has won since the deal."""
    return [sum(by_duel) for by_duel in zip(*map(scored_in, duels_of(view)), strict=True)]


def _fitting(view: TrucoView, seat: int, known: list[str], unseen: list[str]) -> list[_Cards]:
    allowed, counts = _counts_allowed(view, seat), _counts()
    has_flor = seat in view.flor_seats if view.variant in _WITH_FLOR else None
    held, fitting = frozenset(known), []
    for hidden in combinations(unseen, 3 - len(known)):
        envido, flor = counts[held.union(hidden)]
        count = flor if has_flor else envido
        if count in allowed and (has_flor is not False or flor is None):
            fitting.append(hidden)
    if senas := view.senas_from(seat):
        fitting = [hidden for hidden in fitting if _senas()[held.union(hidden)] == senas]
    if view.to_act is None and not view.flor_seats and seat == _best_declarer(view):
        # The cards that made its count have been shown, and no others.
        shown = {card for card in view.open_cards if card in held}
        unplayed = set(unseen) | shown
        return [
            hidden
            for hidden in fitting
            if unplayed.intersection(envido_cards(in_deck_order([*known, *hidden]))) == shown
        ]
    return fitting


def _counts_allowed(view: TrucoView, seat: int) -> range:
    ahead = best = 0
    for speaker, said in zip(view.declarers, view.declared_counts, strict=True):
        if said != SON_BUENAS:
            ahead, best = speaker, said
            if speaker == seat:
                return range(said, said + 1)
        elif speaker == seat:
            wins_ties = view.in_play.index(seat) < view.in_play.index(ahead)
            return range(best if wins_ties else best + 1)
    return _ANY_COUNT


def _best_declarer(view: TrucoView) -> int | None:
    spoken = zip(view.declarers, view.declared_counts, strict=True)
    return next((seat for seat, said in reversed(list(spoken)) if said != SON_BUENAS), None)


@cache
def _counts() -> dict[frozenset[str], tuple[int, int | None]]:
    """The envido and flor counts of every hand."""
    return {frozenset(h): (envido_count(h), flor_count(h)) for h in combinations(DECK, 3)}


@cache
def _senas() -> dict[frozenset[str], tuple[str, ...]]:
    return {frozenset(hand): senas_of(hand) for hand in combinations(DECK, 3)}


def _search(options: Sequence[Sequence[_Cards]]) -> list[_Cards] | None:
    """The first choice for every seat in which no card is used twice."""
    if not options:
        return []
    for pick in options[0]:
        used = set(pick)
        left = [[cards for cards in each if used.isdisjoint(cards)] for each in options[1:]]
        if all(left) and (rest := _search(left)) is not None:
            return [pick, *rest]
    return None
