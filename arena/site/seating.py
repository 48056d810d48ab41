"""Names for the seats and sides of a match that a reader can tell apart."""

from collections.abc import Sequence

from msgspec import Struct

from arena.site.i18n import _


class Names(Struct, frozen=True):
    seats: tuple[str, ...]
    sides: tuple[str, ...]


def names_for(players: Sequence[str]) -> Names:
    """From the players' names by seat. One that fills several seats is numbered in each."""
    seats = _numbered(players)
    if len(players) < 4:
        return Names(seats, seats)
    sides = [_pair(players[side], players[side + 2]) for side in (0, 1)]
    if sides[0] == sides[1]:
        sides = [_pair(seats[side], seats[side + 2]) for side in (0, 1)]
    return Names(seats, tuple(sides))


def _pair(one: str, other: str) -> str:
    return one if one == other else _("%(one)s & %(other)s", one=one, other=other)


def _numbered(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        name if names.count(name) == 1 else f"{name} ({names[: seat + 1].count(name)})"
        for seat, name in enumerate(names)
    )
