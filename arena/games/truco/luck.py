"""What a deal of Truco might have been, and what matters in it. See `GameLuck`."""

from bisect import bisect
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, permutations

import numpy as np

from arena.games.cards import DECK, DECK_INDEX, SUITS, suit_of
from arena.games.chances import PlayedHand
from arena.games.contract import Variant
from arena.games.estimating import Array, Lots, turns
from arena.games.truco import VARIANTS, TrucoVariant
from arena.games.truco.envido import envido_count, flor_count
from arena.games.truco.six import PICA_PICA_SCORES
from arena.games.truco.tricks import STRENGTH

_MIXED = ("normal", "normal", "hard")
TEACHERS = {
    2: {("normal",): 30, _MIXED: 25, ("hard+normal",): 22},
    4: {("normal",): 2, _MIXED: 1},
    6: {("normal",): 3},
}
WIDTHS = (48, 24)

_RINGS = (
    "5e 6b 2b 4c 1b 2c 1o 5b 12e 10b",
    "7o 11b 5c 3b 10o 1e 11c 4o 6c 5o",
    "11o 6e 3o 11e 3e 12c 12b 7b 6o 2e",
    "4e 12o 2o 10c 7e 3c 7c 10e 1c 4b",
)
"""Any order is fair. In this one, any two cards make about the usual mix of strengths and envido
counts as the rings turn, so the mean over a few deals is near the mean over all."""
_FLOR = 20
"""Added to the count of a flor, which puts it above any envido."""
_COUNTS = 39 + _FLOR


def gains(needs: Sequence[int]) -> list[tuple[int, int]]:
    alone = (1, 2, 3, 4, 6, min(needs))
    return [(1, 1), (2, 2), *((points, 0) for points in alone), *((0, points) for points in alone)]


def situation(needs: Sequence[int]) -> tuple[int, ...]:
    return tuple(bisect((2, 3, 4, 5, 7, 10, 16), need) for need in needs)


def lots(variant: Variant, hands: Sequence[PlayedHand], needs: Array) -> Lots:
    """The cards are renamed, and under each renaming the hands go round the table."""
    assert isinstance(variant, TrucoVariant)
    dealt = [
        DECK_INDEX[card]
        for hand in hands
        for seat in range(hand.deal.first - variant.players, hand.deal.first)
        for card in hand.deal.cards[seat]
    ]
    renamed = renamings().take(dealt, 0)
    holdings = _PLACES @ renamed.reshape(len(hands), variant.players, 3, -1)
    # By hand, case and seat, the number of its three cards.
    holdings = holdings.transpose(0, 2, 1).take(turns(variant.players), 2)
    holdings = holdings.reshape(len(hands), -1, variant.players)
    seats = _holdings(variant.flor).take(holdings, 0)
    ours, theirs = _best_of(seats[:, :, 0::2]), _best_of(seats[:, :, 1::2])
    cases = holdings.shape[:2]
    if variant.players == 6:
        cards = _for_six(seats, ours, theirs, np.array(_are_pica_pica(hands))[:, None, None])
    else:
        cards = (seats.reshape(*cases, -1), *_compared(ours, theirs))
    features = (*cards, _scores()[needs[:, 0], needs[:, 1], None].repeat(cases[1], 1))
    return Lots(np.concatenate(features, 2, dtype=float), np.ones(cases, int), [0])


def _compared(ours: Array, theirs: Array) -> tuple[Array, ...]:
    return (
        np.sign(ours.take(_OURS, 2) - theirs.take(_THEIRS, 2)),
        _contests()[ours[..., 3], theirs[..., 3]],
    )


def _are_pica_pica(hands: Sequence[PlayedHand]) -> list[bool]:
    """A hand follows the one before it in the list if the deal has moved on one seat."""
    kinds = [False]
    for before, hand in pairwise(hands):
        follows = hand.deal.first == (before.deal.first + 1) % 6
        kinds.append(follows and not kinds[-1] and max(hand.score) in PICA_PICA_SCORES)
    return kinds


def _for_six(seats: Array, ours: Array, theirs: Array, is_pica_pica: Array) -> tuple[Array, ...]:
    """A round hand sets the sides' best cards against each other. The three duels add up."""

    def contest(one: Array, other: Array) -> Array:
        signs, counts = _compared(one, other)
        # With weakest against weakest and so on, whoever is ahead twice usually wins.
        ahead = np.sign(signs[..., ::4].sum(2, keepdims=True))
        return np.concatenate((one[..., :3], other[..., :3], signs, ahead, counts), 2)

    duels = sum(contest(seats[:, :, even], seats[:, :, (even + 3) % 6]) for even in (0, 2, 4))
    kind = is_pica_pica.repeat(seats.shape[1], 1)
    return contest(ours, theirs) * ~is_pica_pica, duels * is_pica_pica, kind


_PLACES = np.array([len(DECK) ** 2, len(DECK), 1])
_OURS, _THEIRS = np.divmod(np.arange(9), 3)


@cache
def renamings() -> Array:
    """For each card, the cards that it is renamed to as the rings turn together, itself first."""
    renamings = np.empty((len(DECK), len(DECK) // len(_RINGS)), int)
    for cards in _RINGS:
        ring = [DECK_INDEX[card] for card in cards.split()]
        for at, card in enumerate(ring):
            renamings[card] = np.roll(ring, -at)
    return renamings


def _best_of(side: Array) -> Array:
    """A side's three strongest cards, and then its best count."""
    if side.shape[2] == 1:
        return side[:, :, 0]
    strengths = np.sort(side[..., :3].reshape(*side.shape[:2], -1))[..., -3:]
    return np.concatenate((strengths, side[..., 3:4].max(2)), 2)


@cache
def _holdings(flor: bool) -> Array:
    """For any three cards: their strengths in order, their count, and how far those stand out."""
    cards = np.indices((len(DECK),) * 3, np.int8).reshape(3, -1)
    strengths = np.sort(np.array([STRENGTH[card] for card in DECK], np.int8)[cards], 0)
    pairs = np.array([[envido_count((one, other)) for one in DECK] for other in DECK], np.int8)
    counts = pairs[cards, np.roll(cards, 1, 0)].max(0)
    for suit in SUITS if flor else ():
        for three in permutations([card for card in DECK if suit_of(card) == suit], 3):
            counts[_PLACES @ [DECK_INDEX[card] for card in three]] = _FLOR + (
                flor_count(three) or 0
            )
    high = (*(np.minimum(strengths, 11) - 6), np.where(counts > 33, 0, counts - 23))
    return np.stack((*strengths, counts, *np.maximum(high, 0)), 1)


@cache
def _contests() -> Array:
    """For the two sides' best counts: who wins the envido or the flor, and on what counts."""
    ours, theirs = np.indices((_COUNTS, _COUNTS))
    winner = np.where(ours >= theirs, 1, -1)
    high, low = np.maximum(ours, theirs), np.minimum(ours, theirs)
    levels = [high >= least for least in (0, 20, 23, 25, 27, 29, 30, 31, 32, 33)]
    levels += [low >= least for least in (20, 24, 26, 27, 28, 29, 30, 31)]
    envido = np.array(levels) * (high <= 33)
    flor = [winner * (high > 33), winner * (low > 33), high > 33]
    return np.stack((*(envido * (winner > 0)), *(envido * (winner < 0)), *flor), 2).astype(np.int8)


@cache
def _scores() -> Array:
    """For what the two sides need, how near each is to winning."""
    needs = np.indices((max(variant.target for variant in VARIANTS) + 1,) * 2)
    near = [np.minimum(own, most) for own in needs for most in (2, 3, 5, 9, 30)]
    return np.stack((*near, np.clip(needs[0] - needs[1], -6, 6)), 2).astype(np.int8)
