"""The game in sentences, for the replay and for screen readers.

Sentences use only what is public in a view, so they tell every seat the same.
"""

from collections.abc import Sequence

from arena.games import View
from arena.games.cards import DECK_INDEX
from arena.referee.match import Outcome, TimeCall
from arena.referee.records import Record
from arena.site.i18n import _
from arena.site.looks import looks_of
from arena.site.names import Names
from arena.site.wording import the_card


def narrate_deal(view: View, names: Names) -> list[str]:
    """What happened at the deal, from the view before the hand's first action."""
    return [*looks_of(view.variant).narrate_deal(view, names), *_match_won(view, names)]


def narrate_action(before: View, after: View, names: Names) -> list[str]:
    """One action and all that it led to. Both views are of the same hand."""
    seat, action = after.actors[-1], after.actions[-1]
    sentences = []
    if action in DECK_INDEX:
        card = the_card(action)
        sentences.append(
            names.tell(seat, "%(name)s plays %(card)s.", "You play %(card)s.", card=card)
            if before.trick
            else names.tell(seat, "%(name)s leads %(card)s.", "You lead %(card)s.", card=card)
        )
    sentences += looks_of(after.variant).narrate_action(before, after, names)
    return sentences + _match_won(after, names)


def narrate_ending(outcome: Outcome | Record, names: Names) -> str:
    if outcome.ended == "cancelled":
        return _("The match was cancelled, and has no winner.")
    if outcome.left is None:
        assert outcome.winner is not None
        won = _win(names.sides[outcome.winner], outcome.score)
        return f"{_('The round’s time is up.')} {won}" if outcome.ended == "time" else won
    if outcome.left_by == "resigned":
        return names.tell(
            outcome.left, "%(name)s resigned, and so lost the match.", "You resigned."
        )
    return names.tell(
        outcome.left,
        "%(name)s missed too many turns in a row, and so lost the match.",
        "You missed too many turns in a row, and so lost the match.",
    )


def narrate_time_call(call: TimeCall, names: Names) -> str:
    if call.slow_side is None:
        return _("Time! Whoever is ahead after this hand wins.")
    return _(
        "Time! Whoever is ahead after this hand wins, but a lead for the slower side (%(side)s) means playing to the end.",  # noqa: E501
        side=names.sides[call.slow_side],
    )


def _win(side: str, score: Sequence[int]) -> str:
    best_first = "–".join(map(str, sorted(score, reverse=True)))
    return _("The match goes to %(side)s, %(score)s.", side=side, score=best_first)


def _match_won(view: View, names: Names) -> list[str]:
    return [] if view.winner is None else [_win(names.sides[view.winner], view.score)]
