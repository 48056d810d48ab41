"""A person's search for a ranked match. It lasts for as long as they keep asking after it."""

from typing import Literal

from limits import parse
from msgspec import Struct
from sqlalchemy import bindparam, delete, update
from sqlmodel import Session, col, select

from arena.competition.matchmaking import BOT_AFTER_MS, reach
from arena.competition.ratings import START
from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.person import Person, require_account
from arena.ladders.access import no_ladder
from arena.ladders.queries import find_ladder
from arena.store import locks
from arena.store.backend import Rows
from arena.store.plain import run
from arena.store.tables import ChairRow, LadderRow, MatchRow, RatingRow, SearchRow, TableRow

SEARCHES_TOPIC = "ranked searches"
AWAY_MS = 5_000
"""Somebody who has not asked for this long is not seated, in case they have gone."""
GONE_MS = 60_000
"""And after this long, their search is over."""

_NOTE_PRESENCE_MS = 1500
_SEARCHES_PER_PERSON = parse("30/minute")

OWN_RATING = (col(RatingRow.player_id) == SearchRow.player_id) & (
    col(RatingRow.ladder_id) == SearchRow.ladder_id
)
# Built once: whoever waits asks every second.
_IS_OWN = col(SearchRow.player_id) == bindparam("key")
_SEARCH = (
    select(LadderRow.variant, RatingRow.value, SearchRow.since, SearchRow.seen_at)
    .join_from(SearchRow, LadderRow)
    .outerjoin(RatingRow, OWN_RATING)
    .where(_IS_OWN, col(SearchRow.seen_at) >= bindparam("since"))
)
_CHANGE = update(SearchRow.__table__).where(_IS_OWN)
# From the person's open tables, which are few, and not from their matches, which may be many.
_IN_PLAY = (
    select(MatchRow.variant, TableRow.public_id)
    .join_from(ChairRow, TableRow)
    .join(MatchRow, col(MatchRow.table_id) == TableRow.id)
    .where(ChairRow.player_id == bindparam("key"), TableRow.kind == "ranked")
    .where(col(MatchRow.finished_at).is_(None))
)


class Search(Struct, frozen=True, kw_only=True):
    status: Literal["idle", "waiting", "playing"]
    variant: str | None = None
    table_id: str | None = None
    waited_seconds: int = 0
    seconds_to_bot: int = 0
    lowest: int = 0
    """With `highest`, the ratings among which a rival is being looked for."""
    highest: int = 0


async def start_search(arena: Arena, viewer: Person | None, variant: str) -> Search:
    """It replaces a search on another ladder. Somebody in a ranked match is sent back to that."""
    person = require_account(viewer)
    arena.rates.spend(_SEARCHES_PER_PERSON, "ranked search", person.key)

    def write(session: Session) -> Search:
        ladder, now = find_ladder(session, variant), arena.clock.now_ms()
        if ladder is None:
            raise no_ladder(variant)
        if ladder.closed_at is not None:
            raise Refused("this ladder is closed")
        # A new season of the ladder that it is leaving could move it.
        row = session.get(SearchRow, person.key, with_for_update=True)
        if run(session, _IN_PLAY, key=person.key).first() is None:
            if row is None:
                row = SearchRow(player_id=person.key, ladder_id=ladder.id, since=now, seen_at=now)
            elif row.ladder_id != ladder.id or now - row.seen_at > GONE_MS:
                row.ladder_id, row.since = ladder.id, now
            row.seen_at = now
            session.add(row)
        return _search_of(session, person, now)

    search = await arena.database.write(
        write, about=[locks.ladder(variant), locks.player(person.key)]
    )
    arena.changes.publish(SEARCHES_TOPIC)
    return search


async def keep_searching(arena: Arena, viewer: Person | None) -> Search:
    """How the search stands. Asking shows that the person is still there."""
    person, now = require_account(viewer), arena.clock.now_ms()
    if not (found := await arena.database.glance(_SEARCH, key=person.key, since=now - GONE_MS)):
        return _without_search(await arena.database.glance(_IN_PLAY, key=person.key))
    variant, rating, since, seen_at = found[0]
    if now - seen_at >= _NOTE_PRESENCE_MS:
        await _note_seen(arena, person, now)
    return _waiting(variant, rating, now - since)


async def pause_search(arena: Arena, viewer: Person | None) -> None:
    """The waiting page has gone. If it was only reloaded, its next question resumes the search."""
    await _note_seen(arena, require_account(viewer), arena.clock.now_ms() - AWAY_MS - 1)


async def cancel_search(arena: Arena, viewer: Person | None) -> Search:
    """It may come too late, and then the answer is the match that was found."""
    person = require_account(viewer)

    def write(session: Session) -> Search:
        session.exec(delete(SearchRow).where(col(SearchRow.player_id) == person.key))
        return _search_of(session, person, arena.clock.now_ms())

    return await arena.database.write(write, about=[locks.player(person.key)])


async def clear_old_searches(arena: Arena) -> None:
    gone = delete(SearchRow).where(col(SearchRow.seen_at) < arena.clock.now_ms() - GONE_MS)
    await arena.database.write(lambda session: session.exec(gone))


async def _note_seen(arena: Arena, person: Person, at: int) -> None:
    await arena.database.write(lambda s: run(s, _CHANGE, key=person.key, seen_at=at), about=())


def _search_of(session: Session, person: Person, now: int) -> Search:
    if found := run(session, _SEARCH, key=person.key, since=now - GONE_MS).first():
        variant, rating, since, _ = found
        return _waiting(variant, rating, now - since)
    return _without_search(run(session, _IN_PLAY, key=person.key).all())


def _without_search(in_play: Rows) -> Search:
    for variant, table_id in in_play:
        return Search(status="playing", variant=variant, table_id=table_id)
    return Search(status="idle")


def _waiting(variant: str, rating: float | None, waited_ms: int) -> Search:
    level, waited = round(START if rating is None else rating), max(waited_ms, 0)
    return Search(
        status="waiting",
        variant=variant,
        waited_seconds=waited // 1000,
        seconds_to_bot=max(BOT_AFTER_MS // 1000 - waited // 1000, 0),
        lowest=level - reach(waited),
        highest=level + reach(waited),
    )
