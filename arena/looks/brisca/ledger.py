"""Where points go in Brisca, and the choices that send them there. Its tricks are Tute's."""

from arena.errors import Phrase
from arena.games import BriscaView
from arena.looks.tute import ledger as tute
from arena.workshop.reporting.ledger import Ledger


def _split(view: BriscaView, _side: int, points: int) -> dict[str, int]:
    return {tute.kind_of_trick(view): points}


LEDGER = Ledger(
    unit=tute.LEDGER.unit,
    headings={name: tute.LEDGER.headings[name] for name in ("led", "followed")},
    split=_split,
    choices={**tute.LEDGER.choices, "declares": Phrase("Swaps when it may")},
    chosen=tute.LEDGER.chosen,
    matches=40,
    one_turn_in=3,
)
