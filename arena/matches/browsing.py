"""Matches as one viewer may see them. Cards and seeds come out only once a match is over."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any, Literal

from msgspec import UNSET, Struct
from sqlalchemy import Row, bindparam
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import NotFound, Refused
from arena.core.hooks import MatchRating, Sight
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person
from arena.errors import Phrase, quoted
from arena.games import VARIANTS, Variant, View, get_variant
from arena.matches.access import own_players, sight_of
from arena.matches.queries import match_keys
from arena.referee.dealing import seed_hash
from arena.referee.records import Record, record_of
from arena.store.matches import StoredMatch, Unplayable, find_match, load_match
from arena.store.plain import rows_of, run
from arena.store.players import find_player
from arena.store.tables import (
    EntrantRow,
    FixtureRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
    SeatRow,
    SetAsideRow,
)
from arena.times import moment, moment_if_any

Status = Literal["playing", "finished"]

_EXPORT_CHUNK = 100
_SEAT, _PLAYER, _ENTRANT = SeatRow.__table__, PlayerRow.__table__, EntrantRow.__table__
_MATCHES = (
    select(*MatchRow.__table__.c)
    .where(col(MatchRow.id).in_(bindparam("keys")))
    .order_by(col(MatchRow.id).desc())
)
_LEAGUE_LINKS = select(LeagueRow.id, LeagueRow.slug, LeagueRow.name).where(
    col(LeagueRow.id).in_(bindparam("keys"))
)
_FIXTURES = select(FixtureRow).where(col(FixtureRow.id).in_(bindparam("keys")))
_SUMMARISED = (
    *(_SEAT.c.seat, _PLAYER.c.public_id, _PLAYER.c.name, _PLAYER.c.kind),
    *(_SEAT.c.version, _SEAT.c.faults, _ENTRANT.c.name.label("entrant")),
)
_ANY_SEATS = (
    _SEAT.select()
    .with_only_columns(*_SUMMARISED)
    .join_from(_SEAT, _PLAYER)
    .outerjoin(_ENTRANT, _ENTRANT.c.id == _SEAT.c.entrant_id)
    .order_by(_SEAT.c.match_id, _SEAT.c.seat)
)
_SEATS_OF_ONE = _ANY_SEATS.where(_SEAT.c.match_id == bindparam("key"))
_SEATS = _ANY_SEATS.add_columns(_SEAT.c.match_id, _SEAT.c.score, _SEAT.c.place).where(
    _SEAT.c.match_id.in_(bindparam("keys"))
)

_log = logging.getLogger(__name__)


class Withheld(Refused):
    """The match's league shows no cards until it is over."""


class NoRecord(Refused):
    """The match cannot be rebuilt from what is stored."""


class SeatSummary(Struct, frozen=True):
    seat: int
    side: int
    player_id: str
    name: str
    kind: Literal["person", "bot"]
    version: str | None
    faults: int
    entrant: str | None = None
    """In a league, its side's name in the standings, unless that is just its players'."""


class LeagueLink(Struct, frozen=True):
    slug: str
    name: str


class MatchSummary(Struct, frozen=True, kw_only=True):
    id: str
    variant: str
    status: Status
    league: LeagueLink | None
    listed: bool
    seats: list[SeatSummary]
    seed_hash: str
    started_at: datetime
    finished_at: datetime | None
    score: list[int] | None
    """By side, as `places` is. Both are None while the match is in play."""
    places: list[int] | None
    winner: int | None
    ended: str | None
    left: int | None
    fixture: int | None = None
    """The number of its fixture in the league."""
    overruled: bool = False
    """A ruling has taken it out of its league's standings."""
    played_elsewhere: bool = False
    """Its league's organiser played it on their own machine, and published its record."""
    rating: MatchRating

    @property
    def is_friendly(self) -> bool:
        return self.league is None and self.rating.ladder is None

    @property
    def faults(self) -> int:
        return sum([seat.faults for seat in self.seats])

    def side(self, side: int) -> tuple[list[SeatSummary], list[str]]:
        """Its seats, and the ids of its players, each once."""
        seats = [seat for seat in self.seats if seat.side == side]
        return seats, list({seat.player_id: None for seat in seats})


async def list_matches(
    arena: Arena,
    *,
    league: str | None = None,
    player: str | None = None,
    variant: str | None = None,
    status: Status | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    viewer: Person | None = None,
) -> Page[MatchSummary]:
    """The latest to begin come first. `league` is a slug and `player` a stable id.

    Unlisted matches appear only when the `viewer` asks for their own, their bot's or a league's.
    """

    def read(session: Session) -> Page[MatchSummary]:
        asked_for = find_player(session, player) if player else None
        is_own = asked_for is not None and asked_for.id in own_players(session, viewer)
        query, key = match_keys(
            session,
            league=arena.hooks.league_row(session, league, viewer) if league else None,
            player=player or None,
            variant=get_variant(variant).name if variant else None,
            in_play=None if status is None else status == "playing",
            only_listed=not (league or is_own),
        )
        return page_of(session, query, key, cursor, limit, summarise)

    def summarise(session: Session, keys: Sequence[int]) -> list[MatchSummary]:
        return summaries_by_key(arena, session, keys)

    return await arena.database.read(read)


async def get_match(arena: Arena, match_id: str, viewer: Person | None = None) -> MatchSummary:
    return await arena.database.read(
        lambda s: summarise_matches(arena, s, [match_row(arena, s, match_id, viewer)])[0]
    )


async def get_record(arena: Arena, match_id: str, viewer: Person | None = None) -> Record:
    """With the notes, and the causes of the faults, of any bots that the `viewer` owns."""
    return await arena.database.read(lambda s: _record(arena, s, match_id, viewer))


async def own_side(arena: Arena, match: MatchSummary, viewer: Person | None) -> int | None:
    """The side that the viewer sat on, or else one that a bot of theirs did."""
    if viewer is None:
        return None

    def read(session: Session) -> set[str]:
        own = col(PlayerRow.id).in_(own_players(session, viewer))
        return set(session.exec(select(PlayerRow.public_id).where(own)))

    own = await arena.database.read(read)
    seats = sorted(match.seats, key=lambda seat: seat.player_id != viewer.id)
    return next((seat.side for seat in seats if seat.player_id in own), None)


async def watch(arena: Arena, match_id: str, viewer: Person | None = None) -> View:
    """The spectator's view of where a match stands."""
    stored = await arena.database.read(
        lambda s: _replayed(s, match_row(arena, s, match_id, viewer, Sight.PLAY))
    )
    return stored.match.state.view(None)


async def league_records(
    arena: Arena, slug: str, viewer: Person | None = None
) -> AsyncIterator[Record]:
    """The records of a league's finished matches in the order dealt, read a few at a time."""

    def record_if_any(session: Session, row: MatchRow) -> Record | None:
        try:
            return _record(arena, session, row.public_id, viewer)
        except NoRecord:
            return None

    def read(session: Session, after: int) -> list[tuple[int, Record | None]]:
        rows = session.exec(
            select(MatchRow)
            .where(
                MatchRow.league_id == arena.hooks.league_row(session, slug, viewer).id,
                MatchRow.id > after,
            )
            .where(col(MatchRow.finished_at).is_not(None))
            .order_by(col(MatchRow.id))
            .limit(_EXPORT_CHUNK)
        ).all()
        return [(row.id, record_if_any(session, row)) for row in rows]

    after = 0
    while chunk := await arena.database.read(partial(read, after=after)):
        after = chunk[-1][0]
        for _, record in chunk:
            if record is not None:
                yield record


def match_row(
    arena: Arena,
    session: Session,
    match_id: str,
    viewer: Person | None,
    needs: Sight = Sight.RESULT,
) -> MatchRow:
    row = find_match(session, match_id)
    sight = Sight.NOTHING if row is None else sight_of(arena, session, row, viewer)
    if row is None or sight is Sight.NOTHING:
        raise NotFound(Phrase("there is no match %(id)s", id=quoted(match_id)))
    if sight < needs:
        raise Withheld(Phrase("this league's replays are withheld until it is over"))
    return row


def require_known_variant(name: str) -> None:
    """A store can hold a match of a variant that this version lacks."""
    if name not in VARIANTS:
        raise NoRecord(Phrase("this match is of a variant that this server does not know"))


def _replayed(session: Session, row: MatchRow) -> StoredMatch:
    require_known_variant(row.variant)
    try:
        return load_match(session, row)
    except Unplayable:
        if _is_set_aside(session, row):
            raise NoRecord(
                Phrase("the match was damaged and set aside, and has no record")
            ) from None
        _log.error("match %s does not replay: `arena audit` says why", row.public_id)
        raise NoRecord(Phrase("this match cannot be replayed")) from None


def _is_set_aside(session: Session, row: MatchRow) -> bool:
    return row.ended == "cancelled" and session.get(SetAsideRow, row.id) is not None


def _record(arena: Arena, session: Session, match_id: str, viewer: Person | None) -> Record:
    row = match_row(arena, session, match_id, viewer, Sight.RECORD)
    if row.finished_at is None:
        raise Refused("the match is still being played: its record is secret until it is over")
    stored, own = _replayed(session, row), own_players(session, viewer)
    own_bots = [
        s for s, by in enumerate(stored.sitters) if by.kind == "bot" and by.player_key in own
    ]
    record = record_of(stored.match, row.bot_turn_ms / 1000, own_bots)
    record.started_at, record.finished_at = moment(row.started_at), moment(row.finished_at)
    record.set_aside = _is_set_aside(session, row) or UNSET
    if row.fixture_id is not None:
        fixture = session.get_one(FixtureRow, row.fixture_id)
        record.stage, record.round = fixture.stage, fixture.round
        record.overruled = _is_overruled(row, fixture) or UNSET
    if row.kind == "fixture":
        for player, seat in zip(record.players, seats_of(session, [row])[row.id], strict=True):
            player.entrant = seat.entrant or UNSET
    return record


def _is_overruled(row: MatchRow, fixture: FixtureRow | None) -> bool:
    return fixture is not None and not fixture.counts(row.fixture_match)


def seats_of(session: Session, rows: Sequence[MatchRow]) -> dict[int, list[SeatSummary]]:
    """By match key."""
    return {key: [seat for _, seat in seats] for key, seats in _seats(session, rows).items()}


def _seats(
    session: Session, rows: Sequence[MatchRow]
) -> dict[int, list[tuple[Row[*tuple[Any, ...]], SeatSummary]]]:
    seats, variants = defaultdict(list), {row.id: VARIANTS.get(row.variant) for row in rows}
    for seat in run(session, _SEATS, keys=list(variants)).all():
        seats[seat.match_id].append((seat, _seat_summary(variants[seat.match_id], seat)))
    return seats


async def seats_at(arena: Arena, stored: StoredMatch) -> list[SeatSummary]:
    rows = await arena.database.glance(_SEATS_OF_ONE, key=stored.key)
    return [_seat_summary(stored.match.variant, row) for row in rows]


def _seat_summary(variant: Variant | None, row: Sequence[Any]) -> SeatSummary:
    seat, player_id, name, kind, version, faults, entrant = row[: len(_SUMMARISED)]
    # Who partnered whom in a variant that we lack is not known, so each seat stands alone.
    side = variant.side_of(seat) if variant else seat
    shown_kind: Literal["person", "bot"] = "person" if kind == "person" else "bot"
    return SeatSummary(seat, side, player_id, name, shown_kind, version, faults, entrant or None)


def summaries_by_key(arena: Arena, session: Session, keys: Sequence[int]) -> list[MatchSummary]:
    """The latest to begin come first."""
    rows = rows_of(session, MatchRow, _MATCHES, keys=keys) if keys else []
    return summarise_matches(arena, session, rows)


def summarise_matches(
    arena: Arena, session: Session, rows: Sequence[MatchRow]
) -> list[MatchSummary]:
    if not rows:
        return []
    seats, ratings = _seats(session, rows), arena.hooks.ratings(session, rows)
    links: dict[int | None, LeagueLink] = {}
    fixtures: dict[int | None, FixtureRow] = {}
    if keys := list({row.league_id for row in rows} - {None}):
        links = {key: LeagueLink(*link) for key, *link in run(session, _LEAGUE_LINKS, keys=keys)}
    if keys := list({row.fixture_id for row in rows} - {None}):
        fixtures = {row.id: row for row in session.exec(_FIXTURES, params={"keys": keys})}
    return [
        _summary(
            row,
            seats[row.id],
            links.get(row.league_id),
            ratings[row.id],
            fixtures.get(row.fixture_id),
        )
        for row in rows
    ]


def _summary(
    row: MatchRow,
    seats: Sequence[tuple[Row[*tuple[Any, ...]], SeatSummary]],
    league: LeagueLink | None,
    rating: MatchRating,
    fixture: FixtureRow | None,
) -> MatchSummary:
    sides = {summary.side: seat for seat, summary in seats}.values()
    finished = row.finished_at is not None
    return MatchSummary(
        id=row.public_id,
        variant=row.variant,
        status="finished" if finished else "playing",
        league=league,
        listed=row.listed,
        seats=[summary for _, summary in seats],
        seed_hash=seed_hash(row.seed),
        started_at=moment(row.started_at),
        finished_at=moment_if_any(row.finished_at),
        score=[side.score or 0 for side in sides] if finished else None,
        places=[side.place for side in sides if side.place] if finished else None,
        winner=row.winner,
        ended=row.ended,
        left=row.left_seat,
        fixture=None if fixture is None else fixture.number,
        overruled=_is_overruled(row, fixture),
        played_elsewhere=row.kind == "published",
        rating=rating,
    )
