"""Matches that people have lately moved in, so that the next move need not replay the log."""

from arena.store.matches import StoredMatch

_KEPT = 1000


class RecentMatches:
    """Only a shortcut: each holds stored entries alone, and may be behind its log."""

    def __init__(self) -> None:
        self._by_id: dict[str, StoredMatch] = {}

    def take(self, match_id: str) -> StoredMatch | None:
        """It is the caller's alone, until it is kept again."""
        return self._by_id.pop(match_id, None)

    def keep(self, stored: StoredMatch) -> None:
        self._by_id[stored.match.id] = stored
        if len(self._by_id) > _KEPT:
            del self._by_id[next(iter(self._by_id))]
