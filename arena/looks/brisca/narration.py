"""Brisca in sentences."""

from collections.abc import Iterator

from arena.games import BriscaView
from arena.looks.tute import narration as tute
from arena.site.i18n import _
from arena.site.names import Names


def action(before: BriscaView, after: BriscaView, names: Names) -> Iterator[str]:
    if after.actions[-1] == "cambio":
        yield tute.swap(before, after, names)
    elif not after.trick:
        yield tute.trick_taken(after, names)
        if before.stock_size and not after.stock_size:
            yield _("The stock is gone: three tricks are left.")
            if after.players == 4:
                yield _("Partners now see each other’s cards.")
        if after.is_tied:
            yield _("Nobody wins the hand, which ends %(points)s.", points=tute.totals(after))
        elif after.hand_winner is not None:
            yield tute.hand_won(after, names)
