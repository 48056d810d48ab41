"""A network that plays like `normal`, which is itself too slow to train against."""

from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np

from arena.games import TrucoView, new_match
from arena_bots.truco import normal, one_note
from arena_bots.truco import table as t
from arena_bots.truco.features import MAX_MARKS, mark_view
from arena_bots.truco.policy import Policy
from arena_bots.truco.reading import moves_of, table_of
from arena_bots.truco.table import MOVES, Floats, Table
from arena_bots.truco.training import hands, scores
from arena_bots.truco.training.compiling import compiled
from arena_bots.truco.training.network import Network, Sitting
from arena_bots.truco.training.trainer import ACTOR_SIZES

_VARIANTS = ("15", "15", "15", "15", "15", "15-flor", "30")
_WHIMS = 0.3
_BATCH, _ROUNDS, _RATE = 1024, 5, 0.005


def _examples(kind: str, rng: Random) -> Iterator[Table]:
    """Tables, each followed by `normal`'s move and its temper.

    One side has whims, so that odd lines come up.
    """
    while True:
        state, whimsical = new_match(f"truco-{kind}-{rng.choice(_VARIANTS)}"), rng.randrange(2)
        temper = rng.choice((-1, 0, 0, 1))
        luck = one_note.Eager() if temper > 0 else rng
        while state.winner is None:
            if (seat := state.to_act) is None:
                state.deal(state.shuffled_deal(rng))
                continue
            view = state.view(seat)
            assert isinstance(view, TrucoView)
            action, moves = normal.choose(view, luck, bluffs=temper >= 0), moves_of(view)
            yield np.append(table_of(view), (moves[action], temper)).astype(np.int8)
            if seat % 2 == whimsical and rng.random() < _WHIMS:
                tame = [a for a in moves if a not in ("mazo", "falta-envido")]
                action = rng.choice(tame if rng.random() < 0.8 else view.legal_actions)
            state.apply(action)


@compiled
def _mark(examples: Table, marks: Floats) -> None:
    for at in range(len(examples)):
        mark_view(examples[at], marks[at])
        hands.mark_temper(examples[at, t.WIDTH + 1], marks[at])


@compiled
def _slopes(examples: Table, outputs: Floats, slopes: Floats) -> None:
    for at in range(len(examples)):
        moves, move = t.sensible_moves(examples[at]), examples[at, t.WIDTH]
        hands.weigh(outputs[at], moves, 0.0, outputs[at])
        for other in range(MOVES):
            slopes[at, other] = (int(other == move) - outputs[at, other]) * (moves >> move & 1)


def imitation(kind: str, moves: int, seed: int) -> Policy:
    """Learnt from so many of `normal`'s moves, with `kind` either `2p` or `4p`."""
    examples = np.array([*islice(_examples(kind, Random(f"imitating {seed}")), moves)])
    rng = np.random.default_rng(seed)
    network = Network((hands.input_counts(kind)[0], *ACTOR_SIZES), rng)
    sitting = Sitting(network.weights, _BATCH, rng)
    marks = np.zeros((_BATCH, MAX_MARKS, 2), np.float32)
    slopes = np.zeros((_BATCH, ACTOR_SIZES[-1]), np.float32)
    order = np.concatenate([rng.permutation(moves) for _ in range(_ROUNDS)])
    for start in range(0, len(order), _BATCH):
        batch = examples[order[start : start + _BATCH]].astype(np.int64)
        _mark(batch, marks)
        _slopes(batch, sitting.forward(marks, np.arange(len(batch))), slopes)
        done = start / len(order)
        network.climb([sitting.gradient(marks, slopes)], _RATE * min(1 - done, 20 * done))
    chances = np.stack([scores.guessed_chances()] * 2)
    return {**network.weights, "chances": chances, "worths": scores.point_worths()}
