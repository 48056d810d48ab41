"""Storing a league and its fixtures."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, insert, update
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
_UNSTARTED = select(_FIXTURE.c.id, _FIXTURE.c.started, _FIXTURE.c.matches).where(
    _FIXTURE.c.id.in_(bindparam("keys"))
)
_CHANGE_FIXTURE = update(_FIXTURE).where(_FIXTURE.c.id == bindparam("key"))


class Side(Struct, frozen=True):
    """An entrant, with the player in each seat of its side."""

    entrant: EntrantRow
    players: list[PlayerRow]

    @property
    def name(self) -> str:
        """Joined when it is read, so that a rename or a deletion reaches it."""
        return self.entrant.name or " & ".join(dict.fromkeys(row.name for row in self.players))


class OpenFixture(Struct):
    key: int
    entrant_keys: tuple[int, ...]
    unstarted: int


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


def sides_of(session: Session, league_key: int) -> dict[int, Side]:
    """By entrant key, in the order of entry. A seat that is only invited has no player."""
    sides: dict[int, Side] = {}
    for entrant, player in session.exec(
        select(EntrantRow, PlayerRow)
        .join(EntrantPlayerRow, col(EntrantPlayerRow.entrant_id) == EntrantRow.id)
        .join(PlayerRow)
        .where(EntrantRow.league_id == league_key)
        .order_by(col(EntrantRow.position), col(EntrantPlayerRow.position))
    ):
        sides.setdefault(entrant.id, Side(entrant, [])).players.append(player)
    return sides


def open_fixtures(session: Session, league_key: int) -> list[OpenFixture]:
    """The fixtures with matches still to deal, in order of round."""
    entrants: dict[tuple[int, int], list[int]] = defaultdict(list)
    for key, unstarted, entrant_key in session.exec(
        select(FixtureRow.id, FixtureRow.matches - FixtureRow.started, FixtureSideRow.entrant_id)
        .join(FixtureSideRow)
        .where(FixtureRow.league_id == league_key, FixtureRow.started < FixtureRow.matches)
        .order_by(col(FixtureRow.round), col(FixtureRow.id), col(FixtureSideRow.side))
    ):
        entrants[key, unstarted].append(entrant_key)
    return [OpenFixture(key, tuple(keys), unstarted) for (key, unstarted), keys in entrants.items()]


def unfinished_match_keys(session: Session, league_key: int) -> list[int]:
    unfinished = select(MatchRow.id).where(
        MatchRow.league_id == league_key, col(MatchRow.finished_at).is_(None)
    )
    return sorted(session.exec(unfinished))


def next_match_numbers(session: Session, fixture_keys: Sequence[int]) -> list[int | None]:
    """For each key, count one more of the fixture's matches as dealt. None if they all are."""
    connection = session.connection()
    rows = connection.execute(_UNSTARTED, {"keys": list(set(fixture_keys))}).all()
    unstarted = {key: iter(range(started, matches)) for key, started, matches in rows}
    numbers = [next(unstarted[key], None) for key in fixture_keys]
    last = {key: n for key, n in zip(fixture_keys, numbers, strict=True) if n is not None}
    if last:
        connection.execute(_CHANGE_FIXTURE, [{"key": k, "started": n + 1} for k, n in last.items()])
    return numbers
