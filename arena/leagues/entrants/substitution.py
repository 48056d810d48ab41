"""Changing one seat of a pair or a trio in a league that is under way."""

from msgspec import Struct
from sqlmodel import Session

from arena.core.errors import Invalid, NotFound, Refused
from arena.errors import Phrase
from arena.leagues.entrants.adding import checked_outside_id
from arena.leagues.entrants.consent import drop_requests, needs_consent
from arena.leagues.entrants.guests import seat_guest
from arena.leagues.entrants.lineups import Member, check_lineup, player_for
from arena.leagues.entrants.names import tell_apart
from arena.leagues.fixtures import queries
from arena.leagues.fixtures.times import follow_substitution
from arena.leagues.queries import lineup_of, terms_of
from arena.leagues.setup import lock_versions
from arena.referee.match import new_id
from arena.store.tables import BotRequestRow, EntrantPlayerRow, EntrantRow, LeagueRow, PlayerRow


class Substitution(Struct, frozen=True):
    entrant: EntrantRow
    position: int
    member: Member
    actor_key: int | None
    reason: str | None


def substitute_or_ask(session: Session, change: Substitution, now: int) -> None:
    """Somebody else's bot comes in when its owner agrees. Until then the pair stays as it is."""
    entrant = change.entrant
    league = session.get_one(LeagueRow, entrant.league_id)
    # Tried out even if it must wait, so that no owner is asked for what would be refused.
    with session.begin_nested() as trial:
        player, outside_id = seat_substitute(session, change, now)
        if not needs_consent(session, league, player):
            return
        trial.rollback()
    drop_requests(session, entrant, change.position)
    session.add(
        BotRequestRow(
            public_id=new_id(),
            entrant_id=entrant.id,
            bot_id=player.id,
            position=change.position,
            outside_id=outside_id,
            asker_id=change.actor_key,
            reason=change.reason,
        )
    )


def seat_substitute(
    session: Session, change: Substitution, now: int
) -> tuple[PlayerRow, str | None]:
    """Returns who came in, and their outside id."""
    entrant = change.entrant
    league = session.get_one(LeagueRow, entrant.league_id)
    terms = terms_of(league)
    if entrant.status != "entered":
        raise Refused("this entrant is no longer in the league")
    if (size := len(lineup_of(session, entrant.id).players)) < 2:
        raise Refused("only a partner can be substituted, and this league has no pairs")
    if change.position not in range(size):
        if size == 3:
            raise NotFound("a trio has seats 0, 1 and 2")
        raise NotFound("a pair has seats 0 and 1")
    seat = session.get_one(EntrantPlayerRow, (entrant.id, change.position))
    leaver_key = seat.player_id
    seat.invitation = seat.roster_name = seat.locked_version = seat.guest_id = seat.asked_at = None
    player = player_for(session, terms, change.member)
    if change.member.kind == "guest":
        player = session.get_one(PlayerRow, seat_guest(session, league, seat, change.member))
    if player is None:
        raise Invalid("a substitute must be an account, a guest or a bot")
    if leaver_key == player.id:
        raise Refused(Phrase("%(name)s is already in this league", name=player.name))
    queries.log_event(
        session,
        league.id,
        "substituted",
        now,
        {"out": leaver_key, "in": player.id},
        entrant_id=entrant.id,
        actor_id=change.actor_key,
        reason=change.reason,
    )
    seat.player_id, seat.outside_id = player.id, checked_outside_id(session, league, change.member)
    check_lineup(session, league, entrant)
    tell_apart(session, entrant)
    drop_requests(session, entrant, change.position)
    if terms.lock_versions:
        lock_versions(session, [lineup_of(session, entrant.id)])
    for fixture in queries.fixtures_of(session, entrant.id):
        if fixture.to_deal:
            follow_substitution(session, fixture, player, now)
    return player, seat.outside_id
