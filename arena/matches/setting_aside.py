"""A match that cannot be played on is cancelled and reported, so that the rest can go on."""

import logging

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete
from sqlmodel import Session, col

from arena.core.context import Arena
from arena.games import RULES
from arena.matches.running import announce_end, finish
from arena.referee.match import Entry, Match
from arena.store.entries import Append, append_entries, read_entries
from arena.store.matches import StoredMatch, Unplayable, load_match
from arena.store.tables import EntryRow, MatchRow, SetAsideRow

CRASH_RETRY_SECONDS = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0)
"""A match that still crashes after these pauses is set aside."""

_MAX_CAUSE_CHARS = 500

_log = logging.getLogger(__name__)


async def set_match_aside(arena: Arena, match_key: int, error: BaseException) -> None:
    error = error.__cause__ or error if isinstance(error, Unplayable) else error
    cause = f"{type(error).__name__}: {error}".partition("\n")[0][:_MAX_CAUSE_CHARS]

    def write(session: Session) -> MatchRow | None:
        row, now = session.get(MatchRow, match_key, with_for_update=True), arena.clock.now_ms()
        if row is None or row.finished_at is not None:
            return None
        entries = read_entries(session, match_key)
        log = msgspec.json.encode(entries).decode()
        session.add(SetAsideRow(match_id=match_key, at_ms=now, cause=cause, log=log))
        row.attempt += 1
        _cancel(arena, session, row, entries if row.rules == RULES else [], now)
        return row

    if (row := await arena.database.write(write)) is not None:
        announce_end(arena, match_key, row.kind, row.table_id)
        _log.error("match %s was set aside, unrated: %s", row.public_id, cause)


def _cancel(arena: Arena, session: Session, row: MatchRow, entries: list[Entry], now: int) -> None:
    row.rules = RULES
    session.flush()
    try:
        stored = _playable_part(load_match(session, row, entries=[]), entries)
    except Unplayable:
        row.finished_at, row.ended = now, "cancelled"
        for follow in arena.hooks.after_damage:
            follow(session, row, now)
        return
    last = Entry(stored.match.next_number, "cancelled", 0, now)
    rest = (col(EntryRow.match_id) == row.id) & (col(EntryRow.number) >= last.number)
    session.exec(delete(EntryRow).where(rest))
    append_entries(session, [Append(row.id, None, last)])
    stored.match.apply(last)
    finish(arena, session, stored, now)


def _playable_part(unplayed: StoredMatch, entries: list[Entry]) -> StoredMatch:
    """Up to the entry that breaks the match, or that would give it a result."""
    trial, sound = unplayed.match, 0
    for entry in entries:
        try:
            trial.apply(entry)
        except Exception:
            break
        if trial.outcome is not None:
            break
        sound += 1
    match = Match(trial.id, trial.variant, trial.seed, trial.players, entries[:sound])
    return replace(unplayed, match=match)
