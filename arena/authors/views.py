"""Submitted bots as anybody sees them, and as their owners do."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.authors.queries import (
    IS_COMPETING,
    bots_of,
    dealt_today,
    find_bot,
    league_places,
    matches_in_play,
    matches_to_deal,
    owner_is_suspended,
)
from arena.competition.names import name_key
from arena.competition.terms import Terms
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person
from arena.errors import Phrase, quoted
from arena.games import VARIANTS
from arena.protocol.messages import Description
from arena.store.tables import BotRow, EntrantRow, LeagueRow, PersonRow, PlayerRow
from arena.store.tables.leagues import IN_STANDINGS
from arena.times import moment, moment_if_any
from arena.workshop.checking import Report

BotStatus = Literal["retired", "checking", "offline", "failed", "down", "paused", "ready"]
Obstacle = Literal["retired", "paused", "version", "variant", "offline", "failed", "down"]
LeagueState = Literal["entered", "playing", "finished", "withdrawn"]

_MOST_LEAGUES = 50
_DOWN_BOTS = (
    select(PlayerRow.name)
    .join(BotRow, col(BotRow.player_id) == PlayerRow.id)
    .where(BotRow.owner_id == bindparam("owner"), col(BotRow.down_since).is_not(None))
    .where(col(BotRow.retired_at).is_(None), ~col(BotRow.paused))
    .order_by(col(BotRow.player_id))
)
_PLACES = (
    league_places(BotRow.player_id == bindparam("key"), col(EntrantRow.status).in_(IN_STANDINGS))
    .order_by(IS_COMPETING.desc(), col(LeagueRow.id).desc())
    .limit(_MOST_LEAGUES)
)
_PUBLIC_PLACES = _PLACES.where(LeagueRow.visibility == "public")
# A version that hashes a bot's file and then its other parts keeps a lock on the file alone.
_PARTS_AFTER_FILE = re.compile(r"(?<=^[0-9a-f]{8})\+[0-9a-f]{8}$")


class BotSummary(Struct, frozen=True):
    id: str
    name: str
    owner_id: str
    owner: str
    status: BotStatus
    """`offline`: it dials in, and is not connected. `down`: it stopped answering."""
    version: str | None
    variants: list[str]
    """Every variant that it claims, spelled out. Empty until it has described itself."""
    open_to_challenges: bool
    created_at: datetime


class BotLeague(Struct, frozen=True):
    slug: str
    name: str
    entrant_id: str
    state: LeagueState
    locked_version: str | None
    matches_left: int
    """Still to be dealt to the bot. 0 until the league has started."""
    next_at: datetime | None
    """When the first of them is, or was, due."""
    needed_by: datetime | None
    """A bot that cannot play by then begins to lose them by walkover."""
    obstacle: Obstacle | None
    """Why the bot could not play in this league now. None if it could, or has no need to."""

    @property
    def is_at_stake(self) -> bool:
        return self.state == "entered" or self.matches_left > 0


class OwnBot(BotSummary, frozen=True):
    """With what only the owner is told."""

    address: str | None
    """None for a bot that dials in."""
    paused: bool
    max_at_once: int
    max_per_day: int
    matches_in_play: int
    matches_today: int
    round_trip_ms: int | None
    checks_secret: bool | None
    """False if it also answers calls that lack its secret, so that anybody could question it."""
    down_since: datetime | None
    down_cause: str | None
    checked_at: datetime | None
    report: Report | None
    leagues: list[BotLeague]
    """Those that are not over, and then the latest that are."""


class HouseBot(Struct, frozen=True):
    name: str
    version: str | None
    variants: list[str]


async def list_bots(
    arena: Arena,
    *,
    open_to_challenges: bool = False,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[BotSummary]:
    """Bots that have passed the check and are not retired, the newest first."""
    query = (
        select(BotRow)
        .join(PersonRow, col(PersonRow.player_id) == BotRow.owner_id)
        .where(col(BotRow.passed), col(BotRow.retired_at).is_(None))
        .where(col(PersonRow.suspended_at).is_(None))
    )
    if open_to_challenges:
        query = query.where(col(BotRow.open_to_challenges))

    def summarise(session: Session, rows: Sequence[BotRow]) -> list[BotSummary]:
        return [summary_of(session, row) for row in rows]

    return await arena.database.read(
        lambda session: page_of(session, query, BotRow.player_id, cursor, limit, summarise)
    )


async def get_bot(arena: Arena, person: Person | None, name: str) -> BotSummary:
    """An `OwnBot` if it is the person's."""

    def read(session: Session) -> BotSummary:
        row = bot_row(session, name)
        if person is not None and person.key == row.owner_id:
            return own_view(session, row, arena.clock.now_ms())
        return summary_of(session, row)

    return await arena.database.read(read)


async def bot_name_of(arena: Arena, player_id: str) -> str | None:
    """The name that leads to this player's page, if it is a submitted bot that still has one."""
    query = (
        select(PlayerRow.name, BotRow.name_key)
        .join(BotRow, col(BotRow.player_id) == PlayerRow.id)
        .where(PlayerRow.public_id == player_id)
    )
    found = await arena.database.read(lambda session: session.exec(query).first())
    return found[0] if found is not None and name_key(found[0]) == found[1] else None


def list_house_bots() -> list[HouseBot]:
    return [
        HouseBot(name, bot.version or None, [n for n, v in VARIANTS.items() if bot.plays(v)])
        for name, bot in house.descriptions().items()
    ]


async def my_bots(arena: Arena, person: Person) -> list[OwnBot]:
    now = arena.clock.now_ms()
    return await arena.database.read(
        lambda session: [own_view(session, row, now) for row in bots_of(session, person.key)]
    )


async def my_down_bots(arena: Arena, person: Person) -> list[str]:
    """The names to warn an owner of. Cheap enough to ask for every page."""
    return [name for (name,) in await arena.database.glance(_DOWN_BOTS, owner=person.key)]


def bot_row(session: Session, name: str) -> BotRow:
    row = find_bot(session, name_key(name))
    if row is None:
        raise NotFound(Phrase("there is no bot %(name)s", name=quoted(name)))
    return row


def own_bot_row(session: Session, person: Person, name: str) -> BotRow:
    row = bot_row(session, name)
    if row.owner_id != person.key:
        raise Forbidden("only the bot's owner can do that")
    return row


def status_of(session: Session, row: BotRow) -> BotStatus:
    if row.retired_at is not None:
        return "retired"
    if owner_is_suspended(session, row):
        return "paused"
    if row.check_asked:
        return "checking"
    if row.address is None and row.relay is None:
        return "offline"
    if not row.passed:
        return "failed"
    if row.down_since is not None:
        return "down"
    return "paused" if row.paused else "ready"


def variants_of(row: BotRow) -> list[str]:
    if row.version is None:
        return []
    claims = Description(variants=tuple(row.variants.split()))
    return [name for name, variant in VARIANTS.items() if claims.plays(variant)]


def obstacle_to(
    status: BotStatus, row: BotRow, league: LeagueRow, locked_version: str | None
) -> Obstacle | None:
    """What keeps a bot from a league's matches. Its caps never do."""
    version = row.version or ""
    if status == "retired":
        return status
    if row.paused:
        return "paused"
    if locked_version not in (None, version, _PARTS_AFTER_FILE.sub("", version)):
        return "version"
    if status != "ready" and status != "checking":
        return status
    terms = msgspec.json.decode(league.terms, type=Terms).in_stage(league.stage or 1)
    return None if terms.variant in variants_of(row) else "variant"


def leagues_of(session: Session, bot_key: int, *, only_public: bool = False) -> list[BotLeague]:
    places = session.exec(_PUBLIC_PLACES if only_public else _PLACES, params={"key": bot_key})
    if not (found := places.all()):
        return []
    status = status_of(session, found[0][0])
    return [league_view(session, status, *place) for place in found]


def league_view(
    session: Session,
    status: BotStatus,
    row: BotRow,
    league: LeagueRow,
    entrant: EntrantRow,
    lock: str | None,
) -> BotLeague:
    left, next_at, needed_by = matches_to_deal(session, entrant.id)
    state: LeagueState = "playing"
    if entrant.status != "entered":
        state = "withdrawn"
    elif league.taking_entries:
        state = "entered"
    elif league.finished_at is not None:
        state = "finished"
    return BotLeague(
        slug=league.slug,
        name=league.name,
        entrant_id=entrant.public_id,
        state=state,
        locked_version=lock,
        matches_left=left,
        next_at=moment_if_any(next_at),
        needed_by=moment_if_any(needed_by),
        obstacle=obstacle_to(status, row, league, lock) if left or state == "entered" else None,
    )


def summary_of(session: Session, row: BotRow) -> BotSummary:
    player, owner = (session.get_one(PlayerRow, key) for key in (row.player_id, row.owner_id))
    return BotSummary(
        id=player.public_id,
        name=player.name,
        owner_id=owner.public_id,
        owner=owner.name,
        status=status_of(session, row),
        version=row.version or None,
        variants=variants_of(row),
        open_to_challenges=row.open_to_challenges,
        created_at=moment(row.created_at),
    )


def own_view(session: Session, row: BotRow, now: int) -> OwnBot:
    return OwnBot(
        **msgspec.structs.asdict(summary_of(session, row)),
        address=row.address,
        paused=row.paused,
        max_at_once=row.max_at_once,
        max_per_day=row.max_per_day,
        matches_in_play=matches_in_play(session, row.player_id),
        matches_today=dealt_today(row, now),
        round_trip_ms=row.round_trip_ms,
        checks_secret=row.checks_secret,
        down_since=moment_if_any(row.down_since),
        down_cause=row.down_cause,
        checked_at=moment_if_any(row.checked_at),
        report=None if row.report is None else msgspec.json.decode(row.report, type=Report),
        leagues=leagues_of(session, row.player_id),
    )
