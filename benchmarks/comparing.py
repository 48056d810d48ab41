"""Simulations of `arena compare`, with real matches behind them. All of it is seeded.

python benchmarks/comparing.py equal        how often two equal bots are called different
python benchmarks/comparing.py equal-long   the same over full-length runs, of resampled matches
python benchmarks/comparing.py mirroring    how many matches mirrored deals save
"""

import asyncio
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from math import sqrt
from random import Random
from statistics import correlation, fmean

from arena import shipped
from arena.games import get_variant
from arena.referee.loop import run_match
from arena.referee.match import Match, Player
from arena.referee.ports import BotSeat, SystemClock, UnkeptLog
from arena.sdk import Bot, Choice, Turn
from arena.sdk.loading import load_file, load_house_bot
from arena.seats.house import InstantBot
from arena.workshop.comparing_evidence import Evidence
from arena.workshop.comparing_sets import Contest, play_set
from arena.workshop.local_play import local_matches

RUNS = 2000
REAL_RUN_SETS = 50
FULL_RUN_SETS = 5000
EASY = load_house_bot("easy")


def sloppy(share: float, seed: str) -> Bot:
    """`easy`, but for a share of random moves. Its dice are its own, so no mirror cancels them."""
    rng = Random(seed)

    def decide(turn: Turn) -> Choice:
        return rng.choice(turn.legal_actions) if rng.random() < share else EASY.decide(turn)

    return Bot(decide)


def real_scores(variant: str, a: Bot, b: Bot, seed: str) -> Iterator[float]:
    contest = Contest(variant, ("a", "b"), ("A", "B"), seed, 0, 60, 60)
    bots, descriptions = [InstantBot(a), InstantBot(b)], [a.description, b.description]
    with asyncio.Runner() as runner:
        for number in count():
            yield runner.run(play_set(contest, number, bots, descriptions)).score


def sets_to_decide(scores: Iterable[float]) -> int | None:
    evidence = Evidence()
    for score in scores:
        evidence.add(score)
        if evidence.differ:
            return evidence.sets
    return None


def equal() -> None:
    scores = real_scores("truco-2p-15", sloppy(1, "a"), sloppy(1, "b"), "runs")
    called = sum(sets_to_decide(islice(scores, REAL_RUN_SETS)) is not None for _ in range(RUNS))
    print(f"truco-2p-15, all matches real, up to {2 * REAL_RUN_SETS} a run: {called} of {RUNS}")


def equal_long() -> None:
    for variant, sets, per_set in (("truco-2p-15", 2000, 2), ("tute-3p-3", 200, 6)):
        pool = list(islice(real_scores(variant, sloppy(0.2, "a"), sloppy(0.2, "b"), "pool"), sets))
        # The bots are equal, so each result is as likely with their names exchanged.
        pool += [1 - score for score in pool]
        rng, most = Random(variant), 2 * FULL_RUN_SETS // per_set
        called = sum(sets_to_decide(rng.choices(pool, k=most)) is not None for _ in range(RUNS))
        print(
            f"{variant}, drawn from {sets * per_set} real matches, "
            f"up to {2 * FULL_RUN_SETS} a run: {called} of {RUNS}"
        )


async def real_legs(variant: str, a: Bot, b: Bot, sets: int) -> list[tuple[int, int]]:
    """Whether A won each of a deal's two matches, which a set's score does not keep apart."""
    legs = []
    for dealt in local_matches(get_variant(variant), [Player(id="", name="")] * 2, sets, "legs"):
        winners = []
        for bots in ((a, b), (b, a)):
            match = Match(dealt.id, dealt.variant, dealt.seed, dealt.players)
            seats = [BotSeat(InstantBot(bot), 60) for bot in bots]
            await run_match(match, seats, UnkeptLog(), SystemClock())
            winners.append(match.state.winner)
        legs.append((int(winners[0] == 0), int(winners[1] == 1)))
    return legs


def mean_matches(legs: Sequence[tuple[int, int]], mirrored: bool) -> float:
    """Unmirrored, the bots still change seats, but the second match has other deals."""
    rng = Random(1)

    def scores() -> Iterator[float]:
        while True:
            first = rng.choice(legs)
            yield (first[0] + (first if mirrored else rng.choice(legs))[1]) / 2

    return 2 * fmean(
        sets_to_decide(islice(scores(), FULL_RUN_SETS)) or FULL_RUN_SETS for _ in range(400)
    )


def mirroring() -> None:
    starter = load_file(shipped.STARTERS / "python" / "bot.py")
    for variant, sets in (("truco-2p-15", 3000), ("tute-2p-3", 1500)):
        for name, rival in (("easy, 10% random", sloppy(0.1, "b")), ("the starter", starter)):
            legs = asyncio.run(real_legs(variant, EASY, rival, sets))
            # Mirroring multiplies a set's variance by one plus the correlation of its matches.
            saved = -correlation(*zip(*legs, strict=True))
            print(
                f"{variant}, easy against {name}, {2 * sets} real matches: "
                f"wins {fmean(map(fmean, legs)):.1%}; "
                f"variance cut by {saved:.0%} ± {1.96 / sqrt(sets):.0%}; matches to a verdict "
                f"{mean_matches(legs, True):.0f} mirrored, {mean_matches(legs, False):.0f} not"
            )


if __name__ == "__main__":
    simulations = {"equal": equal, "equal-long": equal_long, "mirroring": mirroring}
    if len(sys.argv) != 2 or sys.argv[1] not in simulations:
        sys.exit(__doc__)
    simulations[sys.argv[1]]()
