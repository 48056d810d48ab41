"""Tute in sentences. Brisca tells its deal, swaps and tricks in the same words."""

from collections.abc import Iterator

from arena.games import DECK, BriscaView, TuteView, suit_of
from arena.games.tute import POINTS
from arena.site.i18n import _, ngettext
from arena.site.names import Names
from arena.site.wording import card_name, suit_name, the_card

_WithTrumps = TuteView | BriscaView


def deal(view: _WithTrumps, names: Names) -> Iterator[str]:
    dealer = (view.first - 1) % view.players
    yield names.tell(
        dealer,
        "%(dealer)s deals and shows %(card)s, so %(suit)s are trumps.",
        "You deal and show %(card)s, so %(suit)s are trumps.",
        dealer=names.seats[dealer],
        card=the_card(view.shown),
        suit=suit_name(view.trump),
    )
    yield names.tell(view.first, "%(name)s is to lead.", "You are to lead.")


def action(before: TuteView, after: TuteView, names: Names) -> Iterator[str]:
    seat, word = after.actors[-1], after.actions[-1]
    if word in DECK:
        if len(after.trick_winners) > len(before.trick_winners):
            yield from _trick(before, after, names)
    elif word == "cambio":
        yield swap(before, after, names)
    elif word == "tute":
        assert after.hand_winner is not None
        yield names.tell(
            seat,
            "%(name)s sings tute: all four reyes or caballos win the hand at once.",
            "You sing tute: all four reyes or caballos win the hand at once.",
        )
        yield _("The hand goes to %(side)s.", side=names.sides[after.hand_winner])
    elif word[-1] == after.trump:
        yield names.tell(
            seat,
            "%(name)s sings 40: the rey and caballo of trumps.",
            "You sing 40: the rey and caballo of trumps.",
        )
    else:
        yield names.tell(
            seat,
            "%(name)s sings 20: the rey and caballo of %(suit)s.",
            "You sing 20: the rey and caballo of %(suit)s.",
            suit=suit_name(word[-1]),
        )


def _trick(before: TuteView, after: TuteView, names: Names) -> Iterator[str]:
    yield trick_taken(after, names)
    if before.stock_size and not after.stock_size:
        yield _("The stock is gone: from now on, follow suit and beat if you can.")
    if after.hand_winner is not None:
        yield _("The last trick adds 10.")
        if after.points.count(max(after.points)) > 1:
            yield _("Points are level, so the later trick decides.")
        yield hand_won(after, names)


def swap(before: _WithTrumps, after: _WithTrumps, names: Names) -> str:
    assert before.face_up is not None and after.face_up is not None
    return names.tell(
        after.actors[-1],
        "%(name)s swaps %(given)s for the face-up %(taken)s.",
        "You swap %(given)s for the face-up %(taken)s.",
        given=the_card(after.face_up),
        taken=card_name(before.face_up),
    )


def trick_taken(view: _WithTrumps, names: Names) -> str:
    trick, taker = view.tricks[-1], view.trick_winners[-1]
    name, points = names.seats[taker], sum(POINTS[card] for card in trick.cards)
    suits = [suit_of(card) for card in trick.cards]
    if suits[0] != view.trump and view.trump in suits:
        return names.about(
            taker,
            ngettext(
                "%(name)s takes the trick with a trump, for %(num)s point.",
                "%(name)s takes the trick with a trump, for %(num)s points.",
                points,
                name=name,
            ),
            ngettext(
                "You take the trick with a trump, for %(num)s point.",
                "You take the trick with a trump, for %(num)s points.",
                points,
            ),
        )
    return names.about(
        taker,
        ngettext(
            "%(name)s takes the trick, for %(num)s point.",
            "%(name)s takes the trick, for %(num)s points.",
            points,
            name=name,
        ),
        ngettext(
            "You take the trick, for %(num)s point.",
            "You take the trick, for %(num)s points.",
            points,
        ),
    )


def hand_won(view: _WithTrumps, names: Names) -> str:
    assert view.hand_winner is not None
    side = names.sides[view.hand_winner]
    return _("The hand goes to %(side)s, by %(points)s.", side=side, points=totals(view))


def totals(view: _WithTrumps) -> str:
    return "–".join(map(str, sorted(view.points, reverse=True)))
