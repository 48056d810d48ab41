"""How far a win rate can be trusted."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist

from msgspec import Struct

Z_95 = NormalDist().inv_cdf(0.975)


class Sample(Struct, frozen=True):
    """The results of some matches, each 1 or 0, or that less its luck."""

    count: float = 0
    total: float = 0
    squares: float = 0
    """The sum of the results' squares."""

    def __add__(self, other: "Sample") -> "Sample":
        return Sample(
            self.count + other.count, self.total + other.total, self.squares + other.squares
        )

    @property
    def mean(self) -> float | None:
        """Without luck it may stray outside 0 to 1. Holding it in would bias it."""
        return self.total / self.count if self.count else None

    @property
    def spread(self) -> float:
        """The sum of the squared distances from the mean."""
        return max(self.squares - self.total**2 / self.count, 0) if self.count else 0

    def interval(self, z: float = Z_95) -> tuple[float, float]:
        """Wilson's score interval, with the spread that was seen. For ones and zeros it is his.

        It is from 0 to 1 when nothing has been played, and always holds the mean.
        """
        if (mean := self.mean) is None:
            return 0.0, 1.0
        centre = (self.total + z**2 / 2) / (self.count + z**2)
        margin = z * sqrt(self.spread + z**2 / 4) / (self.count + z**2)
        return min(max(centre - margin, 0.0), mean), max(min(centre + margin, 1.0), mean)


def weighted(parts: Sequence[tuple[int, Sample]]) -> Sample:
    """A plain sample with the mean and the variance of these parts' weighted mean."""
    whole = sum(weight for weight, _ in parts)
    shares = [(weight / whole, part) for weight, part in parts]
    mean = sum(share * part.total / part.count for share, part in shares)
    count = 1 / sum(share**2 / part.count for share, part in shares)

    def variance(part: Sample) -> float:
        # One result has no spread of its own, and its distance from the mean errs on the safe side.
        return part.spread / (part.count - 1) if part.count > 1 else (part.total - mean) ** 2

    of_mean = sum(share**2 * variance(part) / part.count for share, part in shares)
    return Sample(count, mean * count, of_mean * count**2 + mean**2 * count)


def wilson_interval(won: int, played: int) -> tuple[float, float]:
    """The 95% interval of a win rate."""
    return Sample(played, won, won).interval()
