"""Names for the seats and sides of a match that a reader can tell apart."""

from collections.abc import Sequence

from msgspec import Struct

from arena.referee.records import Record
from arena.service.browsing_matches import MatchSummary
from arena.site.i18n import _, pgettext
from arena.store.players import HOUSE

# Trees of the pampas. "easy (2) takes the trick" is no way to talk at a table.
_COMPUTER_NAMES = ("Aromo", "Ceibo", "Tala", "Ombú")


class Names(Struct, frozen=True):
    seats: tuple[str, ...]
    sides: tuple[str, ...]
    reader: int | None = None
    """The seat that sentences speak to."""

    def about(self, seat: int, by_name: str, to_reader: str) -> str:
        """Whichever wording of a sentence about a seat suits the reader."""
        return to_reader if seat == self.reader else by_name


def names_for(players: Sequence[str]) -> Names:
    """From the players' names by seat. One that fills several seats is numbered in each."""
    seats = _numbered(players)
    if len(players) < 4:
        return Names(seats, seats)
    sides = [_pair(players[side], players[side + 2]) for side in (0, 1)]
    if sides[0] == sides[1]:
        sides = [_pair(seats[side], seats[side + 2]) for side in (0, 1)]
    return Names(seats, tuple(sides))


def table_names(players: Sequence[str], houses: Sequence[bool], *, among_people: bool) -> Names:
    """Among people, the computer's seats go by nicknames."""
    seats = enumerate(zip(players, houses, strict=True))
    return names_for(
        [_COMPUTER_NAMES[s] if among_people and is_house else name for s, (name, is_house) in seats]
    )


def names_in(match: Record | MatchSummary) -> Names:
    """What the seats of a stored match were called at its table."""
    if isinstance(match, Record):
        players, seats = match.seats, [(player.id, player.kind) for player in match.players]
    else:
        players = [seat.name for seat in match.seats]
        seats = [(seat.player_id, seat.kind) for seat in match.seats]
    return table_names(
        players,
        [player_id.startswith(HOUSE) for player_id, _kind in seats],
        among_people=any(kind == "person" for _id, kind in seats),
    )


def addressed_to(names: Names, seat: int | None) -> Names:
    """For sentences that a seated player reads, who may not even know their guest's name."""
    if seat is None:
        return names
    sides = list(names.sides)
    if len(names.seats) == 4:
        partner = names.seats[(seat + 2) % 4]
        sides[seat % 2] = pgettext("points go to", "you & %(partner)s", partner=partner)
    else:
        sides[seat] = pgettext("points go to", "you")
    return Names(names.seats, tuple(sides), seat)


def _pair(one: str, other: str) -> str:
    return one if one == other else _("%(one)s & %(other)s", one=one, other=other)


def _numbered(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        name if names.count(name) == 1 else f"{name} ({names[: seat + 1].count(name)})"
        for seat, name in enumerate(names)
    )
