"""Steps a second of `arena.training.env`, against PettingZoo's and RLCard's card games.

uv run --group peers python benchmarks/training.py [VARIANT...]

On every side a step makes an observation and a mask, and takes a random action from the mask.
Resets and dealing are timed, and only players' actions are counted. PettingZoo's games are
timed both as they come and without their checking wrappers.
"""

import sys
from functools import partial
from importlib import import_module
from random import Random
from statistics import harmonic_mean, median
from time import process_time

import numpy as np
from measuring import RUNS, hardware, interleaved, median_ratio, report, spread

from arena import training

try:
    import rlcard
except ImportError:
    sys.exit("RLCard is not installed: run this with `uv run --group peers`.")

VARIANTS = ("truco-2p-15", "truco-4p-30-flor", "tute-2p-3", "tute-3p-3", "tute-4p-3")
PETTINGZOO = ("leduc_holdem_v4", "texas_holdem_v4", "texas_holdem_no_limit_v6", "hanabi_v5")
RLCARD = (
    *("blackjack", "leduc-holdem", "limit-holdem", "no-limit-holdem"),
    *("uno", "gin-rummy", "bridge", "doudizhu", "mahjong"),
)
TARGET = 3
# A run is many short turns of each side, so that they meet the same spells of a shared machine.
TURNS, SECONDS = 5, 0.04
# Training takes millions of steps, so every side's caches are given time to fill.
WARM_UP_SECONDS = 1


def pick(mask: np.ndarray, rng: Random) -> int:
    legal = mask.nonzero()[0]
    return legal.item(int(rng.random() * len(legal)))


def aec_rate(env, rng: Random, seconds: float = SECONDS) -> float:
    steps, began = 0, process_time()
    while (took := process_time() - began) < seconds:
        env.reset()
        while True:
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                break
            env.step(pick(seen["action_mask"], rng))
            steps += 1
    return steps / took


def rlcard_rate(env, rng: Random, seconds: float = SECONDS) -> float:
    steps, began = 0, process_time()
    while (took := process_time() - began) < seconds:
        seen, _ = env.reset()
        while not env.is_over():
            mask = np.zeros(env.num_actions, np.int8)
            for action in seen["legal_actions"]:
                mask[action] = 1
            seen, _ = env.step(pick(mask, rng))
            steps += 1
        env.get_payoffs()
    return steps / took


def main(variants: list[str]) -> bool:
    print(hardware())
    measures = {}
    for name in PETTINGZOO:
        env = import_module(f"pettingzoo.classic.{name}").env()
        env.reset(seed=1)
        measures[f"PettingZoo {name}"] = partial(aec_rate, env, Random(1))
        measures[f"Unwrapped {name}"] = partial(aec_rate, env.unwrapped, Random(1))
    for name in RLCARD:
        env = rlcard.make(name, {"seed": 1})
        measures[f"RLCard {name}"] = partial(rlcard_rate, env, Random(1))
    peers = list(measures)
    for name in variants:
        env = training.env(name)
        env.reset(seed=1)
        measures[name] = partial(aec_rate, env, Random(1))
    for measure in measures.values():
        measure(WARM_UP_SECONDS)
    rates = {
        name: [harmonic_mean(turns[at : at + TURNS]) for at in range(0, len(turns), TURNS)]
        for name, turns in interleaved(measures, RUNS * TURNS).items()
    }
    for name, figures in rates.items():
        print(f"{name}: {spread(figures)} steps/s")
    met = []
    for library in ("PettingZoo", "Unwrapped", "RLCard"):
        games = [peer for peer in peers if peer.startswith(library)]
        quickest = max(games, key=lambda peer: median(rates[peer]))
        for name in variants:
            ratio = median_ratio(rates[name], rates[quickest])
            met.append(report(f"{name} against {quickest}", ratio, "×", at_least=TARGET))
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:] or list(VARIANTS)) else 1)
