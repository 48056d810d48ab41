"""What one seat did in a finished match, as figures to add to its person's totals.

A word counts if the person said it. What comes with a hand, such as its points, counts if nothing
in that hand was played for them.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from arena.core.habits import PlayedHand, habits_of
from arena.games import View
from arena.referee.match import Match

BEST = "best_"
"""A figure whose name begins so is a personal best. The others add up."""


def has_won(match: Match, seat: int) -> bool:
    """Whoever left has the last place. A seat that the computer held to the end is no one's win."""
    assert match.outcome is not None
    return match.outcome.places[match.variant.side_of(seat)] == 1 and seat not in match.taken_over


def figures_of(match: Match, seat: int) -> Counter[str]:
    return figures_by_seat(match, [seat])[seat]


def figures_by_seat(match: Match, seats: Collection[int]) -> dict[int, Counter[str]]:
    """Figures that came to nothing are left out."""
    return {seat: _figures(match, seat, hands) for seat, hands in _hands_of(match, seats).items()}


def _figures(match: Match, seat: int, hands: Sequence[PlayedHand]) -> Counter[str]:
    assert match.outcome is not None
    won_at_cards = has_won(match, seat) and match.outcome.ended == "played"
    figures: Counter[str] = Counter()
    for hand in hands:
        is_finished = hand.view.hand_winner is not None or hand.view.is_tied
        figures["hands_played"] += hand.unaided and is_finished
        figures["hands_won"] += hand.unaided and hand.view.hand_winner == hand.view.side
    habits_of(match.variant.game).count(figures, hands, won_at_cards)
    return +figures


def _hands_of(match: Match, seats: Collection[int]) -> dict[int, list[PlayedHand]]:
    """The match is played through once, however many seats are wanted."""
    state, away = match.variant.new_state(), set[int]()
    hands: dict[int, list[PlayedHand]] = {seat: [] for seat in seats}
    for (deal, _), entries in zip(match.deals, match.entries_by_hand(), strict=True):
        state.deal(deal)
        chosen: dict[int, list[tuple[str, View]]] = {seat: [] for seat in seats}
        aided = set(away)
        for entry in entries:
            seat = entry.seat
            if entry.kind == "takeover":
                away.add(seat)
                aided.add(seat)
            elif entry.kind == "return":
                away.discard(seat)
            if entry.action is None:
                continue
            if seat in away or entry.fault is not None:
                aided.add(seat)
            elif seat in chosen:
                chosen[seat].append((entry.action, state.view(seat)))
            state.apply(entry.action)
        for seat, own in chosen.items():
            hands[seat].append(
                PlayedHand(deal.cards[seat], state.view(seat), own, seat not in aided)
            )
    return hands
