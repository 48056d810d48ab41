"""How far a win rate can be trusted."""

from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(won: int, played: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a win rate; from 0 to 1 when nothing has been played."""
    if played == 0:
        return 0.0, 1.0
    centre = (won + _Z**2 / 2) / (played + _Z**2)
    margin = _Z * sqrt(won * (played - won) / played + _Z**2 / 4) / (played + _Z**2)
    return (0.0 if won == 0 else centre - margin, 1.0 if won == played else centre + margin)


def clearly_ahead(
    won: int, played: int, rival_won: int, rival_played: int, *, together: int
) -> bool:
    """Whether the 95% interval for the lead in win rate over a rival lies wholly above zero.

    The interval is Newcombe's, built from the two Wilson intervals, less half a match on each
    side for continuity. In the matches that the two played `together`, one's luck is the other's
    misfortune, so these count as perfectly anticorrelated (which is cautious at tables of three).
    For two who have only met each other this comes close to the sign test: 6-0 and 61-39 are
    clear, 5-0 and 60-40 are not.
    """
    if played == 0 or rival_played == 0:
        return False
    rate, rival_rate = won / played, rival_won / rival_played
    down = rate - wilson_interval(won, played)[0]
    up = wilson_interval(rival_won, rival_played)[1] - rival_rate
    shared = together / sqrt(played * rival_played)
    margin = sqrt(down**2 + up**2 + 2 * shared * down * up)
    return rate - rival_rate > margin + 0.5 / played + 0.5 / rival_played
