"""Elo with a falling K, and how far each rating may be from the truth.

An Elo step is linear in everybody's errors, near enough. So the step that moves a rating also
carries its error forward, in two parts: luck, which is each player's own, and what is left of
having started at 1500, which a whole group can share and only the pinned bot wears away.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from arena.times import DAY_MS

START = 1500.0
PROVISIONAL_MATCHES = 20

_PER_POINT = math.log(10) / 400
_Z_95 = 1.96
# K is _K_SCALE / (_K_DELAY + experience). A third of this scale would weigh all matches alike,
# but would be slow to forget the start.
_K_SCALE = 2000.0
_K_DELAY = 20.0
# People's strength changes, and a bot's does not until its version does.
_LEAST_K_OF_PEOPLE = 16.0
_LEAST_K_OF_BOTS = 1.0
# K starts a season at 50 or more, so that a rating soon finds its level again.
_EXPERIENCE_CARRIED = 20.0
_OWN_DOUBT = 150.0
_SHARED_DOUBT = 200.0
# At a table of three, a player's two results tend to go the same way.
_LUCK_OF_THREE = 4 / 3


class Rating(Struct, frozen=True, kw_only=True):
    value: float = START
    experience: float = 0.0
    """Matches, each counted for what it could teach: 1 if even, little if a foregone conclusion."""
    variance: float = _OWN_DOUBT**2
    """Of the part of the error that is the player's own."""
    unanchored: float = 1.0
    """The share of the rating that still rests on 1500 having been a good guess for everybody."""
    run: int = 0
    """Matches since the start, or since a new version began afresh."""
    version: str | None = None
    restarted_at: int | None = None
    is_person: bool = False
    is_pinned: bool = False

    @property
    def k(self) -> float:
        if self.is_pinned:
            return 0.0
        least = _LEAST_K_OF_PEOPLE if self.is_person else _LEAST_K_OF_BOTS
        return max(_K_SCALE / (_K_DELAY + self.experience), least)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.variance + (self.unanchored * _SHARED_DOUBT) ** 2)

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval, on the scale that has the pinned bot at 1500."""
        return _Z_95 * self.deviation

    @property
    def is_provisional(self) -> bool:
        return not self.is_pinned and self.run < PROVISIONAL_MATCHES


class Step(Struct, frozen=True):
    """One player's match. The rating moves by `k * (score - expected)`."""

    after: Rating
    k: float
    score: float
    expected: float


def first_rating(*, is_person: bool = False, is_pinned: bool = False) -> Rating:
    if is_pinned:
        return Rating(variance=0.0, unanchored=0.0, is_pinned=True)
    return Rating(is_person=is_person)


def expected_score(lead: float) -> float:
    return 1 / (1 + math.exp(-lead * _PER_POINT))


def at_version(rating: Rating, version: str | None, now_ms: int) -> Rating:
    """A new version keeps the number and loses the certainty. One that comes too soon waits."""
    if version == rating.version:
        return rating
    if rating.run == 0 or rating.is_pinned:
        return replace(rating, version=version)
    if rating.restarted_at is not None and now_ms - rating.restarted_at < DAY_MS:
        return rating
    return replace(
        rating,
        version=version,
        restarted_at=now_ms,
        run=0,
        experience=0.0,
        variance=rating.variance + _OWN_DOUBT**2,
    )


def carried_over(rating: Rating) -> Rating:
    """Into a new season. A bot is no weaker for the date, and keeps the scale where it was."""
    if not rating.is_person:
        return rating
    shift = (START - rating.value) / 2
    return replace(
        rating,
        value=rating.value + shift,
        experience=min(rating.experience, _EXPERIENCE_CARRIED),
        variance=rating.variance + shift**2,
    )


def rate(
    ratings: Mapping[int, Rating], sides: Sequence[Sequence[int]], places: Sequence[int]
) -> dict[int, Step]:
    """`sides` hold keys of `ratings`, one for each seat. A key may fill several seats."""
    strengths = [sum(ratings[key].value for key in side) / len(side) for side in sides]
    duels = []
    for a, b in combinations(range(len(sides)), 2):
        shares = {
            key: (sides[a].count(key) - sides[b].count(key)) / len(sides[a]) for key in ratings
        }
        lead = strengths[a] - strengths[b]
        doubt = math.hypot(*(share * ratings[key].deviation for key, share in shares.items()))
        # Ratings start level and lag behind the truth, so a match is often more lopsided than it
        # looks, and teaches less. Without this, ratings far from the pinned bot's settle too soon.
        lopsided = expected_score(abs(lead) + doubt)
        score = 0.5 if places[a] == places[b] else float(places[a] < places[b])
        duels.append(_Duel(shares, score, expected_score(lead), lopsided * (1 - lopsided)))
    return {key: _step(key, ratings, duels) for key in ratings}


class _Duel(Struct, frozen=True):
    """Two sides of a match, as the first sees it."""

    shares: dict[int, float]
    """How much a point of each player's rating adds to the first side's lead."""
    score: float
    expected: float
    telling: float
    """At most 1/4, for a match that is known to be even."""


def _step(key: int, ratings: Mapping[int, Rating], duels: Sequence[_Duel]) -> Step:
    rating = ratings[key]
    own = [duel for duel in duels if duel.shares[key]]
    if not own:
        # It sat on both sides alike, so the match says nothing of it.
        return Step(replace(rating, run=rating.run + 1), rating.k, 0.5, 0.5)
    k, part = rating.k, 1 / len(own)
    score = expected = taught = luck = 0.0
    # The new error is a blend of everybody's old ones, plus this match's luck.
    blend = {other: float(other == key) for other in ratings}
    for duel in own:
        is_first = duel.shares[key] > 0
        spread = duel.expected * (1 - duel.expected)
        score += part * (duel.score if is_first else 1 - duel.score)
        expected += part * (duel.expected if is_first else 1 - duel.expected)
        taught += part * 4 * duel.telling * abs(duel.shares[key])
        luck += (k * part) ** 2 * spread * (_LUCK_OF_THREE if len(own) > 1 else 1)
        pull = k * part * _PER_POINT * duel.telling
        for other, share in duel.shares.items():
            blend[other] -= pull * (share if is_first else -share)
    after = replace(
        rating,
        value=rating.value + k * (score - expected),
        experience=rating.experience + taught,
        variance=luck + sum(share**2 * ratings[o].variance for o, share in blend.items()),
        unanchored=sum(share * ratings[o].unanchored for o, share in blend.items()),
        run=rating.run + 1,
    )
    return Step(after, k, score, expected)
