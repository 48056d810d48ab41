"""Which of a table's entrants are clearly ahead of which."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from arena.competition.intervals import Z_95, Sample

_ROWS_AT_ONCE = 128


def clear_leads(
    samples: Sequence[Sample], shared: Mapping[tuple[int, int], float], z: float = Z_95
) -> NDArray[np.bool_]:
    """At [one, other], whether the interval for the lead of one lies wholly above zero.

    The interval is Newcombe's, built from each one's own, less half a match on each side for
    continuity. `shared` is the part of their matches that two played together. There one's luck is
    the other's misfortune, so these count as perfectly anticorrelated (which is cautious at tables
    of three). For two who have only met each other, plain results come close to the sign test: 6-0
    and 61-39 are clear, 5-0 and 60-40 are not.
    """
    means = np.array([sample.mean or 0.0 for sample in samples])
    lows, highs = np.array([sample.interval(z) for sample in samples]).reshape(-1, 2).T
    down, up = means - lows, highs - means
    slack = np.array([0.5 / sample.count if sample.count else np.inf for sample in samples])
    least, most = means - slack, means + slack
    leads = np.empty((len(samples), len(samples)), dtype=np.bool_)
    for start in range(0, len(samples), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        leads[rows] = least[rows, None] - most > np.sqrt(down[rows, None] ** 2 + up**2)
    if shared:
        one, other = np.array(list(shared)).T
        together = 2 * np.array(list(shared.values())) * down[one] * up[other]
        margins = np.sqrt(down[one] ** 2 + up[other] ** 2 + together)
        leads[one, other] = least[one] - most[other] > margins
    return leads
