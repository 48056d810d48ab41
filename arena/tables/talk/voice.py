"""Voice in rooms. Sound goes between the browsers; the server only introduces them."""

import base64
import hmac
from typing import Annotated

import msgspec
from limits import parse
from msgspec import Meta, Struct
from sqlmodel import Session, select

from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.settings import Settings
from arena.store.tables import ListenerRow, TableRow, VoiceSignalRow
from arena.tables import queries
from arena.tables.presence import end_voice
from arena.tables.talk.presence import Listener, change_talk

MAX_DESCRIPTION_LENGTH = 8000
_HOUR = 3600
_TURN_PASSWORD_HOURS = 6
_SIGNALS_PER_PERSON = parse("600/minute")
_SWITCHES_PER_PERSON = parse("30/minute")
_MICROPHONE_CHANGES_PER_PERSON = parse("240/minute")


class _Signal(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    attempt: Annotated[int, Meta(ge=0, le=1_000_000)]
    """Counts a pair's tries to connect, so that what is left of an earlier one is ignored."""


class Offer(_Signal, frozen=True, tag="offer"):
    sdp: Annotated[str, Meta(max_length=MAX_DESCRIPTION_LENGTH)]


class Answer(_Signal, frozen=True, tag="answer"):
    sdp: Annotated[str, Meta(max_length=MAX_DESCRIPTION_LENGTH)]


class Candidate(_Signal, frozen=True, tag="candidate"):
    candidate: Annotated[str, Meta(pattern=r"\Acandidate:[ -~]{1,500}\Z")]


Signal = Offer | Answer | Candidate


class IceServer(Struct, frozen=True, omit_defaults=True):
    """As `RTCPeerConnection` takes it."""

    urls: tuple[str, ...]
    username: str | None = None
    credential: str | None = None


def ice_servers(settings: Settings, player_id: str, now_ms: int) -> list[IceServer]:
    """Only those that the operator named. A password made from the secret changes every hour."""
    servers = [IceServer(settings.stun_urls)] if settings.stun_urls else []
    if settings.turn_urls:
        username, password = settings.turn_username, settings.turn_password
        if settings.turn_secret:
            expires = (now_ms // 1000 // _HOUR + _TURN_PASSWORD_HOURS) * _HOUR
            username = f"{expires}:{player_id}"
            digest = hmac.digest(settings.turn_secret.encode(), username.encode(), "sha1")
            password = base64.b64encode(digest).decode()
        servers.append(IceServer(settings.turn_urls, username, password))
    return servers


async def join_voice(arena: Arena, listener: Listener, voice_id: str, muted: bool) -> None:
    """A person has one voice at a table, so this takes it from any other tab of theirs."""
    arena.rates.spend(_SWITCHES_PER_PERSON, "voice", listener.person.key)

    def join(session: Session, row: ListenerRow) -> None:
        for other in session.exec(select(ListenerRow).filter_by(table_id=row.table_id)).all():
            if other.player_id == row.player_id:
                end_voice(session, other)
            elif other.voice_id == voice_id:
                raise Invalid("that voice is somebody else's")
        session.flush()
        row.voice_id, row.muted = voice_id, muted

    await change_talk(arena, listener, join)


async def leave_voice(arena: Arena, listener: Listener) -> None:
    """Never too often: a limit must not keep anybody on voice."""
    await change_talk(arena, listener, end_voice)


async def lose_voice(arena: Arena, listener: Listener) -> None:
    """For a connection that has outlasted its seat."""

    def write(session: Session) -> None:
        session.get_one(TableRow, listener.table_key, with_for_update=True)
        if (row := session.get(ListenerRow, listener.key)) is not None:
            end_voice(session, row)

    await arena.database.write(write, about=())


async def set_microphone(arena: Arena, listener: Listener, muted: bool, speaking: bool) -> None:
    arena.rates.spend(_MICROPHONE_CHANGES_PER_PERSON, "microphone", listener.person.key)

    def change(_: Session, row: ListenerRow) -> None:
        if row.voice_id is not None:
            row.muted, row.speaking = muted, speaking and not muted

    await change_talk(arena, listener, change)


async def send_signal(arena: Arena, listener: Listener, to_voice: str, signal: Signal) -> None:
    """Between two who are seated and on voice. One for somebody who has just left is dropped."""
    arena.rates.spend(_SIGNALS_PER_PERSON, "voice signal", listener.person.key)
    if not isinstance(signal, Candidate):
        _require_sound_only(signal.sdp)

    def add(session: Session, row: ListenerRow) -> None:
        if row.voice_id is None:
            raise Refused("turn voice on first")
        hearer = session.exec(
            select(ListenerRow).filter_by(table_id=row.table_id, voice_id=to_voice)
        ).first()
        if hearer is None or queries.chair_of(session, row.table_id, hearer.player_id) is None:
            return
        session.add(
            VoiceSignalRow(
                table_id=row.table_id,
                player_id=row.player_id,
                from_voice=row.voice_id,
                to_voice=to_voice,
                body=msgspec.json.encode(signal).decode(),
                at_ms=arena.clock.now_ms(),
            )
        )

    await change_talk(arena, listener, add)


def _require_sound_only(sdp: str) -> None:
    """A data channel would be a private line between two players."""
    lines = sdp.splitlines()
    media = [line.split(" ")[0] for line in lines if line.lstrip().startswith("m=")]
    if lines[:1] != ["v=0"] or media != ["m=audio"]:
        raise Invalid("a voice connection carries one stream of sound and nothing else")
