"""What an entrant may be called: not as somebody who is not in it, nor as another entrant."""

from itertools import count

from sqlmodel import Session, col, select

from arena.accounts.lookalikes import look_alike
from arena.accounts.names import accounts_like, is_reserved, passes_for
from arena.authors.names import bots_like
from arena.core.errors import Invalid, Refused
from arena.errors import Phrase, quoted
from arena.leagues.queries import Lineup, lineups_in
from arena.sdk.loading import house_bots
from arena.store.tables import BotRow, EntrantPlayerRow, EntrantRow, LeagueRow


def check_chosen_name(session: Session, entrant: EntrantRow) -> None:
    """Judge the name that was given to an entrant whose seats have been made."""
    (own, others), name = _with_rivals(session, entrant), entrant.name
    players = own.players
    keys: set[int | None] = {player.id for player in players}
    if all(player is not None and player.kind == "house" for _, player in own.seats):
        keys.add(session.get_one(LeagueRow, entrant.league_id).organiser_id)
        is_kept = passes_for(name, house_bots().keys() - {player.name for player in players})
    else:
        names = [player.name for player in players if player.kind != "house"]
        is_kept = is_reserved(name) and not any(look_alike(name, own) for own in names)
    if is_kept:
        raise Invalid("that name is kept for the site and its bots: choose another")
    keys.update(session.exec(select(BotRow.owner_id).where(col(BotRow.player_id).in_(keys))))

    def is_a_strangers(part: str) -> bool:
        holders = accounts_like(session, part) | bots_like(session, part)
        return bool(holders) and not holders & keys

    if is_a_strangers(name) or all(map(is_a_strangers, name.split("&"))):
        raise Refused(
            Phrase(
                "%(name)s is the name of an account or a bot that is not in this entrant",
                name=quoted(name),
            )
        )
    if any(look_alike(name, other) for other in others):
        raise Refused(Phrase("the name %(name)s is taken", name=quoted(name)))


def tell_apart(session: Session, entrant: EntrantRow) -> None:
    """One that goes by its players' names gets a number if another entrant is called the same."""
    own, others = _with_rivals(session, entrant)
    if entrant.name or not _has_name(own):
        return

    def is_free(name: str) -> bool:
        return not any(look_alike(name, other) for other in others)

    if not is_free(own.name):
        entrant.name = next(filter(is_free, (f"{own.name} ({number})" for number in count(2))))


def tell_apart_after_rename(session: Session, player_key: int) -> None:
    seats = select(EntrantPlayerRow.entrant_id).where(EntrantPlayerRow.player_id == player_key)
    for entrant in session.exec(select(EntrantRow).where(col(EntrantRow.id).in_(seats))).all():
        tell_apart(session, entrant)


def _with_rivals(session: Session, entrant: EntrantRow) -> tuple[Lineup, list[str]]:
    """Its own lineup, and the names of the rest of its league."""
    everybody = lineups_in(session, entrant.league_id)
    own = everybody.pop(entrant.id)
    return own, [other.name for other in everybody.values() if _has_name(other)]


def _has_name(lineup: Lineup) -> bool:
    """Half a pair has none yet."""
    return bool(lineup.entrant.name) or not lineup.open_seats
