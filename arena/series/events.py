"""A series' events: adding leagues to it, making the next from the last, and entering members."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct
from sqlmodel import Session, col, select

from arena.competition.names import name_key
from arena.competition.terms import Terms
from arena.competition.timetable import entries_close, round_opens
from arena.core.context import Arena
from arena.core.errors import Invalid, NotFound, Refused
from arena.core.person import Person
from arena.errors import Phrase, quoted
from arena.games import get_variant
from arena.leagues.access import organised_league
from arena.leagues.entrants.entries import BadEntry, Entry, enter_all, known_member
from arena.leagues.entrants.lineups import Member
from arena.leagues.queries import lineups, terms_of
from arena.leagues.setup import create_league
from arena.leagues.terms import amended
from arena.matches.browsing import LeagueLink
from arena.referee.match import new_id
from arena.series.access import organised_series
from arena.series.members import SeriesMember, member_row, members_in
from arena.series.queries import Roll, events_of, seasons_of, series_of_league, stored_roll
from arena.store.tables import (
    EntrantPlayerRow,
    EntrantRow,
    LeagueRow,
    SeriesEventRow,
    SeriesMemberRow,
    SeriesRow,
)

_MOST_OFFERED = 100
_YEARS = range(2000, 3000)


class NextEvent(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    first_round: datetime | None = None
    """Needed if the last event had a schedule. Without an offset, it is in that one's zone."""


class MemberEntry(Struct, frozen=True, forbid_unknown_fields=True):
    members: tuple[str, ...]
    """One member's id, or those of a pair or a trio."""
    name: str | None = None


class Planning(Struct, frozen=True):
    """What the organiser may add next."""

    last: LeagueLink | None
    timezone: str | None
    """If the last event has a schedule."""
    leagues: list[LeagueLink]
    """Their own that are in no series."""


class EntrySheet(Struct, frozen=True):
    event: LeagueLink
    side_size: int
    """How many members make an entry."""
    entered: list[SeriesMember]
    others: list[SeriesMember]
    """Those who are active."""
    last_pairs: dict[str, int]
    """By member id: a number that they share with their latest partners."""


async def add_event(arena: Arena, person: Person, slug: str, league: str) -> None:
    await arena.database.write(
        lambda s: attach(s, organised_series(s, slug, person), person, league)
    )


def attach(session: Session, series: SeriesRow, person: Person, league_slug: str) -> None:
    """To the current season. One that is in this series already stays where it is."""
    league = organised_league(session, league_slug, person)
    if (holder := series_of_league(session, league.id)) is None:
        season = seasons_of(session, series)[-1]
        session.add(SeriesEventRow(league_id=league.id, season_id=season.id))
    elif holder is not series:
        raise Refused("that league is in another series")


async def remove_event(arena: Arena, person: Person, slug: str, league: str) -> None:
    """The league itself stays as it is."""

    def write(session: Session) -> None:
        event = _event(session, organised_series(session, slug, person), league)
        session.delete(session.get_one(SeriesEventRow, event.id))

    await arena.database.write(write)


async def make_next_event(arena: Arena, person: Person, slug: str, event: NextEvent) -> str:
    """With the last one's terms and nobody entered. Returns the league's slug."""

    def read(session: Session) -> Terms:
        series = organised_series(session, slug, person)
        if not (events := events_of(session, series)):
            raise Refused("add a league to the series first: the next event takes its terms")
        this_season = events_of(session, series, seasons_of(session, series)[-1])
        if name_key(event.name) in {name_key(league.name) for league in this_season}:
            raise Refused(Phrase("this season already has %(name)s", name=quoted(event.name)))
        return terms_of(events[-1])

    last = await arena.database.read(read)
    terms = amended(last, {"name": event.name, "schedule": _moved(last, event.first_round)})
    league = await create_league(arena, person, terms)
    await add_event(arena, person, slug, league)
    return league


async def get_planning(arena: Arena, person: Person, slug: str | None = None) -> Planning:
    """Without a slug, for a series that has yet to be made."""

    def read(session: Session) -> Planning:
        events = events_of(session, organised_series(session, slug, person)) if slug else []
        free = (
            select(LeagueRow.slug, LeagueRow.name)
            .where(LeagueRow.organiser_id == person.key)
            .where(col(LeagueRow.id).not_in(select(SeriesEventRow.league_id)))
        )
        latest = session.exec(free.order_by(col(LeagueRow.id).desc()).limit(_MOST_OFFERED))
        leagues = [LeagueLink(*row) for row in latest]
        if not events:
            return Planning(None, None, leagues)
        schedule = terms_of(last := events[-1]).schedule
        return Planning(
            LeagueLink(last.slug, last.name), schedule.timezone if schedule else None, leagues
        )

    return await arena.database.read(read)


async def get_entry_sheet(arena: Arena, person: Person, slug: str, league: str) -> EntrySheet:
    def read(session: Session) -> EntrySheet:
        series = organised_series(session, slug, person)
        event, roll = _event(session, series, league), Roll(session, series)
        members, seats, variant = members_in(roll), roll.seats(), get_variant(event.variant)
        inside = {id for id, own in seats.items() if any(s.league_key == event.id for s in own)}
        others = [member for member in members if member.active and member.id not in inside]
        sides: dict[int, list[str]] = {}
        for member in others:
            if own := seats[member.id]:
                sides.setdefault(own[-1].entrant_key, []).append(member.id)
        pairs = [side for side in sides.values() if len(side) == variant.side_size > 1]
        return EntrySheet(
            event=LeagueLink(event.slug, event.name),
            side_size=1 if terms_of(event).players == "bots" else variant.side_size,
            entered=[member for member in members if member.id in inside],
            others=others,
            last_pairs={id: number for number, pair in enumerate(pairs, 1) for id in pair},
        )

    return await arena.database.read(read)


async def enter_members(
    arena: Arena, person: Person, slug: str, league: str, entries: Sequence[MemberEntry]
) -> list[str]:
    """All of these or none. Returns the entrants' ids."""

    def write(session: Session) -> list[str]:
        series = organised_series(session, slug, person)
        event = organised_league(session, _event(session, series, league).slug, person)
        roll = stored_roll(session, series)
        seats, labels, is_for_bots = roll.seats(), roll.labels(), terms_of(event).players == "bots"
        inside = {id for id, own in seats.items() if any(s.league_key == event.id for s in own)}

        def seat_for(member_id: str) -> Member:
            row = member_row(roll, member_id)
            if member_id in inside:
                raise Refused(Phrase("%(name)s is already in this league", name=labels[member_id]))
            inside.add(member_id)
            if not is_for_bots:
                return known_member(session, roll.name(row), _free_key(session, roll, row))
            if terms_of(event).hand_ins:
                known = known_member(session, roll.name(row), row.player_id)
                return known if known.kind == "person" else Member("invitee", known.name)
            bots = [seat.bot for seat in seats[member_id] if seat.bot]
            return Member("bot", bots[-1]) if bots else Member("invitee", roll.name(row))

        wanted = [Entry(tuple(map(seat_for, entry.members)), entry.name) for entry in entries]
        try:
            ids = enter_all(session, event, wanted)
        except BadEntry as error:
            names = " & ".join(labels[id] for id in entries[error.index].members)
            raise Invalid(Phrase("%(names)s: %(cause)s", names=names, cause=error.cause)) from None
        found = lineups(session, EntrantRow.league_id == event.id).values()
        by_id = {lineup.entrant.public_id: lineup for lineup in found}
        for entry, entrant_id in zip(entries, ids, strict=True):
            for member_id, (seat, _) in zip(entry.members, by_id[entrant_id].seats, strict=False):
                row = member_row(roll, member_id)
                row.player_id = row.player_id or seat.guest_id
                if seat.guest_id not in (None, row.player_id) and not roll.member_of(seat.guest_id):
                    session.add(
                        SeriesMemberRow(
                            public_id=new_id(),
                            series_id=series.id,
                            player_id=seat.guest_id,
                            name=row.name,
                            same_as=row.id,
                        )
                    )
        return ids

    return await arena.database.write(write)


def _free_key(session: Session, roll: Roll, member: SeriesMemberRow) -> int | None:
    """Their account, or a guest of theirs that is in no open league. None asks for a new guest.

    A guest in two at once would let a partner in one, who shares its code, act for it in the other.
    """
    if roll.has_account(member):
        return member.player_id
    own = [member, *(row for row in roll.rows if row.same_as == member.id)]
    keys = [row.player_id for row in own if not (roll.has_account(row) or roll.is_deleted(row))]
    seated = select(EntrantPlayerRow.guest_id).join(EntrantRow).join(LeagueRow)
    is_open = col(EntrantPlayerRow.guest_id).in_(keys), col(LeagueRow.finished_at).is_(None)
    taken = set(session.exec(seated.where(*is_open)))
    return next((key for key in keys if key not in taken), None)


def _event(session: Session, series: SeriesRow, league_slug: str) -> LeagueRow:
    for league in events_of(session, series):
        if league.slug == league_slug:
            return league
    raise NotFound("this series has no such event")


def _moved(last: Terms, first_round: datetime | None) -> object:
    """Its schedule from a new first round. Entries close as long before it as they did."""
    if (old := last.schedule) is None:
        if first_round is not None:
            raise Invalid("the last event had no schedule, so the next takes no date")
        return None
    if first_round is None:
        raise Invalid("give a date and a time")
    if first_round.year not in _YEARS:
        raise Invalid("the year must be from 2000 to 2999")
    first = (
        first_round if first_round.tzinfo else first_round.replace(tzinfo=ZoneInfo(old.timezone))
    )
    closing = old.entries_close and first - (round_opens(old, 1) - entries_close(old))
    return msgspec.to_builtins(
        msgspec.structs.replace(old, first_round=first, entries_close=closing)
    )
