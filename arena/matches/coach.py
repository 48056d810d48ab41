"""What the strongest house bot would do at a move of a finished match, seeing what the seat saw."""

from limits import parse
from msgspec import Struct

from arena.core import house
from arena.core.context import Arena
from arena.core.errors import NotFound, Refused, TooMany
from arena.games import get_variant
from arena.referee.records import Record
from arena.sdk import Advice, Option
from arena.seats.pool import Priority
from arena.workshop.replaying import past_turns

COACH = "hard"

_THINKING_SECONDS = 5.0
_QUESTIONS_PER_ADDRESS = parse("600/minute")
_MAX_WAITING = 64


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
    if not has_coach(record.variant):
        raise NotFound("this server has no coach for this game")
    arena.rates.spend(_QUESTIONS_PER_ADDRESS, "coach", address)
    turns = past_turns(record, _THINKING_SECONDS)
    past = next((each for each in turns if (each.hand, each.action) == (hand, action)), None)
    if past is None:
        raise NotFound("nobody had a move to make there")
    pool = arena.house.pool
    if pool.waiting(Priority.COACH) >= _MAX_WAITING:
        raise TooMany("the coach is busy: try again in a moment", 5)
    advice = await pool.think(Priority.COACH, "advise", COACH, past.turn)
    if not isinstance(advice, Advice):
        raise Refused("the coach could not work this one out")
    options = sorted(advice.options, key=lambda o: (-(o.chance or 0), -(o.value or 0)))
    played = record.hands[hand].actions[action]
    return Coaching(COACH, past.turn.seat, played, advice.action, options)
