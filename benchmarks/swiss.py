"""How long a Swiss round takes to pair: python benchmarks/swiss.py

Each field plays its rounds with results by chance, and the slowest round is reported. A round is
the whole step, from the results so far to the next pairings. With two matches to a fixture, level
fixtures double the number of score groups.
"""

import sys
from random import Random
from time import process_time

from measuring import hardware, report
from msgspec.structs import replace

from arena.competition.stages.progress import next_step, tables
from arena.competition.stages.stage import Stage
from arena.competition.stages.state import Draw, Pairing, Result, Seed, Side, StageState
from arena.competition.terms import Terms

TARGET_SECONDS = 5
CASES = [
    # Entrants, variant, rounds and matches per fixture.
    (200, "truco-2p-15", 8, 1),
    (2000, "truco-2p-15", 11, 1),
    (2048, "truco-2p-15", 11, 1),
    (2047, "truco-2p-15", 19, 2),
    (2048, "tute-3p-3", 11, 1),
]


def by_chance(pairing: Pairing, chance: Random) -> Result:
    winners = chance.choices(pairing.entrants, k=pairing.matches)
    sides = (Side(winners.count(each), chance.randrange(15)) for each in pairing.entrants)
    return Result(pairing, True, pairing.matches, tuple(sides))


def slowest_round(entrants: int, variant: str, rounds: int, matches: int) -> float:
    """It also prints what the last table costs, with every range of ranks."""
    stages = (Stage("swiss", rounds=rounds),)
    terms = Terms("Cup", variant, matches_per_fixture=matches, stages=stages)
    state = StageState(terms, 1, tuple(Seed(str(n), str(n)) for n in range(entrants)))
    chance, seconds = Random(entrants), []
    for _ in range(rounds):
        began = process_time()
        draw = next_step(state)
        seconds.append(process_time() - began)
        assert isinstance(draw, Draw)
        results = (by_chance(pairing, chance) for pairing in draw.pairings)
        state = replace(state, results=(*state.results, *results))
    began = process_time()
    tables(state)
    print(f"{entrants} entrants: {process_time() - began:.2f} CPU seconds for the table")
    return max(seconds)


if __name__ == "__main__":
    print(hardware())
    met = [
        report(
            "{} entrants, {}, {} rounds of {}: CPU seconds for the slowest".format(*case),
            slowest_round(*case),
            at_most=TARGET_SECONDS,
        )
        for case in CASES
    ]
    sys.exit(not all(met))
