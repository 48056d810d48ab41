"""What the seats and sides of a match are called: the same at the table, in lists and in replays.

An entrant goes by its name in the standings. Where the computer only fills a seat among people, it
goes by a nickname. Namesakes get their own numbers.
"""

from collections.abc import Iterable, Mapping, Sequence

from arena.core.namesakes import told_apart
from arena.games.contract import sides_among
from arena.matches.browsing import MatchSummary, SeatSummary
from arena.matches.feeds import MatchFeed
from arena.site.i18n import _, pgettext
from arena.site.names import Names
from arena.site.wording import shown_name
from arena.store.players import HOUSE

# Trees of the pampas. "Easy (2) takes the trick" is no way to talk at a table.
_COMPUTER_NAMES = ("Aromo", "Ceibo", "Tala", "Ombú", "Sauce", "Molle")


def names_in(match: MatchSummary) -> Names:
    return names_in_list([match])[0]


def names_in_list(matches: Sequence[MatchSummary]) -> list[Names]:
    """Namesakes are told apart even where they are in different matches."""
    labels = _labels(seat for match in matches for seat in match.seats)
    return [_names(match.seats, labels, match.is_friendly) for match in matches]


def names_at(feed: MatchFeed) -> Names:
    return _names(feed.seats, _labels(feed.seats), feed.is_friendly)


def names_for(players: Sequence[str], entrants: Sequence[str | None] = ()) -> Names:
    """From the players' names by seat and, by side, those of entrants that have their own."""
    entrants = entrants or [None] * sides_among(len(players))
    count = len(entrants)
    teams = [list(dict.fromkeys(players[side::count])) for side in range(count)]
    sides = _lettered([own or _joined(team) for own, team in zip(entrants, teams, strict=True)])
    seats = [
        sides[seat % count] if len(teams[seat % count]) == 1 else name
        for seat, name in enumerate(players)
    ]
    return Names(_numbered(seats), sides)


def computer_level(match: MatchSummary) -> str | None:
    """The level behind a match's nicknames, if it has any."""
    nicknamed = _nicknamed(match.seats, match.is_friendly)
    return match.seats[min(nicknamed)].name if nicknamed else None


def addressed_to(names: Names, seat: int | None) -> Names:
    """For sentences that a seated player reads, who may not even know their guest's name."""
    if seat is None:
        return names
    sides = list(names.sides)
    match names.partners_of(seat):
        case []:
            sides[seat] = pgettext("points go to", "you")
        case [partner]:
            sides[seat % 2] = pgettext("points go to", "you & %(partner)s", partner=partner)
        case _:
            sides[seat % 2] = pgettext("points go to", "your trio")
    return Names(names.seats, tuple(sides), seat)


def _labels(seats: Iterable[SeatSummary]) -> dict[str, str]:
    """By player id. Bots that share a name are of different leagues, which tells them apart."""
    players = {seat.player_id: seat for seat in seats}
    people = {id: seat.name for id, seat in players.items() if seat.kind == "person"}
    return {id: shown_name(seat.name) for id, seat in players.items()} | told_apart(people)


def _nicknamed(seats: Sequence[SeatSummary], friendly: bool) -> set[int]:
    if not (friendly and any(seat.kind == "person" for seat in seats)):
        return set()
    return {s.seat for s in seats[: len(_COMPUTER_NAMES)] if s.player_id.startswith(HOUSE)}


def _names(seats: Sequence[SeatSummary], labels: Mapping[str, str], friendly: bool) -> Names:
    nicknamed = _nicknamed(seats, friendly)
    entrants = {seat.side: seat.entrant and shown_name(seat.entrant) for seat in seats}
    return names_for(
        [_COMPUTER_NAMES[s.seat] if s.seat in nicknamed else labels[s.player_id] for s in seats],
        list(entrants.values()),
    )


def _joined(team: Sequence[str]) -> str:
    if len(team) == 3:
        return _("%(one)s, %(two)s & %(three)s", one=team[0], two=team[1], three=team[2])
    return team[0] if len(team) == 1 else _("%(one)s & %(other)s", one=team[0], other=team[1])


def _lettered(sides: Sequence[str]) -> tuple[str, ...]:
    """For a bot that plays against itself."""
    return tuple(
        name if sides.count(name) == 1 else f"{name} {chr(ord('A') + side)}"
        for side, name in enumerate(sides)
    )


def _numbered(seats: Sequence[str]) -> tuple[str, ...]:
    """For a bot that fills several seats."""
    return tuple(
        name if seats.count(name) == 1 else f"{name} ({seats[: seat + 1].count(name)})"
        for seat, name in enumerate(seats)
    )
