"""A view of pica-pica taken apart, so that each duel can be read as a hand of its own."""

from msgspec.structs import replace

from arena.games.cards import DECK_INDEX
from arena.games.truco import envido, tricks
from arena.games.truco.envido import ENVIDO_CALLS, SON_BUENAS
from arena.games.truco.view import DUEL_FALTA, TrucoView

_RAISES = ("truco", "retruco", "vale-cuatro")


def duels_of(view: TrucoView) -> list[TrucoView]:
    """A view of each duel that has begun, with only its actions, and its winner as `hand_winner`.

    Seats, cards and the score are as in `view`. Any other hand is its own only duel.
    """
    if view.duel is None:
        return [view]
    return [*(_finished(view, duel) for duel in range(view.duel)), _alone(view, view.duel)]


def scored_in(duel: TrucoView) -> list[int]:
    """What each side has won in one of `duels_of`."""
    prizes = [
        (duel.flor_winner, duel.flor_points),
        (duel.envido_winner, duel.envido_points),
        (duel.hand_winner, duel.stake),
    ]
    return [sum(points for winner, points in prizes if winner == side) for side in (0, 1)]


def _alone(view: TrucoView, duel: int) -> TrucoView:
    def is_in(seat: int) -> bool:
        return (seat - view.first) % 3 == duel

    shown = zip(view.open_cards, view.open_holders, strict=True)
    taken = zip(view.actors, view.actions, strict=True)
    return replace(
        view,
        duel=duel,
        actions=tuple(action for seat, action in taken if is_in(seat)),
        actors=tuple(filter(is_in, view.actors)),
        open_cards=tuple(card for card, seat in shown if is_in(seat)),
        open_holders=tuple(filter(is_in, view.open_holders)),
        hand_winner=view.duel_winners[duel] if duel < len(view.duel_winners) else None,
    )


def _finished(view: TrucoView, duel: int) -> TrucoView:
    """The view no longer has this duel's fields, but they follow from what was said and played."""
    view = _alone(view, duel)
    seats, played = view.in_play, view.played
    spoken = zip(view.past_declarers, view.past_declared_counts, strict=True)
    said = {seat: count for seat, count in spoken if seat in seats}
    ahead = [seat for seat, count in said.items() if count != SON_BUENAS][-1:]
    flor_seats = tuple(seat for seat in view.past_flor_seats if seat in seats)
    takers = tuple(
        tricks.duel_trick_winner(leader, led, answer)
        for (leader, led), (_, answer) in zip(played[::2], played[1::2], strict=False)
    )
    words = [
        each for each in zip(view.actors, view.actions, strict=True) if each[1] not in DECK_INDEX
    ]
    chain = tuple(word for _, word in words if word in ENVIDO_CALLS)
    envido_winner, envido_points = None, 0
    if chain and said:
        envido_winner, envido_points = ahead[0] % 2, envido.accepted_worth(chain, DUEL_FALTA)
    elif chain:
        caller = [seat for seat, word in words if word in ENVIDO_CALLS][-1]
        envido_winner, envido_points = caller % 2, envido.refused_worth(chain)
    raisers = [seat for seat, word in words if word in _RAISES]
    accepted = raisers[:-1] if view.actions[-1] == "no-quiero" else raisers
    return replace(
        view,
        to_act=None,
        legal_actions=(),
        leader=takers[-1] if takers and takers[-1] != tricks.PARDA else view.mano,
        trick=tuple(card for _, card in played[2 * len(takers) :]),
        trick_winners=takers,
        stake=1 + len(accepted),
        raiser=1 - accepted[-1] % 2 if accepted else None,
        call=None,
        caller=None,
        accept_worth=0,
        refuse_worth=0,
        truco_waiting=False,
        envido_chain=chain,
        envido_winner=envido_winner,
        envido_points=envido_points,
        flor_seats=flor_seats,
        flor_winner=(ahead or flor_seats)[0] % 2 if flor_seats else None,
        flor_points=envido.FLOR_POINTS * len(flor_seats),
        declarers=tuple(said),
        declared_counts=tuple(said.values()),
    )
