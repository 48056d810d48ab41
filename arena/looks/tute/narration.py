"""Tute in sentences."""

from arena.games import DECK, TuteView, suit_of
from arena.games.tute import POINTS
from arena.site.i18n import _, ngettext
from arena.site.names import Names
from arena.site.wording import card_name, suit_name, the_card


def deal(view: TuteView, names: Names) -> list[str]:
    dealer = (view.first - 1) % view.players
    card, suit = the_card(view.shown), suit_name(view.trump)
    return [
        names.about(
            dealer,
            _(
                "%(dealer)s deals and shows %(card)s, so %(suit)s are trumps.",
                dealer=names.seats[dealer],
                card=card,
                suit=suit,
            ),
            _("You deal and show %(card)s, so %(suit)s are trumps.", card=card, suit=suit),
        ),
        names.about(
            view.first,
            _("%(name)s is to lead.", name=names.seats[view.first]),
            _("You are to lead."),
        ),
    ]


def action(before: TuteView, after: TuteView, names: Names) -> list[str]:
    seat, word = after.actors[-1], after.actions[-1]
    name = names.seats[seat]
    if word in DECK:
        finished = len(after.trick_winners) > len(before.trick_winners)
        return _trick(before, after, names) if finished else []
    if word == "cambio":
        assert before.face_up is not None and after.face_up is not None
        given, taken = the_card(after.face_up), card_name(before.face_up)
        return [
            names.about(
                seat,
                _(
                    "%(name)s swaps %(given)s for the face-up %(taken)s.",
                    name=name,
                    given=given,
                    taken=taken,
                ),
                _("You swap %(given)s for the face-up %(taken)s.", given=given, taken=taken),
            )
        ]
    if word == "tute":
        assert after.hand_winner is not None
        return [
            names.about(
                seat,
                _(
                    "%(name)s sings tute: all four reyes or caballos win the hand at once.",
                    name=name,
                ),
                _("You sing tute: all four reyes or caballos win the hand at once."),
            ),
            _("The hand goes to %(side)s.", side=names.sides[after.hand_winner]),
        ]
    suit = suit_name(word[-1])
    if word[-1] == after.trump:
        return [
            names.about(
                seat,
                _("%(name)s sings 40: the rey and caballo of trumps.", name=name),
                _("You sing 40: the rey and caballo of trumps."),
            )
        ]
    return [
        names.about(
            seat,
            _("%(name)s sings 20: the rey and caballo of %(suit)s.", name=name, suit=suit),
            _("You sing 20: the rey and caballo of %(suit)s.", suit=suit),
        )
    ]


def _trick(before: TuteView, after: TuteView, names: Names) -> list[str]:
    trick, taker = after.tricks[-1], after.trick_winners[-1]
    name, points = names.seats[taker], sum(POINTS[card] for card in trick.cards)
    suits = [suit_of(card) for card in trick.cards]
    if suits[0] != after.trump and after.trump in suits:
        taken = names.about(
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
    else:
        taken = names.about(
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
    sentences = [taken]
    if before.stock_size and not after.stock_size:
        sentences.append(_("The stock is gone: from now on, follow suit and beat if you can."))
    if after.hand_winner is not None:
        sentences.append(_("The last trick adds 10."))
        if after.points.count(max(after.points)) > 1:
            sentences.append(_("Points are level, so the later trick decides."))
        sentences.append(
            _(
                "The hand goes to %(side)s, by %(points)s.",
                side=names.sides[after.hand_winner],
                points="–".join(map(str, sorted(after.points, reverse=True))),
            )
        )
    return sentences
