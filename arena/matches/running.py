"""Playing a stored match: every entry goes to the store, and there is one way to finish."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext

from sqlmodel import Session

from arena import metrics
from arena.core.changes import (
    finished_topic,
    match_end_topic,
    match_topic,
    table_topic,
    wait_for_change,
)
from arena.core.context import Arena
from arena.core.followed import FollowedLog
from arena.referee.loop import run_match
from arena.referee.match import Entry
from arena.referee.ports import Seat, Superseded
from arena.store import locks
from arena.store.database import after_commit
from arena.store.entries import Append
from arena.store.matches import (
    Sitter,
    StoredMatch,
    end_matches,
    is_claimed,
    park_match,
    restart_clock,
)

# How long a missed change notice can keep a waiting runner from an entry.
_LOOK_AGAIN_SECONDS = 10.0


class _StoredLog:
    def __init__(self, arena: Arena, stored: StoredMatch) -> None:
        self._arena = arena
        self._stored = stored
        self._followed: FollowedLog | None = None
        self._key = stored.key
        self._attempt = stored.attempt
        self._capacity = arena.capacity
        self.has_people = any(sitter.kind == "person" for sitter in stored.sitters)
        self.resumed_at = stored.resumed_at

    async def append(self, entry: Entry) -> bool:
        if not self.has_people:
            await self._capacity.turn_for_bots()
        if await self._arena.appender.append(Append(self._key, self._attempt, entry)):
            return True
        if await self._arena.database.read(lambda s: is_claimed(s, self._key, self._attempt)):
            return False
        raise Superseded

    async def entries_after(self, number: int, wait_seconds: float = 0) -> list[Entry]:
        arena = self._arena
        until = arena.clock.now_ms() + wait_seconds * 1000
        if self._followed is None or not self._followed.is_kept:
            self._followed = arena.followed.follow(self._stored)
        log = self._followed
        if wait_seconds <= 0:
            log.doubt()
        with arena.changes.listening(log.topic) as changed:
            while True:
                await log.refresh()
                entries = log.entries[number:]
                left = (until - arena.clock.now_ms()) / 1000
                if entries or left <= 0:
                    return entries
                await wait_for_change(changed, min(left, _LOOK_AGAIN_SECONDS))

    async def clock_restart_ms(self) -> int:
        arena = self._arena
        await self._capacity.make_up_lateness()
        if (mended_at := await arena.presence.mended_at(making_up=True)) > self.resumed_at:
            # Stored, so that every browser is shown the fresh clock.
            await arena.database.write_rows(
                lambda session: restart_clock(session, self._key, self._attempt, mended_at)
            )
            self.resumed_at = mended_at
            arena.changes.publish(match_topic(self._key))
        return self.resumed_at


async def play_stored(
    arena: Arena,
    stored: StoredMatch,
    seats: Sequence[Seat],
    finishing: Callable[[StoredMatch], Awaitable[bool]] | None = None,
) -> bool:
    """Play on and store the result. False if the match was parked or another runner took it.

    `finishing` is for a caller that gathers results, and hands them to `store_results` in groups.
    """
    log = _StoredLog(arena, stored)
    attending = arena.capacity.attending() if log.has_people else nullcontext()
    try:
        with arena.appender.in_play(), attending:
            # In a task of its own, since every move would otherwise resume all of our callers too.
            while not await asyncio.create_task(
                run_match(stored.match, seats, log, arena.clock, log.resumed_at)
            ):
                if await arena.database.write_rows(lambda session: park_match(session, stored)):
                    return False
    except Superseded:
        return False
    if finishing is not None:
        return await finishing(stored)
    return (await store_results(arena, [stored]))[0]


async def store_results(arena: Arena, matches: Sequence[StoredMatch]) -> list[bool]:
    finished = await arena.database.write(
        lambda s: finish_all(arena, s, matches, arena.clock.now_ms()), about=subjects_of(matches)
    )
    for stored in matches:
        announce_end(arena, stored.key, stored.kind, stored.table_key)
    return finished


def subjects_of(matches: Sequence[StoredMatch]) -> list[locks.Subject]:
    """What their ends are sure to change. The hooks themselves hold whatever else they do."""
    subjects = [locks.league(m.league_key) for m in matches if m.league_key is not None]
    subjects += (locks.ladder(m.match.variant.name) for m in matches if m.kind == "ranked")
    for stored in matches:
        # A house bot has totals only against people.
        has_people = any(sitter.kind == "person" for sitter in stored.sitters)
        counted = [sitter for sitter in stored.sitters if has_people or sitter.kind == "bot"]
        subjects += (locks.player(s.player_key) for s in sorted(counted, key=_is_not_house))
    return subjects


def _is_not_house(sitter: Sitter) -> bool:
    return sitter.kind != "house"


def announce_end(arena: Arena, match_key: int, kind: str, table_key: int | None) -> None:
    arena.changes.publish(match_topic(match_key))
    arena.changes.publish(match_end_topic(match_key))
    if table_key is not None:
        arena.changes.publish(table_topic(table_key))
    arena.changes.publish(finished_topic(kind))


def finish(arena: Arena, session: Session, stored: StoredMatch, now: int) -> bool:
    return finish_all(arena, session, [stored], now)[0]


def finish_all(
    arena: Arena, session: Session, matches: Sequence[StoredMatch], now: int
) -> list[bool]:
    """Each result and all that follows from it, in one transaction, once."""
    ended = end_matches(session, matches, now)
    for follow in arena.hooks.after_finish:
        follow(session, ended, now)
    for stored in ended:
        after_commit(session, metrics.MATCHES_FINISHED.labels(stored.kind).inc)
    claims = {(stored.key, stored.attempt) for stored in ended}
    return [(stored.key, stored.attempt) in claims for stored in matches]
