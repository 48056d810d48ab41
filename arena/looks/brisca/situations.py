"""The kinds of turn in Brisca that a bot must be able to answer."""

from arena.errors import Phrase
from arena.games import BriscaView
from arena.workshop.checking.kinds import Situations


def _kind(view: BriscaView) -> str:
    if view.trick:
        return Phrase("following freely")
    return Phrase("leading") if view.trick_winners else Phrase("leading the first trick")


def _notable(view: BriscaView) -> dict[str, bool]:
    return {
        Phrase("with the stock drawn"): not view.stock_size,
        Phrase("with one card left"): len(view.cards) == 1,
        Phrase("after a swap"): "cambio" in view.actions,
        Phrase("seeing the partner's cards"): bool(view.partner_cards),
    }


SITUATIONS = Situations(_kind, _notable, turns_searched=400)
