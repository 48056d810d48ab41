"""What is particular to a Tute table: cantes, and how a hand adds up."""

from arena.games import TuteView
from arena.games.tute import POINTS
from arena.games.tute.tricks import LAST_TRICK_POINTS
from arena.site.i18n import _
from arena.site.looks import Tally
from arena.site.table.layout import words_since_last_card
from arena.site.wording import spoken_suit_name, suit_name


def _spoken(word: str, trump: str) -> str:
    if not word.startswith("cante-"):
        return f"¡{word.capitalize()}!"
    return "¡Las cuarenta!" if word[-1] == trump else f"¡Veinte en {spoken_suit_name(word[-1])}!"


def speech(view: TuteView) -> dict[int, str]:
    return {seat: _spoken(word, view.trump) for seat, word in words_since_last_card(view)}


def _cantes(view: TuteView) -> list[tuple[int, int, str]]:
    """As (seat, points, suit)."""
    return [
        (seat, 40 if word[-1] == view.trump else 20, word[-1])
        for seat, word in zip(view.actors, view.actions, strict=True)
        if word.startswith("cante-")
    ]


def marks(view: TuteView) -> list[tuple[int, str]]:
    return [
        (seat, _("%(points)s in %(suit)s", points=points, suit=suit_name(suit)))
        for seat, points, suit in _cantes(view)
    ]


def calls(view: TuteView) -> list[tuple[int, str]]:
    return marks(view) + [(view.actors[-1], "tute")] * (view.actions[-1] == "tute")


def tally(view: TuteView) -> Tally:
    sides = len(view.points)
    cards, cantes, last = [0] * sides, [0] * sides, [0] * sides
    for trick, taker in zip(view.tricks, view.trick_winners, strict=True):
        cards[taker % sides] += sum(POINTS[card] for card in trick.cards)
    for seat, points, _suit in _cantes(view):
        cantes[seat % sides] += points
    note = ""
    if view.actions[-1] == "tute":
        note = _("Tute wins the hand, whatever the points.")
    else:
        last[view.trick_winners[-1] % sides] = LAST_TRICK_POINTS
        if view.points.count(max(view.points)) > 1:
            note = _("Points are level, so the later trick decides.")
    return Tally({_("Cards"): cards, _("Cantes"): cantes, _("Last trick"): last}, view.points, note)
