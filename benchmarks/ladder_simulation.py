"""Whether a ladder finds strengths that are known: python benchmarks/ladder_simulation.py

Results are drawn by the Elo formula; pairing and rating are the server's own code.
"""

import argparse
from random import Random
from statistics import correlation, fmean

from msgspec import Struct
from msgspec.structs import replace

from arena.competition.matchmaking import Candidate, pair_bots
from arena.competition.ratings import START, expected_score, first_rating, rate
from arena.games import get_variant

SPREAD = 600
PINS = {"weakest": 0.0, "a quarter up": 0.25, "middle": 0.5, "strongest": 1.0}


class Findings(Struct):
    spearman: float
    covered: list[bool]
    """For each bot but the pinned one, whether its interval holds its strength."""
    error: float
    margin: float
    pinned_matches: int


def simulate(
    seed: int, pin: float, bots: int = 50, matches: int = 1000, *, cap_pinned: bool = False
) -> Findings:
    """All begin together. `pin` is where the pinned bot lies in the range, from 0 to 1."""
    rng, variant = Random(seed), get_variant("truco-2p-15")
    pinned = round(pin * (bots - 1))
    truth = [START + (key - pinned) * SPREAD / (bots - 1) for key in range(bots)]
    ladder = [
        Candidate(key, None if key == pinned else key, first_rating(is_pinned=key == pinned))
        for key in range(bots)
    ]
    playing = dict(enumerate(ladder))
    while lineup := pair_bots(variant, list(playing.values()), (), rng):
        a, b = lineup
        places = (1, 2) if rng.random() < expected_score(truth[a.key] - truth[b.key]) else (2, 1)
        steps = rate({a.key: a.rating, b.key: b.rating}, [[a.key], [b.key]], places)
        for key, step in steps.items():
            playing[key] = ladder[key] = replace(ladder[key], rating=step.after)
            if step.after.run >= matches and (cap_pinned or key != pinned):
                del playing[key]
    ratings = [bot.rating for bot in ladder]
    free = [(r, abs(r.value - t)) for r, t in zip(ratings, truth, strict=True) if not r.is_pinned]
    order = sorted(range(bots), key=lambda key: ratings[key].value)
    return Findings(
        spearman=correlation(order, range(bots)),
        covered=[error <= rating.margin for rating, error in free],
        error=fmean(error for _, error in free),
        margin=fmean(rating.margin for rating, _ in free),
        pinned_matches=ratings[pinned].run,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=10, help="for each place of the pinned bot")
    parser.add_argument("--matches", type=int, default=1000)
    parser.add_argument("--cap-pinned", action="store_true", help="it too stops at --matches")
    given = parser.parse_args()
    print("| Pinned bot | Least Spearman | Covered | Mean error | Mean interval | Its matches |")
    print("|---|---|---|---|---|---|")
    everything: list[Findings] = []
    for name, pin in PINS.items():
        first = given.first_seed + len(everything)
        runs = [
            simulate(seed, pin, matches=given.matches, cap_pinned=given.cap_pinned)
            for seed in range(first, first + given.seeds)
        ]
        everything += runs
        report(name, runs)
    report("pooled", everything)


def report(name: str, runs: list[Findings]) -> None:
    covered = fmean(each for run in runs for each in run.covered)
    print(
        f"| {name} | {min(run.spearman for run in runs):.3f} | {covered:.1%}"
        f" | {fmean(run.error for run in runs):.0f} | ±{fmean(run.margin for run in runs):.0f}"
        f" | {fmean(run.pinned_matches for run in runs):,.0f} |",
        flush=True,
    )


if __name__ == "__main__":
    main()
