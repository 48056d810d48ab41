"""A room's company at one moment: who is away, who runs it, and who may take a seat."""

from collections.abc import Sequence
from typing import cast

from sqlmodel import Session

from arena.store.tables import ChairRow, PlayerRow, TableRow
from arena.tables.visitors import Standing, visitors_of

HOST_WAIT_MS = 30_000
"""Once the host has been away this long, somebody who is seated runs the room meanwhile."""
GONE_MS = 120_000
"""An untimed match need wait no longer than this for somebody who is away."""


class Company:
    """At any other kind of table nobody is ever away."""

    def __init__(self, session: Session, table: TableRow, now: int) -> None:
        self._table, self._now = table, now
        found = visitors_of(session, table.id, now) if table.kind == "room" else ()
        self._visitors = {player.id: (row, player) for row, player, _ in found}
        self._here = {player.id for _, player, is_here in found if is_here}

    def is_here(self, player_key: int) -> bool:
        return self._table.kind != "room" or player_key in self._here

    def is_gone(self, player_key: int) -> bool:
        return self._away_ms(player_key) >= GONE_MS

    def wants_rematch(self, chair: ChairRow) -> bool:
        return chair.wants_rematch and self.is_here(chair.player_id)

    def in_charge(self, chairs: Sequence[tuple[ChairRow, PlayerRow]]) -> int | None:
        """The host or, until they are back, the first person seated who is here."""
        host = self._table.host_id
        if host is None or self._away_ms(host) < HOST_WAIT_MS:
            return host
        return next((player.id for _, player in chairs if self.is_here(player.id)), host)

    def standing(self, player_key: int | None) -> Standing | None:
        if player_key not in self._visitors:
            return None
        return cast(Standing, self._visitors[player_key][0].standing)

    def who_stand(self, *standings: Standing) -> list[PlayerRow]:
        return [player for row, player in self._visitors.values() if row.standing in standings]

    def may_sit(self, player_key: int | None) -> bool:
        """Whoever was removed could return as a new guest, so newcomers then have to ask."""
        if player_key == self._table.host_id or not self.who_stand("removed"):
            return True
        return self.standing(player_key) not in (None, "asking", "removed")

    def _away_ms(self, player_key: int) -> int:
        if self.is_here(player_key):
            return 0
        if player_key not in self._visitors:
            return self._now - self._table.active_at
        row = self._visitors[player_key][0]
        return self._now - max(row.seen_at, row.expected_until)
