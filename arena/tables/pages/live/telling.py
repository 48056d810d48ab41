"""How a moment is told: its sentences, its sound, and how long it stays before the next."""

from msgspec import Struct

from arena.games import View
from arena.games.cards import DECK_INDEX
from arena.matches.feeds import MatchFeed
from arena.matches.moments import Moment
from arena.referee.match import DEFAULTS_TO_LEAVE
from arena.site.i18n import _
from arena.site.looks import looks_of
from arena.site.names import Names
from arena.site.narration import narrate_action, narrate_deal, narrate_ending, narrate_time_call
from arena.site.wording import fault_sentence


class Beat(Struct, frozen=True):
    sound: str | None
    hold_ms: int
    """At normal speed."""
    skippable: bool = False


def plates_at(names: Names, seat: int | None) -> Names:
    """What is written on the table itself, where a player's own name is better as "You"."""
    if seat is None:
        return names
    seats, sides = list(names.seats), list(names.sides)
    seats[seat] = sides[seat % len(sides)] = _("You")
    if partners := names.partners_of(seat):
        in_pair = len(partners) == 1
        sides[seat % 2] = _("You & %(partner)s", partner=partners[0]) if in_pair else _("Your trio")
    return Names(tuple(seats), tuple(sides))


def sentences_of(moment: Moment, names: Names) -> list[str]:
    if moment.event == "deal":
        return narrate_deal(moment.view, names)
    if moment.outcome is not None and moment.event != "action":
        return [narrate_ending(moment.outcome, names)]
    if moment.event == "more-time":
        return [_("The round has been given more time.")]
    if moment.event in ("time", "slow") and moment.time_call:
        return [narrate_time_call(moment.time_call, names)]
    assert moment.actor is not None
    if moment.event == "takeover":
        return [
            names.tell(
                moment.actor,
                "The computer takes over from %(name)s.",
                "The computer is playing your seat.",
            )
        ]
    if moment.event == "return":
        return [
            names.tell(moment.actor, "%(name)s is back at the table.", "You are back at the table.")
        ]
    assert moment.before is not None
    sentences = narrate_action(moment.before, moment.view, names)
    if moment.timed_out:
        sentences.insert(0, _missed_turn(moment, moment.actor, names))
    if moment.outcome is not None and moment.outcome.ended == "time":
        sentences.append(narrate_ending(moment.outcome, names))
    return sentences


def time_warning(moment: Moment, names: Names) -> list[str]:
    if moment.time_call is None or moment.outcome is not None:
        return []
    if moment.is_played_out:
        return [_("The slower side was ahead on time, so the match is played to its end.")]
    return [narrate_time_call(moment.time_call, names)]


def missed_turns(moment: Moment, feed: MatchFeed, names: Names) -> list[str]:
    """Of each seat that missed its last turn, that it did, or by now what that will cost."""
    if moment.outcome is not None:
        return []
    return [
        _missed_turn(moment, seat, names)
        if len(missed) < DEFAULTS_TO_LEAVE - 1
        else _last_warning(seat, len(missed), feed, names)
        for seat, missed in moment.missed.items()
        if seat not in moment.taken_over
    ]


def _missed_turn(moment: Moment, seat: int, names: Names) -> str:
    return names.about(
        seat,
        fault_sentence(moment.missed[seat][-1], names.seats[seat]),
        _("Your time ran out, and a move was made for you."),
    )


def _last_warning(seat: int, count: int, feed: MatchFeed, names: Names) -> str:
    missed = names.tell(
        seat,
        "%(name)s has missed %(count)s turns in a row.",
        "You have missed %(count)s turns in a row.",
        count=count,
    )
    if feed.has_stand_in and feed.kinds[seat] == "person":
        cost = _("The computer is about to take over.")
    else:
        cost = names.tell(
            seat, "They are about to lose the match.", "You are about to lose the match."
        )
    return f"{missed} {cost}"


def beat_of(moment: Moment) -> Beat:
    before, view, looks = moment.before, moment.view, looks_of(moment.view.variant)
    if moment.event == "deal":
        return Beat("call", 2600, skippable=True) if looks.speech(view) else Beat("deal", 800)
    if before is None:
        return Beat("call" if moment.event in ("time", "slow") else None, 500)
    if view.to_act is None:
        return Beat(_scoring_sound(before, view), 2900, skippable=True)
    if moment.timed_out:
        return Beat("call", 2600, skippable=True)
    if view.score != before.score:
        declared = looks.marks(view) != looks.marks(before)
        return Beat(_scoring_sound(before, view), 2600 if declared else 1400, True)
    if view.actions[-1] not in DECK_INDEX:
        return Beat("call", 1200)
    trick_is_full = len(view.trick_winners) > len(before.trick_winners)
    return Beat("card", 1300 if trick_is_full else 600)


def _scoring_sound(before: View, view: View) -> str:
    side = view.side
    return "gain" if side is None or view.score[side] > before.score[side] else "loss"
