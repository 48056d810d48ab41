"""What one seat did in a finished match, as figures to add to its person's totals.

A call or a cante counts if the person made it. What comes with a hand, such as a flor or its
points, counts if nothing in that hand was played for them.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from arena.games import TrucoView, TuteView
from arena.games.truco import STRENGTH
from arena.games.truco.envido import ENVIDO_CALLS
from arena.games.tute.tricks import LAST_TRICK_POINTS
from arena.referee.match import Match

BEST = "best_"
"""A figure whose name begins so is a personal best. The others add up."""
COMEBACK_POINTS = 8

_TRUCO_CALLS = {"truco", "retruco", "vale-cuatro"}
_MALAS = 15


class _Hand(Struct, frozen=True):
    dealt: Sequence[str]
    view: Any
    """The seat's view of the hand's end."""
    chosen: Sequence[tuple[str, str | None]]
    """Each action that the person took, with the call that it answered."""
    unaided: bool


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
        figures["hands_played"] += hand.unaided and hand.view.hand_winner is not None
        figures["hands_won"] += hand.unaided and hand.view.hand_winner == hand.view.side
    if count := _COUNTERS.get(match.variant.game):
        count(figures, hands, won_at_cards)
    return +figures


def _hands_of(match: Match, seat: int) -> Iterator[_Hand]:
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
                chosen.append((entry.action, getattr(state.view(seat), "call", None)))
            state.apply(entry.action)
        yield _Hand(deal.cards[seat], state.view(seat), chosen, unaided)


def _count_truco(figures: Counter[str], hands: Sequence[_Hand], won_at_cards: bool) -> None:
    for hand in hands:
        _count_envido(figures, hand)
        _count_truco_calls(figures, hand)
        figures["flores"] += hand.unaided and hand.view.seat in hand.view.flor_seats
    if won_at_cards:
        side = hands[-1].view.side
        scores = [(hand.view.score[side], hand.view.score[1 - side]) for hand in hands]
        figures["comebacks"] += any(theirs - ours >= COMEBACK_POINTS for ours, theirs in scores)
        figures["routs"] += scores[-1][0] > _MALAS >= scores[-1][1]


def _count_envido(figures: Counter[str], hand: _Hand) -> None:
    view: TrucoView = hand.view
    if view.envido_winner is None:
        return
    won = view.envido_winner == view.side
    took_part = any(
        action in ENVIDO_CALLS or (action == "quiero" and call in ENVIDO_CALLS)
        for action, call in hand.chosen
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


def _count_truco_calls(figures: Counter[str], hand: _Hand) -> None:
    view: TrucoView = hand.view
    won = view.hand_winner == view.side
    figures["vale_cuatros_won"] += won and hand.unaided and view.stake == 4
    if view.hand_winner is None or _TRUCO_CALLS.isdisjoint(action for action, _ in hand.chosen):
        return
    figures["trucos_called"] += 1
    figures["trucos_won"] += won
    had_nothing = max(STRENGTH[card] for card in hand.dealt) <= STRENGTH["12o"]
    figures["bluffs"] += won and had_nothing and view.actions[-1] == "no-quiero"


def _count_tute(figures: Counter[str], hands: Sequence[_Hand], won_at_cards: bool) -> None:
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


_COUNTERS: dict[str, Callable[[Counter[str], Sequence[_Hand], bool], None]] = {
    "truco": _count_truco,
    "tute": _count_tute,
}
