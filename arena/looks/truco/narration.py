"""Truco in sentences."""

from arena.games import DECK, TrucoView
from arena.games.truco import PARDA, SON_BUENAS
from arena.site.i18n import _, listed, ngettext
from arena.site.names import Names
from arena.site.wording import call_name, the_card


def deal(view: TrucoView, names: Names) -> list[str]:
    dealer, mano = names.seats[view.first - 1], names.seats[view.first]
    if names.reader == view.first:
        sentences = [_("%(dealer)s deals, and you are mano.", dealer=dealer)]
    elif names.reader == (view.first - 1) % view.players:
        sentences = [_("You deal, and %(mano)s is mano.", mano=mano)]
    else:
        sentences = [_("%(dealer)s deals, and %(mano)s is mano.", dealer=dealer, mano=mano)]
    if view.flor_winner is not None:
        sentences += [
            names.about(seat, _("%(name)s has flor.", name=names.seats[seat]), _("You have flor."))
            for seat in view.flor_seats
        ]
        sentences += _declarations(view, names)
        sentences.append(
            _(
                "At 3 for each flor, that is %(points)s points to %(side)s.",
                points=view.flor_points,
                side=names.sides[view.flor_winner],
            )
        )
    return sentences + _proofs(view, names)


def action(before: TrucoView, after: TrucoView, names: Names) -> list[str]:
    seat, word = after.actors[-1], after.actions[-1]
    name = names.seats[seat]
    if word in DECK:
        sentences = _trick(before, after, names)
    elif word == "mazo":
        sentences = [
            names.about(seat, _("%(name)s folds (mazo).", name=name), _("You fold (mazo)."))
        ]
    elif word in ("quiero", "no-quiero"):
        sentences = _answer(before, after, names)
    elif word == "paso":
        sentences = [_passing(seat, names)]
    else:
        sentences = _call(before, after, names)
    if after.hand_winner is not None:
        sentences.append(
            ngettext(
                "The hand goes to %(side)s, for %(num)s point.",
                "The hand goes to %(side)s, for %(num)s points.",
                after.stake,
                side=names.sides[after.hand_winner],
            )
        )
    return sentences + _proofs(after, names)


def _passing(seat: int, names: Names) -> str:
    name, partner = names.seats[seat], names.seats[(seat + 2) % 4]
    if names.reader == (seat + 2) % 4:
        return _("%(name)s leaves the answer to you.", name=name)
    return names.about(
        seat,
        _("%(name)s leaves the answer to %(partner)s.", name=name, partner=partner),
        _("You leave the answer to %(partner)s.", partner=partner),
    )


def _call(before: TrucoView, after: TrucoView, names: Names) -> list[str]:
    seat, word = after.actors[-1], after.actions[-1]
    name, call = names.seats[seat], call_name(word)
    if before.call is None:
        opening = names.about(
            seat,
            _("%(name)s calls %(call)s.", name=name, call=call),
            _("You call %(call)s.", call=call),
        )
    elif after.truco_waiting and not before.truco_waiting:
        opening = names.about(
            seat,
            _("%(name)s answers with %(call)s, which comes first.", name=name, call=call),
            _("You answer with %(call)s, which comes first.", call=call),
        )
    else:
        opening = names.about(
            seat,
            _("%(name)s accepts and raises to %(call)s.", name=name, call=call),
            _("You accept and raise to %(call)s.", call=call),
        )
    worth = {"accepted": after.accept_worth, "refused": after.refuse_worth}
    if word == "falta-envido":
        terms = _(
            "Accepted, it is worth the %(accepted)s that the leader lacks; refused, %(refused)s.",
            **worth,
        )
    elif word.endswith("envido"):
        terms = _(
            "Accepted, the best count takes %(accepted)s; refused, it gives %(refused)s.", **worth
        )
    else:
        terms = _(
            "Accepted, the hand is worth %(accepted)s; refused, it gives %(refused)s.", **worth
        )
    return [opening, terms]


def _answer(before: TrucoView, after: TrucoView, names: Names) -> list[str]:
    assert before.call is not None
    seat = after.actors[-1]
    name, call = names.seats[seat], call_name(before.call)
    accepted = after.actions[-1] == "quiero"
    if accepted:
        sentences = [
            names.about(
                seat,
                _("%(name)s accepts the %(call)s.", name=name, call=call),
                _("You accept the %(call)s.", call=call),
            )
        ]
    else:
        sentences = [
            names.about(
                seat,
                _("%(name)s refuses the %(call)s.", name=name, call=call),
                _("You refuse the %(call)s.", call=call),
            )
        ]
    if after.envido_winner is None or before.envido_winner is not None:
        if accepted:
            sentences.append(_("The hand is now worth %(stake)s.", stake=after.stake))
        return sentences
    sentences += _declarations(after, names)
    sentences.append(
        ngettext(
            "The envido goes to %(side)s, for %(num)s point.",
            "The envido goes to %(side)s, for %(num)s points.",
            after.envido_points,
            side=names.sides[after.envido_winner],
        )
    )
    if after.call is not None:
        sentences.append(_("The truco still needs an answer."))
    return sentences


def _declarations(view: TrucoView, names: Names) -> list[str]:
    sentences, best = [], None
    for seat, count in zip(view.declarers, view.declared_counts, strict=True):
        name = names.seats[seat]
        if count == SON_BUENAS:
            sentences.append(
                names.about(
                    seat,
                    _("%(name)s cannot beat it: “son buenas”.", name=name),
                    _("You cannot beat it: “son buenas”."),
                )
            )
        elif count == best:
            sentences.append(
                names.about(
                    seat,
                    _(
                        "%(name)s has %(count)s too, and is nearer the mano.",
                        name=name,
                        count=count,
                    ),
                    _("You have %(count)s too, and are nearer the mano.", count=count),
                )
            )
        else:
            best = count
            sentences.append(
                names.about(
                    seat,
                    _("%(name)s has %(count)s.", name=name, count=count),
                    _("You have %(count)s.", count=count),
                )
            )
    return sentences


def _trick(before: TrucoView, after: TrucoView, names: Names) -> list[str]:
    winners = after.trick_winners
    if len(winners) == len(before.trick_winners):
        return []
    if winners[-1] == PARDA:
        sentences = [_("The trick is tied (parda).")]
    else:
        sentences = [
            names.about(
                winners[-1],
                _("%(name)s takes the trick.", name=names.seats[winners[-1]]),
                _("You take the trick."),
            )
        ]
    if after.hand_winner is not None and PARDA in winners:
        if set(winners) == {PARDA}:
            sentences.append(_("With three ties, the mano's side wins."))
        else:
            sentences.append(_("With a tie in the hand, the first trick won decides it."))
    return sentences


def _proofs(view: TrucoView, names: Names) -> list[str]:
    """The cards shown at the end of a hand, to prove a count."""
    shown: dict[int, list[str]] = {}
    for card, seat in zip(view.open_cards, view.open_holders, strict=True):
        shown.setdefault(seat, []).append(the_card(card))
    return [
        names.about(
            seat,
            _("%(name)s shows %(cards)s as proof.", name=names.seats[seat], cards=listed(cards)),
            _("You show %(cards)s as proof.", cards=listed(cards)),
        )
        for seat, cards in shown.items()
    ]
