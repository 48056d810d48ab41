"""The señas that a table shows."""

from msgspec import Struct

from arena.games import TrucoView, get_variant
from arena.games.truco import SENA_STRENGTH, STRENGTH, TrucoVariant, senas_of
from arena.site.table.layout import Place


class Sign(Struct, frozen=True):
    sena: str
    is_spent: bool
    """Its card has been played."""


def signs_of(view: TrucoView, place: Place, is_open: bool) -> tuple[Sign, ...]:
    """A partner's. With `is_open`, as in a replay that shows every card, anybody's."""
    variant, played = get_variant(view.variant), [each.card for each in place.played]
    assert isinstance(variant, TrucoVariant)
    senas = view.senas_from(place.seat)
    if is_open and variant.senas and view.duel is None:
        senas = senas_of([*(each.card for each in place.face_up), *played])
    gone, signs = [STRENGTH[card] for card in played], []
    for sena in senas:
        if is_spent := (strength := SENA_STRENGTH.get(sena, -1)) in gone:
            gone.remove(strength)
        signs.append(Sign(sena, is_spent))
    return tuple(signs)
