"""Truco on plain thresholds."""

from collections.abc import Sequence
from itertools import permutations

from arena.games import DECK, TrucoView, get_variant
from arena.games.truco import PARDA, STRENGTH, hand_winner
from arena.games.truco.senas import TANTO_COUNT
from arena_bots.truco.facing import face_to_face
from arena_bots.truco.partners import help_to_come, signalled

_OPEN_ENVIDO = 27
_RAISE_ENVIDO = 31
# The count needed to accept an envido of up to each worth.
_ACCEPT_ENVIDO = {2: 25, 4: 28, 7: 30}

# A step is called, or accepted, with cards that win even if the rivals hold nothing but this one.
_CALL_AGAINST = {"truco": "1o", "retruco": "2o", "vale-cuatro": "3o"}
_ACCEPT_AGAINST = {"truco": "11o", "retruco": "12o", "vale-cuatro": "1o"}
_NO_CARD = -1
_STRONGEST_FIRST = sorted(DECK, key=STRENGTH.__getitem__, reverse=True)


def choose(view: TrucoView) -> str:
    view = face_to_face(view)
    legal = view.legal_actions
    count = max(view.envido_count or 0, TANTO_COUNT * ("tanto" in view.senas))
    if view.call is not None and view.call.endswith("envido"):
        return _answer_envido(view, count)
    if "envido" in legal and count >= _OPEN_ENVIDO:
        return "envido"
    step = next((word for word in _CALL_AGAINST if word in legal), None)
    if step is not None and _worth_calling(view, step):
        return step
    if view.call is not None:
        return "quiero" if _worth_accepting(view, view.call) else _decline(view)
    return _card(view)


def _needed(view: TrucoView, *, by_rivals: bool = False) -> int:
    """The points that a side still needs to win the match."""
    assert view.side is not None
    return get_variant(view.variant).target - view.score[view.side ^ by_rivals]


def _decline(view: TrucoView) -> str:
    if view.refuse_worth >= min(view.accept_worth, _needed(view, by_rivals=True)):
        # Accepting cannot cost more than refusing does.
        return "quiero"
    return "paso" if "paso" in view.legal_actions else "no-quiero"


def _answer_envido(view: TrucoView, count: int) -> str:
    if count >= _RAISE_ENVIDO:
        more_is_useful = view.accept_worth < _needed(view)
        return "real-envido" if more_is_useful and "real-envido" in view.legal_actions else "quiero"
    for worth, enough in _ACCEPT_ENVIDO.items():
        if view.accept_worth <= worth and count >= enough:
            return "quiero"
    return _decline(view)


def _worth_calling(view: TrucoView, step: str) -> bool:
    if max(view.stake, view.accept_worth) >= _needed(view):
        return False
    # Calling before the first card would give a good hand away.
    if view.call is None and not view.trick_winners:
        return False
    return _wins_against(view, [_CALL_AGAINST[step]] * 3) or _cannot_lose(view)


def _worth_accepting(view: TrucoView, call: str) -> bool:
    if _wins_against(view, [_ACCEPT_AGAINST[call]] * 3) or _cannot_lose(view):
        return True
    has_a_top_card = any(level >= STRENGTH["7o"] for level in _strengths(view))
    return call == "truco" and has_a_top_card and _wins_against(view, ["5o"] * 3)


def _cannot_lose(view: TrucoView) -> bool:
    seen = {*view.cards, *view.actions}
    return _wins_against(view, [card for card in _STRONGEST_FIRST if card not in seen])


def _on_table(view: TrucoView) -> tuple[int, int]:
    """The top strength that our side, and the rivals, have in the trick in progress."""
    tops = [_NO_CARD, _NO_CARD]
    for seat, card in enumerate(view.trick, view.leader):
        rival = seat % 2 != view.side
        tops[rival] = max(tops[rival], STRENGTH[card])
    return tops[0], tops[1]


def _rival_is_to_play(view: TrucoView) -> bool:
    waiting = range(view.leader + len(view.trick), view.leader + view.players)
    return any(seat % 2 != view.side for seat in waiting)


def _strengths(view: TrucoView) -> list[int]:
    """Those of our cards, where any better that a partner has signalled counts instead."""
    pooled = [*map(STRENGTH.__getitem__, view.cards), *signalled(view)]
    return sorted(pooled, reverse=True)[: len(view.cards)]


def _wins_against(view: TrucoView, rival_cards: Sequence[str]) -> bool:
    """Whether our cards, and any that were signalled, beat the first of these in any order."""
    side = view.side
    assert side is not None
    tricks_left = 3 - len(view.trick_winners)
    our_top, their_top = _on_table(view)
    rival_plays = tricks_left if _rival_is_to_play(view) else tricks_left - 1
    rival_orders = set(permutations(STRENGTH[card] for card in rival_cards[:rival_plays]))

    def from_this_trick(top: int, order: Sequence[int]) -> Sequence[int]:
        return (top, *order) if len(order) < tricks_left else (max(top, order[0]), *order[1:])

    def wins(ours: Sequence[int], theirs: Sequence[int]) -> bool:
        winners = list(view.trick_winners)
        pairs = zip(from_this_trick(our_top, ours), from_this_trick(their_top, theirs), strict=True)
        for own, rival in pairs:
            winners.append(PARDA if own == rival else side if own > rival else 1 - side)
            if (winner := hand_winner(winners, view.first)) is not None:
                return winner == side
        return False

    return any(
        all(wins(ours, theirs) for theirs in rival_orders)
        for ours in permutations(_strengths(view))
    )


def _card(view: TrucoView) -> str:
    cards = sorted(view.cards, key=STRENGTH.__getitem__)
    opening = view.trick_winners[0] if view.trick_winners else None
    won_first = opening is not None and opening != PARDA and opening % 2 == view.side
    must_win = opening is not None and not won_first
    ours, theirs = _on_table(view)
    if help_to_come(view) > max(theirs, STRENGTH[cards[-1]]):
        return cards[0]
    if not view.trick:
        return cards[-1] if must_win else cards[(len(cards) - 1) // 2]
    contested = _rival_is_to_play(view)
    # After winning the first trick, a tie is as good as a win.
    enough = theirs if won_first else theirs + 1
    if ours >= enough and (not contested or ours >= STRENGTH["2o"]):
        return cards[0]
    winning = [card for card in cards if STRENGTH[card] >= max(enough, ours + 1)]
    if winning:
        return winning[-1] if contested and must_win else winning[0]
    tying = [card for card in cards if STRENGTH[card] == theirs > ours]
    return tying[0] if tying else cards[0]
