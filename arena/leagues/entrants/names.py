"""What an entrant may be called: not as somebody who is not in it, nor as another entrant."""

from collections.abc import Set
from functools import cache
from itertools import count

from sqlmodel import Session, col, select

from arena.accounts.lookalikes import look_alike
from arena.accounts.names import accounts_like, is_reserved, passes_for
from arena.authors.names import bots_like
from arena.core.errors import Invalid, Refused
from arena.errors import Phrase, quoted
from arena.leagues.queries import Lineup, lineup_of, lineups
from arena.sdk.loading import house_bots
from arena.store.tables import BotRow, EntrantPlayerRow, EntrantRow, LeagueRow


def name_newcomer(session: Session, entrant: EntrantRow, taken: set[str]) -> None:
    """For an entrant whose seats have just been made. `taken` is from `names_in`, and grows."""
    own = lineup_of(session, entrant.id)
    if entrant.name:
        _check_chosen_name(session, own, taken)
    else:
        _number(own, taken)
    if _has_name(own):
        taken.add(own.name)


def _check_chosen_name(session: Session, own: Lineup, others: Set[str]) -> None:
    entrant, name = own.entrant, own.name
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

    @cache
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
    """After a change of its players, or of their names."""
    others = names_in(session, entrant.league_id, EntrantRow.id != entrant.id)
    _number(lineup_of(session, entrant.id), others)


def _number(own: Lineup, others: Set[str]) -> None:
    """One that goes by its players' names gets a number if another entrant is called the same."""
    entrant = own.entrant
    if entrant.name or not _has_name(own):
        return

    def is_free(name: str) -> bool:
        return name not in others and not any(look_alike(name, other) for other in others)

    if not is_free(joined := own.name):
        entrant.name = next(filter(is_free, (f"{joined} ({number})" for number in count(2))))


def tell_apart_after_rename(session: Session, player_key: int) -> None:
    seats = select(EntrantPlayerRow.entrant_id).where(EntrantPlayerRow.player_id == player_key)
    for entrant in session.exec(select(EntrantRow).where(col(EntrantRow.id).in_(seats))).all():
        tell_apart(session, entrant)


def names_in(session: Session, league_key: int, *conditions: object) -> set[str]:
    found = lineups(session, EntrantRow.league_id == league_key, *conditions).values()
    return {lineup.name for lineup in found if _has_name(lineup)}


def _has_name(lineup: Lineup) -> bool:
    """Half a pair has none yet."""
    return bool(lineup.entrant.name) or not lineup.open_seats
