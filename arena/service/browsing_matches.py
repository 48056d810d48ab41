"""Matches as anybody may see them. Cards and seeds come out only once a match is over."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from functools import partial
from typing import Literal

from msgspec import UNSET, Struct
from sqlmodel import Session, col, select

from arena.errors import Phrase, quoted
from arena.games import View, get_variant
from arena.referee.dealing import seed_hash
from arena.referee.records import Record, record_of
from arena.service.context import Arena
from arena.service.errors import NotFound, Refused
from arena.service.ladder_results import MatchRating, ratings_of_matches
from arena.service.league_access import league_row, may_see, withholds_replays
from arena.service.paging import DEFAULT_LIMIT, Page, page_of
from arena.service.person import Person
from arena.store.bots import bots_of
from arena.store.match_lists import match_keys
from arena.store.matches import Unplayable, find_match, load_match
from arena.store.tables import FixtureRow, LeagueRow, MatchRow, PlayerRow, SeatRow, SetAsideRow
from arena.times import moment, moment_if_any

Status = Literal["playing", "finished"]

_EXPORT_CHUNK = 100


class Withheld(Refused):
    """The match is over, but its league shows no cards until it is over too."""


class NoRecord(Refused):
    """The match was set aside, and not even its deal can be rebuilt."""


class SeatSummary(Struct, frozen=True):
    seat: int
    side: int
    player_id: str
    name: str
    kind: Literal["person", "bot"]
    version: str | None
    faults: int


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
    rating: MatchRating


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

    Unlisted matches appear only when the `viewer` asks for their own, or for a league's.
    """

    def read(session: Session) -> Page[MatchSummary]:
        query, key = match_keys(
            session,
            league=league_row(session, league, viewer) if league else None,
            player=player or None,
            variant=get_variant(variant).name if variant else None,
            in_play=None if status is None else status == "playing",
            only_listed=not league and (viewer is None or player != viewer.id),
        )
        return page_of(session, query, key, cursor, limit, summarise)

    def summarise(session: Session, keys: Sequence[int]) -> list[MatchSummary]:
        rows = select(MatchRow).where(col(MatchRow.id).in_(keys)).order_by(col(MatchRow.id).desc())
        return summarise_matches(session, session.exec(rows).all())

    return await arena.database.read(read)


async def get_match(arena: Arena, match_id: str, viewer: Person | None = None) -> MatchSummary:
    return await arena.database.read(
        lambda s: summarise_matches(s, [match_row(s, match_id, viewer)])[0]
    )


async def get_record(arena: Arena, match_id: str, viewer: Person | None = None) -> Record:
    """With the notes, and the causes of the faults, of any bots that the `viewer` owns."""
    return await arena.database.read(lambda s: _record(s, match_row(s, match_id, viewer), viewer))


async def watch(arena: Arena, match_id: str, viewer: Person | None = None) -> View:
    """The spectator's view of where a match stands."""
    stored = await arena.database.read(lambda s: load_match(s, match_row(s, match_id, viewer)))
    return stored.match.state.view(None)


async def league_records(
    arena: Arena, slug: str, viewer: Person | None = None
) -> AsyncIterator[Record]:
    """The records of a league's finished matches in the order dealt, read a few at a time."""

    def record_if_any(session: Session, row: MatchRow) -> Record | None:
        try:
            return _record(session, row, viewer)
        except NoRecord:
            return None

    def read(session: Session, after: int) -> list[tuple[int, Record | None]]:
        rows = session.exec(
            select(MatchRow)
            .where(MatchRow.league_id == league_row(session, slug, viewer).id, MatchRow.id > after)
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


def match_row(session: Session, match_id: str, viewer: Person | None) -> MatchRow:
    """A match of a members-only league exists only for its members and those who played it."""
    row = find_match(session, match_id)
    if row is None or not _may_see_match(session, row, viewer):
        raise NotFound(Phrase("there is no match %(id)s", id=quoted(match_id)))
    return row


def _may_see_match(session: Session, row: MatchRow, viewer: Person | None) -> bool:
    if row.league_id is None or may_see(session, session.get_one(LeagueRow, row.league_id), viewer):
        return True
    players = session.exec(select(SeatRow.player_id).where(SeatRow.match_id == row.id))
    return viewer is not None and viewer.key in players.all()


def _record(session: Session, row: MatchRow, viewer: Person | None = None) -> Record:
    if row.finished_at is None:
        raise Refused("the match is still being played: its record is secret until it is over")
    league = None if row.league_id is None else session.get_one(LeagueRow, row.league_id)
    if league is not None and withholds_replays(league, viewer):
        raise Withheld("this league's replays are withheld until it is over")
    is_set_aside = row.ended == "cancelled" and session.get(SetAsideRow, row.id) is not None
    try:
        stored = load_match(session, row)
    except Unplayable:
        if not is_set_aside:
            raise
        raise NoRecord(Phrase("the match was damaged and set aside, and has no record")) from None
    owned = set() if viewer is None else {bot.player_id for bot in bots_of(session, viewer.key)}
    own_seats = [seat for seat, sitter in enumerate(stored.sitters) if sitter.player_key in owned]
    record = record_of(stored.match, row.bot_turn_ms / 1000, own_seats)
    record.started_at, record.finished_at = moment(row.started_at), moment(row.finished_at)
    record.set_aside = is_set_aside or UNSET
    return record


def summarise_matches(session: Session, rows: Sequence[MatchRow]) -> list[MatchSummary]:
    seats: dict[int, list[tuple[SeatRow, PlayerRow]]] = defaultdict(list)
    for seat, player in session.exec(
        select(SeatRow, PlayerRow)
        .join(PlayerRow)
        .where(col(SeatRow.match_id).in_([row.id for row in rows]))
        .order_by(col(SeatRow.match_id), col(SeatRow.seat))
    ):
        seats[seat.match_id].append((seat, player))
    leagues = session.exec(
        select(LeagueRow.id, LeagueRow.slug, LeagueRow.name).where(
            col(LeagueRow.id).in_({row.league_id for row in rows})
        )
    )
    links: dict[int | None, LeagueLink] = {key: LeagueLink(*link) for key, *link in leagues}
    ratings = ratings_of_matches(session, rows)
    fixtures = select(FixtureRow.id, FixtureRow.number).where(
        col(FixtureRow.id).in_({row.fixture_id for row in rows})
    )
    numbers: dict[int | None, int | None] = dict(session.exec(fixtures).all())
    return [
        _summary(
            row,
            seats[row.id],
            links.get(row.league_id),
            ratings[row.id],
            numbers.get(row.fixture_id),
        )
        for row in rows
    ]


def _summary(
    row: MatchRow,
    seats: Sequence[tuple[SeatRow, PlayerRow]],
    league: LeagueLink | None,
    rating: MatchRating,
    fixture: int | None,
) -> MatchSummary:
    variant = get_variant(row.variant)
    sides = [seat for seat, _ in seats[: variant.sides]]
    finished = row.finished_at is not None
    return MatchSummary(
        id=row.public_id,
        variant=row.variant,
        status="finished" if finished else "playing",
        league=league,
        listed=row.listed,
        seats=[
            SeatSummary(
                s.seat,
                variant.side_of(s.seat),
                p.public_id,
                p.name,
                "person" if p.kind == "person" else "bot",
                s.version,
                s.faults,
            )
            for s, p in seats
        ],
        seed_hash=seed_hash(row.seed),
        started_at=moment(row.started_at),
        finished_at=moment_if_any(row.finished_at),
        score=[side.score or 0 for side in sides] if finished else None,
        places=[side.place for side in sides if side.place] if finished else None,
        winner=row.winner,
        ended=row.ended,
        left=row.left_seat,
        fixture=fixture,
        rating=rating,
    )
