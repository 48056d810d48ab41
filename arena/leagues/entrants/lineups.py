"""Who may fill an entrant's seats."""

from functools import cache
from typing import Literal

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.accounts.names import SPANISH_LEVELS
from arena.competition.names import name_key
from arena.competition.terms import Terms
from arena.core import house
from arena.core.errors import Invalid, Refused
from arena.errors import Phrase, quoted
from arena.games import get_variant
from arena.leagues.entrants.directory import Directory
from arena.leagues.queries import Lineup, lineup_of, lineups_in, terms_of, variants_in
from arena.protocol.messages import Description
from arena.seats.opening import is_command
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
    return player_in(Directory(session, [member.name]), terms, member)


def player_in(directory: Directory, terms: Terms, member: Member) -> PlayerRow | None:
    """None for an invitee or a guest."""
    if member.kind in ("invitee", "guest"):
        # In a league of bots, an invitee answers with one.
        return None
    if member.kind == "bot" and terms.players == "people":
        raise Invalid("this league is for people only")
    if member.kind == "person" and terms.players == "bots" and not terms.hand_ins:
        raise Invalid("this league is for bots only")
    if member.kind == "bot":
        bot = _bot_named(directory, terms, member.name.strip())
        if terms.hand_ins and bot.kind != "house":
            raise Invalid("this league takes hand-ins: enter the bot’s author, and not the bot")
        return bot
    account = directory.account(member.name)
    if account is None or account[1].suspended_at is not None:
        raise Invalid(Phrase("there is no account %(name)s", name=quoted(member.name)))
    return account[0]


def require_bots_fit(session: Session, league: LeagueRow, terms: Terms) -> None:
    """For new terms: the bots that have entered must play every stage's variant."""
    players = {p.id: p for side in lineups_in(session, league.id).values() for p in side.players}
    claims = select(BotRow.player_id, BotRow.variants).where(col(BotRow.player_id).in_(players))
    variants = dict(session.exec(claims).all())
    for player in players.values():
        if player.kind != "person":
            _require_fit(player, variants.get(player.id), terms)


def _bot_named(directory: Directory, terms: Terms, name: str) -> PlayerRow:
    if is_command(name):
        raise Invalid(
            Phrase(
                "a site runs nobody’s code, so %(name)s cannot play here: connect it with "
                "arena bot connect, and give its name",
                name=quoted(name),
            )
        )
    if level := _levels().get(name_key(name)):
        return _require_fit(directory.house_bot(level), None, terms)
    found = directory.bot(name)
    if found is None or found[1].retired_at is not None:
        raise Invalid(Phrase("there is no bot %(name)s", name=quoted(name)))
    player, bot = found
    if not bot.passed:
        raise Invalid(Phrase("%(name)s has not passed the check", name=player.name))
    return _require_fit(player, bot.variants, terms)


@cache
def _levels() -> dict[str, str]:
    return SPANISH_LEVELS | {name_key(level): level for level in house.levels()}


def _require_fit(bot: PlayerRow, claimed: str | None, terms: Terms) -> PlayerRow:
    """`claimed` is None for a house bot."""
    for variant in map(get_variant, variants_in(terms)):
        if claimed is None:
            plays = bot.name in house.levels(variant)
        else:
            plays = Description(variants=tuple(claimed.split())).plays(variant)
        if not plays and terms.stages:
            cause = Phrase(
                "%(name)s does not play %(variant)s", name=bot.name, variant=variant.name
            )
            raise Invalid(cause)
        if not plays:
            raise Invalid(Phrase("%(name)s does not play that variant", name=bot.name))
    return bot


def owner_of(session: Session, player: PlayerRow) -> int | None:
    """A person is their own owner, and a house bot is nobody's."""
    if player.kind == "bot":
        return session.get_one(BotRow, player.id).owner_id
    return player.id if player.kind == "person" else None


def check_lineup(session: Session, league: LeagueRow, entrant: EntrantRow) -> None:
    """Judge an entrant whose seats have just changed, and label it if it is all one owner's."""
    Rivals(session, league, but=entrant.id).admit(lineup_of(session, entrant.id))


class Rivals:
    """The players in a league's entrants, and their owners."""

    def __init__(self, session: Session, league: LeagueRow, but: int | None = None) -> None:
        self._session, self._league, self._terms = session, league, terms_of(league)
        seats = session.exec(
            select(EntrantPlayerRow.player_id, BotRow.owner_id)
            .join(EntrantRow)
            .outerjoin(BotRow, col(BotRow.player_id) == EntrantPlayerRow.player_id)
            .where(EntrantRow.league_id == league.id, EntrantRow.id != but)
            .where(EntrantRow.status != "lapsed")
        ).all()
        self._players = {player for player, _ in seats}
        self._owners = {owner or player for player, owner in seats}

    def admit(self, lineup: Lineup) -> None:
        """Judge one more beside them."""
        session, terms, entrant, players = (
            self._session,
            self._terms,
            lineup.entrant,
            lineup.players,
        )
        is_twice = sum(player.kind == "person" for player in players) > len(lineup.people)
        if terms.hand_ins and len({player.kind for player in players}) > 1:
            raise Invalid("a hand-in fills both seats, so its partner cannot be a house bot")
        if is_twice and not terms.hand_ins:
            raise Invalid("nobody can be their own partner")
        owners = [owner for player in players if (owner := owner_of(session, player)) is not None]
        entrant.one_owner = len(set(owners)) < len(owners) and not terms.hand_ins
        if entrant.one_owner and not terms.same_owner_pairs:
            raise Refused("this league takes no pair of one owner's, since they could share cards")
        for player in (each for each in players if each.kind != "house"):
            if player.id in self._players or (
                self._league.stage and _played_for_another(session, entrant, player)
            ):
                raise Refused(Phrase("%(name)s is already in this league", name=player.name))
        # Any two entrants may meet, so at tables of three an owner can have only one.
        if terms.sides == 3 and self._owners.intersection(owners):
            raise Refused("at tables of three, nobody can have a second entrant")
        self._players.update(player.id for player in players)
        self._owners.update(owners)


def _played_for_another(session: Session, entrant: EntrantRow, player: PlayerRow) -> bool:
    """Somebody who was substituted cannot come back on another side."""
    seats = (
        select(SeatRow.match_id)
        .join(MatchRow)
        .where(SeatRow.player_id == player.id, MatchRow.league_id == entrant.league_id)
        .where(col(SeatRow.entrant_id) != entrant.id)
    )
    return session.exec(seats.limit(1)).first() is not None
