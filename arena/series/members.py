"""A series' list of members. Somebody is found by their id, and never by a name."""

from collections import Counter
from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType
from sqlmodel import Session, col, select

from arena.accounts.lookalikes import likeness
from arena.accounts.names import DELETED_NAME, account_named, is_reserved
from arena.accounts.queries import find_person
from arena.competition.names import clean_name, name_key
from arena.core.context import Arena
from arena.core.errors import Invalid, NotFound, Refused, as_invalid
from arena.core.person import Person
from arena.errors import Phrase, quoted
from arena.leagues.entrants.withdrawal import forget_in_leagues
from arena.referee.match import new_id
from arena.series.access import organised_series, series_joined
from arena.series.queries import Roll, stored_roll
from arena.store.tables import SeriesMemberRow, SeriesRow

MAX_MEMBERS = 5000


class NewMember(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    account: bool = False
    """Whether it is an account's name. Otherwise it is somebody with none, whatever the name."""


class MemberChanges(Struct, frozen=True, forbid_unknown_fields=True):
    name: str | UnsetType = UNSET
    active: bool | UnsetType = UNSET


class Alias(Struct, frozen=True):
    id: str
    name: str


class SeriesMember(Struct, frozen=True):
    id: str
    name: str
    player_id: str | None
    """None for somebody with no account."""
    active: bool
    """Offered for the next event."""
    events: int
    has_namesake: bool
    """Another member has much the same name, and may be the same person."""
    merged: list[Alias]


async def list_members(arena: Arena, person: Person, slug: str) -> list[SeriesMember]:
    """For the organiser, by name. Deleted people stay only in the tables."""
    return await arena.database.read(
        lambda s: members_in(Roll(s, organised_series(s, slug, person)))
    )


def members_in(roll: Roll) -> list[SeriesMember]:
    labels, seats = roll.labels(), roll.seats()
    rows = [row for row in roll.members if not roll.is_deleted(row)]
    alike = Counter(likeness(roll.name(row)) for row in rows)
    aliases = [row for row in roll.rows if row.same_as is not None]
    return [
        SeriesMember(
            id=row.public_id,
            name=labels[row.public_id],
            player_id=roll.player_id(row),
            active=row.active,
            events=len({seat.league_key for seat in seats[row.public_id]}),
            has_namesake=alike[likeness(roll.name(row))] > 1,
            merged=[Alias(a.public_id, roll.name(a)) for a in aliases if a.same_as == row.id],
        )
        for row in sorted(rows, key=lambda row: (likeness(roll.name(row)), row.public_id))
    ]


async def add_members(
    arena: Arena, person: Person, slug: str, members: Sequence[NewMember]
) -> list[str]:
    """All of them or none. Returns their ids."""

    def write(session: Session) -> list[str]:
        series = organised_series(session, slug, person)
        roll, added = stored_roll(session, series), []
        if not members:
            raise Invalid("the name is missing")
        if len(roll.rows) + len(members) > MAX_MEMBERS:
            raise Refused(Phrase("a series takes up to %(limit)s members", limit=MAX_MEMBERS))
        names, keys = _names_in(roll), {row.player_id for row in roll.rows}
        for member in members:
            row = SeriesMemberRow(public_id=new_id(), series_id=series.id)
            if member.account:
                row.player_id = _account(session, member.name, keys)
            else:
                row.name = _free_name(member.name, names)
            session.add(row)
            added.append(row.public_id)
        return added

    return await arena.database.write(write)


async def change_member(
    arena: Arena, person: Person, slug: str, member_id: str, changes: MemberChanges
) -> None:
    def write(session: Session) -> None:
        roll = stored_roll(session, organised_series(session, slug, person))
        row = member_row(roll, member_id)
        if changes.name is not UNSET and changes.name != roll.labels()[member_id]:
            if roll.has_account(row):
                raise Refused("a member with an account goes by its name")
            row.name = _free_name(changes.name, _names_in(roll) - {name_key(roll.name(row))})
        if changes.active is not UNSET:
            row.active = changes.active

    await arena.database.write(write)


async def remove_member(arena: Arena, person: Person, slug: str, member_id: str) -> None:
    def write(session: Session) -> None:
        roll = stored_roll(session, organised_series(session, slug, person))
        row = member_row(roll, member_id)
        if roll.seats()[member_id]:
            raise Refused("this member is in an event: mark them as no longer coming instead")
        for each in roll.rows:
            if each is row or each.same_as == row.id:
                session.delete(each)

    await arena.database.write(write)


async def merge_member(arena: Arena, person: Person, slug: str, member_id: str, into: str) -> None:
    """Their events count as one person's. An account's name is kept, or else that of `into`."""

    def write(session: Session) -> None:
        roll = stored_roll(session, organised_series(session, slug, person))
        gone, kept = member_row(roll, member_id), member_row(roll, into)
        if gone is kept:
            raise Invalid("choose two different members")
        if roll.has_account(gone):
            gone, kept = kept, gone
        if roll.has_account(gone):
            raise Refused("both have accounts, so they are two people")
        seats = roll.seats()
        if {seat.league_key for seat in seats[member_id]} & {s.league_key for s in seats[into]}:
            raise Refused("both are in the same event, so they are two people")
        for row in roll.rows:
            if row is gone or row.same_as == gone.id:
                row.same_as = kept.id

    await arena.database.write(write)


async def separate_member(arena: Arena, person: Person, slug: str, alias_id: str) -> None:
    """Undo a merge. They take back the events that they had before it."""

    def write(session: Session) -> None:
        rows = stored_roll(session, organised_series(session, slug, person)).rows
        if (row := next((row for row in rows if row.public_id == alias_id), None)) is None:
            raise NotFound("this series has no such member")
        row.same_as = None

    await arena.database.write(write)


def member_row(roll: Roll, member_id: str) -> SeriesMemberRow:
    for row in roll.members:
        if row.public_id == member_id and not roll.is_deleted(row):
            return row
    raise NotFound("this series has no such member")


def forget_in_series(session: Session, player_key: int) -> None:
    """A deleted person keeps their line in each table, with none of the names that they went by."""
    own = select(SeriesMemberRow).where(SeriesMemberRow.player_id == player_key)
    for row in session.exec(own).all():
        row.name, row.active, row.public_id = None, False, new_id()
        aliases = select(SeriesMemberRow).where(SeriesMemberRow.same_as == row.id)
        for alias in session.exec(aliases).all():
            alias.name = None
            if alias.player_id is None:
                session.delete(alias)
            elif (guest := find_person(session, alias.player_id)) and not guest[1].password_hash:
                forget_in_leagues(session, alias.player_id)
                guest[0].name = DELETED_NAME


def exported_series(session: Session, person: Person) -> object:
    """For a person's own export."""

    def described(series: SeriesRow) -> dict[str, object]:
        roll = Roll(session, series)
        member = roll.member_of(person.key)
        own = [r for r in roll.rows if member and (r is member or r.same_as == (member.id or 0))]
        return {"slug": series.slug, "name": series.name, "listed_as": list(map(roll.name, own))}

    every = select(SeriesRow).order_by(col(SeriesRow.id))
    organised = session.exec(every.where(SeriesRow.organiser_id == person.key)).all()
    joined = session.exec(every.where(col(SeriesRow.id).in_(series_joined(session, person)))).all()
    return {
        "organised": [{"slug": series.slug, "name": series.name} for series in organised],
        "member_of": list(map(described, joined)),
    }


def _names_in(roll: Roll) -> set[str]:
    return {name_key(roll.name(row)) for row in roll.members}


def _free_name(text: str, taken: set[str]) -> str:
    """`taken` grows."""
    with as_invalid():
        name = clean_name(text)
    if is_reserved(name):
        raise Invalid("that name is kept for the site and its bots: choose another")
    if name_key(name) in taken:
        raise Refused(
            Phrase(
                "%(name)s is on the list already: if this is somebody else, add a surname",
                name=quoted(name),
            )
        )
    taken.add(name_key(name))
    return name


def _account(session: Session, name: str, taken: set[int | None]) -> int:
    """`taken` grows."""
    account = account_named(session, name)
    if account is None or account[1].suspended_at is not None:
        raise Invalid(Phrase("there is no account %(name)s", name=quoted(name)))
    if account[0].id in taken:
        raise Refused(Phrase("%(name)s is a member already", name=quoted(name)))
    taken.add(account[0].id)
    return account[0].id
