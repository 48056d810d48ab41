"""Putting the turns of a recorded match to a bot again."""

import math
from collections.abc import Container, Iterator

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from arena.competition.names import name_key
from arena.competition.stages.stage import MAX_TURN_SECONDS
from arena.competition.terms import DEFAULT_TURN_SECONDS
from arena.errors import ArenaError
from arena.games import State, get_variant, normal_action
from arena.protocol.messages import MAX_NOTE_CHARS, FaultReason, Turn, printable
from arena.referee.match import Player, turn_for
from arena.referee.ports import Bot
from arena.referee.positions import IllegalPlay, steps
from arena.referee.records import Record


class Reply(Struct, frozen=True):
    """With a `fault`, `action` is the default that is played for it, and `note` the cause."""

    action: str
    note: str = ""
    fault: FaultReason | None = None


class PastTurn(Struct, frozen=True):
    hand: int
    action: int
    """The index in the hand's actions, as in a record's faults."""
    turn: Turn
    state: State
    reply: Reply
    earlier: tuple[State, ...]
    """The finished hands."""

    def turn_for(self, bot: Bot) -> Turn:
        if not bot.recalls:
            return self.turn
        return replace(self.turn, earlier=tuple(end.view(self.turn.seat) for end in self.earlier))


class ReplayedMove(Struct):
    hand: int
    action: int
    seat: int
    differs: bool
    then: Reply
    now: Reply
    took_ms: int
    turn: dict[str, object] | UnsetType = UNSET


def past_turns(record: Record, turn_seconds: float | None = None) -> Iterator[PastTurn]:
    """Every turn of the match as first sent, but for `earlier`, and any other `turn_seconds`."""
    seats = get_variant(record.variant).players
    if not len(record.seats) == len(record.players) == seats:
        raise ArenaError(f"seats and players must each list {seats} seats")
    seconds = turn_seconds or record.turn_seconds or DEFAULT_TURN_SECONDS
    if not (math.isfinite(seconds) and 0 < seconds <= MAX_TURN_SECONDS):
        raise ArenaError(f"turn_seconds must be above 0 and at most {MAX_TURN_SECONDS}")
    players = [Player(id=player.id, name="", luck=player.luck) for player in record.players]
    faults = {(fault.hand, fault.action): fault.reason for fault in record.faults}
    notes = {(note.hand, note.action): note.text for note in record.notes or ()}
    earlier: tuple[State, ...] = ()
    for state in _steps(record):
        if state.to_act is None:
            earlier += (state.copy(),)
        place = hand, index = state.hand, len(state.actions)
        actions = record.hands[hand].actions
        if state.to_act is not None and index < len(actions):
            note = printable(notes.get(place, ""), MAX_NOTE_CHARS)
            reply = Reply(normal_action(actions[index]), note, faults.get(place))
            turn = turn_for(state, record.id, players, round(seconds * 1000))
            yield PastTurn(hand, index, turn, state.copy(), reply, earlier)


def _steps(record: Record) -> Iterator[State]:
    try:
        yield from steps(record)
    except IllegalPlay as error:
        raise ArenaError(f"the record breaks the rules: {error}") from None


def seats_named(record: Record, name: str) -> list[int]:
    return [seat for seat, held in enumerate(record.seats) if name_key(held) == name_key(name)]


def seats_not_ours(record: Record) -> list[int]:
    """The bots that are not a site's house bots. On the site a bot often has another name."""
    players = enumerate(record.players)
    return [seat for seat, p in players if p.kind == "bot" and not p.id.startswith("house-")]


def one_side(record: Record, seats: list[int]) -> bool:
    return len(set(map(get_variant(record.variant).side_of, seats))) == 1


def turn_at_link(turns: list[PastTurn], hand: int, shown: int, seats: Container[int]) -> PastTurn:
    """The move that a replay page shows last, or else the one that comes next, if it is theirs."""
    near = [each for each in turns if each.hand == hand and each.action in (shown - 1, shown)]
    if not near:
        raise ArenaError(f"the link names hand {hand}, action {shown}, which was never played")
    return next((each for each in near if each.turn.seat in seats), near[0])


async def ask_again(bot: Bot, past: PastTurn) -> ReplayedMove:
    """The answer is judged as the referee would judge it."""
    answer = await bot.decide(past.turn_for(bot))
    action, note, fault = normal_action(answer.action), answer.note, answer.fault
    if fault is None and (refusal := past.state.refusal(action)):
        fault, note = "illegal", str(refusal)
    if fault is not None:
        action = past.state.default_action() or ""
    then, now = past.reply, Reply(action, printable(note, MAX_NOTE_CHARS), fault)
    differs = (now.action, now.fault) != (then.action, then.fault)
    return ReplayedMove(past.hand, past.action, past.turn.seat, differs, then, now, answer.took_ms)
