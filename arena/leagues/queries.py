"""Storing a league and its fixtures, and reading who plays for its entrants."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import insert
from sqlmodel import Session, col, select

from arena.competition.pairings import Fixture
from arena.competition.terms import Terms
from arena.games import get_variant
from arena.referee.match import new_id
from arena.store.tables import (
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
)

_FIXTURE = FixtureRow.__table__


class Lineup(Struct, frozen=True):
    """An entrant's rows. A seat that is only invited has no player."""

    entrant: EntrantRow
    seats: list[tuple[EntrantPlayerRow, PlayerRow | None]]

    @property
    def players(self) -> list[PlayerRow]:
        return [row for _, row in self.seats if row is not None]

    @property
    def distinct_players(self) -> list[PlayerRow]:
        """A bot that fills both seats comes once."""
        return list({row.id: row for row in self.players}.values())

    @property
    def name(self) -> str:
        """Joined when it is read, so that a rename or a deletion reaches it."""
        return self.entrant.name or " & ".join(row.name for row in self.distinct_players)

    @property
    def people(self) -> set[int]:
        return {row.id for row in self.players if row.kind == "person"}

    @property
    def bot_seats(self) -> list[tuple[int, EntrantPlayerRow]]:
        """Those of its submitted bots, each with the bot's key."""
        return [(row.id, seat) for seat, row in self.seats if row and row.kind == "bot"]

    @property
    def open_seats(self) -> list[EntrantPlayerRow]:
        return [seat for seat, row in self.seats if row is None]

    @property
    def is_from_roster(self) -> bool:
        """Only an organiser can make an entrant that is all invitations."""
        return all(seat.invitation or row is None for seat, row in self.seats)


def find_league(session: Session, slug: str) -> LeagueRow | None:
    return session.exec(select(LeagueRow).where(LeagueRow.slug == slug)).first()


def terms_of(league: LeagueRow) -> Terms:
    return msgspec.json.decode(league.terms, type=Terms)


def add_league(session: Session, terms: Terms, now: int) -> LeagueRow:
    """One that `arena league run` plays: its entrants are all known, and it has no times."""
    variant = get_variant(terms.variant)
    league = LeagueRow(
        slug=terms.slug,
        name=terms.name,
        variant=terms.variant,
        terms=msgspec.json.encode(terms).decode(),
        visibility=terms.visibility,
        matches_total=0,
        created_at=now,
    )
    session.add(league)
    session.flush()
    seats_a_side = variant.players // variant.sides
    entrant_keys = [
        _add_entrant(session, league, position, entrant.name, seats_a_side)
        for position, entrant in enumerate(terms.entrants)
    ]
    add_fixtures(session, league, entrant_keys, lambda _: {})
    return league


def add_fixtures(
    session: Session,
    league: LeagueRow,
    entrant_keys: Sequence[int],
    times_of: Callable[[Fixture], Mapping[str, int | None]],
) -> None:
    terms = terms_of(league)
    fixtures = terms.draw(len(entrant_keys))
    league.matches_total = len(fixtures) * terms.matches_per_fixture
    session.flush()
    connection = session.connection()
    fixture_keys = connection.scalars(
        insert(_FIXTURE).returning(_FIXTURE.c.id, sort_by_parameter_order=True),
        [
            {
                "league_id": league.id,
                "number": number,
                "round": fixture.round,
                "leg": fixture.leg,
                "length": terms.matches_per_fixture,
                "matches": terms.matches_per_fixture,
                **times_of(fixture),
            }
            for number, fixture in enumerate(fixtures, 1)
        ],
    )
    connection.execute(
        insert(FixtureSideRow),
        [
            {"fixture_id": key, "side": side, "entrant_id": entrant_keys[position]}
            for key, fixture in zip(fixture_keys, fixtures, strict=True)
            for side, position in enumerate(fixture.entrants)
        ],
    )


def _add_entrant(session: Session, league: LeagueRow, position: int, name: str, seats: int) -> int:
    player = PlayerRow(public_id=new_id(), kind="league", name=name)
    entrant = EntrantRow(
        public_id=player.public_id, league_id=league.id, position=position, name=name
    )
    session.add_all([player, entrant])
    session.flush()
    for seat in range(seats):
        session.add(EntrantPlayerRow(entrant_id=entrant.id, position=seat, player_id=player.id))
    return entrant.id


def lineups(session: Session, *conditions: Any) -> dict[int, Lineup]:
    """By entrant key, in the order of entry."""
    found: dict[int, Lineup] = {}
    for entrant, seat, player in session.exec(
        select(EntrantRow, EntrantPlayerRow, PlayerRow)
        .join(EntrantPlayerRow, col(EntrantPlayerRow.entrant_id) == EntrantRow.id)
        .outerjoin(PlayerRow)
        .where(*conditions)
        .order_by(col(EntrantRow.position), col(EntrantPlayerRow.position))
    ):
        found.setdefault(entrant.id, Lineup(entrant, [])).seats.append((seat, player))
    return found


def lineups_in(session: Session, league_key: int) -> dict[int, Lineup]:
    return lineups(session, EntrantRow.league_id == league_key)


def lineup_of(session: Session, entrant_key: int) -> Lineup:
    return lineups(session, EntrantRow.id == entrant_key)[entrant_key]


def entrants_in(session: Session, league: LeagueRow) -> Sequence[EntrantRow]:
    return session.exec(select(EntrantRow).where(EntrantRow.league_id == league.id)).all()


def unfinished_match_keys(session: Session, league_key: int) -> list[int]:
    unfinished = select(MatchRow.id).where(
        MatchRow.league_id == league_key, col(MatchRow.finished_at).is_(None)
    )
    return sorted(session.exec(unfinished))
