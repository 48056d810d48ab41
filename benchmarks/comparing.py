"""Simulations of `arena compare`, with real matches behind them. All of it is seeded.

python benchmarks/comparing.py equal        how often two equal bots are called different
python benchmarks/comparing.py equal-long   the same over full-length runs, of resampled matches
python benchmarks/comparing.py mirroring    how many matches luck and mirrored deals save
python benchmarks/comparing.py unequal      how often the interval misses a true win rate
"""

import asyncio
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from random import Random
from statistics import fmean, pvariance

from arena.games import get_variant
from arena.referee.loop import run_match
from arena.referee.luck import match_luck
from arena.referee.match import Match, Player
from arena.referee.ports import BotSeat, SystemClock, UnkeptLog
from arena.sdk import Bot, Choice, Turn
from arena.sdk.loading import load_house_bot
from arena.seats.house import InstantBot
from arena.workshop.comparing_evidence import Evidence
from arena.workshop.comparing_sets import Contest, play_set
from arena.workshop.local_play import local_matches

Score = tuple[float, float]
"""A result, and its luck."""

RUNS = 400
REAL_RUN_SETS = 50
FULL_RUN_SETS = 5000
WAYS = {
    "neither": (False, False),
    "mirrored": (True, False),
    "less luck": (False, True),
    "both": (True, True),
}
EASY = load_house_bot("easy")


def sloppy(share: float, seed: str) -> Bot:
    """`easy`, but for a share of random moves. Its dice are its own, so no mirror cancels them."""
    rng = Random(seed)

    def decide(turn: Turn) -> Choice:
        return rng.choice(turn.legal_actions) if rng.random() < share else EASY.decide(turn)

    return Bot(decide)


def real_scores(variant: str, a: Bot, b: Bot, seed: str) -> Iterator[Score]:
    contest = Contest(variant, ("a", "b"), ("A", "B"), seed, 0, 60, 60)
    bots, descriptions = [InstantBot(a), InstantBot(b)], [a.description, b.description]
    with asyncio.Runner() as runner:
        for number in count():
            result = runner.run(play_set(contest, number, bots, descriptions))
            yield result.score, result.luck


def until_decided(scores: Iterable[Score]) -> Evidence:
    evidence = Evidence()
    for score in scores:
        evidence.add(*score)
        if evidence.differ:
            break
    return evidence


def equal() -> None:
    scores = real_scores("truco-2p-15", sloppy(1, "a"), sloppy(1, "b"), "runs")
    called = sum(until_decided(islice(scores, REAL_RUN_SETS)).differ for _ in range(RUNS))
    print(f"truco-2p-15, all matches real, up to {2 * REAL_RUN_SETS} a run: {called} of {RUNS}")


def equal_long() -> None:
    for variant, sets, per_set in (("truco-2p-15", 2000, 2), ("tute-3p-3", 200, 6)):
        pool = list(islice(real_scores(variant, sloppy(0.2, "a"), sloppy(0.2, "b"), "pool"), sets))
        # The bots are equal, so each result is as likely with their names exchanged.
        pool += [(1 - score, -luck) for score, luck in pool]
        rng, most = Random(variant), 2 * FULL_RUN_SETS // per_set
        called = sum(until_decided(rng.choices(pool, k=most)).differ for _ in range(RUNS))
        print(
            f"{variant}, drawn from {sets * per_set} real matches, "
            f"up to {2 * FULL_RUN_SETS} a run: {called} of {RUNS}"
        )


def unequal() -> None:
    """Scores are skewed here, and stray furthest outside 0 to 1."""
    for name, rival in (("normal", load_house_bot("normal")), ("random", sloppy(1, "b"))):
        pool = list(islice(real_scores("truco-2p-15", EASY, rival, "pool"), 400))
        rate, luck = map(fmean, zip(*pool, strict=True))
        pool = [(score, each - luck) for score, each in pool]
        rng, missed = Random(name), 0
        for _ in range(400):
            evidence, looks = Evidence(), []
            for score in rng.choices(pool, k=100):
                evidence.add(*score)
                if evidence.sets % 10 == 0:
                    looks.append(evidence.rules_out(rate))
            missed += any(looks)
        print(
            f"easy against {name}, winning {rate:.1%}: missed at any of 10 looks in {missed} of 400"
        )


async def real_legs(variant: str, a: Bot, b: Bot, sets: int) -> list[list[Score]]:
    """A's result in each of a deal's two matches, which a set's score does not keep apart."""
    legs = []
    for dealt in local_matches(get_variant(variant), [Player(id="", name="")] * 2, sets, "legs"):
        both = []
        for side, bots in enumerate(((a, b), (b, a))):
            match = Match(dealt.id, dealt.variant, dealt.seed, dealt.players)
            seats = [BotSeat(InstantBot(bot), 60) for bot in bots]
            await run_match(match, seats, UnkeptLog(), SystemClock())
            both.append((float(match.state.winner == side), match_luck(match)[side]))
        legs.append(both)
    return legs


def resampled(legs: Sequence[list[Score]], mirrored: bool, with_luck: bool) -> Iterator[Score]:
    """Unmirrored, the bots still change seats, but the second match has other deals."""
    rng = Random(1)
    while True:
        first = rng.choice(legs)
        (won, luck), (won_2, luck_2) = first[0], (first if mirrored else rng.choice(legs))[1]
        yield (won + won_2) / 2, (luck + luck_2) / 2 * with_luck


def mirroring() -> None:
    rivals = ("itself, 10% random", sloppy(0.1, "b")), ("normal", load_house_bot("normal"))
    for variant, sets in (("truco-2p-15", 500), ("tute-2p-3", 150)):
        for name, rival in rivals:
            legs = asyncio.run(real_legs(variant, EASY, rival, sets))
            rate = fmean(won for both in legs for won, _ in both)
            print(f"{variant}, easy against {name}, {2 * sets} real matches: wins {rate:.1%}")
            for way, how in WAYS.items():
                scores = resampled(legs, *how)
                variance = pvariance([won - luck for won, luck in islice(scores, 10_000)])
                runs = (until_decided(islice(scores, FULL_RUN_SETS)) for _ in range(400))
                matches = 2 * fmean(run.sets for run in runs)
                print(f"  {way}: a set's variance {variance:.3f}, {matches:.0f} to a verdict")


if __name__ == "__main__":
    simulations = {
        "equal": equal,
        "equal-long": equal_long,
        "mirroring": mirroring,
        "unequal": unequal,
    }
    if len(sys.argv) != 2 or sys.argv[1] not in simulations:
        sys.exit(__doc__)
    simulations[sys.argv[1]]()
