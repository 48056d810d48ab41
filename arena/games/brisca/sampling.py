"""The deals that a view of Brisca leaves possible."""

from random import Random

from arena.games.brisca.state import HAND_SIZE, SWAP_CARD, VARIANTS
from arena.games.brisca.view import BriscaView
from arena.games.contract import Deal
from arena.games.tute.sampling import order_received

_DECKS = {variant.name: variant.deck for variant in VARIANTS}


def scored_in_hand(view: BriscaView) -> list[int]:
    return [int(side == view.hand_winner) for side in range(len(view.score))]


class Deals:
    """Any card may be played, so a play tells only that its card had been received by then."""

    def __init__(self, view: BriscaView) -> None:
        self._view, players, deck = view, view.players, _DECKS[view.variant]
        self._rounds = len(deck) // players - HAND_SIZE
        # By seat, the cards that it is known to have got face down, and how many it had by then.
        due: list[dict[str, int]] = [{} for _ in range(players)]
        were_face_up, face_up, played = {view.shown}, view.shown, 0
        for seat, action in zip(view.actors, view.actions, strict=True):
            card = SWAP_CARD[face_up] if action == "cambio" else action
            if card not in were_face_up:
                due[seat][card] = HAND_SIZE + played // players
            if action == "cambio":
                were_face_up.add(face_up := card)
            else:
                played += 1
        held = [set[str]() for _ in range(players)]
        for seat, card in zip(view.open_holders, view.open_cards, strict=True):
            held[seat].add(card)
        if view.seat is not None:
            held[view.seat].update(view.cards)
            held[(view.seat + 2) % players].update(view.partner_cards)
        for known, cards in zip(due, held, strict=True):
            known.update(dict.fromkeys(sorted(cards - were_face_up), len(deck)))
        self._due = [list(known.items()) for known in due]
        self._room = [left - len(cards) for left, cards in zip(view.cards_left, held, strict=True)]
        seen = were_face_up.union(*due)
        self._hidden = [card for card in deck if card not in seen]
        self._own: list[str] = []
        if view.seat is not None:
            next_seat = (view.seat + 1) % players
            took_face_up = view.trick_winners[self._rounds - 1 : self._rounds] == (next_seat,)
            drawn = view.drawn[:-1] if took_face_up else view.drawn
            self._own = [*(card for card in due[view.seat] if card not in drawn), *drawn]

    def draw(self, rng: Random) -> Deal:
        view, hidden = self._view, rng.sample(self._hidden, len(self._hidden))
        got = []
        for seat, (due, room) in enumerate(zip(self._due, self._room, strict=True)):
            got.append(self._own if seat == view.seat else order_received(due, hidden[:room], rng))
            del hidden[:room]
        stock: list[str] = []
        for at, taker in enumerate(view.trick_winners[: self._rounds], HAND_SIZE):
            for cards in (*got[taker:], *got[:taker]):
                stock += cards[at : at + 1]
        return Deal(view.first, [cards[:HAND_SIZE] for cards in got], view.shown, stock + hidden)
