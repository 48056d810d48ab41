"""A series' seasons and events, and who its people are."""

from collections.abc import Sequence
from hashlib import sha256
from typing import cast

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import bindparam, case, func
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from arena.core.namesakes import told_apart
from arena.series.points import Scale
from arena.store.plain import run
from arena.store.tables import (
    BotRow,
    EntrantPlayerRow,
    EntrantRow,
    LeagueRow,
    PersonRow,
    PlayerRow,
    SeriesEventRow,
    SeriesMemberRow,
    SeriesRow,
    SeriesSeasonRow,
)

TOOK_PART = ("entered", "withdrawn", "annulled")

# A seat stays that of the guest who was listed in it, whoever comes to hold it on a phone.
_PERSON = func.coalesce(
    EntrantPlayerRow.guest_id,
    BotRow.owner_id,
    case((col(PlayerRow.kind) == "person", PlayerRow.id)),
)
_PEOPLE = (
    select_columns(
        *(col(PlayerRow.id), col(PlayerRow.public_id), col(PlayerRow.name)),
        *(col(PersonRow.player_id), col(PersonRow.password_hash)),
    )
    .outerjoin_from(PlayerRow, PersonRow)
    .where(col(PlayerRow.id).in_(bindparam("keys")))
)
_SERIES_OF_EVENT = (
    select(SeriesRow)
    .join(SeriesSeasonRow)
    .join(SeriesEventRow)
    .where(SeriesEventRow.league_id == bindparam("key"))
)


class Appearance(Struct, frozen=True):
    """A person's seat in an event. A bot stands for its owner, and a house bot for nobody."""

    league_key: int
    entrant_key: int
    status: str
    place: int | None
    person_key: int
    listed_name: str | None
    bot: str | None


class _Unstored(Struct):
    """In place of a `SeriesMemberRow`, which takes far longer to make."""

    public_id: str
    series_id: int
    player_id: int
    name: str | None
    id: None = None
    same_as: None = None
    active: bool = True


class Roll:
    """Everybody in a series. Whoever takes part in an event is a member, stored as one or not."""

    def __init__(self, session: Session, series: SeriesRow) -> None:
        stored = select(SeriesMemberRow).where(SeriesMemberRow.series_id == series.id)
        self.rows = list(session.exec(stored.order_by(col(SeriesMemberRow.id))))
        self.appearances = _appearances(session, series)
        listed = {a.person_key: a.listed_name for a in self.appearances if a.status in TOOK_PART}
        keys = listed.keys() | {row.player_id for row in self.rows}
        people = run(session, _PEOPLE, keys=list(keys)).all()
        self._players = {row.id: row for row in people}
        self._accounts = {row.id for row in people if row.password_hash}
        self._deleted = {row.id for row in people if row.player_id is None}
        self._by_player = {row.player_id: row for row in self.rows if row.player_id}
        self._by_key = {row.id: row for row in self.rows}
        for key in sorted(listed.keys() - self._by_player.keys()):
            # Its id must be the same at every reading, and once it is stored.
            public_id = sha256(f"{series.slug} {self._players[key].public_id}".encode()).hexdigest()
            name = None if key in self._accounts | self._deleted else listed[key]
            row = cast(SeriesMemberRow, _Unstored(public_id[:16], series.id, key, name))
            self.rows.append(row)
            self._by_player[key] = row

    @property
    def members(self) -> list[SeriesMemberRow]:
        """Without those who were merged into another."""
        return [row for row in self.rows if row.same_as is None]

    def member_of(self, person_key: int) -> SeriesMemberRow | None:
        row = self._by_player.get(person_key)
        return row if row is None or row.same_as is None else self._by_key[row.same_as]

    def has_account(self, row: SeriesMemberRow) -> bool:
        return row.player_id in self._accounts

    def is_deleted(self, row: SeriesMemberRow) -> bool:
        return row.player_id in self._deleted

    def player_id(self, row: SeriesMemberRow) -> str | None:
        return self._players[row.player_id or 0].public_id if self.has_account(row) else None

    def name(self, row: SeriesMemberRow) -> str:
        if row.name is not None and not self.has_account(row):
            return row.name
        return str(self._players[row.player_id or 0].name)

    def labels(self) -> dict[str, str]:
        """Names by member id, with a number for each of two namesakes."""
        living = {row.public_id: self.name(row) for row in self.members if not self.is_deleted(row)}
        return {row.public_id: self.name(row) for row in self.rows} | told_apart(living)

    def seats(self) -> dict[str, list[Appearance]]:
        """By member id, the earliest event first."""
        found: dict[str, list[Appearance]] = {row.public_id: [] for row in self.members}
        for appearance in self.appearances:
            if (member := self.member_of(appearance.person_key)) is not None:
                found[member.public_id].append(appearance)
        return found


def stored_roll(session: Session, series: SeriesRow) -> Roll:
    """For a change: every member has a row and a key."""
    rows: Sequence[object] = Roll(session, series).rows
    unstored = (row for row in rows if isinstance(row, _Unstored))
    session.add_all(SeriesMemberRow(**asdict(row)) for row in unstored)
    session.flush()
    return Roll(session, series)


def find_series(session: Session, slug: str) -> SeriesRow | None:
    return session.exec(select(SeriesRow).where(SeriesRow.slug == slug)).first()


def series_of_league(session: Session, league_key: int) -> SeriesRow | None:
    return session.exec(_SERIES_OF_EVENT, params={"key": league_key}).first()


def seasons_of(session: Session, series: SeriesRow) -> Sequence[SeriesSeasonRow]:
    """The first first."""
    own = select(SeriesSeasonRow).where(SeriesSeasonRow.series_id == series.id)
    return session.exec(own.order_by(col(SeriesSeasonRow.number))).all()


def scale_of(season: SeriesSeasonRow) -> Scale:
    return msgspec.json.decode(season.scale, type=Scale)


def events_of(
    session: Session, series: SeriesRow, season: SeriesSeasonRow | None = None
) -> Sequence[LeagueRow]:
    """In the order that they were made."""
    events = select(LeagueRow).join(SeriesEventRow).join(SeriesSeasonRow)
    events = events.where(SeriesSeasonRow.series_id == series.id).order_by(col(LeagueRow.id))
    return session.exec(events.where(SeriesSeasonRow.id == season.id) if season else events).all()


def _appearances(session: Session, series: SeriesRow) -> list[Appearance]:
    entrant, seat = EntrantRow.__table__.c, EntrantPlayerRow.__table__.c
    bot = case((col(PlayerRow.kind) == "bot", PlayerRow.name))
    columns = entrant.league_id, entrant.id, entrant.status, entrant.place, _PERSON
    rows = session.connection().execute(
        select_columns(*columns, seat.roster_name, bot)
        .select_from(SeriesSeasonRow)
        .join(SeriesEventRow)
        .join(EntrantRow, entrant.league_id == SeriesEventRow.league_id)
        .join(EntrantPlayerRow)
        .join(PlayerRow, seat.player_id == PlayerRow.id)
        .outerjoin(BotRow, seat.player_id == BotRow.player_id)
        .where(col(SeriesSeasonRow.series_id) == series.id, _PERSON.is_not(None))
        .order_by(entrant.league_id, entrant.position, seat.position)
    )
    return [Appearance(*row) for row in rows]
