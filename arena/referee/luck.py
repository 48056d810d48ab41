"""The luck of a match: what its deals and draws did to each side's chance of winning it."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, groupby, islice, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec import Struct

from arena.games import Variant, get_variant
from arena.games.chances import CERTAIN, BySide, PlayedHand
from arena.referee.match import Match
from arena.referee.positions import Position, steps

if TYPE_CHECKING:
    from arena.games.estimating import Estimate

LUCK_EDITION = 1
"""Any change to an estimate or its weights raises it."""

# With more, the arrays outgrow the processor's cache.
_JUDGED_TOGETHER = 8


class HandLuck(Struct, frozen=True):
    """One hand's part in a match. Each list is by side, as a chance of winning the match."""

    before: list[float]
    deal: list[float]
    """What the deal added. A sum with `before` may stray a little outside 0 to 1."""
    draws: list[float]
    """What the draws from a stock added; zeros in a game without one."""
    after: list[float]
    """After the play: the next hand's `before`, or at the end the result."""


@cache
def estimate_for(variant: Variant) -> "Estimate":
    # NumPy is slow to import, and most commands never finish a match.
    from arena.games.estimating import Estimate

    return Estimate(variant)


def match_luck(match: Match) -> list[float]:
    """By side, summing to zero. It tells of hidden cards, so a match in play has none."""
    return luck_of_matches([match])[0]


def luck_of_matches(matches: Sequence[Match]) -> list[list[float]]:
    """The `match_luck` of each. Neighbours of one variant are judged together, which is quicker."""
    luck = []
    for variant, alike in groupby(matches, attrgetter("variant")):
        played = [*map(_hands_of, alike)]
        for start in range(0, len(played), _JUDGED_TOGETHER):
            some = played[start : start + _JUDGED_TOGETHER]
            parts = iter(estimate_for(variant).luck([*chain(*some)]))
            luck += [_total(variant, islice(parts, len(hands))) for hands in some]
    return luck


def _hands_of(match: Match) -> list[PlayedHand]:
    if match.outcome is None:
        raise ValueError(f"match {match.id} is still being played, so its luck is secret")
    return [
        PlayedHand(score, deal, [entry.action for entry in entries if entry.action is not None])
        for score, (deal, _), entries in zip(
            match.scores, match.deals, match.entries_by_hand(), strict=True
        )
    ]


def record_luck(record: Position) -> list[float]:
    """The same figures from a record's cards. Raises `ArenaError` if it cannot be replayed."""
    return total_luck(get_variant(record.variant), _replayed(record)[0])


def total_luck(variant: Variant, hands: Sequence[PlayedHand]) -> list[float]:
    return _total(variant, estimate_for(variant).luck(hands))


def _total(variant: Variant, by_hand: Iterable[tuple[BySide, BySide]]) -> list[float]:
    by_side = zip([0] * variant.sides, *chain(*by_hand), strict=True)
    return _shares([*map(sum, by_side)])


def luck_by_hand(record: Position, places: Sequence[int] = ()) -> list[HandLuck]:
    """The match hand by hand. With the sides' `places`, it ends on that result.

    Without them, as for a cancelled match, it ends on the chances at the last score.
    """
    return _by_hand(get_variant(record.variant), *_replayed(record), places)


def match_luck_by_hand(match: Match) -> list[HandLuck]:
    """The `luck_by_hand` of a finished match's record, without playing it through again."""
    hands, places = _hands_of(match), match.outcome.places if match.outcome else ()
    return _by_hand(match.variant, hands, match.state.score, places)


def _by_hand(
    variant: Variant, hands: Sequence[PlayedHand], score: Sequence[int], places: Sequence[int]
) -> list[HandLuck]:
    if not hands:
        return []
    estimate = estimate_for(variant)
    chances = [_shares(estimate.chances(hand.score, hand.deal.first)) for hand in hands]
    winners = [place == 1 for place in places] or [own >= variant.target for own in score]
    if any(winners):
        chances.append([won / sum(winners) for won in winners])
    else:
        following = (hands[-1].deal.first + 1) % variant.players
        chances.append(_shares(estimate.chances(score, following)))
    return [
        HandLuck(before, _shares(deal), _shares(draws), after)
        for (before, after), (deal, draws) in zip(
            pairwise(chances), estimate.luck(hands), strict=True
        )
    ]


def _replayed(record: Position) -> tuple[list[PlayedHand], tuple[int, ...]]:
    """Its hands, and its last score."""
    score = get_variant(record.variant).new_state(record.start).score
    scores: list[tuple[int, ...]] = []
    actions: list[tuple[str, ...]] = []
    for state in steps(record):
        if state.hand == len(scores):
            # The score from the step before, since a deal may itself score.
            scores.append(score)
            actions.append(())
        score, actions[-1] = state.score, state.actions
    deals = [hand.deal() for hand in record.hands]
    return [*map(PlayedHand, scores, deals, actions)], score


def _shares(millionths: BySide) -> list[float]:
    return [part / CERTAIN for part in millionths]
