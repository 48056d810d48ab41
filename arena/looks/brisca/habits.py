"""What the club offers first of Brisca, and its figures and achievements."""

from collections import Counter
from collections.abc import Sequence

from arena.core.habits import Habits, PlayedHand
from arena.games import BriscaView, rank_of, suit_of

_BRISCAS = (1, 3)
"""The aces and threes, which give the game its name."""


def _count(figures: Counter[str], hands: Sequence[PlayedHand], won_at_cards: bool) -> None:
    side = hands[-1].view.side
    for hand in hands:
        view: BriscaView = hand.view
        for action, before in hand.chosen:
            figures["cambios"] += action == "cambio"
            figures["aces_swapped"] += action == "cambio" and before.face_up == f"1{view.trump}"
        if not hand.unaided or any(view.cards_left):
            continue
        for trick, taker in zip(view.tricks, view.trick_winners, strict=True):
            figures["briscas"] += taker == view.seat and _briscas(trick.cards)
        ranked = sorted(view.points, reverse=True)
        figures["best_hand"] = max(figures["best_hand"], view.points[side])
        figures["close_finishes"] += view.hand_winner == side and ranked[0] - ranked[1] <= 2
        figures["tied_hands"] += view.is_tied and view.points[side] == ranked[0]
        figures["threes_caught"] += any(
            trick.winner == view.seat and _catches_the_three(view, trick.cards)
            for trick in view.tricks
        )


def _briscas(cards: Sequence[str]) -> int:
    return sum(rank_of(card) in _BRISCAS for card in cards)


def _catches_the_three(view: BriscaView, cards: Sequence[str]) -> bool:
    """Whether the trick holds the ace of trumps, and the three from a rival."""
    trumps = {rank_of(card) for card in cards if suit_of(card) == view.trump}
    if not trumps.issuperset(_BRISCAS):
        return False
    return view.actors[view.actions.index(f"3{view.trump}")] % len(view.score) != view.side


HABITS = Habits(
    first_variant="brisca-2p-3",
    first_ladder="brisca-2p-3",
    stands_in=True,
    count=_count,
    achievements={
        "collector": ("briscas", 50),
        "seven-for-an-ace": ("aces_swapped", 1),
        "ambush": ("threes_caught", 1),
        "ninety": ("best_hand", 90),
        "by-a-whisker": ("close_finishes", 1),
        "dead-heat": ("tied_hands", 1),
    },
)
