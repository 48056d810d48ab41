"""Between the plain values and their protobuf messages.

A game's view and its message have the same field names, so a new game needs no code here.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from google.protobuf.message import Message
from msgspec.structs import astuple

from arena.games import View
from arena.protocol.fields import reader, writer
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
_REMEMBERED = 8192

_VIEW_TYPES = {str(kind.__struct_config__.tag): kind for kind in View.__subclasses__()}
_GAME_OF = {kind: game for game, kind in _VIEW_TYPES.items()}

# Views are taken apart and built by position: to name so many fields would double the cost.
_SHARED = View.__struct_fields__
_STORY = slice(_SHARED.index("actions"), _SHARED.index("hand_winner"))
_OWN = slice(len(_SHARED), None)
_HAND = view_pb2.Hand.DESCRIPTOR, ("number", "first", *_SHARED[_STORY])
_GAMES = {
    game: (bot_pb2.Turn.DESCRIPTOR.fields_by_name[game].message_type, kind.__struct_fields__[_OWN])
    for game, kind in _VIEW_TYPES.items()
}

_write_hand, _read_hand = writer(*_HAND), reader(*_HAND)
_write_own = {game: writer(*own) for game, own in _GAMES.items()}
_read_own = {game: reader(*own) for game, own in _GAMES.items()}
_read_match_end = reader(bot_pb2.MatchEnd.DESCRIPTOR, MatchEnd.__struct_fields__[2:])
_read_fault = reader(bot_pb2.Fault.DESCRIPTOR, Fault.__struct_fields__[2:])


@lru_cache(_REMEMBERED)
def _own_values(game: str, written: bytes) -> tuple[Any, ...]:
    message = getattr(bot_pb2.Turn(), game)
    message.MergeFromString(written)
    return tuple(_read_own[game](message))


def _read_view(
    message: bot_pb2.Turn | bot_pb2.HandEnd,
    seat: int,
    legal_actions: tuple[str, ...] = (),
    winners: tuple[int | None, int | None] = (None, None),
) -> View:
    game = message.WhichOneof("view")
    if game is None:
        raise ValueError(f"no view of a game that this version knows, in {message.variant!r}")
    number, first, *story = _read_hand(message.hand)
    fields: tuple[Any, ...] = (
        message.variant,
        seat,
        number,
        first,
        seat if isinstance(message, bot_pb2.Turn) else None,
        tuple(message.cards[:]),
        legal_actions,
        tuple(message.score[:]),
        *story,
        *winners,
        *_own_values(game, getattr(message, game).SerializeToString()),
    )
    return _VIEW_TYPES[game](*fields)


def _optional(message: Message, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None


def _hand_end_fields(view: View) -> dict[str, Any]:
    game, values = _GAME_OF[type(view)], astuple(view)
    return {
        "variant": view.variant,
        "cards": view.cards,
        "score": view.score,
        "hand": _write_hand((view.hand, view.first, *values[_STORY])),
        "hand_winner": view.hand_winner,
        "winner": view.winner,
        game: _write_own[game](values[_OWN]),
    }


def _read_hand_end(end: bot_pb2.HandEnd, seat: int) -> View:
    return _read_view(end, seat, (), (_optional(end, "hand_winner"), _optional(end, "winner")))


@lru_cache(_REMEMBERED)
def _setting(variant: str, seat: int, players: tuple[str, ...], time_ms: int, rules: int) -> bytes:
    return bot_pb2.Turn(
        variant=variant, seat=seat, players=players, time_left_ms=time_ms, rules=rules
    ).SerializeToString()


@lru_cache(_REMEMBERED)
def _own_part(kind: type[View], *values: Any) -> bytes:
    game = _GAME_OF[kind]
    fields: dict[str, Any] = {game: _write_own[game](values)}
    return bot_pb2.Turn(**fields).SerializeToString()


def decide_request(turns: Iterable[Turn]) -> bot_pb2.DecideRequest:
    """Each turn goes straight into its place. The parts that recur are written only once."""
    request = bot_pb2.DecideRequest()
    add = request.turns.add
    for turn in turns:
        view = turn.view
        hand = {
            "number": view.hand,
            "first": view.first,
            "actions": view.actions,
            "actors": view.actors,
            "leader": view.leader,
            "cards_left": view.cards_left,
        }
        if view.trick:
            hand["trick"] = view.trick
        if view.trick_winners:
            hand["trick_winners"] = view.trick_winners
        if view.open_cards:
            hand["open_cards"], hand["open_holders"] = view.open_cards, view.open_holders
        message = add(
            turn_id=turn.turn_id,
            match_id=turn.match_id,
            luck=turn.luck,
            cards=view.cards,
            legal_actions=view.legal_actions,
            score=view.score,
            hand=hand,
        )
        message.MergeFromString(
            _setting(view.variant, view.seat, turn.players, turn.time_left_ms, turn.rules)
            + _own_part(type(view), *astuple(view)[_OWN])
        )
        for earlier in turn.earlier:
            message.earlier.add(**_hand_end_fields(earlier))
    return request


def read_turn(message: bot_pb2.Turn) -> Turn:
    return Turn(
        turn_id=message.turn_id,
        match_id=message.match_id,
        players=tuple(message.players[:]),
        time_left_ms=message.time_left_ms,
        luck=message.luck,
        rules=message.rules,
        view=_read_view(message, message.seat, tuple(message.legal_actions[:])),
        earlier=tuple([_read_hand_end(end, message.seat) for end in message.earlier[:]]),
    )


def decide_response(moves: Iterable[Move], version: str) -> bot_pb2.DecideResponse:
    response = bot_pb2.DecideResponse(version=version)
    for move in moves:
        added = response.moves.add(turn_id=move.turn_id, action=move.action)
        if move.note or move.error:
            added.note, added.error = move.note, move.error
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
        recalls=message.recalls,
    )


def notify_request(notices: Iterable[Notice]) -> bot_pb2.NotifyRequest:
    request = bot_pb2.NotifyRequest()
    for notice in notices:
        fields = {name: getattr(notice, name) for name in notice.__struct_fields__}
        address = {"match_id": fields.pop("match_id"), "seat": fields.pop("seat")}
        if isinstance(notice, HandEnd):
            request.notices.add(**address, hand_end=_hand_end_fields(notice.view))
        elif isinstance(notice, MatchEnd):
            request.notices.add(**address, match_end=fields)
        else:
            request.notices.add(**address, fault=fields)
    return request


def read_notice(message: bot_pb2.Notice) -> Notice | None:
    """None for a kind of notice that is newer than this version."""
    match message.WhichOneof("event"):
        case "hand_end":
            view = _read_hand_end(message.hand_end, message.seat)
            return HandEnd(message.match_id, message.seat, view)
        case "match_end":
            return MatchEnd(message.match_id, message.seat, *_read_match_end(message.match_end))
        case "fault":
            return Fault(message.match_id, message.seat, *_read_fault(message.fault))
    return None
