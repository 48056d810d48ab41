"""Brisca on the site, and what a player is offered on their turn."""

from arena.games import BriscaView
from arena.games.brisca import BriscaVariant
from arena.looks.brisca import coaching, narration, rules_examples
from arena.looks.tute import site as tute
from arena.site.i18n import _, ngettext
from arena.site.looks import Looks, Tally


def _terms(variant: BriscaVariant) -> list[str]:
    return [ngettext("to %(num)s hand", "to %(num)s hands", variant.target)]


def _swaps(view: BriscaView) -> list[tuple[int, str]]:
    return [said for said in zip(view.actors, view.actions, strict=True) if said[1] == "cambio"]


def _tally(view: BriscaView) -> Tally:
    note = _("The highest total is shared, so nobody wins the hand.") if view.is_tied else ""
    return Tally({}, view.points, note)


def _confided(view: BriscaView) -> dict[int, tuple[str, ...]]:
    return (
        {view.seat ^ 2: view.partner_cards} if view.seat is not None and view.partner_cards else {}
    )


LOOKS = Looks(
    terms=_terms,
    examples=rules_examples,
    narrate_deal=tute.LOOKS.narrate_deal,
    narrate_action=narration.action,
    word_name=str,
    card_order=tute.LOOKS.card_order,
    keeps_tricks=False,
    speech=tute.LOOKS.speech,
    marks=lambda view: (),
    calls=_swaps,
    button=tute.LOOKS.button,
    questions=lambda view: {},
    duty=lambda view: "",
    why_costly=coaching.why,
    tally=_tally,
    confided=_confided,
)
