"""A table as one person sees it: its terms, who sits where, and which match it is showing."""

from msgspec import Struct
from msgspec.json import decode
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.competition.terms import Terms
from arena.core import house
from arena.core.changes import table_topic
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.habits import habits_of
from arena.core.hooks import Sight
from arena.core.namesakes import told_apart
from arena.core.person import Person
from arena.games import GAMES, VARIANTS, get_variant
from arena.matches.access import sight_of
from arena.store.backend import Rows
from arena.store.matches import find_match
from arena.store.plain import run
from arena.store.tables import FixtureRow, LeagueRow, TableRow
from arena.store.tables.leagues import TO_DEAL
from arena.tables import queries
from arena.tables.company import Company, Member, Phase, Setting, company_at, company_in
from arena.tables.visitors import Standing

_LAST_CHOICE = (
    select(TableRow.variant, TableRow.level)
    .where(TableRow.host_id == bindparam("key"), TableRow.kind == "computer")
    .where(col(TableRow.variant).in_(bindparam("variants")))
    .order_by(col(TableRow.active_at).desc(), col(TableRow.id).desc())
    .limit(1)
)
_FIXTURE = (
    FixtureRow.__table__.select()
    .with_only_columns(
        *(col(FixtureRow.number), TO_DEAL, col(FixtureRow.opens_at), col(FixtureRow.closes_at)),
        *map(col, (LeagueRow.slug, LeagueRow.terms, LeagueRow.finished_at, LeagueRow.paused_at)),
    )
    .join_from(FixtureRow, LeagueRow)
    .where(col(FixtureRow.id) == bindparam("key"))
)


class TableTerms(Struct, frozen=True):
    variant: str
    level: str
    """The house bot that fills empty seats."""
    turn_seconds: int | None = None
    listed: bool = False


class Chair(Struct, frozen=True):
    seat: int
    player_id: str
    name: str
    wants_rematch: bool
    is_here: bool
    is_gone: bool
    """Away for so long that an untimed match need not wait."""


class Visitor(Struct, frozen=True):
    player_id: str
    name: str
    standing: Standing | None


class TableFixture(Struct, frozen=True):
    league: str
    number: int
    goes_on: bool
    """It has a match still to be dealt."""
    is_evening: bool
    """Its league has no set times, so its players wait on the evening's page."""
    leads_on: bool
    """Its league is still being played, so the result gives way to that page."""
    clock_ends_ms: int | None
    paused_ms: int | None


class Table(Struct, frozen=True):
    key: int
    id: str
    kind: str
    """`room`, `computer`, `challenge`, `ranked` or `fixture`."""
    code: str | None
    terms: TableTerms
    phase: Phase
    host_id: str | None
    """None at a `ranked` or `fixture` table, which has no lobby and no rematch."""
    host_name: str | None
    chairs: list[Chair | None]
    """By seat. None is empty, and is the computer's once the match starts."""
    match_id: str | None
    """The latest match, if there has been one."""
    my_seat: int | None
    i_am_host: bool
    i_am_in_charge: bool
    deputy_name: str | None
    """Who runs the room while its host is away."""
    my_standing: Standing | None
    i_may_sit: bool
    """Without asking to be let in."""
    at_the_door: list[Visitor]
    """For whoever is in charge: those who are here and may not sit."""
    departed: list[Visitor]
    """Those who gave up their seats since the last deal."""
    fixture: TableFixture | None = None

    @property
    def topic(self) -> str:
        return table_topic(self.key)


async def get_table(arena: Arena, person: Person | None, table_id: str) -> Table:
    def read(session: Session) -> Table:
        table = table_as_seen(session, table_id, person, arena.clock.now_ms())
        match = find_match(session, table.match_id or "")
        if match is not None and sight_of(arena, session, match, person) is Sight.NOTHING:
            raise NotFound("there is no such table")
        return table

    company = await company_at(arena, table_id)
    if (key := company.table.fixture_id) is None:
        return _as_seen(company, person, None)
    if person is not None and company.seat_of(person.key) is not None:
        return _as_seen(company, person, _fixture(await arena.database.glance(_FIXTURE, key=key)))
    return await arena.database.read(read)


async def my_tables(arena: Arena, person: Person) -> list[Table]:
    """The matches that a person can resume and the rooms that they are in, the latest first."""

    def read(session: Session) -> list[Table]:
        rows = queries.open_tables_of(session, person.key)
        now = arena.clock.now_ms()
        known = [row.public_id for row in rows if row.variant in VARIANTS]
        tables = [table_as_seen(session, table_id, person, now) for table_id in known]
        return [table for table in tables if table.phase == "playing" or table.kind == "room"]

    return await arena.database.read(read)


async def table_of_match(arena: Arena, person: Person | None, match_id: str) -> Table | None:
    """The table of a match, for its host and those who sit at it. Nobody else learns of it."""

    def read(session: Session) -> Table | None:
        match = find_match(session, match_id)
        if person is None or match is None or match.table_id is None:
            return None
        row = session.get_one(TableRow, match.table_id)
        table = table_as_seen(session, row.public_id, person, arena.clock.now_ms())
        return table if table.i_am_host or table.my_seat is not None else None

    return await arena.database.read(read)


async def last_choices(arena: Arena, person: Person | None) -> dict[str, TableTerms]:
    """By game, what a person last played against the computer, or else what to offer first."""

    def read(session: Session, game: str) -> TableTerms:
        variants = [name for name, variant in VARIANTS.items() if variant.game == game]
        last = person and run(session, _LAST_CHOICE, key=person.key, variants=variants).first()
        variant = get_variant(last.variant if last else habits_of(game).first_variant)
        if last and last.level in house.levels(variant):
            return TableTerms(variant.name, last.level)
        return TableTerms(variant.name, house.default_level(variant))

    return await arena.database.read(lambda session: {game: read(session, game) for game in GAMES})


def table_row(session: Session, table_id: str, *, to_change: bool = False) -> TableRow:
    row = queries.find_table(session, table_id, to_change=to_change)
    if row is None:
        raise NotFound("there is no such table")
    return row


def terms_of(row: TableRow | Setting) -> TableTerms:
    turn_seconds = None if row.turn_ms is None else row.turn_ms // 1000
    return TableTerms(row.variant, row.level, turn_seconds, bool(row.listed))


def phase_of(session: Session, row: TableRow) -> Phase:
    return company_in(session, row.public_id, row.active_at).phase


def table_as_seen(session: Session, table_id: str, person: Person | None, now: int) -> Table:
    company = company_in(session, table_id, now)
    key = company.table.fixture_id
    fixture = None if key is None else _fixture(run(session, _FIXTURE, key=key).all())
    return _as_seen(company, person, fixture)


def _as_seen(company: Company, person: Person | None, fixture: TableFixture | None) -> Table:
    row, seated = company.table, company.seated.values()
    me, in_charge = None if person is None else person.key, company.in_charge()
    host = None if row.host_id is None else company.members[row.host_id]
    i_am_in_charge = me is not None and me == in_charge
    outside = company.who_stand("asking", "removed") if i_am_in_charge else []
    at_the_door = [p for p in outside if company.is_here(p.id) and not company.may_sit(p.id)]
    departed = company.who_stand("left", "withdrawn")
    people = [*seated, *at_the_door, *departed, *([host] if host else [])]
    names = told_apart({member.public_id: member.name for member in people})

    def as_visitor(member: Member) -> Visitor:
        return Visitor(member.public_id, names[member.public_id], member.standing)

    chairs: list[Chair | None] = [None] * get_variant(row.variant).players
    for seat, member in company.seated.items():
        chairs[seat] = Chair(
            seat=seat,
            player_id=member.public_id,
            name=names[member.public_id],
            wants_rematch=company.wants_rematch(member),
            is_here=company.is_here(member.id),
            is_gone=company.is_gone(member.id),
        )
    deputy = next((member for member in seated if member.id == in_charge != row.host_id), None)
    return Table(
        key=row.id,
        id=row.public_id,
        kind=row.kind,
        code=row.code,
        terms=terms_of(row),
        phase=company.phase,
        host_id=None if host is None else host.public_id,
        host_name=None if host is None else names[host.public_id],
        chairs=chairs,
        match_id=row.match_id,
        my_seat=company.seat_of(me),
        i_am_host=me is not None and me == row.host_id,
        i_am_in_charge=i_am_in_charge,
        deputy_name=None if deputy is None else names[deputy.public_id],
        my_standing=company.standing(me),
        i_may_sit=company.may_sit(me),
        at_the_door=[as_visitor(member) for member in at_the_door],
        departed=[as_visitor(member) for member in departed],
        fixture=fixture,
    )


def _fixture(rows: Rows) -> TableFixture | None:
    for number, to_deal, opens_at, closes_at, slug, terms, finished_at, paused_at in rows:
        is_evening = opens_at is not None and decode(terms, type=Terms).is_evening
        return TableFixture(
            slug,
            number,
            goes_on=to_deal > 0,
            is_evening=is_evening,
            leads_on=is_evening and finished_at is None,
            clock_ends_ms=closes_at if is_evening else None,
            paused_ms=paused_at,
        )
    return None
