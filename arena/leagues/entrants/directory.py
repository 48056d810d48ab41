"""The accounts and bots that some names could mean, read at once, since a roster has thousands."""

from collections import defaultdict
from collections.abc import Iterable

from sqlmodel import Session

from arena.accounts.lookalikes import likeness, look_alike
from arena.accounts.names import accounts_near
from arena.authors.names import bots_near
from arena.authors.queries import find_bot
from arena.competition.names import name_key
from arena.store.players import house_player
from arena.store.tables import BotRow, PersonRow, PlayerRow


class Directory:
    def __init__(self, session: Session, names: Iterable[str]) -> None:
        self._session = session
        self._house: dict[str, PlayerRow] = {}
        storable = {name.strip().encode(errors="replace").decode() for name in names}
        accounts, bots = accounts_near(session, storable), bots_near(session, storable)
        self._accounts = {person.name_key: (player, person) for player, person in accounts}
        self._bots = {bot.name_key: (player, bot) for player, bot in bots}
        self._near: dict[str, list[PlayerRow]] = defaultdict(list)
        for player, _ in (*accounts, *bots):
            for key in {likeness(player.name), name_key(player.name)}:
                self._near[key].append(player)

    def account(self, name: str) -> tuple[PlayerRow, PersonRow] | None:
        return self._accounts.get(name_key(name.encode(errors="replace").decode()))

    def bot(self, name: str) -> tuple[PlayerRow, BotRow] | None:
        """By its name, or by one that it has given up."""
        if found := self._bots.get(name_key(name)):
            return found
        bot = find_bot(self._session, name_key(name))
        return None if bot is None else (self._session.get_one(PlayerRow, bot.player_id), bot)

    def house_bot(self, level: str) -> PlayerRow:
        if level not in self._house:
            self._house[level] = house_player(self._session, level)
        return self._house[level]

    def holders(self, name: str) -> set[int]:
        """The keys of the accounts and bots that something with this name could be taken for."""
        near = (*self._near.get(likeness(name), ()), *self._near.get(name_key(name), ()))
        return {player.id for player in near if look_alike(name, player.name)}
