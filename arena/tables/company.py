"""A table and its company at one moment: who sits, who is away, who runs it, and who may sit."""

from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import and_, bindparam, func, select, true, union
from sqlmodel import Session

from arena.core.changes import table_topic
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.store.backend import Rows
from arena.store.plain import run
from arena.store.tables import ChairRow, MatchRow, PlayerRow, TableRow, VisitorRow
from arena.tables.visitors import IS_HERE, Standing

HOST_WAIT_MS = 30_000
"""Once the host has been away this long, somebody who is seated runs the room meanwhile."""
GONE_MS = 120_000
"""An untimed match need wait no longer than this for somebody who is away."""

Phase = Literal["gathering", "playing", "over", "closed"]


class Setting(Struct, frozen=True):
    """The columns of a `TableRow`, and some of its latest match's. A boolean may be 0 or 1."""

    id: int
    public_id: str
    kind: str
    code: str | None
    host_id: int | None
    variant: str
    level: str
    rival_id: int | None
    turn_ms: int | None
    listed: bool
    gathering: bool
    active_at: int
    closed_at: int | None
    match_id: str | None
    finished_at: int | None
    fixture_id: int | None


class Member(Struct, frozen=True):
    """A host, a sitter or a visitor: their `PlayerRow`, with any `ChairRow` and `VisitorRow`."""

    id: int
    public_id: str
    name: str
    kind: str
    seat: int | None
    wants_rematch: bool | None
    standing: Standing | None
    seen_at: int
    expected_until: int
    is_here: bool | None


def _company_query() -> Any:
    table, match, player = TableRow.__table__, MatchRow.__table__, PlayerRow.__table__
    chair, visitor = ChairRow.__table__, VisitorRow.__table__
    named, dealt = table.alias(), match.alias()
    is_named = named.c.public_id == bindparam("table_id")
    key = select(named.c.id).where(is_named).scalar_subquery()
    keys = union(
        select(named.c.host_id.label("id")).where(is_named),
        *(select(row.c.player_id).where(row.c.table_id == key) for row in (chair, visitor)),
    ).subquery()
    latest = select(func.max(dealt.c.id)).where(dealt.c.table_id == key).scalar_subquery()
    return (
        select(
            *(table.c[name] for name in Setting.__struct_fields__[:-3]),
            *(match.c.public_id, match.c.finished_at, match.c.fixture_id),
            *(player.c.id, player.c.public_id, player.c.name, player.c.kind),
            *(chair.c.seat, chair.c.wants_rematch),
            *(visitor.c.standing, visitor.c.seen_at, visitor.c.expected_until, IS_HERE),
        )
        .join_from(table, keys, true())
        .outerjoin(match, match.c.id == latest)
        .outerjoin(player, player.c.id == keys.c.id)
        .outerjoin(chair, and_(chair.c.table_id == table.c.id, chair.c.player_id == keys.c.id))
        .outerjoin(
            visitor, and_(visitor.c.table_id == table.c.id, visitor.c.player_id == keys.c.id)
        )
        .where(table.c.public_id == bindparam("table_id"))
        .order_by(keys.c.id)
    )


# One statement, and so one moment: every browser at a table asks it at each change.
_COMPANY = _company_query()
_SETTING_COLUMNS = len(Setting.__struct_fields__)


class Company:
    """At any table but a room nobody is ever away."""

    def __init__(self, rows: Rows, now: int) -> None:
        if not rows:
            raise NotFound("there is no such table")
        self.table, self._now = Setting(*rows[0][:_SETTING_COLUMNS]), now
        found = [Member(*row[_SETTING_COLUMNS:]) for row in rows if row[_SETTING_COLUMNS]]
        self.members = {member.id: member for member in found}
        self.seated = dict(sorted((m.seat, m) for m in found if m.seat is not None))
        """By seat, in order."""
        self._visitors = {m.id: m for m in found if m.standing and self.table.kind == "room"}

    @property
    def phase(self) -> Phase:
        if self.table.closed_at is not None:
            return "closed"
        if self.table.match_id is None or self.table.gathering:
            return "gathering"
        return "playing" if self.table.finished_at is None else "over"

    def is_room_of(self, player_key: int) -> bool:
        """Whether it is an open room that keeps track of them, as it does not of onlookers."""
        is_room = self.table.kind == "room" and self.table.closed_at is None
        return is_room and player_key in self.members

    def seat_of(self, player_key: int | None) -> int | None:
        return self.members[player_key].seat if player_key in self.members else None

    def is_here(self, player_key: int) -> bool:
        if self.table.kind != "room":
            return True
        return player_key in self._visitors and bool(self._visitors[player_key].is_here)

    def is_gone(self, player_key: int) -> bool:
        return self._away_ms(player_key) >= GONE_MS

    def wants_rematch(self, member: Member) -> bool:
        return bool(member.wants_rematch) and self.is_here(member.id)

    def in_charge(self) -> int | None:
        """The host or, until they are back, the first person seated who is here."""
        host = self.table.host_id
        if host is None or self._away_ms(host) < HOST_WAIT_MS:
            return host
        return next((each.id for each in self.seated.values() if self.is_here(each.id)), host)

    def standing(self, player_key: int | None) -> Standing | None:
        return self._visitors[player_key].standing if player_key in self._visitors else None

    def who_stand(self, *standings: Standing) -> list[Member]:
        return [member for member in self._visitors.values() if member.standing in standings]

    def may_sit(self, player_key: int | None) -> bool:
        """Whoever was removed could return as a new guest, so newcomers then have to ask."""
        if player_key == self.table.host_id or not self.who_stand("removed"):
            return True
        return self.standing(player_key) not in (None, "asking", "removed")

    def _away_ms(self, player_key: int) -> int:
        if self.is_here(player_key):
            return 0
        if player_key not in self._visitors:
            return self._now - self.table.active_at
        member = self._visitors[player_key]
        return self._now - max(member.seen_at, member.expected_until)


def company_in(session: Session, table_id: str, now: int) -> Company:
    return Company(run(session, _COMPANY, table_id=table_id, now=now).all(), now)


async def company_at(arena: Arena, table_id: str) -> Company:
    now = arena.clock.now_ms()
    return Company(await arena.database.glance(_COMPANY, table_id=table_id, now=now), now)


def talk_topic(table_key: int) -> str:
    """Apart from the table's own topic, so that talk draws no table, and a deal reads no talk."""
    return f"talk {table_key}"


def announce_company(arena: Arena, table_key: int) -> None:
    """Somebody may have come, gone or changed seats."""
    arena.changes.publish(table_topic(table_key))
    arena.changes.publish(talk_topic(table_key))
