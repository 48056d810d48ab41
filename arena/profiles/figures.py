"""What one seat did in a finished match, as figures to add to its person's totals.

A word counts if the person said it. What comes with a hand, such as its points, counts if nothing
in that hand was played for them.
"""

from collections import Counter
from collections.abc import Iterator

from arena.core.habits import PlayedHand, habits_of
from arena.referee.match import Match

BEST = "best_"
"""A figure whose name begins so is a personal best. The others add up."""


def has_won(match: Match, seat: int) -> bool:
    """Whoever left has the last place. A seat that the computer held to the end is no one's win."""
    assert match.outcome is not None
    return match.outcome.places[match.variant.side_of(seat)] == 1 and seat not in match.taken_over


def figures_of(match: Match, seat: int) -> Counter[str]:
    """Figures that came to nothing are left out."""
    assert match.outcome is not None
    hands = list(_hands_of(match, seat))
    won_at_cards = has_won(match, seat) and match.outcome.ended == "played"
    figures: Counter[str] = Counter()
    for hand in hands:
        is_finished = hand.view.hand_winner is not None or hand.view.is_tied
        figures["hands_played"] += hand.unaided and is_finished
        figures["hands_won"] += hand.unaided and hand.view.hand_winner == hand.view.side
    habits_of(match.variant.game).count(figures, hands, won_at_cards)
    return +figures


def _hands_of(match: Match, seat: int) -> Iterator[PlayedHand]:
    state, away = match.variant.new_state(), False
    ends = [start for _, start in match.deals[1:]] + [len(match.entries)]
    for (deal, start), end in zip(match.deals, ends, strict=True):
        state.deal(deal)
        chosen, unaided = [], not away
        for entry in match.entries[start:end]:
            if entry.seat == seat and entry.kind in ("takeover", "return"):
                away = entry.kind == "takeover"
                unaided = unaided and not away
            if entry.action is None:
                continue
            if entry.seat == seat and (away or entry.fault is not None):
                unaided = False
            elif entry.seat == seat:
                chosen.append((entry.action, state.view(seat)))
            state.apply(entry.action)
        yield PlayedHand(deal.cards[seat], state.view(seat), chosen, unaided)
