"""Between the plain values and their protobuf messages.

A game's view and its message have the same field names, so a new game needs no code here.
"""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from google.protobuf.message import Message

from arena.games import View
from arena.protocol.messages import (
    MAX_BATCH,
    MAX_CALLS,
    MAX_LABEL_CHARS,
    Description,
    Fault,
    HandEnd,
    MatchEnd,
    Move,
    Notice,
    Turn,
    printable,
)
from arena.protocol.v1 import bot_pb2, view_pb2

_MAX_CLAIMED_VARIANTS = 200

_VIEW_TYPES = {str(kind.__struct_config__.tag): kind for kind in View.__subclasses__()}
_GAME_OF = {kind: game for game, kind in _VIEW_TYPES.items()}
_GAME_FIELDS = {kind: kind.__struct_fields__[len(View.__struct_fields__) :] for kind in _GAME_OF}
_HAND_FIELDS = tuple(name for name in view_pb2.Hand.DESCRIPTOR.fields_by_name if name != "number")


def _reader(descriptor: Any) -> Callable[[Any], dict[str, Any]]:
    """Reads a flat message's fields: a repeated one as a tuple, an unset optional one as None."""
    unset = {
        field.name: () if field.is_repeated else None if field.has_presence else field.default_value
        for field in descriptor.fields
    }
    shapes = {field: (field.name, field.is_repeated) for field in descriptor.fields}

    def read(message: Any) -> dict[str, Any]:
        fields = unset.copy()
        for field, value in message.ListFields():
            name, is_repeated = shapes[field]
            fields[name] = tuple(value[:]) if is_repeated else value
        return fields

    return read


def _writer(names: Sequence[str]) -> Callable[[View], dict[str, Any]]:
    """Takes those of a view's fields that are worth the message's while: most are empty."""
    values_of = attrgetter(*names)
    return lambda view: {
        name: value
        for name, value in zip(names, values_of(view), strict=True)
        if value is not None and value != ()
    }


_write_hand = _writer(_HAND_FIELDS)
_GAME_WRITERS = {kind: _writer(names) for kind, names in _GAME_FIELDS.items()}
_read_hand = _reader(view_pb2.Hand.DESCRIPTOR)
_read_match_end = _reader(bot_pb2.MatchEnd.DESCRIPTOR)
_read_fault = _reader(bot_pb2.Fault.DESCRIPTOR)
_GAME_READERS = {
    game: _reader(bot_pb2.Turn.DESCRIPTOR.fields_by_name[game].message_type) for game in _VIEW_TYPES
}


def _view_fields(view: View) -> dict[str, Any]:
    """The fields that `Turn` and `HandEnd` share."""
    kind = type(view)
    hand = _write_hand(view)
    hand["number"] = view.hand
    return {
        "variant": view.variant,
        "cards": view.cards,
        "score": view.score,
        "hand": hand,
        _GAME_OF[kind]: _GAME_WRITERS[kind](view),
    }


def _read_view(message: bot_pb2.Turn | bot_pb2.HandEnd, **rest: Any) -> View:
    game = message.WhichOneof("view")
    if game is None:
        raise ValueError(f"no view of a game that this version knows, in {message.variant!r}")
    hand = _read_hand(message.hand)
    return _VIEW_TYPES[game](
        variant=message.variant,
        cards=tuple(message.cards[:]),
        score=tuple(message.score[:]),
        hand=hand.pop("number"),
        **hand,
        **_GAME_READERS[game](getattr(message, game)),
        **rest,
    )


def _optional(message: Message, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None


def decide_request(turns: Iterable[Turn]) -> bot_pb2.DecideRequest:
    request = bot_pb2.DecideRequest()
    for turn in turns:
        request.turns.add(
            turn_id=turn.turn_id,
            match_id=turn.match_id,
            seat=turn.view.seat,
            legal_actions=turn.view.legal_actions,
            time_left_ms=turn.time_left_ms,
            rules=turn.rules,
            players=turn.players,
            luck=turn.luck,
            **_view_fields(turn.view),
        )
    return request


def read_turn(message: bot_pb2.Turn) -> Turn:
    return Turn(
        turn_id=message.turn_id,
        match_id=message.match_id,
        players=tuple(message.players[:]),
        time_left_ms=message.time_left_ms,
        luck=message.luck,
        rules=message.rules,
        view=_read_view(
            message,
            seat=message.seat,
            to_act=message.seat,
            legal_actions=tuple(message.legal_actions[:]),
            hand_winner=None,
            winner=None,
        ),
    )


def decide_response(moves: Iterable[Move], version: str) -> bot_pb2.DecideResponse:
    response = bot_pb2.DecideResponse(version=version)
    for move in moves:
        response.moves.add(
            turn_id=move.turn_id, action=move.action, note=move.note, error=move.error
        )
    return response


def describe_response(description: Description) -> bot_pb2.DescribeResponse:
    return bot_pb2.DescribeResponse(
        **{name: getattr(description, name) for name in description.__struct_fields__}
    )


def read_description(message: bot_pb2.DescribeResponse) -> Description:
    """A bot's word about itself, held to the protocol's limits."""
    claimed = message.variants[:_MAX_CLAIMED_VARIANTS]
    return Description(
        name=printable(message.name, MAX_LABEL_CHARS).strip(),
        version=printable(message.version, MAX_LABEL_CHARS),
        owner=printable(message.owner, MAX_LABEL_CHARS).strip(),
        variants=tuple(printable(name, MAX_LABEL_CHARS).strip().lower() for name in claimed),
        max_batch=min(max(message.max_batch, 1), MAX_BATCH),
        max_calls=min(max(message.max_calls, 1), MAX_CALLS),
    )


def notify_request(notices: Iterable[Notice]) -> bot_pb2.NotifyRequest:
    request = bot_pb2.NotifyRequest()
    for notice in notices:
        fields = {name: getattr(notice, name) for name in notice.__struct_fields__}
        address = {"match_id": fields.pop("match_id"), "seat": fields.pop("seat")}
        if isinstance(notice, HandEnd):
            view = notice.view
            fields = {"hand_winner": view.hand_winner, "winner": view.winner, **_view_fields(view)}
            request.notices.add(**address, hand_end=fields)
        elif isinstance(notice, MatchEnd):
            request.notices.add(**address, match_end=fields)
        else:
            request.notices.add(**address, fault=fields)
    return request


def read_notice(message: bot_pb2.Notice) -> Notice | None:
    """None for a kind of notice that is newer than this version."""
    match message.WhichOneof("event"):
        case "hand_end":
            view = _read_view(
                message.hand_end,
                seat=message.seat,
                to_act=None,
                legal_actions=(),
                hand_winner=_optional(message.hand_end, "hand_winner"),
                winner=_optional(message.hand_end, "winner"),
            )
            return HandEnd(message.match_id, message.seat, view)
        case "match_end":
            return MatchEnd(message.match_id, message.seat, **_read_match_end(message.match_end))
        case "fault":
            return Fault(message.match_id, message.seat, **_read_fault(message.fault))
    return None
