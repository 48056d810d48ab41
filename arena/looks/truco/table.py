"""What is particular to a Truco table: calls, counts and matchsticks."""

from functools import cache

from msgspec import Struct

from arena.games import TrucoView
from arena.games.cards import DECK_INDEX
from arena.games.truco import SON_BUENAS, duels_of
from arena.site.i18n import _
from arena.site.names import Names
from arena.site.table.layout import words_since_last_card
from arena.site.wording import call_name

_ANSWERS = {"quiero": "Quiero", "no-quiero": "No quiero", "paso": "Paso", "mazo": "Me voy al mazo"}

# Four sides of a square, then the diagonal, as (tail x, tail y, head x, head y).
_FIVE_MATCHES = ((2, 17, 2, 4), (4, 2, 17, 2), (19, 4, 19, 17), (17, 19, 4, 19), (6, 15, 15, 6))
_BOX_WIDTH = 26
_BUENAS_GAP = 8


class Matchsticks(Struct, frozen=True):
    """SVG paths for a score in boxes of five. A head is a dot: a line of no length."""

    width: int
    unlit: str
    sticks: str
    heads: str


@cache
def matchsticks(score: int, target: int) -> Matchsticks:
    lines, heads = [], []
    for point in range(target):
        left = point // 5 * _BOX_WIDTH + point // 15 * _BUENAS_GAP
        tail_x, tail_y, head_x, head_y = _FIVE_MATCHES[point % 5]
        lines.append(f"M{left + tail_x} {tail_y}L{left + head_x} {head_y}")
        heads.append(f"M{left + head_x} {head_y}h0")
    width = target // 5 * _BOX_WIDTH + (target - 1) // 15 * _BUENAS_GAP - 4
    return Matchsticks(
        width, "".join(lines[score:]), "".join(lines[:score]), "".join(heads[:score])
    )


def speech(view: TrucoView) -> dict[int, str]:
    """The last words of a duel stay until the next has had a move."""
    if view.duel is None:
        return _speech(view)
    *earlier, latest = duels_of(view)
    if earlier and not latest.actions:
        return _speech(earlier[-1]) | _speech(latest)
    return _speech(latest)


def _speech(view: TrucoView) -> dict[int, str]:
    if not view.actions:
        return dict.fromkeys(view.flor_seats, "¡Flor!")
    if view.actions[-1] in DECK_INDEX:
        return {}
    exchange = _latest_exchange(view)
    words = [word for _seat, word in exchange if word != "paso"]
    if len(words) > 1 and words[-1] == "quiero" and words[-2].endswith("envido"):
        declared = zip(view.declarers, view.declared_counts, strict=True)
        counts = {seat: "Son buenas" if n == SON_BUENAS else f"¡{n}!" for seat, n in declared}
        return {view.actors[-1]: _ANSWERS["quiero"], **counts}
    return {
        seat: _ANSWERS.get(word) or f"¡{call_name(word).capitalize()}!" for seat, word in exchange
    }


def _latest_exchange(view: TrucoView) -> list[tuple[int, str]]:
    """The calls still in the air, or those that have just been answered, with their answer."""
    exchange: list[tuple[int, str]] = []
    for spoken in words_since_last_card(view):
        if exchange and exchange[-1][1] in ("quiero", "no-quiero"):
            exchange = []
        exchange.append(spoken)
    return exchange


def marks(view: TrucoView) -> list[tuple[int, str]]:
    if view.duel is None and not view.declarers and not view.flor_seats:
        return []
    return [mark for duel in duels_of(view) for mark in _marks(duel)]


def _marks(view: TrucoView) -> list[tuple[int, str]]:
    said = dict(zip(view.declarers, view.declared_counts, strict=True))
    shown = [(seat, "flor") for seat in view.flor_seats if said.get(seat, SON_BUENAS) == SON_BUENAS]
    for seat, count in said.items():
        if count == SON_BUENAS:
            shown.append((seat, "son buenas"))
        elif view.flor_seats:
            shown.append((seat, _("flor %(count)s", count=count)))
        else:
            shown.append((seat, _("envido %(count)s", count=count)))
    return shown


def calls(view: TrucoView) -> list[tuple[int, str]]:
    return [call for duel in duels_of(view) for call in _calls(duel)]


def _calls(view: TrucoView) -> list[tuple[int, str]]:
    taken = zip(view.actors, view.actions, strict=True)
    spoken = [(seat, call_name(word)) for seat, word in taken if word not in DECK_INDEX]
    return [(seat, "flor") for seat in view.flor_seats] + spoken


def awaited(view: TrucoView, names: Names, mine: bool) -> tuple[str, str] | None:
    if view.call is None or view.caller is None or view.to_act is None:
        return None
    call, caller = call_name(view.call), names.seats[view.caller]
    if mine:
        headline = _("%(name)s calls %(call)s. Your answer?", name=caller, call=call)
    else:
        headline = _("%(name)s to answer the %(call)s", name=names.seats[view.to_act], call=call)
    worth = {"accepted": view.accept_worth, "refused": view.refuse_worth}
    return headline, _("Quiero: play for %(accepted)s · No quiero: give %(refused)s", **worth)
