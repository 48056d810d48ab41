"""What the strongest house bot makes of a finished match, seeing only what each seat saw."""

import asyncio
from functools import partial

from limits import parse
from msgspec import Struct
from sqlmodel import Session

from arena.core import house
from arena.core.context import Arena
from arena.core.errors import NotFound, Refused, TooMany
from arena.core.hooks import Sight
from arena.core.person import Person
from arena.core.tasks import surviving
from arena.games import get_variant
from arena.matches.browsing import get_record, match_row, require_known_variant
from arena.referee.records import Record
from arena.sdk import Advice, Option, Turn
from arena.seats.pool import Priority
from arena.workshop.replaying import past_turns
from arena.workshop.reviewing import THINKING_SECONDS, Explainer, Review, choices_of, costliest

COACH = "hard"

_QUESTIONS_PER_ADDRESS = parse("600/minute")
_MAX_WAITING = 64
_PATIENCE_SECONDS = 3.0


class Coaching(Struct, frozen=True):
    bot: str
    seat: int
    played: str
    """What was played in the match."""
    choice: str
    options: list[Option]
    """Every legal action, the coach's favourites first."""


def has_coach(variant: str) -> bool:
    return COACH in house.levels(get_variant(variant)) and house.advises(COACH)


async def ask_coach(arena: Arena, record: Record, hand: int, action: int, address: str) -> Coaching:
    """It takes a record, which a match in play lacks. A move always gets the same answer."""
    _admit(arena, record.variant, address)
    if arena.house.pool.waiting(Priority.COACH) >= _MAX_WAITING:
        raise TooMany("the coach is busy: try again in a moment", 5)
    turns = past_turns(record, THINKING_SECONDS)
    there = (each for each in turns if (each.hand, each.action) == (hand, action))
    if (past := await asyncio.to_thread(next, there, None)) is None:
        raise NotFound("nobody had a move to make there")
    advice = await _advice(arena, past.turn)
    options = sorted(advice.options, key=lambda o: (-(o.chance or 0), -(o.value or 0)))
    played = record.hands[hand].actions[action]
    return Coaching(COACH, past.turn.seat, played, advice.action, options)


async def ask_review(
    arena: Arena, match_id: str, seat: int, viewer: Person | None, address: str, explain: Explainer
) -> Review | None:
    """The seat's costliest moves, or None if they take more than a moment: ask again then.

    A process works out one review at a time, and each only once. To ask again replays nothing.
    """

    def read(session: Session) -> str:
        row = match_row(arena, session, match_id, viewer, Sight.RECORD)
        if row.finished_at is None:
            raise Refused("the match is still being played: its record is secret until it is over")
        require_known_variant(row.variant)
        return row.variant

    _admit(arena, variant := await arena.database.read(read), address)
    if seat >= get_variant(variant).players:
        raise NotFound("this match has no such seat")
    reviews, key, asker = arena.reviews, (match_id, seat), viewer.key if viewer else address
    is_new = key not in reviews.known and asker not in reviews.askers
    if is_new and len(reviews.askers) >= _MAX_WAITING:
        raise TooMany("the coach is busy: try again in a moment", 5)
    reviews.ask(asker, [key], lambda _: _review(arena, match_id, seat, viewer, explain))
    await reviews.wait_for(key, _PATIENCE_SECONDS)
    if isinstance(found := reviews.known.get(key), Refused):
        reviews.forget(key)
        raise found
    return found


def known_review(arena: Arena, record: Record, seat: int) -> Review | None:
    """Only if somebody has asked for it lately."""
    found = arena.reviews.known.get((record.id, seat))
    return found if isinstance(found, Review) else None


def _admit(arena: Arena, variant: str, address: str) -> None:
    if not has_coach(variant):
        raise NotFound("this server has no coach for this game")
    arena.rates.spend(_QUESTIONS_PER_ADDRESS, "coach", address)


async def _review(
    arena: Arena, match_id: str, seat: int, viewer: Person | None, explain: Explainer
) -> Review | Refused:
    with surviving("the coach could not review match %s", match_id):
        try:
            record = await get_record(arena, match_id, viewer)
            choices, left_out = await asyncio.to_thread(choices_of, record, seat)
            mistakes = await costliest(choices, partial(_advice, arena), explain)
        except Refused as refusal:
            return refusal
        return Review(mistakes, len(choices), left_out)
    return Refused("the coach could not work this one out")


async def _advice(arena: Arena, turn: Turn) -> Advice:
    advice = await arena.house.pool.think(Priority.COACH, "advise", COACH, turn)
    if not isinstance(advice, Advice):
        raise Refused("the coach could not work this one out")
    return advice
