"""Saying something to the whole table."""

import unicodedata

from limits import parse
from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.competition.names import DIRECTION_CONTROLS
from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.errors import Phrase
from arena.store.tables import ChatLineRow, ListenerRow
from arena.tables.talk.presence import Listener, change_talk

MAX_LINE_LENGTH = 300
KEPT_LINES = 200
PHRASES = (
    "hello",
    "good-luck",
    "well-played",
    "thanks",
    "so-close",
    "what-luck",
    "bluffing",
    "oops",
    "one-moment",
    "ready",
    "good-game",
    "another",
)
"""Their wording is in tables/talk/panel.html."""

_LINES_PER_PERSON = parse("15 per 30 seconds")


async def say(arena: Arena, listener: Listener, line_id: str, text: str) -> None:
    """Said again under the same id, a line is stored once."""
    await _add_line(arena, listener, line_id, _clean_line(text), None)


async def say_phrase(arena: Arena, listener: Listener, line_id: str, phrase: str) -> None:
    if phrase not in PHRASES:
        raise Invalid("there is no such quick phrase")
    await _add_line(arena, listener, line_id, None, phrase)


def _clean_line(text: str) -> str:
    """On one line, without control characters. The joiners inside emojis stay."""
    # Before normalising too, which takes quadratic time over a run of accents.
    _require_at_most(4 * MAX_LINE_LENGTH, text)
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    line = "".join(
        character
        for character in spaced
        if unicodedata.category(character) not in ("Cc", "Cs")
        and character not in DIRECTION_CONTROLS
    ).strip()
    if all(unicodedata.category(character) in ("Cf", "Zs") for character in line):
        raise Invalid("write something first")
    _require_at_most(MAX_LINE_LENGTH, line)
    return line


def _require_at_most(length: int, text: str) -> None:
    if len(text) > length:
        raise Invalid(
            Phrase("a message can have at most %(limit)s characters", limit=MAX_LINE_LENGTH)
        )


async def _add_line(
    arena: Arena, listener: Listener, line_id: str, text: str | None, phrase: str | None
) -> None:
    arena.rates.spend(_LINES_PER_PERSON, "chat", listener.person.key)
    at_table = col(ChatLineRow.table_id) == listener.table_key
    keys = select(ChatLineRow.id).where(at_table)

    def add(session: Session, row: ListenerRow) -> None:
        if session.exec(keys.where(ChatLineRow.public_id == line_id)).first() is not None:
            return
        session.add(
            ChatLineRow(
                public_id=line_id,
                table_id=row.table_id,
                player_id=row.player_id,
                text=text,
                phrase=phrase,
                at_ms=arena.clock.now_ms(),
            )
        )
        too_old = keys.order_by(col(ChatLineRow.id).desc()).offset(KEPT_LINES).limit(1)
        if (newest_dropped := session.exec(too_old).first()) is not None:
            session.exec(delete(ChatLineRow).where(at_table, col(ChatLineRow.id) <= newest_dropped))

    await change_talk(arena, listener, add)
