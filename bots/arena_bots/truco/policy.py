"""The trained policy: from a table to the odds and the value of each move."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from arena.errors import ArenaError
from arena_bots.truco import table as t
from arena_bots.truco.features import MAX_MARKS, mark_view
from arena_bots.truco.table import MOVES, Floats, Table

Policy = Mapping[str, Floats]

KINDS = {"ranked": 2, "2p": 2, "4p": 4, "4p-senas": 4, "6p": 6, "duel": 2}
"""Each has a policy, for so many players. That of `6p` plays round hands with señas or without."""
_RANKED = "truco-2p-15"
LAYERS = ("inputs", "middle", "middle_bias", "outputs", "outputs_bias")
RAREST = 0.001
"""Training keeps every move a little alive. One this rare beside the favourite is not played.

It is low because bluffs are spread thinly over many hands, and a rival who meets too few can fold.
"""


def policy_path(kind: str, folder: Path = Path(__file__).parent) -> Path:
    return folder / f"policy-{kind}.npz"


def kind_of(variant: str, table: Table) -> str:
    """Which of the `KINDS` of hand this is."""
    if variant == _RANKED:
        return "ranked"
    if table[t.IS_DUEL]:
        return "duel"
    players = table[t.PLAYERS]
    return "4p-senas" if players == 4 and table[t.WITH_SENAS] else f"{players}p"


def save_policy(policy: Policy, path: Path) -> None:
    with path.open("wb") as file:
        small = {n: a.astype(np.float16) if n in LAYERS else a for n, a in policy.items()}
        np.savez_compressed(file, allow_pickle=False, **small)


@cache
def load_policy(path: Path) -> Policy:
    try:
        with np.load(path) as arrays:
            names = (*LAYERS, "chances", "worths")
            return {name: arrays[name].astype(np.float32) for name in names}
    except (OSError, ValueError, TypeError, KeyError, EOFError, BadZipFile) as error:
        raise ArenaError(f"{path} is not a policy file") from error


def judge(policy: Policy, table: Table) -> tuple[Floats, Floats]:
    """Each move's logit, and the chance of winning the match after it against an equal."""
    marks = np.zeros((MAX_MARKS, 2), np.float32)
    mark_view(table, marks)
    inputs, weights = marks[1 : int(marks[0, 0]) + 1].T
    first = np.maximum(weights @ policy["inputs"][inputs.astype(int)], 0)
    second = np.maximum(first @ policy["middle"] + policy["middle_bias"], 0)
    outputs = second @ policy["outputs"] + policy["outputs_bias"]
    needs = (table[t.NEED], table[t.NEED + 1])
    chance = policy["chances"][table[t.WITH_FLOR]][needs]
    chance = 1 - chance if table[t.TO_ACT] % 2 else chance
    return outputs[:MOVES], np.clip(chance + policy["worths"][needs] * outputs[MOVES:], 0, 1)
