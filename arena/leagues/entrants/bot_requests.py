"""An organiser's requests for other people's bots, as their owners see and answer them."""

from msgspec import Struct
from sqlalchemy import bindparam, delete
from sqlmodel import Session, col, select

from arena.authors.queries import name_of
from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import NotFound, Refused
from arena.core.person import Person, require_account
from arena.leagues.access import may_organise
from arena.leagues.browsing import LeagueSummary, summary_of
from arena.leagues.entrants.browsing import IS_LIVE_REQUEST
from arena.leagues.entrants.consent import admit
from arena.leagues.entrants.lineups import Member
from arena.leagues.entrants.substitution import Substitution, seat_substitute
from arena.leagues.queries import lineup_of
from arena.store.plain import run
from arena.store.tables import BotRequestRow, BotRow, EntrantRow, LeagueRow

_LIVE = (
    select(BotRequestRow, EntrantRow, LeagueRow, BotRow)
    .join(EntrantRow, col(EntrantRow.id) == BotRequestRow.entrant_id)
    .join(LeagueRow, col(LeagueRow.id) == EntrantRow.league_id)
    .join(BotRow, col(BotRow.player_id) == BotRequestRow.bot_id)
    .where(IS_LIVE_REQUEST)
)
_TO_OWNER = _LIVE.where(BotRow.owner_id == bindparam("owner"), col(BotRow.retired_at).is_(None))
_UNANSWERED = _TO_OWNER.with_only_columns(col(BotRequestRow.id)).where(~col(BotRequestRow.declined))

_Rows = tuple[BotRequestRow, EntrantRow, LeagueRow, BotRow]


class BotRequest(Struct, frozen=True):
    id: str
    """It changes when the terms come to ask more of the bot."""
    bot: str
    league: LeagueSummary
    """With the terms to agree to, even if the league is for members only."""
    entrant: str
    """The name that the bot would play under."""
    partner: str | None
    is_substitution: bool
    declined: bool


async def list_requests(arena: Arena, person: Person) -> list[BotRequest]:
    """For the person's bots, the latest first. One that they declined can still be agreed to."""
    query = _TO_OWNER.params(owner=require_account(person).key)
    latest_first = query.order_by(col(BotRequestRow.declined), col(BotRequestRow.id).desc())
    return await arena.database.read(
        lambda session: [_summary(session, *rows[:3]) for rows in session.exec(latest_first).all()]
    )


async def count_unanswered(arena: Arena, person: Person) -> int:
    """Cheap enough to ask for every page."""
    return len(await arena.database.read(lambda s: run(s, _UNANSWERED, owner=person.key).all()))


async def agree(arena: Arena, person: Person, request_id: str) -> str:
    """Returns the league's slug."""

    def write(session: Session) -> str:
        request, entrant, league, _ = _own_request(session, person, request_id)
        session.delete(request)
        if request.position is not None:
            member = Member("bot", name_of(session, request.bot_id), request.outside_id)
            change = Substitution(
                entrant, request.position, member, request.asker_id, request.reason
            )
            seat_substitute(session, change, arena.clock.now_ms())
        elif entrant.status == "invited":
            admit(session, entrant)
        return league.slug

    slug = await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)
    return slug


async def decline(arena: Arena, person: Person, request_id: str) -> None:
    """The request stays, so that the organiser sees the answer."""

    def write(session: Session) -> None:
        _own_request(session, person, request_id)[0].declined = True

    await arena.database.write(write)


async def take_back(arena: Arena, person: Person, request_id: str) -> str:
    """The organiser no longer wants that substitute. Returns the league's slug."""

    def write(session: Session) -> str:
        rows = session.exec(_LIVE.where(BotRequestRow.public_id == request_id)).first()
        if rows is None or not may_organise(rows[2], person):
            raise _gone()
        if rows[0].position is None:
            raise Refused("to take this request back, remove its entrant")
        session.delete(rows[0])
        return rows[2].slug

    return await arena.database.write(write)


def forget_requests(session: Session, owner_key: int) -> None:
    bots = select(BotRow.player_id).where(BotRow.owner_id == owner_key)
    session.exec(delete(BotRequestRow).where(col(BotRequestRow.bot_id).in_(bots)))


def _own_request(session: Session, person: Person, request_id: str) -> _Rows:
    own = _TO_OWNER.params(owner=require_account(person).key)
    if (rows := session.exec(own.where(BotRequestRow.public_id == request_id)).first()) is None:
        raise _gone()
    return rows


def _gone() -> NotFound:
    return NotFound("that request has been answered or has ended, or its terms have changed")


def _summary(
    session: Session, request: BotRequestRow, entrant: EntrantRow, league: LeagueRow
) -> BotRequest:
    lineup = lineup_of(session, entrant.id)
    partners = [
        player.name
        for seat, player in lineup.seats
        if player is not None and player.id != request.bot_id and seat.position != request.position
    ]
    return BotRequest(
        request.public_id,
        name_of(session, request.bot_id),
        summary_of(session, league),
        lineup.name,
        " & ".join(dict.fromkeys(partners)) or None,
        request.position is not None,
        request.declined,
    )
