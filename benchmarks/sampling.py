"""What `sample_state` costs, over the turns of random play: python benchmarks/sampling.py"""

from random import Random
from statistics import fmean
from time import process_time

from arena.games import new_match, sample_state

VARIANTS = ("truco-2p-15", "truco-4p-15-flor", "tute-2p-3", "tute-3p-3", "tute-4p-3")
TURNS = 400
SAMPLES = 50


def measure(variant: str) -> None:
    rng, state = Random(1), new_match(variant)
    first, later = [], []
    while len(first) < TURNS:
        if state.winner is not None:
            state = new_match(variant)
        if state.to_act is None:
            state.deal(state.shuffled_deal(rng))
            continue
        view, began = state.view(state.to_act), process_time()
        sample_state(view, rng)
        prepared = process_time()
        for _ in range(SAMPLES):
            sample_state(view, rng)
        first.append(prepared - began)
        later.append((process_time() - prepared) / SAMPLES)
        state.apply(rng.choice([action for action in view.legal_actions if action != "mazo"]))
    print(
        f"{variant:18} first sample of a view {fmean(first) * 1e3:.1f} ms "
        f"(worst {max(first) * 1e3:.0f}), each further one {fmean(later) * 1e6:.0f} µs "
        f"(worst view {max(later) * 1e6:.0f})"
    )


if __name__ == "__main__":
    for name in VARIANTS:
        measure(name)
