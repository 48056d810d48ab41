"""Following a room's talk: who is there, what they write, and the signals for one's voice."""

from collections.abc import Sequence
from itertools import groupby, starmap
from operator import attrgetter
from typing import NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Integer, and_, bindparam, func
from sqlmodel import col, select

from arena.core.context import Arena
from arena.core.namesakes import told_apart
from arena.store.backend import Rows
from arena.store.tables import (
    ChairRow,
    ChatLineRow,
    ListenerRow,
    PlayerRow,
    VisitorRow,
    VoiceSignalRow,
)
from arena.tables.company import talk_topic
from arena.tables.talk.presence import Disconnected, Listener, not_seated
from arena.tables.talk.voice import IceServer, Signal, ice_servers
from arena.tables.visitors import IS_HERE

_CHAIR, _TAB = ChairRow.__table__.c, ListenerRow.__table__.c
_TABLE = bindparam("table_key", type_=Integer)
# All that news can come from, in one statement: every quiet connection asks every few seconds.
_STANDING = (
    ChairRow.__table__.select()
    .with_only_columns(
        *(_CHAIR.seat, _CHAIR.hears_after, col(PlayerRow.public_id), col(PlayerRow.name)),
        *(_TAB.id, _TAB.voice_id, _TAB.muted, _TAB.speaking, IS_HERE),
        *(
            select(func.max(row.id)).where(col(row.table_id) == _TABLE).scalar_subquery()
            for row in (ChatLineRow, VoiceSignalRow)
        ),
    )
    .join_from(ChairRow, PlayerRow)
    .outerjoin(
        VisitorRow,
        and_(col(VisitorRow.table_id) == _TABLE, col(VisitorRow.player_id) == _CHAIR.player_id),
    )
    .outerjoin(ListenerRow, and_(_TAB.table_id == _TABLE, _TAB.player_id == _CHAIR.player_id))
    .where(_CHAIR.table_id == _TABLE)
    .order_by(_CHAIR.seat, _TAB.id)
)


class _Tab(NamedTuple):
    """A row of `_STANDING`: a sitter, with one of their connections or with none."""

    seat: int
    hears_after: int
    player_id: str
    name: str
    listener_key: int | None
    voice_id: str | None
    muted: bool | None
    speaking: bool | None
    is_here: bool | None
    last_line: int | None
    last_signal: int | None


class Talker(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    seat: int
    connected: bool
    voice: str | None
    muted: bool
    speaking: bool


class People(Struct, frozen=True, tag="people"):
    me: str
    people: list[Talker]


class Line(Struct, frozen=True):
    id: str
    player_id: str
    name: str
    text: str | None
    phrase: str | None
    at_ms: int


class History(Struct, frozen=True, tag="history"):
    """Every line kept since the reader sat down. It takes the place of what they had."""

    lines: list[Line]


class Lines(Struct, frozen=True, tag="lines"):
    lines: list[Line]


class Voice(Struct, frozen=True, tag="voice"):
    """This connection's own voice, or None when it is off."""

    id: str | None
    ice_servers: list[IceServer]


class Signalled(Struct, frozen=True, tag="signal"):
    from_voice: str
    to_voice: str
    signal: Signal


News = People | History | Lines | Voice | Signalled


class TalkFeed:
    def __init__(self, arena: Arena, listener: Listener) -> None:
        self._arena = arena
        self._listener = listener
        self._people: People | None = None
        self._voice = Voice(None, [])
        self._last_line = 0
        self._last_signal = 0
        self._standing: Rows | None = None

    @property
    def topics(self) -> tuple[str, ...]:
        return (talk_topic(self._listener.table_key),)

    async def advance(self) -> list[News]:
        """What is new, people before their signals. Raises `Forbidden` once the seat is gone."""
        me, database, now = self._listener, self._arena.database, self._arena.clock.now_ms()
        standing = await database.glance(_STANDING, table_key=me.table_key, now=now)
        # With voice on, the passwords for its servers also change with time.
        if standing == self._standing and self._voice.id is None:
            return []
        tabs = list(starmap(_Tab, standing))
        if all(tab.player_id != me.person.id for tab in tabs):
            raise not_seated()
        if (own := next((tab for tab in tabs if tab.listener_key == me.key), None)) is None:
            raise Disconnected("the connection was lost")
        people = People(me.person.id, _talkers(tabs))
        servers = ice_servers(self._arena.settings, people.me, now) if own.voice_id else []
        voice = Voice(own.voice_id, servers)
        lines, signals = await self._lines(own), await self._signals(own)

        news: list[News] = []
        if voice != self._voice:
            news.append(voice)
        if people != self._people:
            news.append(people)
        seated = {tab.player_id: tab.name for tab in tabs}
        authors = {player.public_id: player.name for _, player in lines}
        names = told_apart(authors | seated)
        said = [
            Line(
                line.public_id,
                by.public_id,
                names[by.public_id],
                line.text,
                line.phrase,
                line.at_ms,
            )
            for line, by in lines
        ]
        if self._people is None:
            news.append(History(said))
        elif said:
            news.append(Lines(said))
        for signal in signals:
            body = msgspec.json.decode(signal.body, type=Signal)
            news.append(Signalled(signal.from_voice, signal.to_voice, body))

        self._standing = standing
        self._people, self._voice = people, voice
        self._last_line = max(self._last_line, own.last_line or 0)
        self._last_signal = signals[-1].id if signals else self._last_signal
        return news

    async def _lines(self, own: _Tab) -> Sequence[tuple[ChatLineRow, PlayerRow]]:
        """No later than `own`, since the seat may have been lost meanwhile."""
        after = max(self._last_line, own.hears_after)
        if own.last_line is None or own.last_line <= after:
            return []
        lines = (
            select(ChatLineRow, PlayerRow)
            .join(PlayerRow)
            .where(ChatLineRow.table_id == self._listener.table_key)
            .where(ChatLineRow.id > after, ChatLineRow.id <= own.last_line)
            .order_by(col(ChatLineRow.id))
        )
        return await self._arena.database.read(lambda session: session.exec(lines).all())

    async def _signals(self, own: _Tab) -> Sequence[VoiceSignalRow]:
        """No later than `own`, so that each comes from somebody who has been told of."""
        if own.voice_id is None or own.last_signal is None or own.last_signal <= self._last_signal:
            return []
        signals = (
            select(VoiceSignalRow)
            .filter_by(table_id=self._listener.table_key, to_voice=own.voice_id)
            .where(VoiceSignalRow.id > self._last_signal, VoiceSignalRow.id <= own.last_signal)
            .order_by(col(VoiceSignalRow.id))
        )
        return await self._arena.database.read(lambda session: session.exec(signals).all())


def _talkers(tabs: Sequence[_Tab]) -> list[Talker]:
    names = told_apart({tab.player_id: tab.name for tab in tabs})
    by_seat = [list(own) for _, own in groupby(tabs, attrgetter("seat"))]
    return [
        Talker(
            id=own[0].player_id,
            name=names[own[0].player_id],
            seat=own[0].seat,
            connected=bool(own[0].is_here),
            voice=next((tab.voice_id for tab in own if tab.voice_id), None),
            muted=any(tab.muted for tab in own),
            speaking=any(tab.speaking for tab in own),
        )
        for own in by_seat
    ]
