"""Random play through the public rules API, against OpenSpiel's `oh_hell` from Python.

uv run --group peers python benchmarks/rules.py [VARIANT...]

Dealing is timed on both sides, but only players' actions are counted.
"""

import sys
from functools import partial
from random import Random
from statistics import harmonic_mean
from time import process_time

from measuring import RUNS, hardware, interleaved, median_ratio, report, spread

from arena.games import get_variant, new_match

try:
    import pyspiel
except ImportError:
    sys.exit("OpenSpiel is not installed: run this with `uv run --group peers`.")

VARIANTS = ("truco-2p-15", "truco-4p-30-flor", "tute-2p-3", "tute-3p-3", "tute-4p-3")
TARGETS = {"truco": 0.7, "tute": 1.3}
# A run is many short turns of each side, so that they meet the same spells of a shared machine.
TURNS, ACTIONS = 20, 10_000


def arena_rate(variant: str) -> float:
    rng, actions, began = Random(1), 0, process_time()
    while actions < ACTIONS:
        state = new_match(variant)
        while state.winner is None:
            if state.to_act is None:
                state.deal(state.shuffled_deal(rng))
            else:
                state.apply(rng.choice(state.legal_actions()))
                actions += 1
    return actions / (process_time() - began)


def oh_hell_rate() -> float:
    game = pyspiel.load_game("oh_hell")
    rng, actions, began = Random(1), 0, process_time()
    while actions < ACTIONS:
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                # Its outcomes are equally likely, so OpenSpiel is spared a weighted draw.
                state.apply_action(rng.choice(state.chance_outcomes())[0])
            else:
                state.apply_action(rng.choice(state.legal_actions()))
                actions += 1
    return actions / (process_time() - began)


def main(variants: list[str]) -> bool:
    targets = {name: TARGETS[get_variant(name).game] for name in variants}
    print(hardware())
    measures = {"oh_hell": oh_hell_rate, **{name: partial(arena_rate, name) for name in variants}}
    rates = {
        name: [harmonic_mean(turns[at : at + TURNS]) for at in range(0, len(turns), TURNS)]
        for name, turns in interleaved(measures, RUNS * TURNS).items()
    }
    for name, figures in rates.items():
        print(f"{name}: {spread(figures)} actions/s")
    met = [
        report(
            f"{name} against oh_hell",
            median_ratio(rates[name], rates["oh_hell"]),
            "×",
            at_least=target,
        )
        for name, target in targets.items()
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:] or list(VARIANTS)) else 1)
