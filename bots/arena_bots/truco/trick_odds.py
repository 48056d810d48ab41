"""`normal`'s estimate of taking the tricks, from the cards it has seen and what has been said."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import combinations, combinations_with_replacement
from math import factorial, prod

from arena.games import DECK, TrucoView, get_variant, suit_of
from arena.games.truco import PARDA, STRENGTH, envido_count, hand_winner, signalled_strengths
from arena_bots.truco.partners import signalled

NO_CARD = -1
TRUCO_CALLS = ("truco", "retruco", "vale-cuatro")

_Levels = tuple[int, ...]

_LEVELS = 14
# How much likelier each step of strength is in the hand of a seat that called, or accepted.
_TELLS = {"truco": 1.13, "retruco": 1.2, "vale-cuatro": 1.2, "quiero": 1.05}
# How likely a seat is to hold a card that would have won the first trick, when it let that go.
_HELD_BACK = 0.3


def on_table(view: TrucoView) -> tuple[int, int]:
    """The top strength that our side, and the rivals, have in the trick in progress."""
    tops = [NO_CARD, NO_CARD]
    for seat, card in enumerate(view.trick, view.leader):
        rival = seat % 2 != view.side
        tops[rival] = max(tops[rival], STRENGTH[card])
    return tops[0], tops[1]


def trick_chance(view: TrucoView) -> float:
    """The chance that our side takes the hand if it is played out."""
    assert view.seat is not None
    tricks_left, players = 3 - len(view.trick_winners), view.players
    rivals = [(view.seat + step) % players for step in range(1, players, 2)]
    odds = [_hidden_card_odds(view, seat) for seat in rivals]
    their_cards = max(view.cards_left[seat] for seat in rivals)
    theirs = reduce(_better_of, odds)
    own = [STRENGTH[card] for card in view.cards]
    if players == 2:
        return _chance_of(view, tuple(sorted(own)), theirs, their_cards)
    partners = get_variant(view.variant).partners_of(view.seat)
    hands = _partners_hands(view, partners[0])
    for partner in partners[1:]:
        # Their luck is apart, so the poor hand of one goes with a middling hand of the other.
        others = _partners_hands(view, partner)
        hands = [hand + others[at] for hand, at in zip(hands, (1, 3, 0, 2), strict=True)]
    keep = min(tricks_left, max(len(own), *(view.cards_left[seat] for seat in partners)))
    pooled = [tuple(sorted([*own, *hand])[len(own) + len(hand) - keep :]) for hand in hands]
    return sum(_chance_of(view, ours, theirs, their_cards) for ours in pooled) / len(pooled)


def _partners_hands(view: TrucoView, partner: int) -> list[list[int]]:
    odds, held = _hidden_card_odds(view, partner), view.cards_left[partner]
    if not view.senas:
        return _typical_hands(odds, held)
    known, weak = signalled_strengths(view, partner), odds[: STRENGTH["1o"]]
    rest = _typical_hands([p / sum(weak) for p in weak], held - len(known))
    return [known + hand for hand in rest]


def _hidden_card_odds(view: TrucoView, seat: int) -> list[float]:
    """The chance of each strength, for any one card that a seat still holds."""
    played = view.played
    own = tuple(card for player, card in played if player == seat)
    said = dict(zip(view.declarers, view.declared_counts, strict=True)).get(seat, -1)
    fits: Sequence[int] = [1] * len(DECK)
    if seat in view.flor_seats and own:
        fits = [suit_of(card) == suit_of(own[0]) for card in DECK]
    elif said >= 0 and not view.flor_seats and 0 < len(own) < 3:
        fits = _fitting_count(own, said)
    seen, odds = {*view.cards, *view.actions}, [1e-9] * _LEVELS
    for level in signalled(view) if view.senas else ():
        # A seña does not say which of several equal cards it is, so any will do.
        seen.add(next(card for card in DECK if STRENGTH[card] == level and card not in seen))
    for card, fit in zip(DECK, fits, strict=True):
        if card not in seen:
            odds[STRENGTH[card]] += fit
    tell, truco_is_pending = 1.0, False
    for actor, action in zip(view.actors, view.actions, strict=True):
        if actor == seat and (action != "quiero" or truco_is_pending):
            tell *= _TELLS.get(action, 1)
        truco_is_pending = action in TRUCO_CALLS or (action == "paso" and truco_is_pending)
    conceded = _LEVELS
    if own and view.trick_winners:
        before = played[: played.index((seat, own[0]))]
        top, holder = max(((STRENGTH[card], player) for player, card in before), default=(0, seat))
        if (holder - seat) % 2 and STRENGTH[own[0]] < top:
            conceded = top
    odds = [p * tell**at * (_HELD_BACK if at > conceded else 1) for at, p in enumerate(odds)]
    total = sum(odds)
    return [p / total for p in odds]


@lru_cache(maxsize=4096)
def _fitting_count(played: tuple[str, ...], count: int) -> tuple[int, ...]:
    """For each card, how many of the hands with these played cards and this count hold it."""
    fits: Counter[str] = Counter()
    for hidden in combinations([card for card in DECK if card not in played], 3 - len(played)):
        if envido_count(played + hidden) == count:
            fits.update(hidden)
    return tuple(fits[card] for card in DECK)


def _better_of(one: Sequence[float], other: Sequence[float]) -> list[float]:
    odds, below_one, below_other = [], 0.0, 0.0
    for p, q in zip(one, other, strict=True):
        odds.append((below_one + p) * (below_other + q) - below_one * below_other)
        below_one, below_other = below_one + p, below_other + q
    return odds


def _typical_hands(odds: Sequence[float], cards: int) -> list[list[int]]:
    """A poor, two middling and a good hand for a partner."""

    def level_at(share: float) -> int:
        for level, p in enumerate(odds):
            if (share := share - p) < 0:
                return level
        return _LEVELS - 1

    return [
        [level_at(luck ** (1 / cards) * (1 - rank / cards)) for rank in range(cards)]
        for luck in (0.12, 0.37, 0.62, 0.87)
    ]


def _chance_of(view: TrucoView, ours: _Levels, odds: Sequence[float], their_cards: int) -> float:
    # Only how a card compares with ours matters, so strengths shrink to a few grades.
    our_top, their_top = on_table(view)
    marks = sorted({*ours, our_top} - {NO_CARD})
    grades = [sum((level > m) + (level >= m) for m in marks) for level in range(_LEVELS)]
    graded = [0.0] * (2 * len(marks) + 1)
    for grade, p in zip(grades, odds, strict=True):
        graded[grade] += p
    grades.append(NO_CARD)
    beaten = _beaten_hands(
        tuple(w if w == PARDA else int(w % 2 != view.side) for w in view.trick_winners),
        tuple(grades[level] for level in ours),
        (grades[our_top], grades[their_top]),
        view.leader % 2 == view.side,
        int(view.first % 2 != view.side),
        len(graded),
        their_cards,
    )
    graded.append(1.0)
    return sum(ways * graded[a] * graded[b] * graded[c] for ways, a, b, c in beaten)


@lru_cache(maxsize=4096)
def _beaten_hands(
    takers: _Levels,
    ours: _Levels,
    tops: tuple[int, int],
    we_lead: bool,
    mano: int,
    grades: int,
    their_cards: int,
) -> list[_Levels]:
    """The rival hands that lose, padded to three cards, each after the ways to be dealt it."""
    return [
        (
            factorial(their_cards) // prod(factorial(theirs.count(g)) for g in set(theirs)),
            *theirs,
            *[NO_CARD] * (3 - their_cards),
        )
        for theirs in combinations_with_replacement(range(grades), their_cards)
        if _we_win(takers, ours, theirs, tops, we_lead, mano)
    ]


@lru_cache(maxsize=32768)
def _we_win(
    takers: _Levels, ours: _Levels, theirs: _Levels, tops: tuple[int, int], we_lead: bool, mano: int
) -> bool:
    """With open cards and best play. We are side 0."""
    if (winner := hand_winner(takers, mano)) is not None:
        return winner == 0

    def plays(cards: _Levels, top: int) -> list[tuple[int, _Levels]]:
        if len(cards) < 3 - len(takers):
            return [(top, cards)]
        return [(max(top, card), cards[:at] + cards[at + 1 :]) for at, card in enumerate(cards)]

    def wins(own: tuple[int, _Levels], rival: tuple[int, _Levels]) -> bool:
        taker = PARDA if own[0] == rival[0] else int(own[0] < rival[0])
        leader = mano if taker == PARDA else taker
        return _we_win((*takers, taker), own[1], rival[1], (NO_CARD, NO_CARD), leader == 0, mano)

    own_plays, rival_plays = plays(ours, tops[0]), plays(theirs, tops[1])
    if we_lead:
        return any(all(wins(own, rival) for rival in rival_plays) for own in own_plays)
    return all(any(wins(own, rival) for own in own_plays) for rival in rival_plays)
