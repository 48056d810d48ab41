"""The deals that a view of Tute leaves possible."""

from math import factorial, prod
from random import Random

from arena.games.cards import DECK_INDEX, rank_of
from arena.games.contract import Deal
from arena.games.tute.state import VARIANTS
from arena.games.tute.tricks import playable
from arena.games.tute.view import TuteView

_VARIANTS = {variant.name: variant for variant in VARIANTS}
# With two players.
_DEALT = 8
_DRAWING_TRICKS = 12

_Room = tuple[int, ...]
"""How many hidden cards each seat has yet to be given, and last the stock."""


def scored_in_hand(view: TuteView) -> list[int]:
    return [int(side == view.hand_winner) for side in range(len(view.score))]


class Deals:
    """First the hidden cards are shared out as they lie now; then the draws are put in order."""

    def __init__(self, view: TuteView) -> None:
        self._view = view
        # Every card that each seat is known to have had in this hand.
        self._known: list[list[str]] = [[] for _ in range(view.players)]
        for seat, card in (*view.played, *zip(view.open_holders, view.open_cards, strict=True)):
            self._known[seat].append(card)
        room = [left - view.open_holders.count(seat) for seat, left in enumerate(view.cards_left)]
        if view.seat is not None:
            self._known[view.seat] += [c for c in view.cards if c not in view.open_cards]
            room[view.seat] = 0
        self._room = (*room, max(view.stock_size - 1, 0))
        seen = {view.face_up, *(card for cards in self._known for card in cards)}
        hidden = [card for card in _VARIANTS[view.variant].deck if card not in seen]
        holders = _possible_holders(view, hidden, self._room)
        anybody = sum(map(bool, self._room))
        self._free = [card for card in hidden if len(holders[card]) == anybody]
        self._tied = [(card, holders[card]) for card in hidden if len(holders[card]) < anybody]
        self._steps: dict[_Room, list[tuple[int, int, _Room]]] = {}
        self._counted: dict[_Room, int] = {}
        self._ways(0, self._room)
        self._timelines = (
            [_Timeline(view, seat, known) for seat, known in enumerate(self._known)]
            if view.players == 2
            else []
        )

    def draw(self, rng: Random) -> Deal:
        view = self._view
        *hidden, undrawn = self._share_out(rng)
        if not self._timelines:
            hands = [[*known, *own] for known, own in zip(self._known, hidden, strict=True)]
            return Deal(view.first, hands, view.shown)
        got = [line.order(own, rng) for line, own in zip(self._timelines, hidden, strict=True)]
        stock: list[str] = []
        for at, taker in enumerate(view.trick_winners[:_DRAWING_TRICKS], _DEALT):
            stock += (got[taker][at], *got[1 - taker][at : at + 1])
        return Deal(view.first, [cards[:_DEALT] for cards in got], view.shown, stock + undrawn)

    def _ways(self, placed: int, room: _Room) -> int:
        """In how many ways the cards not yet placed can be shared out."""
        if room not in self._counted:
            if placed == len(self._tied):
                self._counted[room] = factorial(sum(room)) // prod(map(factorial, room))
            else:
                steps = self._steps[room] = []
                for holder in self._tied[placed][1]:
                    if room[holder]:
                        after = (*room[:holder], room[holder] - 1, *room[holder + 1 :])
                        steps.append((self._ways(placed + 1, after), holder, after))
                self._counted[room] = sum(ways for ways, _, _ in steps)
        return self._counted[room]

    def _share_out(self, rng: Random) -> list[list[str]]:
        """Each choice is weighed by the ways that it leaves: uniform, and never a dead end."""
        room = self._room
        shares: list[list[str]] = [[] for _ in room]
        for card, _ in self._tied:
            lot = rng.randrange(self._counted[room])
            for ways, holder, after in self._steps[room]:
                lot -= ways
                if lot < 0:
                    shares[holder].append(card)
                    room = after
                    break
        free = _shuffled(self._free, rng)
        for share, count in zip(shares, room, strict=True):
            share += free[:count]
            del free[:count]
        return shares


class _Timeline:
    """With two players, the order in which a seat got its face-down cards: dealt, then drawn."""

    def __init__(self, view: TuteView, seat: int, known: list[str]) -> None:
        swapped = f"{7 if rank_of(view.shown) in (1, 3, 10, 11, 12) else 2}{view.trump}"
        # How many cards the seat had been given when it proved that it held each of these.
        due: dict[str, int] = {}
        cards_played = 0
        for actor, action in zip(view.actors, view.actions, strict=True):
            if actor == seat:
                proved = [swapped] if action == "cambio" else _cards_of(action)
                for card in proved:
                    due.setdefault(card, _DEALT + cards_played // 2)
            cards_played += action in DECK_INDEX
        for card in known:
            due.setdefault(card, _DEALT + _DRAWING_TRICKS)
        # The cards that lay face up were not dealt to it, nor drawn face down.
        due.pop(view.shown, None)
        if "cambio" in view.actions and view.actors[view.actions.index("cambio")] != seat:
            due.pop(swapped, None)
        self._due = sorted(due.items(), key=lambda item: item[1])
        self._certain: list[str] | None = None
        if seat == view.seat:
            took_face_up = not view.stock_size and view.trick_winners[_DRAWING_TRICKS - 1] != seat
            drawn = view.drawn[:-1] if took_face_up else view.drawn
            self._certain = [*(card for card in due if card not in drawn), *drawn]

    def order(self, hidden: list[str], rng: Random) -> list[str]:
        if self._certain is not None:
            return self._certain
        return order_received(self._due, hidden, rng)


def order_received(known: list[tuple[str, int]], hidden: list[str], rng: Random) -> list[str]:
    """Any order of a seat's cards. Each of `known`, earliest first, is among the first so many."""
    size = len(known) + len(hidden)
    cards, vacant, opened = [""] * size, [], 0
    # In this order, each card has as many places to choose from whatever was chosen before.
    for card, due in (*known, *((card, size) for card in hidden)):
        while opened < min(due, size):
            vacant.append(opened)
            opened += 1
        cards[vacant.pop(int(rng.random() * len(vacant)))] = card
    return cards


def _cards_of(action: str) -> list[str]:
    if action.startswith("cante-"):
        return [f"11{action[-1]}", f"12{action[-1]}"]
    return [action] if action in DECK_INDEX else []


def _possible_holders(view: TuteView, hidden: list[str], room: _Room) -> dict[str, list[int]]:
    """A seat cannot hold a card that would have made one of its plays illegal."""
    holders = {card: [holder for holder, left in enumerate(room) if left] for card in hidden}
    relaxed, played = _VARIANTS[view.variant].relaxed, view.played
    for at in range(2 * _DRAWING_TRICKS if view.players == 2 else 0, len(played)):
        seat, card = played[at]
        trick = [earlier for _, earlier in played[at - at % view.players : at]]
        if trick and room[seat]:
            for other, seats in holders.items():
                if seat in seats and card not in playable(
                    [card, other], trick, view.trump, relaxed=relaxed
                ):
                    seats.remove(seat)
    return holders


def _shuffled(cards: list[str], rng: Random) -> list[str]:
    draw = rng.random
    return sorted(cards, key=lambda _: draw())
