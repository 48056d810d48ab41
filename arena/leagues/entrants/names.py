"""What an entrant may be called: not as somebody who is not in it, nor as another entrant."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sqlmodel import Session, col, select

from arena.accounts.lookalikes import likeness, look_alike
from arena.accounts.names import is_reserved, passes_for
from arena.competition.names import name_key
from arena.core.errors import Invalid, Refused
from arena.errors import Phrase, quoted
from arena.leagues.entrants.directory import Directory
from arena.leagues.entrants.lineups import owner_of
from arena.leagues.queries import Lineup, lineup_of, lineups_in
from arena.sdk.loading import house_bots
from arena.store.tables import EntrantPlayerRow, EntrantRow, LeagueRow, PlayerRow


class TakenNames:
    def __init__(self, lineups: Iterable[Lineup]) -> None:
        self._near: dict[str, list[str]] = defaultdict(list)
        self.last_number: Counter[str] = Counter()
        """The highest that has been tried after each name."""
        for lineup in lineups:
            self.add(lineup)

    def add(self, lineup: Lineup) -> None:
        if _has_name(lineup):
            for key in {likeness(name := lineup.name), name_key(name)}:
                self._near[key].append(name)

    def is_free(self, name: str) -> bool:
        near = (*self._near.get(likeness(name), ()), *self._near.get(name_key(name), ()))
        return not any(look_alike(name, other) for other in near)


def name_newcomer(
    session: Session, league: LeagueRow, own: Lineup, taken: TakenNames, directory: Directory
) -> None:
    """For an entrant whose seats have just been made. The directory has its name, and its parts."""
    if own.entrant.name:
        _check_chosen_name(session, league, own, directory)
        if not taken.is_free(own.name):
            raise Refused(Phrase("the name %(name)s is taken", name=quoted(own.name)))
    else:
        _number(own, taken)
    taken.add(own)


def _check_chosen_name(
    session: Session, league: LeagueRow, own: Lineup, directory: Directory
) -> None:
    name, players = own.name, own.players
    keys = {key for player in players for key in (player.id, owner_of(session, player))}
    if all(player is not None and player.kind == "house" for _, player in own.seats):
        keys.add(league.organiser_id)
        is_kept = passes_for(name, house_bots().keys() - {player.name for player in players})
    else:
        names = [player.name for player in players if player.kind != "house"]
        is_kept = is_reserved(name) and not any(look_alike(name, own) for own in names)
    if is_kept:
        raise Invalid("that name is kept for the site and its bots: choose another")

    def is_a_strangers(part: str) -> bool:
        holders = directory.holders(part)
        return bool(holders) and not holders & keys

    if is_a_strangers(name) or all(map(is_a_strangers, name.split("&"))):
        raise Refused(
            Phrase(
                "%(name)s is the name of an account or a bot that is not in this entrant",
                name=quoted(name),
            )
        )


def tell_apart(session: Session, entrant: EntrantRow) -> None:
    """After a change of its players, or of their names."""
    if not entrant.name:
        everybody = lineups_in(session, entrant.league_id)
        own = everybody.pop(entrant.id)
        _number(own, TakenNames(everybody.values()))


def _number(own: Lineup, taken: TakenNames) -> None:
    """One that goes by its players' names gets a number if another entrant is called the same."""
    if not _has_name(own):
        return
    joined = own.name
    while not taken.is_free(own.name):
        taken.last_number[joined] += 1
        own.entrant.name = f"{joined} ({taken.last_number[joined] + 1})"


def tell_apart_after_rename(session: Session, player_key: int) -> None:
    seats = select(EntrantPlayerRow.entrant_id).where(EntrantPlayerRow.player_id == player_key)
    for entrant in session.exec(select(EntrantRow).where(col(EntrantRow.id).in_(seats))).all():
        tell_apart(session, entrant)
    rename_in_published_matches(session, player_key)


def rename_in_published_matches(session: Session, player_key: int) -> None:
    """Those are played by a player with the entrant's id and name, which stands for its code."""
    seats = select(EntrantPlayerRow.entrant_id).where(EntrantPlayerRow.player_id == player_key)
    for player, key in session.exec(
        select(PlayerRow, EntrantRow.id).where(
            PlayerRow.public_id == EntrantRow.public_id, col(EntrantRow.id).in_(seats)
        )
    ).all():
        player.name = lineup_of(session, key).name


def _has_name(lineup: Lineup) -> bool:
    """Half a pair has none yet."""
    return bool(lineup.entrant.name) or not lineup.open_seats
