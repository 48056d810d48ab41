"""What a browser may send on a table's connection, and what each frame of talk does."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.errors import Phrase
from arena.tables.talk import chat, voice
from arena.tables.talk.presence import Listener, RandomId

MAX_FRAME_LENGTH = 16_000

# Not every database can be asked for a NUL.
_Word = Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")]


class Move(Struct, frozen=True, tag="move"):
    match: _Word
    after: int
    action: _Word


class Rematch(Struct, frozen=True, tag="rematch"):
    pass


class Say(Struct, frozen=True, tag="say"):
    id: RandomId
    text: str


class SayPhrase(Struct, frozen=True, tag="phrase"):
    id: RandomId
    phrase: str


class JoinVoice(Struct, frozen=True, tag="join-voice"):
    id: RandomId
    muted: bool = False


class LeaveVoice(Struct, frozen=True, tag="leave-voice"):
    pass


class Microphone(Struct, frozen=True, tag="microphone"):
    muted: bool
    speaking: bool


class SendSignal(Struct, frozen=True, tag="signal"):
    to_voice: RandomId
    signal: voice.Signal


Talk = Say | SayPhrase | JoinVoice | LeaveVoice | Microphone | SendSignal
Frame = Move | Rematch | Talk
_DECODER = msgspec.json.Decoder(Frame)


def read_frame(text: str) -> Frame:
    if len(text) > MAX_FRAME_LENGTH:
        raise Invalid("that is more than can be sent at once")
    try:
        frame: Frame = _DECODER.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        cause = str(error)[:200]
        raise Invalid(Phrase("the message could not be read: %(cause)s", cause=cause)) from None
    return frame


async def carry_out(arena: Arena, listener: Listener, frame: Talk) -> None:
    match frame:
        case Say():
            await chat.say(arena, listener, frame.id, frame.text)
        case SayPhrase():
            await chat.say_phrase(arena, listener, frame.id, frame.phrase)
        case JoinVoice():
            await voice.join_voice(arena, listener, frame.id, frame.muted)
        case LeaveVoice():
            await voice.leave_voice(arena, listener)
        case Microphone():
            await voice.set_microphone(arena, listener, frame.muted, frame.speaking)
        case SendSignal():
            await voice.send_signal(arena, listener, frame.to_voice, frame.signal)
