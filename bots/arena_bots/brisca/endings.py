"""The last three tricks, solved with every card on view."""

from collections.abc import Sequence

from arena.games import BriscaView
from arena.games.brisca import POINTS, winning_position
from arena_bots.brisca.normal import NO_CARD, NUMBERS, takes, worth

_WORTH = [worth(card) for card in range(NO_CARD)]
_TAKES = [[takes(card, best) for card in range(NO_CARD)] for best in range(NO_CARD + 1)]

_Shares = tuple[float, ...]
"""Each side's share of the hand: a tie is played again, so is an even share for all."""


def solve(view: BriscaView, dealt: Sequence[Sequence[int]]) -> list[float]:
    """For each of `view.cards`, its side's share if every seat then plays for its own side."""
    assert view.seat is not None and view.side is not None
    players, sides, numbers = view.players, len(view.points), NUMBERS[view.trump]
    hands = [[card for card in cards if card != NO_CARD] for cards in dealt]
    points = list(view.points)
    wins = [tuple(float(side == winner) for side in range(sides)) for winner in range(sides)]

    def after(card: int, seat: int, played: int, best: int, taker: int, table: int) -> _Shares:
        if _TAKES[best][card]:
            best, taker = card, seat
        table += _WORTH[card]
        if played + 1 < players:
            return choose((seat + 1) % players, played + 1, best, taker, table)
        points[taker % sides] += table
        most = max(points)
        if hands[taker] and most <= 60:
            shares = choose(taker, 0, NO_CARD, taker, 0)
        else:
            shares = wins[points.index(most)] if points.count(most) == 1 else (1 / sides,) * sides
        points[taker % sides] -= table
        return shares

    def choose(seat: int, played: int, best: int, taker: int, table: int) -> _Shares:
        held, side, chosen = hands[seat], seat % sides, (-1.0,) * sides
        for at, card in enumerate(held):
            hands[seat] = held[:at] + held[at + 1 :]
            if (shares := after(card, seat, played, best, taker, table))[side] > chosen[side]:
                chosen = shares
                if shares[side] == 1:
                    break
        hands[seat] = held
        return chosen

    holder = winning_position(view.trick, view.trump)
    best = numbers[view.trick[holder]] if view.trick else NO_CARD
    trick = len(view.trick), best, (view.leader + holder) % players
    table, own, values = sum(POINTS[card] for card in view.trick), hands[view.seat], []
    for card in map(numbers.__getitem__, view.cards):
        hands[view.seat] = [other for other in own if other != card]
        values.append(after(card, view.seat, *trick, table)[view.side])
    return values
