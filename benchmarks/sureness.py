"""How often playing until sure settles an edge wrongly, and how many matches it takes.

The league's own draws and tables run on made-up results. A match is decided by the gap in skill,
the cards and the chance of the play. Its luck is exact, and the cards' weight makes raw results
vary about 2.5 times as much as adjusted ones, which is near the least that any game's luck saves.
"""

import argparse
from collections.abc import Sequence
from statistics import fmean
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from arena.competition.intervals import Z_95
from arena.competition.stages import sureness
from arena.competition.stages.progress import next_step, tables
from arena.competition.stages.state import Draw, Pairing, Result, Seed, Side, StageState
from arena.competition.terms import terms_from
from arena.games.chances import CERTAIN

CARDS = 2.15
"""The standard deviation of the cards' part, where the play's is 1."""
_GRID = np.linspace(-12, 12, 4801)
_NORMAL = np.cumsum(np.exp(-(_GRID**2) / 2)) - np.exp(-(_GRID**2) / 2) / 2
_NORMAL /= _NORMAL[-1]
_SCALE = float(np.hypot(CARDS, 1))

HAIR = 1e-4
FIELDS: dict[str, tuple[Sequence[float], list[int], int]] = {
    "2 all but equal": ([HAIR, 0], [1], 20_000),
    "8 all but equal": ([-HAIR * n for n in range(8)], [1, 4], 20_000),
    "8, near ties at the edges": (
        [HAIR, 0, -1, -1.5, -1.5 - HAIR, -2.5, -3, -3],
        [1, 4],
        20_000,
    ),
    "8, evenly spread": ([-0.15 * n for n in range(8)], [1, 4], 100_000),
    "28, evenly spread": ([-0.1 * n for n in range(28)], [1, 7, 14], 200_000),
}
"""Skills, best first, then the places and the cap."""


def chance(margin: float | NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.interp(margin, _GRID, _NORMAL))


def play(
    pairing: Pairing, skills: Sequence[float], random: np.random.Generator, with_luck: bool
) -> Result:
    one, other = map(int, pairing.entrants)
    gap, count = skills[one] - skills[other], pairing.matches
    dealt = chance(gap + CARDS * random.standard_normal(count))
    wins = random.random(count) < dealt
    luck = (dealt - chance(gap / _SCALE)) * with_luck

    def side(won: NDArray[np.bool_], own: NDArray[np.float64]) -> Side:
        sums = (round(CERTAIN * own.sum()), round(CERTAIN * ((won - own) ** 2 - won).sum()))
        return Side(int(won.sum()), luck=sums[0], luck_squares=sums[1])

    return Result(pairing, True, count, (side(wins, luck), side(~wins, -luck)))


def league(name: str, seed: int, with_luck: bool = True) -> tuple[bool, float, int]:
    """Whether an edge was settled wrongly, the share that were settled, and the matches played."""
    skills, places, cap = FIELDS[name]
    keys = {"matches_per_fixture": 10, "sure_of": places, "extra_matches": cap}
    terms = terms_from({"name": name, "variant": "truco-2p-15", **keys})
    state = StageState(terms, 1, tuple(Seed(str(n), str(n)) for n in range(len(skills))), (), "5e")
    random = np.random.default_rng(seed)
    while isinstance(step := next_step(state), Draw):
        results = [play(pairing, skills, random, with_luck) for pairing in step.pairings]
        state = replace(state, results=(*state.results, *results))
    (table,) = tables(replace(state, is_over=True))
    order = [int(row.id) for row in table.rows]
    settled = [place for place in places if table.edges[str(order[place - 1])] == "settled"]
    is_wrong = any(max(order[:place]) >= place for place in settled)
    return is_wrong, len(settled) / len(places), sum(result.played for result in state.results)


def report(name: str, how: str, runs: int, with_luck: bool = True) -> None:
    outcomes = [league(name, seed, with_luck) for seed in range(runs)]
    wrong, settled, matches = map(fmean, zip(*outcomes, strict=True))
    print(f"{name:30} {how:26} {runs:5} {wrong:6.1%} {settled:8.0%} {matches:9,.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="leagues for each error rate")
    runs = parser.parse_args().runs
    print(f"{'Field':30} {'Rule':26} {'Runs':>5} {'Wrong':>6} {'Settled':>8} {'Matches':>9}")
    for name in list(FIELDS)[:3]:
        report(name, "as shipped", runs)
        with patch.object(sureness, "_z", lambda _: Z_95):
            report(name, "a 95% test at every look", runs // 2)
    doubts = sureness._doubts

    def everybody(state: StageState) -> dict[int, set[str]]:
        return {place: ids and set(state.staying) for place, ids in doubts(state).items()}

    for name, count in zip(list(FIELDS)[3:], (runs // 5, runs // 25), strict=True):
        report(name, "as shipped", count)
        with patch.object(sureness, "_doubts", everybody):
            report(name, "everybody plays on", count)
            report(name, "and luck is left in", count, with_luck=False)


if __name__ == "__main__":
    main()
