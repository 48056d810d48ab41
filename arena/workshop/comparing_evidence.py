"""How sure a run of mirrored sets makes us that one bot is better, however often we look.

This is a betting confidence sequence. For each win rate that might be the true one, a purse of 1 is
split among gamblers who bet, set after set, that A will score above it, or below it. If that rate
is true the bets are fair, and by Ville's inequality the purse ever reaches 20 with a chance of at
most 5%. The interval is the rates whose purse is still under 20.

The bets are on the score less some of its luck, which has the same mean and less noise. How much
to take off is learnt from earlier sets alone, so it cannot tilt a bet. Luck has no tight bound, and
a bold gambler is forgiven the rare loss that would be its ruin: benchmarks/comparing.py checks that
the 5% survives this.
"""

from collections import Counter
from math import exp, inf, log, log10, sqrt

ALPHA = 0.05

# The share of their money that each gambler stakes. The bold find a wide gap soon, and the timid
# a narrow one at all.
_STAKES = (0.95, 0.7, 0.5, 0.35, 0.25, 0.18, 0.12, 0.08, 0.05, 0.03)
_LEAST_PAYOFF = 0.05
# With all its luck taken off, a score seldom strays further than this from its mean.
_STRAY = 0.5
# As much squared luck as a few sets have, in favour of taking it all off.
_PRIOR = 0.05


class Evidence:
    """A's scores so far: its share of the wins in each set, from 0 to 1, with that set's luck."""

    def __init__(self) -> None:
        self.sets = 0
        self._scores: Counter[tuple[float, float]] = Counter()
        """Each less its luck, with the share of its luck that was taken off."""
        self._purses_at_even = [1.0] * (2 * len(_STAKES))
        self._won = self._luck = self._luck_squared = self._won_by_luck = 0.0

    def add(self, score: float, luck: float = 0.0) -> None:
        share = self._share_of_luck()
        adjusted = round(score - share * luck, 3)
        self.sets += 1
        self._scores[adjusted, share] += 1
        self._won += score
        self._luck += luck
        self._luck_squared += luck * luck
        self._won_by_luck += score * luck
        if adjusted != 0.5:
            purses = zip(self._purses_at_even, _payoffs(adjusted, share, 0.5), strict=True)
            self._purses_at_even = [purse * payoff for purse, payoff in purses]

    def _share_of_luck(self) -> float:
        """The slope of scores on luck. Between unequal bots the cards decide less."""
        together = self._won_by_luck - self._won * self._luck / max(self.sets, 1)
        return round(min(max((together + _PRIOR) / (self._luck_squared + _PRIOR), 0), 1), 1)

    @property
    def differ(self) -> bool:
        """Whether an even win rate is ruled out."""
        return sum(self._purses_at_even) * ALPHA >= len(self._purses_at_even)

    @property
    def win_rate(self) -> float:
        total = sum(score * count for (score, _), count in self._scores.items())
        return min(max(total / self.sets, 0.0), 1.0) if self.sets else 0.5

    def interval(self) -> tuple[float, float]:
        return self._edge(0.0), self._edge(1.0)

    def _edge(self, outside: float) -> float:
        # The purse is about 1 at the observed rate and grows away from it, so halving finds it.
        inside = self.win_rate
        for _ in range(30):
            middle = (inside + outside) / 2
            if 0 < middle < 1 and self.rules_out(middle):
                outside = middle
            else:
                inside = middle
        return outside

    def rules_out(self, rate: float) -> bool:
        logs = [0.0] * len(self._purses_at_even)
        for (score, share), count in self._scores.items():
            payoffs = _payoffs(score, share, rate)
            logs = [total + count * log(p) for total, p in zip(logs, payoffs, strict=True)]
        # Capped so as not to overflow; one such purse is enough alone.
        return sum(exp(min(total, 50)) for total in logs) * ALPHA >= len(logs)


def _payoffs(score: float, share: float, rate: float) -> list[float]:
    stray = share * _STRAY
    gains = ((score - rate) / max(rate, stray), (rate - score) / max(1 - rate, stray))
    return [max(1 + stake * gain, _LEAST_PAYOFF) for gain in gains for stake in _STAKES]


def elo_difference(win_rate: float, sides: int = 2) -> float:
    """The lead in rating that this win rate implies. It is infinite at 0 and 1."""
    if not 0 < win_rate < 1:
        return inf if win_rate >= 1 else -inf
    if sides == 2:
        return 400 * log10(win_rate / (1 - win_rate))
    # A bot r times as strong wins r/(r+2) alone against two, and 2r/(2r+1) as two against one.
    # The win rate is the mean of those, which makes a quadratic in r.
    a, b, c = 4 - 4 * win_rate, 5 - 10 * win_rate, -4 * win_rate
    return 400 * log10((-b + sqrt(b * b - 4 * a * c)) / (2 * a))
