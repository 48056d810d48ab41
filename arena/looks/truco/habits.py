"""What the club offers first of Truco, and its figures and achievements."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from arena.core.habits import Habits, PlayedHand
from arena.games import TrucoView
from arena.games.truco import STRENGTH, duels_of
from arena.games.truco.envido import ENVIDO_CALLS

_COMEBACK_POINTS = 8
_TRUCO_CALLS = {"truco", "retruco", "vale-cuatro"}
_MALAS = 15


def _count(figures: Counter[str], hands: Sequence[PlayedHand], won_at_cards: bool) -> None:
    # In pica-pica a person answers only for their own duel.
    own = [
        replace(hand, view=duel)
        for hand in hands
        for duel in duels_of(hand.view)
        if duel.seat in duel.in_play
    ]
    for hand in own:
        _count_envido(figures, hand)
        _count_truco_calls(figures, hand)
        figures["flores"] += hand.unaided and hand.view.seat in hand.view.flor_seats
    if won_at_cards:
        side = hands[-1].view.side
        scores = [(hand.view.score[side], hand.view.score[1 - side]) for hand in hands]
        figures["comebacks"] += any(theirs - ours >= _COMEBACK_POINTS for ours, theirs in scores)
        figures["routs"] += scores[-1][0] > _MALAS >= scores[-1][1]


def _count_envido(figures: Counter[str], hand: PlayedHand) -> None:
    view: TrucoView = hand.view
    if view.envido_winner is None:
        return
    won = view.envido_winner == view.side
    took_part = any(
        action in ENVIDO_CALLS or (action == "quiero" and asked.call in ENVIDO_CALLS)
        for action, asked in hand.chosen
    )
    if took_part:
        figures["envidos_played"] += 1
        figures["envidos_won"] += won
        was_accepted = bool(view.declarers)
        figures["faltas_won"] += won and was_accepted and view.envido_chain[-1] == "falta-envido"
    if won and (took_part or hand.unaided):
        said = dict(zip(view.declarers, view.declared_counts, strict=True)).get(view.seat or 0, 0)
        if said == max(view.declared_counts, default=0):
            figures["best_envido"] = max(figures["best_envido"], said)


def _count_truco_calls(figures: Counter[str], hand: PlayedHand) -> None:
    view: TrucoView = hand.view
    won = view.hand_winner == view.side
    figures["vale_cuatros_won"] += won and hand.unaided and view.stake == 4
    if view.hand_winner is None or _TRUCO_CALLS.isdisjoint(action for action, _ in hand.chosen):
        return
    figures["trucos_called"] += 1
    figures["trucos_won"] += won
    had_nothing = max(STRENGTH[card] for card in hand.dealt) <= STRENGTH["12o"]
    figures["bluffs"] += won and had_nothing and view.actions[-1] == "no-quiero"


HABITS = Habits(
    first_variant="truco-2p-15",
    first_ladder="truco-2p-15",
    stands_in=False,
    count=_count,
    achievements={
        "son-buenas": ("envidos_won", 25),
        "thirty-three": ("best_envido", 33),
        "falta-envido": ("faltas_won", 1),
        "vale-cuatro": ("vale_cuatros_won", 1),
        "straight-face": ("bluffs", 1),
        "flor": ("flores", 1),
        "comeback": ("comebacks", 1),
        "dormir-afuera": ("routs", 1),
    },
)
