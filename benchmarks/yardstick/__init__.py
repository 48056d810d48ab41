"""The fixed rival that Tute's `hard` is measured against: `normal`'s rules with its first weights.

`normal` is fitted again whenever `hard` is trained, so figures against it cannot be compared.
"""

from functools import cache
from pathlib import Path

from arena.sdk import Turn
from arena_bots.tute import normal, weights


@cache
def _columns(players: int) -> weights.Columns:
    return weights.load(Path(__file__).with_name(f"tute-{players}p.json"))


def decide(turn: Turn) -> str:
    return normal.decide(turn, _columns(turn.view.players))
