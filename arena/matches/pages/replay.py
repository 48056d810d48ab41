"""A finished match, stopped at one of its moves."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct

from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.games import DECK, State, View, get_variant
from arena.matches.coach import has_coach, known_review
from arena.referee.positions import steps
from arena.referee.records import Record
from arena.site.i18n import _
from arena.site.looks import looks_of, why_costly
from arena.site.names import Names
from arena.site.narration import narrate_action, narrate_deal, narrate_ending, narrate_time_call
from arena.site.rendering import link
from arena.site.table import render_table
from arena.site.wording import card_name, fault_sentence
from arena.workshop.reviewing import Mistake, Review

Point = tuple[int, int]
"""A hand, and how many of its actions have been taken."""


class Move(Struct, frozen=True):
    """A line of the move list. One that the viewer has not reached yet has no sentences."""

    sentences: Sequence[str]
    faulty: bool
    note: str | None = None
    """The bot's note, or the cause of its fault. Only its owner's record has them."""


class Mark(Struct, frozen=True):
    """A move that the coach faults, in the visitor's words."""

    mistake: Mistake
    reason: str
    better: str
    cards: Sequence[str]
    """The seat's, as the table sorts them."""


class HandSummary(Struct, frozen=True):
    actions: int
    score: tuple[int, ...]
    faulty: bool


class Replay(Struct, frozen=True, kw_only=True):
    record: Record
    names: Names
    hand: int
    action: int
    viewer: str
    """`all`, `public` or a seat's number."""
    table: Markup
    moves: Sequence[Move]
    """This hand's deal, then its actions."""
    hands: Sequence[HandSummary]
    marks: Sequence[Mark]

    @property
    def has_coach(self) -> bool:
        return has_coach(self.record.variant)

    @property
    def points(self) -> list[Point]:
        return [(h, a) for h, hand in enumerate(self.hands) for a in range(hand.actions + 1)]

    @property
    def can_be_coached(self) -> bool:
        """Somebody has a move to make here, and the server has a coach."""
        return self.action < self.hands[self.hand].actions and self.has_coach

    def url(self, point: Point, viewer: str | None = None) -> str:
        hand, action = point
        return link(
            f"/matches/{self.record.id}", hand=hand, action=action, view=viewer or self.viewer
        )


def replay_at(
    record: Record, names: Names, hand: int, action: int, viewer: str, marks: Sequence[Mark] = ()
) -> Replay:
    players = get_variant(record.variant).players
    if viewer not in ("all", "public", *map(str, range(players))):
        raise NotFound(_("This match has no such seat."))
    if hand >= len(record.hands) or action > len(record.hands[hand].actions):
        raise NotFound(_("This match has no such move."))
    views, state, scores = _play_through(record, hand, action)
    moves = [_move(record, names, views, taken, viewer) for taken in range(len(views))]
    if viewer != "all":
        # Later moves would give away cards that this viewer has not seen.
        moves[action + 1 :] = [Move((), move.faulty) for move in moves[action + 1 :]]
    faulty_hands = {fault.hand for fault in record.faults}
    return Replay(
        record=record,
        names=names,
        hand=hand,
        action=action,
        viewer=viewer,
        table=render_table(
            state.view(int(viewer) if viewer.isdigit() else None),
            names,
            hands=[state.cards_of(seat) for seat in range(players)] if viewer == "all" else None,
            stopped=_is_last(record, hand, action),
        ),
        moves=moves,
        hands=[
            HandSummary(len(played.actions), scores[number], number in faulty_hands)
            for number, played in enumerate(record.hands)
        ],
        marks=marks,
    )


def known_marks(arena: Arena, record: Record, viewer: str) -> list[Mark]:
    """Those of the seat whose cards are shown, once its review has been asked for."""
    seats = {str(seat): seat for seat in range(len(record.seats))}
    return marks_of(known_review(arena, record, seats[viewer])) if viewer in seats else []


def marks_of(review: Review | None) -> list[Mark]:
    return [
        Mark(
            mistake,
            " ".join(why_costly(mistake)),
            action_name(mistake.view.variant, mistake.better),
            sorted(mistake.view.cards, key=looks_of(mistake.view.variant).card_order),
        )
        for mistake in (review.mistakes if review else ())
    ]


def action_name(variant: str, action: str) -> str:
    return card_name(action) if action in DECK else looks_of(variant).word_name(action)


def ending_sentence(record: Record, names: Names) -> str:
    """How the match ended."""
    if record.set_aside:
        return _("The match could not be resumed, so it was set aside. It counts for nobody.")
    return narrate_ending(record, names)


def _play_through(
    record: Record, hand: int, action: int
) -> tuple[list[View], State, dict[int, tuple[int, ...]]]:
    """The spectator's views of one hand, the state at one move, and the score after each hand."""
    views, scores, states = [], {}, []
    for state in steps(record):
        scores[state.hand] = state.score
        if state.hand == hand:
            views.append(state.view(None))
            states.append(state.copy())
    return views, states[action], scores


def _is_last(record: Record, hand: int, action: int) -> bool:
    return (hand, action) == (len(record.hands) - 1, len(record.hands[-1].actions))


def _move(record: Record, names: Names, views: Sequence[View], taken: int, viewer: str) -> Move:
    hand = views[0].hand
    faults = [f for f in record.faults if (f.hand, f.action) == (hand, taken - 1)]
    sentences = [fault_sentence(fault.reason, names.seats[fault.seat]) for fault in faults]
    if taken == 0:
        sentences += narrate_deal(views[0], names)
    else:
        sentences += narrate_action(views[taken - 1], views[taken], names)
    for takeover in record.takeovers or ():
        if (takeover.hand, takeover.action) == (hand, taken):
            name = names.seats[takeover.seat]
            if takeover.returned:
                sentences.append(_("%(name)s is back at the table.", name=name))
            else:
                sentences.append(_("The computer takes over from %(name)s.", name=name))
    if (call := record.time_called) and (call.hand, call.action) == (hand, taken):
        sentences.append(narrate_time_call(call, names))
    if record.ended != "played" and _is_last(record, hand, taken):
        sentences.append(ending_sentence(record, names))
    # A note may tell of cards that another seat's view hides.
    notes = (note for note in record.notes or () if viewer in ("all", str(note.seat)))
    note = next((n.text for n in notes if (n.hand, n.action) == (hand, taken - 1)), None)
    return Move(sentences, bool(faults), note)
