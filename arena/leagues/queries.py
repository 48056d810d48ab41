"""Storing a league, and reading who plays for its entrants."""

import secrets
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.competition.terms import Terms
from arena.games import get_variant
from arena.referee.match import new_id
from arena.store.plain import plain_kind, run
from arena.store.tables import (
    EntrantPlayerRow,
    EntrantRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
)

# Built once: a league's pages ask these again and again, and building costs more than asking.
_LEAGUE = select(LeagueRow).where(LeagueRow.slug == bindparam("slug"))
_LINEUPS = (
    select(EntrantRow, EntrantPlayerRow, PlayerRow)
    .join(EntrantPlayerRow, col(EntrantPlayerRow.entrant_id) == EntrantRow.id)
    .outerjoin(PlayerRow)
    .order_by(col(EntrantRow.position), col(EntrantPlayerRow.position))
)
_LINEUPS_IN = _LINEUPS.where(EntrantRow.league_id == bindparam("key"))
_LINEUPS_OF = _LINEUPS.where(col(EntrantRow.id).in_(bindparam("keys")))
_KINDS = (EntrantRow, EntrantPlayerRow, PlayerRow)
_COLUMNS = [column for kind in _KINDS for column in kind.__table__.c]
_SEEN_IN, _SEEN_OF = (query.with_only_columns(*_COLUMNS) for query in (_LINEUPS_IN, _LINEUPS_OF))
_SEAT_AT, _PLAYER_AT, _ = accumulate(len(kind.__table__.c) for kind in _KINDS)
_entrant, _seat = plain_kind(EntrantRow), plain_kind(EntrantPlayerRow)
_player = plain_kind(PlayerRow)

_Seated = tuple[EntrantRow, EntrantPlayerRow, PlayerRow | None]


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
        return self.entrant.name or joined_name(self.seats)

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


def joined_name(seats: Iterable[tuple[EntrantPlayerRow, PlayerRow | None]]) -> str:
    names = {row.id: seat_name(seat, row) for seat, row in seats if row is not None}
    return " & ".join(names.values())


def seat_name(seat: EntrantPlayerRow, player: PlayerRow) -> str:
    """A seat that was entered with no account keeps its listed name, whoever holds it."""
    return seat.roster_name if seat.guest_id and seat.roster_name else player.name


def find_league(session: Session, slug: str) -> LeagueRow | None:
    return session.exec(_LEAGUE, params={"slug": slug}).first()


def terms_of(league: LeagueRow) -> Terms:
    return _decoded(league.terms)


@lru_cache(maxsize=64)
def _decoded(terms: str) -> Terms:
    """Kept, since those from a file list up to 2,048 entrants."""
    return msgspec.json.decode(terms, type=Terms)


def variants_in(terms: Terms) -> list[str]:
    """Those that its stages are played in."""
    return list(dict.fromkeys(stage.variant or terms.variant for stage in terms.all_stages))


def new_league(terms: Terms, now: int, **columns: Any) -> LeagueRow:
    return LeagueRow(
        name=terms.name,
        variant=terms.variant,
        terms=msgspec.json.encode(terms).decode(),
        visibility=terms.visibility,
        draw_seed=secrets.token_hex(32),
        matches_total=0,
        created_at=now,
        **columns,
    )


def add_league(session: Session, terms: Terms, now: int) -> LeagueRow:
    """One that `arena league run` plays, with its entrants, who are all known."""
    variant, league = get_variant(terms.variant), new_league(terms, now, slug=terms.slug)
    players = [PlayerRow(public_id=new_id(), kind="league", name=e.name) for e in terms.entrants]
    session.add_all([league, *players])
    session.flush()
    entrants = [
        EntrantRow(public_id=row.public_id, league_id=league.id, position=position, name=row.name)
        for position, row in enumerate(players)
    ]
    session.add_all(entrants)
    session.flush()
    session.add_all(
        EntrantPlayerRow(entrant_id=entrant.id, position=seat, player_id=player.id)
        for entrant, player in zip(entrants, players, strict=True)
        for seat in range(variant.players // variant.sides)
    )
    return league


def lineups(session: Session, *conditions: Any) -> dict[int, Lineup]:
    """By entrant key, in the order of entry."""
    return _gathered(session.exec(_LINEUPS.where(*conditions)))


def lineups_in(session: Session, league_key: int) -> dict[int, Lineup]:
    return _gathered(session.exec(_LINEUPS_IN, params={"key": league_key}))


def lineups_of(session: Session, entrant_keys: Iterable[int | None]) -> dict[int, Lineup]:
    keys = [key for key in set(entrant_keys) if key is not None]
    return _gathered(session.exec(_LINEUPS_OF, params={"keys": keys})) if keys else {}


def lineup_of(session: Session, entrant_key: int) -> Lineup:
    return lineups_of(session, [entrant_key])[entrant_key]


def seen_lineups_in(session: Session, league_key: int) -> dict[int, Lineup]:
    """For a page: its rows cannot be changed, and cost a fraction of the ORM's."""
    return _gathered(map(_taken_apart, run(session, _SEEN_IN, key=league_key).all()))


def seen_lineups_of(session: Session, entrant_keys: Collection[int]) -> dict[int, Lineup]:
    rows = run(session, _SEEN_OF, keys=list(entrant_keys)).all() if entrant_keys else ()
    return _gathered(map(_taken_apart, rows))


def _taken_apart(row: Sequence[Any]) -> _Seated:
    seat = _seat(*row[_SEAT_AT:_PLAYER_AT])
    player = None if seat.player_id is None else _player(*row[_PLAYER_AT:])
    return _entrant(*row[:_SEAT_AT]), seat, player


def _gathered(rows: Iterable[_Seated]) -> dict[int, Lineup]:
    found: dict[int, Lineup] = {}
    for entrant, seat, player in rows:
        found.setdefault(entrant.id, Lineup(entrant, [])).seats.append((seat, player))
    return found


def entrants_in(session: Session, league: LeagueRow) -> Sequence[EntrantRow]:
    return session.exec(select(EntrantRow).where(EntrantRow.league_id == league.id)).all()


def unfinished_match_keys(session: Session, league_key: int) -> list[int]:
    unfinished = select(MatchRow.id).where(
        MatchRow.league_id == league_key, col(MatchRow.finished_at).is_(None)
    )
    return sorted(session.exec(unfinished))
