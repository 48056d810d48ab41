"""Who has handed in what. An entrant sees its own, and the organiser everybody's."""

from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound
from arena.core.person import Person
from arena.leagues.access import entrant_row, entrants_of, league_row, may_organise
from arena.leagues.queries import Lineup, lineup_of, lineups_in, terms_of
from arena.store.tables import EntrantRow, HandInRow, LeagueRow, PlayerRow
from arena.times import in_ms, moment


class HandIn(Struct, frozen=True):
    sha256: str
    size: int
    """In bytes."""
    at: datetime
    by: str
    """The name of the account that sent it."""


class EntrantHandIn(Struct, frozen=True):
    entrant: str
    """Its id."""
    name: str
    """In the standings. Empty until somebody has taken its invitation."""
    is_mine: bool
    roster_name: str | None
    """Only for the organiser, as `outside_id` is."""
    outside_id: str | None
    hand_in: HandIn | None


class HandInList(Struct, frozen=True):
    deadline: datetime
    is_open: bool
    entrants: list[EntrantHandIn]


async def list_hand_ins(arena: Arena, slug: str, viewer: Person | None) -> HandInList:
    def read(session: Session) -> HandInList:
        league = league_row(session, slug, viewer)
        deadline, organises = deadline_of(league), may_organise(league, viewer)
        own = own_lineup(session, league, viewer) if viewer else None
        shown = students_in(session, league) if organises else [own] if own else []
        keys = col(EntrantRow.id).in_([lineup.entrant.id for lineup in shown])
        found = hand_ins_in(session, keys)
        entrants = [
            EntrantHandIn(
                lineup.entrant.public_id,
                lineup.name,
                own is not None and own.entrant.id == lineup.entrant.id,
                roster_name(lineup) if organises else None,
                outside_id(lineup) if organises else None,
                found.get(lineup.entrant.id),
            )
            for lineup in shown
        ]
        is_open = league.taking_entries and arena.clock.now_ms() < deadline
        return HandInList(moment(deadline), is_open, entrants)

    return await arena.database.read(read)


async def get_archive(arena: Arena, person: Person, slug: str, entrant_id: str) -> HandInRow:
    def read(session: Session) -> HandInRow:
        league = league_row(session, slug, person)
        entrant = entrant_row(session, league, entrant_id)
        is_own = person.key in lineup_of(session, entrant.id).people
        if not (is_own or may_organise(league, person)):
            raise Forbidden("a hand-in is for its entrant and the organiser alone")
        if (row := session.get(HandInRow, entrant.id)) is None:
            raise NotFound("this entrant has handed nothing in")
        return row

    return await arena.database.read(read)


def deadline_of(league: LeagueRow) -> int:
    hand_ins = terms_of(league).hand_ins
    if hand_ins is None or league.organiser_id is None:
        raise NotFound("this league takes no hand-ins")
    return in_ms(hand_ins.closes)


def own_lineup(session: Session, league: LeagueRow, person: Person) -> Lineup | None:
    own = session.exec(entrants_of(person).where(EntrantRow.league_id == league.id)).first()
    return None if own is None else lineup_of(session, own.id)


def students_in(session: Session, league: LeagueRow) -> list[Lineup]:
    """The entrants that are to hand in: not house bots, nor those that await approval."""
    return [
        lineup
        for lineup in lineups_in(session, league.id).values()
        if (lineup.people or lineup.open_seats) and lineup.entrant.status != "applied"
    ]


def roster_name(lineup: Lineup) -> str | None:
    return " & ".join(seat.roster_name for seat, _ in lineup.seats if seat.roster_name) or None


def outside_id(lineup: Lineup) -> str | None:
    """A pair goes by the first that it has."""
    return next((seat.outside_id for seat, _ in lineup.seats if seat.outside_id), None)


def hand_ins_in(session: Session, condition: Any) -> dict[int, HandIn]:
    """By entrant key, without reading the archives."""
    row = HandInRow.__table__.c
    columns = (row.entrant_id, row.sha256, row.size, row.at_ms, col(PlayerRow.name))
    query = select(HandInRow).with_only_columns(*columns).join(EntrantRow).join(PlayerRow)
    return {
        key: HandIn(sha256, size, moment(at_ms), by)
        for key, sha256, size, at_ms, by in session.execute(query.where(condition))
    }


def exported_hand_ins(session: Session, person: Person) -> object:
    """For a person's own export, where JSON holds each archive in base64."""
    own = select(HandInRow, LeagueRow.slug).select_from(HandInRow).join(EntrantRow).join(LeagueRow)
    return [
        {"league": slug, "at": moment(row.at_ms)}
        | row.model_dump(include={"ending", "sha256", "content"})
        for row, slug in session.exec(
            own.where(HandInRow.player_id == person.key).order_by(col(HandInRow.at_ms))
        )
    ]
