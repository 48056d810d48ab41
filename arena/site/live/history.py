"""The finished hands of a match, as the lines of a score sheet."""

from collections.abc import Sequence

from msgspec import Struct

from arena.games import TrucoView, TuteView, View
from arena.site.wording import call_name

_TRUCO_CALLS = ("truco", "retruco", "vale-cuatro")


class HandLine(Struct, frozen=True):
    points: Sequence[int]
    """What each side made in the hand."""
    winner: int | None
    words: Sequence[str]
    """The calls that the points came from."""


def score_sheet(hands: Sequence[View]) -> list[HandLine]:
    lines = []
    for number, view in enumerate(hands):
        if isinstance(view, TuteView):
            words = ["40" if suit == view.trump else "20" for suit in view.sung]
            words += ["tute"] * ("tute" in view.actions)
            lines.append(HandLine(view.points, view.hand_winner, words))
        elif isinstance(view, TrucoView):
            start = hands[number - 1].score if number else (0, 0)
            gained = [now - then for now, then in zip(view.score, start, strict=True)]
            lines.append(HandLine(gained, view.hand_winner, _truco_words(view)))
    return lines


def _truco_words(view: TrucoView) -> list[str]:
    words = ["flor"] if view.flor_seats else list(view.envido_chain[-1:])
    words += [word for word in view.actions if word in _TRUCO_CALLS][-1:]
    words += [word for word in view.actions[-1:] if word in ("mazo", "no-quiero")]
    return [call_name(word) for word in words]
