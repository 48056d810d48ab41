"""A duel of pica-pica as a hand for two, for the reasoning that knows only whole tables."""

from msgspec.structs import replace

from arena.games import TrucoView, get_variant
from arena.games.truco import DUEL_FALTA, PARDA, duels_of


def face_to_face(view: TrucoView) -> TrucoView:
    """The seats of a duel differ in parity, so each becomes its side. Other views are kept."""
    if view.duel is None:
        return view
    duel = duels_of(view)[-1]

    def sides(seats: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(seat if seat == PARDA else seat % 2 for seat in seats)

    return replace(
        duel,
        seat=duel.side,
        to_act=duel.side,
        first=duel.mano % 2,
        leader=duel.leader % 2,
        caller=None if duel.caller is None else duel.caller % 2,
        actors=sides(duel.actors),
        trick_winners=sides(duel.trick_winners),
        flor_seats=sides(duel.flor_seats),
        declarers=sides(duel.declarers),
        cards_left=tuple(
            duel.cards_left[seat] for seat in sorted(duel.in_play, key=lambda s: s % 2)
        ),
        duel=None,
    )


def falta_worth(view: TrucoView) -> int:
    """What a falta envido would be worth, in a view that may have come from `face_to_face`."""
    variant = get_variant(view.variant)
    return DUEL_FALTA if view.players < variant.players else variant.target - max(view.score)
