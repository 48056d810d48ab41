"""A league's entrants. Roster names, outside ids and invitations are for its organiser."""

from collections.abc import Iterable
from typing import Literal, cast

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.competition.terms import Terms
from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.access import entrants_of, league_row, may_organise
from arena.leagues.queries import Lineup, lineups_in, terms_of
from arena.store.tables import BotRequestRow, EntrantRow, LeagueRow, PlayerRow

EntrantStatus = Literal[
    "invited", "applied", "entered", "withdrawn", "annulled", "lapsed", "absent"
]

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
    needs_check_in: bool
    """If the league started now, it would be left out for that."""


async def list_entrants(arena: Arena, slug: str, viewer: Person | None) -> list[EntrantSummary]:
    """Those who are not in yet show only to themselves and the organiser."""

    def read(session: Session) -> list[EntrantSummary]:
        league = league_row(session, slug, viewer)
        return summarise_entrants(session, league, lineups_in(session, league.id).values(), viewer)

    return await arena.database.read(read)


def summarise_entrants(
    session: Session, league: LeagueRow, everybody: Iterable[Lineup], viewer: Person | None
) -> list[EntrantSummary]:
    organises, mine = may_organise(league, viewer), set()
    if viewer is not None:
        own = entrants_of(viewer).where(EntrantRow.league_id == league.id)
        mine = {entrant.id for entrant in session.exec(own)}
    terms = terms_of(league)
    can_join = terms.entry != "invitation"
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
            is_awaited = league.taking_entries and needs_check_in(terms, lineup)
            summaries.append(
                EntrantSummary(
                    row.public_id,
                    lineup.name,
                    status,
                    row.one_owner,
                    is_mine,
                    seats,
                    bots,
                    is_awaited,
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


def needs_check_in(terms: Terms, lineup: Lineup) -> bool:
    """Bots never do."""
    return terms.check_in and bool(lineup.people) and not lineup.entrant.checked_in


def players_of(lineup: Lineup) -> list[EntrantPlayer]:
    return list(map(player_of, lineup.distinct_players))


def player_of(row: PlayerRow) -> EntrantPlayer:
    return EntrantPlayer(row.public_id, row.name, "person" if row.kind == "person" else "bot")
