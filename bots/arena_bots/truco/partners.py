"""What a seat's partners have told it with their señas."""

from arena.games import TrucoView
from arena.games.truco import signalled_strengths

NO_HELP = -1


def signalled(view: TrucoView) -> list[int]:
    """The strengths of all the cards that partners signalled and still hold."""
    return [level for seat in set(view.sena_seats) for level in signalled_strengths(view, seat)]


def help_to_come(view: TrucoView) -> int:
    """The best signalled strength among partners who are still to play to this trick."""
    waiting = [seat for seat in set(view.sena_seats) if _is_to_play(view, seat)]
    levels = (level for seat in waiting for level in signalled_strengths(view, seat))
    return max(levels, default=NO_HELP)


def _is_to_play(view: TrucoView, seat: int) -> bool:
    return (seat - view.leader) % view.players >= len(view.trick)
