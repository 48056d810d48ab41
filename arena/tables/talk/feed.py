"""Following a room's talk: who is there, what they write, and the signals for one's voice."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import Integer, and_, bindparam, func
from sqlmodel import Session, col, select

from arena.core.changes import table_topic
from arena.core.context import Arena
from arena.core.namesakes import told_apart
from arena.store.backend import Rows
from arena.store.plain import run
from arena.store.tables import (
    ChairRow,
    ChatLineRow,
    ListenerRow,
    PlayerRow,
    VisitorRow,
    VoiceSignalRow,
)
from arena.tables import queries
from arena.tables.talk.presence import Listener, not_seated, require_seat, seated_row, talk_topic
from arena.tables.talk.voice import IceServer, Signal, ice_servers
from arena.tables.visitors import IS_HERE, here_at

_CHAIR, _TAB = ChairRow.__table__.c, ListenerRow.__table__.c
_TABLE = bindparam("table_key", type_=Integer)
# All that news can come from, in one statement: every quiet connection asks every few seconds.
_STANDING = (
    ChairRow.__table__.select()
    .with_only_columns(
        *(_CHAIR.seat, col(PlayerRow.public_id), col(PlayerRow.name)),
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
_Found = tuple[
    ListenerRow, People, Sequence[tuple[ChatLineRow, PlayerRow]], Sequence[VoiceSignalRow]
]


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
        return talk_topic(self._listener.table_key), table_topic(self._listener.table_key)

    async def advance(self) -> list[News]:
        """What is new, people before their signals. Raises `Forbidden` once the seat is gone."""
        database, now = self._arena.database, self._arena.clock.now_ms()
        standing = await database.glance(_STANDING, table_key=self._listener.table_key, now=now)
        if all(row[1] != self._listener.person.id for row in standing):
            raise not_seated()
        # With voice on, the passwords for its servers also change with time.
        if standing == self._standing and self._voice.id is None:
            return []

        def read(session: Session) -> tuple[Rows, _Found]:
            again = run(session, _STANDING, table_key=self._listener.table_key, now=now)
            return again.all(), self._read(session)

        standing, (row, people, lines, signals) = await database.read(read)
        servers = ice_servers(self._arena.settings, people.me, now) if row.voice_id else []
        voice = Voice(row.voice_id, servers)

        news: list[News] = []
        if voice != self._voice:
            news.append(voice)
        if people != self._people:
            news.append(people)
        seated = {player_id: name for _, player_id, name, *_ in standing}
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
        self._last_line = lines[-1][0].id if lines else self._last_line
        self._last_signal = signals[-1].id if signals else self._last_signal
        return news

    def _read(self, session: Session) -> _Found:
        row = seated_row(session, self._listener)
        person, now = self._listener.person, self._arena.clock.now_ms()
        people = People(person.id, _talkers(session, row.table_id, now))
        after = max(self._last_line, require_seat(session, row.table_id, person).hears_after)
        lines = session.exec(
            select(ChatLineRow, PlayerRow)
            .join(PlayerRow)
            .where(ChatLineRow.table_id == row.table_id, ChatLineRow.id > after)
            .order_by(col(ChatLineRow.id))
        ).all()
        if row.voice_id is None:
            return row, people, lines, []
        signals = session.exec(
            select(VoiceSignalRow)
            .filter_by(table_id=row.table_id, to_voice=row.voice_id)
            .where(VoiceSignalRow.id > self._last_signal)
            .order_by(col(VoiceSignalRow.id))
        ).all()
        return row, people, lines, signals


def _talkers(session: Session, table_key: int, now: int) -> list[Talker]:
    listeners = session.exec(select(ListenerRow).filter_by(table_id=table_key)).all()
    talkers, here = [], here_at(session, table_key, now)
    chairs = queries.chairs_of(session, table_key)
    names = told_apart({player.public_id: player.name for _, player in chairs})
    for chair, player in chairs:
        tabs = [row for row in listeners if row.player_id == player.id]
        talkers.append(
            Talker(
                id=player.public_id,
                name=names[player.public_id],
                seat=chair.seat,
                connected=player.id in here,
                voice=next((tab.voice_id for tab in tabs if tab.voice_id), None),
                muted=any(tab.muted for tab in tabs),
                speaking=any(tab.speaking for tab in tabs),
            )
        )
    return talkers
