"""The lines that a program reads and prints."""

from functools import cache
from typing import Any

import msgspec
from google.protobuf.message import Message
from msgspec import Struct

from arena.errors import Phrase, quoted
from arena.games import DECK, VARIANTS
from arena.protocol import convert
from arena.protocol.messages import MAX_NOTE_CHARS, Turn, printable
from arena.referee.ports import Answer


class _Move(Struct):
    turn_id: str | None = None
    action: str | None = None
    note: str | None = None
    error: str | None = None


class NoAnswer(Exception):
    """The line answers nothing, so the real answer may be still to come. The text says why."""


def turn_fields(turn: Turn) -> dict[str, Any]:
    """The `Turn` message under its own field names, with every field, and None where unset."""
    fields = _fields(convert.decide_request([turn]).turns[0])
    if not turn.earlier:
        # A program cannot ask for them.
        del fields["earlier"]
    return fields


def _fields(message: Message) -> dict[str, Any]:
    fields = _unset(message.DESCRIPTOR).copy()
    for field, value in message.ListFields():
        if field.is_repeated:
            fields[field.name] = [*map(_fields, value)] if field.message_type else value[:]
        else:
            fields[field.name] = _fields(value) if field.message_type else value
    return fields


@cache
def _unset(descriptor: Any) -> dict[str, Any]:
    return {
        field.name: [] if field.is_repeated else None if field.has_presence else field.default_value
        for field in descriptor.fields
    }


def turn_line(turn: Turn) -> bytes:
    return msgspec.json.encode(turn_fields(turn)) + b"\n"


def read_answer(line: str, turn: Turn) -> Answer:
    """A bare action or a JSON `Move`. Whether the action is legal is for the referee."""
    if line.strip('"') in _actions():
        return Answer(line.strip('"'))
    if not line.startswith("{"):
        raise NoAnswer(stray(line))
    try:
        move = msgspec.json.decode(line, type=_Move)
    except (msgspec.DecodeError, RecursionError) as error:
        cause = Phrase(
            "it printed %(line)s, which is no JSON Move: %(text)s", line=quoted(line), text=error
        )
        raise NoAnswer(cause) from None
    if move.action is None and not move.error:
        raise NoAnswer(stray(line))
    if move.turn_id and move.turn_id != turn.turn_id:
        raise NoAnswer(
            Phrase("the move is for turn %(id)s, which was not asked", id=quoted(move.turn_id))
        )
    if move.error:
        return Answer("", printable(move.error, MAX_NOTE_CHARS), fault="error")
    action, note = (printable(text or "", MAX_NOTE_CHARS) for text in (move.action, move.note))
    return Answer(action, note)


def stray(line: str) -> str:
    return Phrase(
        "it printed %(line)s, which is no action: standard output is for answers alone, so print "
        "debugging on standard error",
        line=quoted(line),
    )


@cache
def _actions() -> frozenset[str]:
    return frozenset(DECK).union(*(variant.new_state().words for variant in VARIANTS.values()))
