"""How much each of `normal`'s rules counts, in points."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec


class Weights(NamedTuple):
    # The trick.
    stake: float
    """Each point in the trick, won or lost."""
    trick: float
    to_come: float
    """Each point that the seats still to play are likely to add."""
    silencing: float
    """Each point that a rival might sing if it took the trick."""
    singing: float
    """Taking the trick with a 20 in hand."""
    face_up: float
    """Losing the twelfth trick, to draw the face-up trump."""
    going_over: float
    # Leads.
    breaking: float
    """A suit in which somebody else may still sing."""
    forcing: float
    """A suit that a rival has to trump."""
    partner_trumps: float
    exhausted: float
    """A plain suit that nobody else holds."""
    meeting_trumps: float
    """A trump, while a rival has some."""
    drawing_trumps: float
    """A trump, for each that we have more than a rival."""
    # What the card leaves of its suit.
    length: float
    length_out: float
    shortness: float
    trump_length: float
    points_left: float
    under_a_master: float
    under_a_three: float
    bare_three: float
    # Keeping the card. A master is one that no card still out of its suit can beat.
    trump: float
    trump_strength: float
    trump_points: float
    master_trump: float
    late_trump: float
    last_trump: float
    strength: float
    points: float
    exposed_points: float
    """Points in a suit that a rival may trump."""
    late_points: float
    lesser_points: float
    """Points in a card that is no master."""
    master: float
    master_points: float
    swap: float
    cante: float
    half_cante: float


Columns = Sequence[Weights]
"""For leading and for following in arrastre; with two players, then the same with a stock."""


def column_of(stock: int, played: int) -> int:
    return 2 * (stock > 0) + (played > 0)


def path_for(players: int) -> Path:
    return Path(__file__).with_name(f"weights-{players}p.json")


def load(path: Path) -> Columns:
    table = msgspec.json.decode(path.read_bytes(), type=dict[str, list[float]])
    return [*map(Weights._make, zip(*(table[rule] for rule in Weights._fields), strict=True))]


def save(columns: Columns, path: Path) -> None:
    rows = zip(Weights._fields, zip(*columns, strict=True), strict=True)
    lines = ",\n".join(f'  "{rule}": {list(row)}' for rule, row in rows)
    path.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


@cache
def shipped(players: int) -> Columns:
    return load(path_for(players))
