"""A league's entrants. Roster names, outside ids and invitations are for its organiser."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.access import entrants_of, league_row, may_organise
from arena.leagues.queries import terms_of
from arena.store.tables import BotRequestRow, EntrantPlayerRow, EntrantRow, LeagueRow, PlayerRow

EntrantStatus = Literal["invited", "applied", "entered", "withdrawn", "annulled", "lapsed"]

PUBLIC_STATUSES = ("entered", "withdrawn", "annulled")
IS_LIVE_REQUEST = col(LeagueRow.finished_at).is_(None) & col(EntrantRow.status).in_(
    ("invited", "applied", "entered")
)
"""Whether a request for a bot, joined to its entrant and league, can still be answered."""


class EntrantPlayer(Struct, frozen=True):
    id: str
    name: str
    kind: Literal["person", "bot"]


class EntrantSeat(Struct, frozen=True):
    position: int
    player: EntrantPlayer | None
    """None until its invitation is taken up."""
    locked_version: str | None
    roster_name: str | None = None
    outside_id: str | None = None
    invitation: str | None = None
    """The token of an unused invitation, whose page is /invitations/TOKEN."""


class AwaitedBot(Struct, frozen=True):
    """A bot whose owner has been asked, and has not agreed."""

    id: str
    """Of the request."""
    bot: str
    declined: bool
    position: int | None
    """The seat that it would take as a substitute."""


class EntrantSummary(Struct, frozen=True):
    id: str
    name: str
    status: EntrantStatus
    one_owner: bool
    is_mine: bool
    seats: list[EntrantSeat]
    awaited: list[AwaitedBot]
    """Only for the organiser and the entrant's own people."""


class Lineup(Struct, frozen=True):
    """An entrant's rows, with the seats that nobody has taken yet."""

    entrant: EntrantRow
    seats: list[tuple[EntrantPlayerRow, PlayerRow | None]]

    @property
    def players(self) -> list[EntrantPlayer]:
        """A bot that fills both seats comes once."""
        return list(dict.fromkeys(player_of(row) for _, row in self.seats if row is not None))

    @property
    def name(self) -> str:
        return self.entrant.name or " & ".join(player.name for player in self.players)

    @property
    def people(self) -> list[PlayerRow]:
        return [row for _, row in self.seats if row is not None and row.kind == "person"]

    @property
    def is_from_roster(self) -> bool:
        """Only an organiser can make an entrant that is all invitations."""
        return all(seat.invitation or row is None for seat, row in self.seats)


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


async def list_entrants(arena: Arena, slug: str, viewer: Person | None) -> list[EntrantSummary]:
    """Those who are not in yet show only to themselves and the organiser."""

    def read(session: Session) -> list[EntrantSummary]:
        league = league_row(session, slug, viewer)
        everybody = lineups(session, EntrantRow.league_id == league.id).values()
        return summarise_entrants(session, league, list(everybody), viewer)

    return await arena.database.read(read)


def summarise_entrants(
    session: Session, league: LeagueRow, everybody: Sequence[Lineup], viewer: Person | None
) -> list[EntrantSummary]:
    organises, mine = may_organise(league, viewer), set()
    if viewer is not None:
        own = entrants_of(viewer).where(EntrantRow.league_id == league.id)
        mine = {entrant.id for entrant in session.exec(own)}
    can_join = terms_of(league).entry != "invitation"
    awaited = _awaited_bots(session, league) if organises or mine else {}
    summaries = []
    for lineup in everybody:
        row, is_mine = lineup.entrant, lineup.entrant.id in mine
        if organises or is_mine or row.status in PUBLIC_STATUSES:
            # Whoever invited their own partner has that link to send.
            invites = organises or (is_mine and can_join and not lineup.is_from_roster)
            seats = [
                EntrantSeat(
                    seat.position,
                    None if player is None else player_of(player),
                    seat.locked_version,
                    seat.roster_name if organises else None,
                    seat.outside_id if organises else None,
                    seat.invitation if invites and league.taking_entries and not player else None,
                )
                for seat, player in lineup.seats
            ]
            status = cast(EntrantStatus, row.status)
            bots = awaited.get(row.id, []) if organises or is_mine else []
            summaries.append(
                EntrantSummary(
                    row.public_id, lineup.name, status, row.one_owner, is_mine, seats, bots
                )
            )
    return summaries


def _awaited_bots(session: Session, league: LeagueRow) -> dict[int, list[AwaitedBot]]:
    """By entrant key."""
    found: dict[int, list[AwaitedBot]] = {}
    for request, name in session.exec(
        select(BotRequestRow, PlayerRow.name)
        .join(PlayerRow, col(PlayerRow.id) == BotRequestRow.bot_id)
        .join(EntrantRow, col(EntrantRow.id) == BotRequestRow.entrant_id)
        .join(LeagueRow, col(LeagueRow.id) == EntrantRow.league_id)
        .where(LeagueRow.id == league.id, IS_LIVE_REQUEST)
        .order_by(col(BotRequestRow.id))
    ):
        bot = AwaitedBot(request.public_id, name, request.declined, request.position)
        found.setdefault(request.entrant_id, []).append(bot)
    return found


def player_of(row: PlayerRow) -> EntrantPlayer:
    return EntrantPlayer(row.public_id, row.name, "person" if row.kind == "person" else "bot")
