"""Opening an arena: the one place where features are handed what they need from those above."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial

from arena.authors.gateway.lines import BotLines
from arena.authors.queries import count_for_bots
from arena.core.changes import Changes
from arena.core.context import Arena
from arena.core.hooks import Hooks
from arena.ladders import attendance
from arena.ladders.access import sight_in_class
from arena.ladders.results import leave_unrated, rate_matches, ratings_of_matches
from arena.ladders.seeding import present_ratings
from arena.leagues import sight
from arena.leagues.access import league_row
from arena.leagues.entrants.names import tell_apart_after_rename
from arena.leagues.file_bots import entrants_bot
from arena.leagues.fixtures.results import count_for_leagues, count_unplayable_match
from arena.profiles.statistics import count_statistics
from arena.referee.ports import Clock, SystemClock
from arena.seats.opening import BotOpener, bot_opener
from arena.series.access import class_of_series
from arena.settings import Settings, Store
from arena.store.database import Database


def build_arena(database: Database, clock: Clock, settings: Settings, opener: BotOpener) -> Arena:
    arena = Arena(database, clock, settings, opener)
    arena.bot_lines = BotLines(database, arena.changes, arena.presence, clock, settings)
    arena.hooks = Hooks(
        # Statistics leave out a match that the ladder has found void.
        after_finish=[count_for_leagues, rate_matches, count_statistics, count_for_bots],
        after_damage=[count_unplayable_match, leave_unrated],
        after_rename=tell_apart_after_rename,
        league_row=league_row,
        sight_in_league=sight.sight_in_league,
        watching_members=sight.watching_members,
        hidden_entrants=sight.hidden_entrants,
        classes={"league": sight.class_of_league, "series": class_of_series},
        sight_in_class=partial(sight_in_class, arena),
        ratings=ratings_of_matches,
        ladder_ratings=present_ratings,
        entrants_bot=partial(entrants_bot, arena),
        before_showing_cards=partial(attendance.note_cards_sent, arena),
        before_resigning=partial(attendance.await_arrivals, arena),
    )
    return arena


@contextlib.asynccontextmanager
async def open_arena(
    store: Store, clock: Clock | None = None, settings: Settings | None = None
) -> AsyncIterator[Arena]:
    """Open the store, making or migrating it as needed."""
    async with contextlib.AsyncExitStack() as stack:
        database = stack.enter_context(contextlib.closing(Database(store)))
        opener = await stack.enter_async_context(bot_opener())
        arena = build_arena(database, clock or SystemClock(), settings or Settings(), opener)
        await stack.enter_async_context(_sharing(arena.changes, database))
        stack.push_async_callback(arena.appender.drain)
        stack.push_async_callback(arena.bot_lines.close)
        stack.push_async_callback(arena.house.pool.close)
        stack.push_async_callback(arena.weighed.close)
        stack.push_async_callback(arena.reviews.close)
        yield arena


def _sharing(changes: Changes, database: Database) -> contextlib.AbstractAsyncContextManager[None]:
    if database.direct is None:
        return contextlib.nullcontext()
    # Here, so that the embedded store does not pay for loading the driver.
    from arena.store.shared.notices import Notices

    notices = Notices(database.direct, changes.publish_here)
    changes.pass_on, changes.follow = notices.send, notices.follow
    return notices.exchanging()
