"""The one rule for who sees how much of a league's matches. Every list, page and total asks it."""

from sqlmodel import Session, col, select

from arena.core.hooks import Class, Sight
from arena.core.person import Person
from arena.leagues.access import may_organise, may_see, members_of, withholds_replays
from arena.leagues.queries import find_league, terms_of
from arena.matches.access import own_players
from arena.store.tables import EntrantRow, LeagueRow, MatchRow, SeatRow


def sight_in_league(session: Session, match: MatchRow, viewer: Person | None) -> Sight:
    """Those who sat at it, or whose bot did, saw its play."""
    league = session.get_one(LeagueRow, match.league_id)
    sight = _onlookers_sight(session, league, viewer)
    if sight == Sight.RECORD:
        return sight
    seated = select(SeatRow.player_id).where(SeatRow.match_id == match.id)
    if own_players(session, viewer) & set(session.exec(seated)):
        return Sight.PLAY if withholds_replays(league, viewer) else Sight.RECORD
    return sight


def watching_members(session: Session, league_key: int) -> frozenset[int]:
    league = session.get_one(LeagueRow, league_key)
    return frozenset() if withholds_replays(league, None) else members_of(session, league_key)


def hidden_entrants(
    session: Session, player_key: int, viewer: Person | None, needs: Sight
) -> tuple[int, ...]:
    """The entrants that a player has sat for, and of whose matches the viewer sees too little."""
    if player_key in own_players(session, viewer):
        return ()
    sat_for = select(SeatRow).where(
        SeatRow.player_id == player_key, SeatRow.entrant_id == EntrantRow.id
    )
    may_hide = (col(LeagueRow.visibility) == "members") | col(LeagueRow.finished_at).is_(None)
    entrants = session.exec(
        select(EntrantRow.id, LeagueRow)
        .join(LeagueRow)
        .where(may_hide, sat_for.exists())
        .order_by(col(EntrantRow.id))
    ).all()
    return tuple(key for key, row in entrants if _onlookers_sight(session, row, viewer) < needs)


def _onlookers_sight(session: Session, league: LeagueRow, viewer: Person | None) -> Sight:
    if not may_see(session, league, viewer):
        return Sight.NOTHING
    return Sight.RESULT if withholds_replays(league, viewer) else Sight.RECORD


def class_of_league(session: Session, slug: str, viewer: Person | None) -> Class | None:
    league = find_league(session, slug)
    if league is None or league.organiser_id is None:
        return None
    return Class(
        name=league.name,
        path=f"/leagues/{league.slug}",
        variant=league.variant,
        league_key=league.id,
        league_keys=(league.id,),
        accounts=members_of(session, league.id, ("invited", "entered")),
        has_bots=terms_of(league).players != "people",
        is_over=league.finished_at is not None,
        is_taught=may_organise(league, viewer),
        sight=_onlookers_sight(session, league, viewer),
    )
