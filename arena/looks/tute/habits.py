"""What the club offers first of Tute, and its figures and achievements."""

from collections import Counter
from collections.abc import Sequence

from arena.core.habits import Habits, PlayedHand
from arena.games import TuteView
from arena.games.tute.tricks import LAST_TRICK_POINTS


def _count(figures: Counter[str], hands: Sequence[PlayedHand], won_at_cards: bool) -> None:
    side = hands[-1].view.side
    for hand in hands:
        view: TuteView = hand.view
        for action, _ in hand.chosen:
            figures["cantes"] += action.startswith("cante-")
            figures["forties"] += action == f"cante-{view.trump}"
            figures["tutes"] += action == "tute"
            figures["cambios"] += action == "cambio"
        if not hand.unaided or view.hand_winner is None:
            continue
        figures["best_hand"] = max(figures["best_hand"], view.points[side])
        if not any(view.cards_left) and view.trick_winners[-1] % len(view.score) == side:
            lead = view.points[side] - max(p for s, p in enumerate(view.points) if s != side)
            figures["close_finishes"] += view.hand_winner == side and lead < LAST_TRICK_POINTS
    score = hands[-1].view.score
    figures["sweeps"] += won_at_cards and score[side] == sum(score)


HABITS = Habits(
    first_variant="tute-4p-3",
    first_ladder="tute-2p-3",
    stands_in=True,
    count=_count,
    achievements={
        "las-cuarenta": ("forties", 1),
        "songbird": ("cantes", 25),
        "tute": ("tutes", 1),
        "cambio": ("cambios", 1),
        "big-hand": ("best_hand", 150),
        "diez-de-ultimas": ("close_finishes", 1),
        "clean-sweep": ("sweeps", 1),
    },
)
