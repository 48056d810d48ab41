"""People and a clock for tests of tables."""

import asyncio

from arena.core.changes import wait_for_change
from arena.core.person import Person
from arena.matches.feeds import open_feed
from arena.matches.jobs.runners import LocalRunners
from arena.matches.moves import make_move
from arena.referee.match import new_id
from arena.referee.ports import SystemClock
from arena.store.matches import find_match, load_match
from arena.store.tables import PlayerRow
from arena.tables.views import get_table

ADDRESS = "192.0.2.1"


class SkippingClock(SystemClock):
    """Real time, which a test can move on."""

    def __init__(self):
        self.skipped_ms = 0

    def now_ms(self):
        return super().now_ms() + self.skipped_ms


def skip(arena, seconds, feed=None):
    """Move the arena's `SkippingClock` on, and have the feed's runner look at it."""
    arena.clock.skipped_ms += round(seconds * 1000)
    if feed is not None:
        arena.changes.publish(feed.topic)


async def new_person(arena, name):
    row = PlayerRow(public_id=new_id(), kind="person", name=name)
    await arena.database.write(lambda session: session.add(row))
    return Person(key=row.id, id=row.public_id, name=name)


async def claimed(arena, match_id, since_ms=0):
    """Wait until a runner has the match. Its claim starts the clock afresh, so skip after it."""
    async with asyncio.timeout(60):
        while True:
            row = await arena.database.read(lambda session: find_match(session, match_id))
            is_run = row.attempt > 1 or await _is_run_as_dealt(arena, row)
            if is_run and row.resumed_at >= since_ms:
                return
            await asyncio.sleep(0.01)


async def _is_run_as_dealt(arena, row):
    if not isinstance(arena.queue, LocalRunners) or row.table_id is None:
        return False
    stored = await arena.database.read(lambda session: load_match(session, row))
    return all(sitter.kind in ("person", "house") for sitter in stored.sitters)


async def follow(arena, feed, until):
    """Advance a feed until its latest moment is as wanted. Returns the moments on the way."""
    moments = []
    with arena.changes.listening(feed.topic) as changed:
        async with asyncio.timeout(60):
            while True:
                moments += await feed.advance()
                if until(feed.latest):
                    return moments
                await wait_for_change(changed, 1)


async def my_turn(arena, feed):
    await follow(arena, feed, lambda moment: moment.outcome or moment.view.legal_actions)
    return feed.latest


async def play_out(arena, person, match_id, choose=lambda view: view.legal_actions[0]):
    """Play a person's seat to the end of the match. Returns the last moment."""
    feed = await open_feed(arena, person, match_id)
    while (moment := await my_turn(arena, feed)).outcome is None:
        await make_move(arena, person, match_id, moment.number, choose(moment.view))
    return moment


async def table_in(arena, person, table_id, phase):
    """The table, once it has reached that phase."""
    table = await get_table(arena, person, table_id)
    with arena.changes.listening(table.topic) as changed:
        async with asyncio.timeout(60):
            while (table := await get_table(arena, person, table_id)).phase != phase:
                await wait_for_change(changed, 1)
    return table
