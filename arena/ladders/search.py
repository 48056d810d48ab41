"""A person's search for a ranked match. It lasts for as long as they keep asking after it."""

from typing import Literal

from limits import parse
from msgspec import Struct
from sqlalchemy import delete, update
from sqlmodel import Session, col

from arena.competition.matchmaking import BOT_AFTER_MS, reach
from arena.competition.ratings import START
from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.person import Person, require_account
from arena.ladders.access import no_ladder
from arena.ladders.queries import find_ladder, ranked_match_in_play
from arena.store import locks
from arena.store.tables import LadderRow, RatingRow, SearchRow, TableRow

SEARCHES_TOPIC = "ranked searches"
AWAY_MS = 5_000
"""Somebody who has not asked for this long is not seated, in case they have gone."""
GONE_MS = 60_000
"""And after this long, their search is over."""

_NOTE_PRESENCE_MS = 1500
_SEARCHES_PER_PERSON = parse("30/minute")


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
        if ranked_match_in_play(session, person.key) is None:
            if row is None:
                row = SearchRow(player_id=person.key, ladder_id=ladder.id, since=now, seen_at=now)
            elif row.ladder_id != ladder.id or now - row.seen_at > GONE_MS:
                row.ladder_id, row.since = ladder.id, now
            row.seen_at = now
            session.add(row)
            session.flush()
        return _search_of(session, person, now)

    search = await arena.database.write(
        write, about=[locks.ladder(variant), locks.player(person.key)]
    )
    arena.changes.publish(SEARCHES_TOPIC)
    return search


async def keep_searching(arena: Arena, viewer: Person | None) -> Search:
    """How the search stands. Asking shows that the person is still there."""
    person, now = require_account(viewer), arena.clock.now_ms()
    search, row = await arena.database.read(
        lambda session: (_search_of(session, person, now), session.get(SearchRow, person.key))
    )
    if search.status == "waiting" and row and now - row.seen_at >= _NOTE_PRESENCE_MS:
        own = update(SearchRow).where(col(SearchRow.player_id) == person.key)
        await arena.database.write(lambda session: session.exec(own.values(seen_at=now)), about=())
    return search


async def pause_search(arena: Arena, viewer: Person | None) -> None:
    """The waiting page has gone. If it was only reloaded, its next question resumes the search."""
    own = update(SearchRow).where(col(SearchRow.player_id) == require_account(viewer).key)
    away_since = arena.clock.now_ms() - AWAY_MS - 1
    await arena.database.write(
        lambda session: session.exec(own.values(seen_at=away_since)), about=()
    )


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


def _search_of(session: Session, person: Person, now: int) -> Search:
    row = session.get(SearchRow, person.key)
    if row is None or now - row.seen_at > GONE_MS:
        if (match := ranked_match_in_play(session, person.key)) is None:
            return Search(status="idle")
        table = session.get_one(TableRow, match.table_id)
        return Search(status="playing", variant=match.variant, table_id=table.public_id)
    rating = session.get(RatingRow, (person.key, row.ladder_id))
    level, waited = round(START if rating is None else rating.value), max(now - row.since, 0)
    return Search(
        status="waiting",
        variant=session.get_one(LadderRow, row.ladder_id).variant,
        waited_seconds=waited // 1000,
        seconds_to_bot=max(BOT_AFTER_MS // 1000 - waited // 1000, 0),
        lowest=level - reach(waited),
        highest=level + reach(waited),
    )
