"""What is particular to a Tute table: cantes, and hands sorted by suit and strength."""

from arena.games import SUITS, TuteView, suit_of
from arena.games.tute import STRENGTH
from arena.site.i18n import _
from arena.site.table.layout import Customs, words_since_last_card
from arena.site.wording import spoken_suit_name, suit_name


def _spoken(word: str, trump: str) -> str:
    if not word.startswith("cante-"):
        return f"¡{word.capitalize()}!"
    return "¡Las cuarenta!" if word[-1] == trump else f"¡Veinte en {spoken_suit_name(word[-1])}!"


def _speech(view: TuteView) -> dict[int, str]:
    return {seat: _spoken(word, view.trump) for seat, word in words_since_last_card(view)}


def _marks(view: TuteView) -> list[tuple[int, str]]:
    marks = []
    for seat, word in zip(view.actors, view.actions, strict=True):
        if word.startswith("cante-"):
            points = 40 if word[-1] == view.trump else 20
            text = _("%(points)s in %(suit)s", points=points, suit=suit_name(word[-1]))
            marks.append((seat, text))
    return marks


CUSTOMS = Customs(
    card_order=lambda card: (SUITS.index(suit_of(card)), -STRENGTH[card]),
    keeps_tricks=False,
    speech=_speech,
    marks=_marks,
)
