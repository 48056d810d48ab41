"""Truco in sentences."""

from collections.abc import Iterator

from arena.games import TrucoView
from arena.games.cards import DECK_INDEX
from arena.games.truco import PARDA, SON_BUENAS, duels_of
from arena.site.i18n import _, listed, ngettext
from arena.site.names import Names
from arena.site.wording import call_name, the_card


def deal(view: TrucoView, names: Names) -> Iterator[str]:
    dealer, mano = names.seats[view.first - 1], names.seats[view.first]
    if names.reader == view.first:
        yield _("%(dealer)s deals, and you are mano.", dealer=dealer)
    elif names.reader == (view.first - 1) % view.players:
        yield _("You deal, and %(mano)s is mano.", mano=mano)
    else:
        yield _("%(dealer)s deals, and %(mano)s is mano.", dealer=dealer, mano=mano)
    if view.duel is not None:
        yield _("This hand is pica-pica: three duels, one after another.")
    yield from _opening(view, names)


def _opening(view: TrucoView, names: Names) -> Iterator[str]:
    """Of a hand, or of one duel."""
    if view.duel is not None:
        yield _duellists(view, names)
    if view.flor_winner is not None:
        for seat in view.flor_seats:
            yield names.tell(seat, "%(name)s has flor.", "You have flor.")
        yield from _declarations(view, names)
        yield _(
            "At 3 for each flor, that is %(points)s points to %(side)s.",
            points=view.flor_points,
            side=names.sides[view.flor_winner],
        )
    yield from _proofs(view, names)


def _duellists(view: TrucoView, names: Names) -> str:
    (mano, rival), number = view.in_play, (view.duel or 0) + 1
    if names.reader == rival:
        return _(
            "Duel %(number)s: %(name)s is mano against you.", number=number, name=names.seats[mano]
        )
    return names.tell(
        mano,
        "Duel %(number)s: %(name)s is mano against %(rival)s.",
        "Duel %(number)s: you are mano against %(rival)s.",
        number=number,
        rival=names.seats[rival],
    )


def action(before: TrucoView, after: TrucoView, names: Names) -> Iterator[str]:
    same, *following = duels_of(after)[before.duel or 0 :]
    yield from _action(duels_of(before)[-1], same, names)
    for duel in following:
        yield from _opening(duel, names)
    if len(after.duel_winners) == 3 and after.winner is None:
        if after.hand_winner is None:
            yield _("The pica-pica ends level.")
        else:
            yield _(
                "The pica-pica ends in favour of %(side)s.", side=names.sides[after.hand_winner]
            )


def _action(before: TrucoView, after: TrucoView, names: Names) -> Iterator[str]:
    seat, word = after.actors[-1], after.actions[-1]
    if word in DECK_INDEX:
        yield from _trick(before, after, names)
    elif word == "mazo":
        yield names.tell(seat, "%(name)s folds (mazo).", "You fold (mazo).")
    elif word in ("quiero", "no-quiero"):
        yield from _answer(before, after, names)
    elif word == "paso":
        yield _passing(seat, (seat + 2) % after.players, names)
    else:
        yield from _call(before, after, names)
    if after.hand_winner is not None and after.duel is not None:
        yield ngettext(
            "The duel goes to %(side)s, for %(num)s point.",
            "The duel goes to %(side)s, for %(num)s points.",
            after.stake,
            side=names.sides[after.hand_winner],
        )
    elif after.hand_winner is not None:
        yield ngettext(
            "The hand goes to %(side)s, for %(num)s point.",
            "The hand goes to %(side)s, for %(num)s points.",
            after.stake,
            side=names.sides[after.hand_winner],
        )
    yield from _proofs(after, names)


def _passing(seat: int, asked: int, names: Names) -> str:
    name, partner = names.seats[seat], names.seats[asked]
    if names.reader == asked:
        return _("%(name)s leaves the answer to you.", name=name)
    return names.tell(
        seat,
        "%(name)s leaves the answer to %(partner)s.",
        "You leave the answer to %(partner)s.",
        partner=partner,
    )


def _call(before: TrucoView, after: TrucoView, names: Names) -> Iterator[str]:
    seat, word = after.actors[-1], after.actions[-1]
    call = call_name(word)
    if before.call is None:
        yield names.tell(seat, "%(name)s calls %(call)s.", "You call %(call)s.", call=call)
    elif after.truco_waiting and not before.truco_waiting:
        yield names.tell(
            seat,
            "%(name)s answers with %(call)s, which comes first.",
            "You answer with %(call)s, which comes first.",
            call=call,
        )
    else:
        yield names.tell(
            seat,
            "%(name)s accepts and raises to %(call)s.",
            "You accept and raise to %(call)s.",
            call=call,
        )
    worth = {"accepted": after.accept_worth, "refused": after.refuse_worth}
    if word == "falta-envido" and after.duel is None:
        yield _(
            "Accepted, it is worth the %(accepted)s that the leader lacks; refused, %(refused)s.",
            **worth,
        )
    elif word.endswith("envido"):
        yield _(
            "Accepted, the best count takes %(accepted)s; refused, it gives %(refused)s.", **worth
        )
    else:
        yield _("Accepted, the hand is worth %(accepted)s; refused, it gives %(refused)s.", **worth)


def _answer(before: TrucoView, after: TrucoView, names: Names) -> Iterator[str]:
    assert before.call is not None
    seat, call, accepted = after.actors[-1], call_name(before.call), after.actions[-1] == "quiero"
    if accepted:
        yield names.tell(
            seat, "%(name)s accepts the %(call)s.", "You accept the %(call)s.", call=call
        )
    else:
        yield names.tell(
            seat, "%(name)s refuses the %(call)s.", "You refuse the %(call)s.", call=call
        )
    if after.envido_winner is None or before.envido_winner is not None:
        if accepted:
            yield _("The hand is now worth %(stake)s.", stake=after.stake)
        return
    yield from _declarations(after, names)
    yield ngettext(
        "The envido goes to %(side)s, for %(num)s point.",
        "The envido goes to %(side)s, for %(num)s points.",
        after.envido_points,
        side=names.sides[after.envido_winner],
    )
    if after.call is not None:
        yield _("The truco still needs an answer.")


def _declarations(view: TrucoView, names: Names) -> Iterator[str]:
    best = None
    for seat, count in zip(view.declarers, view.declared_counts, strict=True):
        if count == SON_BUENAS:
            yield names.tell(
                seat, "%(name)s cannot beat it: “son buenas”.", "You cannot beat it: “son buenas”."
            )
        elif count == best:
            yield names.tell(
                seat,
                "%(name)s has %(count)s too, and is nearer the mano.",
                "You have %(count)s too, and are nearer the mano.",
                count=count,
            )
        else:
            best = count
            yield names.tell(seat, "%(name)s has %(count)s.", "You have %(count)s.", count=count)


def _trick(before: TrucoView, after: TrucoView, names: Names) -> Iterator[str]:
    winners = after.trick_winners
    if len(winners) == len(before.trick_winners):
        return
    if winners[-1] == PARDA:
        yield _("The trick is tied (parda).")
    else:
        yield names.tell(winners[-1], "%(name)s takes the trick.", "You take the trick.")
    if after.hand_winner is not None and PARDA in winners:
        if set(winners) == {PARDA}:
            yield _("With three ties, the mano's side wins.")
        else:
            yield _("With a tie in the hand, the first trick won decides it.")


def _proofs(view: TrucoView, names: Names) -> Iterator[str]:
    """The cards shown at the end of a hand, to prove a count."""
    shown: dict[int, list[str]] = {}
    for card, seat in zip(view.open_cards, view.open_holders, strict=True):
        shown.setdefault(seat, []).append(the_card(card))
    for seat, cards in shown.items():
        yield names.tell(
            seat,
            "%(name)s shows %(cards)s as proof.",
            "You show %(cards)s as proof.",
            cards=listed(cards),
        )
