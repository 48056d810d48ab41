"""Truco by rules: weigh the count, the cards and the score, and bluff now and then."""

from math import exp, sqrt
from random import Random

from arena.games import TrucoView, get_variant
from arena.games.truco import PARDA, STRENGTH
from arena.sdk import Turn
from arena_bots.truco.envido_odds import envido_chance
from arena_bots.truco.facing import face_to_face, falta_worth
from arena_bots.truco.partners import NO_HELP, help_to_come
from arena_bots.truco.trick_odds import NO_CARD, TRUCO_CALLS, on_table, trick_chance

# The chance of winning at which it calls or raises.
_OPEN_ENVIDO = {2: 0.54, 4: 0.62, 6: 0.62}
_RAISE_ENVIDO = 0.72
_FALTA = 0.88
_CALL_BY_TRICK = (0.8, 0.5, 0.55)
_RAISE_TRUCO = 0.72
# How often it calls with a poor hand.
_ENVIDO_BLUFFS = 0.3
_TRUCO_BLUFFS = 0.25
# How much better than even the odds of accepting must be: callers are mostly honest.
_CAUTION = 0.06


def decide(turn: Turn) -> str:
    assert isinstance(turn.view, TrucoView)
    return choose(turn.view, turn.rng)


def choose(view: TrucoView, rng: Random, *, bluffs: bool = True) -> str:
    view = face_to_face(view)
    luck = rng.random() if bluffs else 1.0
    if view.call is not None and view.call not in TRUCO_CALLS:
        return _answer_envido(view)
    if "envido" in view.legal_actions and (call := _open_envido(view, luck)):
        return call
    if view.call is not None:
        return _answer_truco(view)
    step = _useful_raise(view)
    if step is not None and _worth_calling(view, rng.random() if bluffs else 1.0):
        return step
    return best_card(view)


def _needs(view: TrucoView) -> tuple[int, int]:
    """The points that our side, and the rivals, lack."""
    assert view.side is not None
    target = get_variant(view.variant).target
    return target - view.score[view.side], target - view.score[1 - view.side]


def _match_chance(need: int, rival_need: int) -> float:
    if need <= 0 or rival_need <= 0:
        return float(need <= 0)
    return 1 / (1 + exp(1.1 * (need - rival_need) / sqrt(need + rival_need)))


def _break_even(view: TrucoView) -> float:
    """The chance of winning the pending call at which accepting is as good as refusing."""
    need, rival_need = _needs(view)
    won = _match_chance(need - view.accept_worth, rival_need)
    lost = _match_chance(need, rival_need - view.accept_worth)
    return (_match_chance(need, rival_need - view.refuse_worth) - lost) / (won - lost)


def _accept_or_decline(view: TrucoView, chance: float, caution: float) -> str:
    enough = _break_even(view)
    if "paso" in view.legal_actions and chance < max(enough + 0.15, 0.5):
        # The partner knows its own cards, and can still accept.
        return "paso"
    return "quiero" if enough <= 0 or chance >= enough + caution else "no-quiero"


def _open_envido(view: TrucoView, luck: float) -> str | None:
    need, rival_need = _needs(view)
    chance = envido_chance(view)
    if chance >= _OPEN_ENVIDO[view.players] or (rival_need == 1 and chance >= 0.45):
        if rival_need <= 2 < need:
            # Any envido that is lost loses the match, so the biggest costs no more.
            return "real-envido"
        return "falta-envido" if need <= 2 else "envido"
    # A bluff works best on rivals who have had their turn and said nothing.
    all_spoke = len(view.trick) >= view.players - 1
    if rival_need > 2 and chance < 0.4 and luck < _ENVIDO_BLUFFS * (1.5 if all_spoke else 0.5):
        return "envido"
    return None


def _answer_envido(view: TrucoView) -> str:
    need, rival_need = _needs(view)
    chance, legal, worth = envido_chance(view), view.legal_actions, view.accept_worth
    if "falta-envido" in legal:
        falta = falta_worth(view)
        if (chance >= _FALTA and falta > worth + 3) or (chance >= 0.5 and falta == need <= worth):
            return "falta-envido"
    nothing_to_lose = worth >= rival_need and chance >= _break_even(view)
    if "real-envido" in legal and worth < need and (chance >= _RAISE_ENVIDO or nothing_to_lose):
        return "real-envido"
    return _accept_or_decline(view, chance, _CAUTION)


def _useful_raise(view: TrucoView) -> str | None:
    if max(view.stake, view.accept_worth) >= _needs(view)[0]:
        return None
    return next((word for word in TRUCO_CALLS if word in view.legal_actions), None)


def _answer_truco(view: TrucoView) -> str:
    chance, step = trick_chance(view), _useful_raise(view)
    answer = _accept_or_decline(view, chance, _CAUTION if len(view.trick_winners) < 2 else 0)
    nothing_to_lose = answer == "quiero" and view.accept_worth >= _needs(view)[1]
    return step if step and (chance >= _RAISE_TRUCO or nothing_to_lose) else answer


def _worth_calling(view: TrucoView, luck: float) -> bool:
    rival_need, trick = _needs(view)[1], len(view.trick_winners)
    if view.stake >= rival_need:
        return True
    chance = trick_chance(view)
    puts_match_at_stake = view.stake + 1 >= rival_need
    if chance >= max(_CALL_BY_TRICK[trick], _RAISE_TRUCO * (view.stake > 1 or puts_match_at_stake)):
        return True
    # Bluff only with the last card that matters, and only while the rivals can believe it.
    ours, theirs = on_table(view)
    is_late = trick == 2 or (trick == 1 and not _won_first(view))
    believable = theirs < STRENGTH["3o"] and max(ours, theirs) < STRENGTH["7e"]
    hopeless = chance < 0.2 and not puts_match_at_stake
    return is_late and believable and hopeless and luck < _TRUCO_BLUFFS / view.stake


def _won_first(view: TrucoView) -> bool:
    return any(seat != PARDA and seat % 2 == view.side for seat in view.trick_winners[:1])


def best_card(view: TrucoView) -> str:
    cards = sorted(view.cards, key=STRENGTH.__getitem__)
    ours, theirs = on_table(view)
    won_first, to_come = _won_first(view), view.players - 1 - len(view.trick)
    must_win = bool(view.trick_winners) and not won_first
    # A partner who has signalled something better takes the trick.
    if help_to_come(view) > max(theirs, STRENGTH[cards[-1]], STRENGTH["1o"]):
        return cards[0]
    if must_win and view.trick_winners[0] == PARDA and to_come:
        return cards[-1]
    if theirs == NO_CARD:
        return _lead(view, cards)
    # After winning the first trick, a tie is as good as a win.
    enough = theirs if won_first else theirs + 1
    if ours >= enough and (not to_come or ours >= STRENGTH["1o"]):
        return cards[0]
    winning = [card for card in cards if STRENGTH[card] >= max(enough, ours + 1)]
    tying = [card for card in cards if STRENGTH[card] == theirs > ours]
    # A tied first trick leaves the hand to the best card.
    if tying and not view.trick_winners and STRENGTH[cards[-1]] >= STRENGTH["3o"] > theirs:
        return tying[0]
    if not winning:
        return tying[0] if tying and (must_win or tying[0] != cards[-1]) else cards[0]
    if not to_come:
        return winning[0]
    # A rival is still to play, so a card that only just wins is wasted.
    solid = [card for card in winning if STRENGTH[card] >= STRENGTH["1o"]]
    if solid:
        return solid[0]
    return winning[-1] if must_win or to_come == 1 else cards[0]


def _lead(view: TrucoView, weakest_first: list[str]) -> str:
    has_partner = help_to_come(view) != NO_HELP if view.senas else view.players > 2
    if view.trick_winners:
        return weakest_first[0] if has_partner and _won_first(view) else weakest_first[-1]
    low, middle, _ = weakest_first
    return low if has_partner and STRENGTH[middle] < STRENGTH["1o"] else middle
