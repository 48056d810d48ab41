"""Why a move of Brisca was a mistake, from what its seat could see."""

from collections.abc import Iterator

from arena.games import BriscaView
from arena.games.brisca.state import SWAP_CARD
from arena.looks.tute.card_play import CardPlay
from arena.site.i18n import _
from arena.site.wording import the_card
from arena.workshop.reviewing import Mistake

_HALF = 60


def why(mistake: Mistake) -> list[str]:
    return list(_sentences(mistake))


def _sentences(mistake: Mistake) -> Iterator[str]:
    view, played, better = mistake.view, mistake.played, mistake.better
    assert isinstance(view, BriscaView) and view.side is not None
    play = CardPlay(view, played, better, partners=view.partner_cards)
    if better == "cambio":
        yield play.missed_swap(SWAP_CARD)
        return
    if played == "cambio":
        yield _("It was better to wait with that, and play %(better)s.", better=the_card(better))
        return
    yield play.why()
    if play.is_last:
        (good_taker, good), (bad_taker, bad) = play.outcome(better), play.outcome(played)
        if good_taker == view.side and good > _HALF:
            yield _("That would have brought you to %(points)s, and won the hand.", points=good)
            return
        if bad_taker != view.side and bad > _HALF:
            yield _("The trick brought them to %(points)s, which won the hand.", points=bad)
            return
    yield from play.counting(mistake.is_decisive)
