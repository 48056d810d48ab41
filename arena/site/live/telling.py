"""How a moment is told: its sentences, its sound, and how long it stays before the next."""

from msgspec import Struct

from arena.games import DECK, TrucoView, View
from arena.service.feeds import MatchFeed, Moment
from arena.site.i18n import _
from arena.site.narration import narrate_action, narrate_deal, narrate_ending
from arena.site.seating import Names, table_names
from arena.site.wording import fault_sentence


class Beat(Struct, frozen=True):
    sound: str | None
    hold_ms: int
    """At normal speed."""
    skippable: bool = False


def names_at(feed: MatchFeed) -> Names:
    houses = [kind == "house" for kind in feed.kinds]
    return table_names(feed.names, houses, among_people="person" in feed.kinds)


def plates_at(names: Names, seat: int | None) -> Names:
    """What is written on the table itself, where a player's own name is better as "You"."""
    if seat is None:
        return names
    seats, sides = list(names.seats), list(names.sides)
    seats[seat] = sides[seat % len(sides)] = _("You")
    if len(seats) == 4:
        sides[seat % 2] = _("You & %(partner)s", partner=seats[(seat + 2) % 4])
    return Names(tuple(seats), tuple(sides))


def sentences_of(moment: Moment, names: Names) -> list[str]:
    if moment.event == "deal":
        return narrate_deal(moment.view, names)
    if moment.outcome is not None and moment.outcome.ended != "played":
        return [narrate_ending(moment.outcome, names)]
    assert moment.actor is not None
    name = names.seats[moment.actor]
    if moment.event == "takeover":
        return [
            names.about(
                moment.actor,
                _("The computer takes over from %(name)s.", name=name),
                _("The computer is playing your seat."),
            )
        ]
    if moment.event == "return":
        return [
            names.about(
                moment.actor,
                _("%(name)s is back at the table.", name=name),
                _("You are back at the table."),
            )
        ]
    assert moment.before is not None
    sentences = narrate_action(moment.before, moment.view, names)
    if moment.timed_out:
        late = names.about(
            moment.actor,
            fault_sentence("late", name),
            _("Your time ran out, and a move was made for you."),
        )
        sentences.insert(0, late)
    return sentences


def beat_of(moment: Moment) -> Beat:
    before, view = moment.before, moment.view
    if moment.event == "deal":
        has_flor = isinstance(view, TrucoView) and view.flor_seats
        return Beat("call", 2600, skippable=True) if has_flor else Beat("deal", 800)
    if before is None:
        return Beat(None, 500)
    if view.to_act is None:
        return Beat(_scoring_sound(before, view), 2900, skippable=True)
    if view.score != before.score:
        counts_were_said = view.actions[-1] == "quiero"
        return Beat(_scoring_sound(before, view), 2600 if counts_were_said else 1400, True)
    if view.actions[-1] not in DECK:
        return Beat("call", 1200)
    trick_is_full = len(view.trick_winners) > len(before.trick_winners)
    return Beat("card", 1300 if trick_is_full else 600)


def _scoring_sound(before: View, view: View) -> str:
    side = view.side
    return "gain" if side is None or view.score[side] > before.score[side] else "loss"
