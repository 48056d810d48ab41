"""Who may fill an entrant's seats."""

from typing import Literal

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.accounts.names import SPANISH_LEVELS, account_named
from arena.authors.queries import find_bot
from arena.authors.views import variants_of
from arena.competition.names import name_key
from arena.competition.terms import Terms
from arena.core import house
from arena.core.errors import Invalid, Refused
from arena.errors import Phrase, quoted
from arena.games import get_variant
from arena.leagues.queries import lineup_of, terms_of
from arena.store.players import house_player
from arena.store.tables import (
    BotRow,
    EntrantPlayerRow,
    EntrantRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
    SeatRow,
)


class Member(Struct, frozen=True, forbid_unknown_fields=True):
    """One seat: an account or a bot by its name here, or by any name somebody to invite or a
    guest, who is entered at once and needs no account."""

    kind: Literal["person", "bot", "invitee", "guest"]
    name: str
    outside_id: str | None = None
    """The organiser's own id for them, such as a student number."""


class KnownGuest(Member, frozen=True, kw_only=True):
    """Somebody from an earlier league, who stays the same person in this one."""

    key: int


def player_for(session: Session, terms: Terms, member: Member) -> PlayerRow | None:
    """None for an invitee or a guest."""
    if member.kind in ("invitee", "guest"):
        # In a league of bots, an invitee answers with one.
        return None
    if member.kind == "bot" and terms.players == "people":
        raise Invalid("this league is for people only")
    if member.kind == "person" and terms.players == "bots":
        raise Invalid("this league is for bots only")
    if member.kind == "bot":
        return _bot_named(session, terms, member.name.strip())
    account = account_named(session, member.name)
    if account is None or account[1].suspended_at is not None:
        raise Invalid(Phrase("there is no account %(name)s", name=quoted(member.name)))
    return account[0]


def _bot_named(session: Session, terms: Terms, name: str) -> PlayerRow:
    variant = get_variant(terms.variant)
    levels = SPANISH_LEVELS | {name_key(level): level for level in house.levels()}
    if level := levels.get(name_key(name)):
        player, plays = house_player(session, level), level in house.levels(variant)
    else:
        bot = find_bot(session, name_key(name))
        if bot is None or bot.retired_at is not None:
            raise Invalid(Phrase("there is no bot %(name)s", name=quoted(name)))
        player = session.get_one(PlayerRow, bot.player_id)
        if not bot.passed:
            raise Invalid(Phrase("%(name)s has not passed the check", name=player.name))
        plays = variant.name in variants_of(bot)
    if not plays:
        raise Invalid(Phrase("%(name)s does not play that variant", name=player.name))
    return player


def owner_of(session: Session, player: PlayerRow) -> int | None:
    """A person is their own owner, and a house bot is nobody's."""
    if player.kind == "bot":
        return session.get_one(BotRow, player.id).owner_id
    return player.id if player.kind == "person" else None


def check_lineup(session: Session, league: LeagueRow, entrant: EntrantRow) -> None:
    """Judge an entrant whose seats have just changed, and label it if it is all one owner's."""
    terms = terms_of(league)
    players = lineup_of(session, entrant.id).players
    if len(players) == 2 and players[0] is players[1] and players[0].kind == "person":
        raise Invalid("nobody can be their own partner")
    owners = [owner for player in players if (owner := owner_of(session, player)) is not None]
    entrant.one_owner = len(owners) == 2 and owners[0] == owners[1]
    if entrant.one_owner and not terms.same_owner_pairs:
        raise Refused("this league takes no pair of one owner's, since they could share cards")
    others = (
        select(PlayerRow)
        .join(EntrantPlayerRow)
        .join(EntrantRow)
        .where(EntrantRow.league_id == league.id, EntrantRow.id != entrant.id)
        .where(EntrantRow.status != "lapsed")
    )
    for player in players:
        if player.kind != "house" and (
            session.exec(others.where(PlayerRow.id == player.id)).first()
            or _played_for_another(session, entrant, player)
        ):
            raise Refused(Phrase("%(name)s is already in this league", name=player.name))
    # Every two entrants meet, so at tables of three an owner can have only one.
    rivals = session.exec(others).all() if owners and get_variant(terms.variant).sides == 3 else ()
    if any(owner_of(session, rival) in owners for rival in rivals):
        raise Refused("at tables of three, nobody can have a second entrant")


def _played_for_another(session: Session, entrant: EntrantRow, player: PlayerRow) -> bool:
    """Somebody who was substituted cannot come back on another side."""
    seats = (
        select(SeatRow.match_id)
        .join(MatchRow)
        .where(SeatRow.player_id == player.id, MatchRow.league_id == entrant.league_id)
        .where(col(SeatRow.entrant_id) != entrant.id)
    )
    return session.exec(seats.limit(1)).first() is not None
