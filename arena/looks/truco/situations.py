"""The kinds of turn in Truco that a bot must be able to answer."""

from arena.errors import Phrase
from arena.games import TrucoView
from arena.games.truco import PARDA, SON_BUENAS
from arena.workshop.checking.kinds import Situations


def _kind(view: TrucoView) -> str:
    if view.call is None:
        if "envido" in view.legal_actions:
            return Phrase("playing a card while the envido is open")
        if view.raiser not in (None, view.side) or view.stake == 4:
            return Phrase("playing a card with no call to make")
        return Phrase("playing a card with the hand worth %(stake)s", stake=view.stake)
    if view.envido_chain == ("envido", "envido") and view.call == "envido":
        return Phrase("answering a second envido")
    if view.call == "truco" and "envido" in view.legal_actions:
        return Phrase("answering truco while the envido is open")
    return Phrase("answering %(call)s", call=view.call)


def _notable(view: TrucoView) -> dict[str, bool]:
    playing = view.call is None
    return {
        Phrase("nothing has happened yet"): not view.actions,
        Phrase("leading"): playing and not view.trick,
        Phrase("following"): playing and bool(view.trick),
        Phrase("with one card left"): playing and len(view.cards) == 1,
        Phrase("with no cards left"): not view.cards,
        Phrase("after a parda"): PARDA in view.trick_winners,
        Phrase("after son buenas"): SON_BUENAS in view.declared_counts,
        Phrase("a truco is waiting"): view.truco_waiting,
        Phrase("the partner has passed"): view.actions[-1:] == ("paso",),
        Phrase("somebody has flor"): bool(view.flor_seats),
        Phrase("both partners have passed"): view.actions[-2:] == ("paso", "paso"),
        Phrase("in the first duel of pica-pica"): view.duel == 0,
        Phrase("in a later duel of pica-pica"): bool(view.duel),
        Phrase("a partner has signalled tanto"): "tanto" in view.senas,
    }


_WEIGHTS = {"mazo": 0.02, "no-quiero": 0.2, "falta-envido": 0.3, "quiero": 2}
SITUATIONS = Situations(_kind, _notable, turns_searched=900, weights=_WEIGHTS)
