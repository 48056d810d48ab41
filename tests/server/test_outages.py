"""A failure of the store, or a runner's leaving, costs no player anything."""

import asyncio
import contextlib

import pytest

from arena.authors.submission import submit_bot
from arena.authors.views import bot_row
from arena.core.changes import bot_line_topic, match_topic
from arena.errors import StorageError
from arena.games import get_variant
from arena.matches import running
from arena.matches.feeds import open_feed
from arena.matches.hosting import add_hosted_match, run_hosted_match, seated
from arena.matches.jobs.runners import LocalRunners
from arena.matches.moves import make_move
from arena.operations.audit import audit
from arena.referee.dealing import new_seed
from arena.referee.match import Match, new_id
from arena.referee.ports import Answer
from arena.sdk import Bot
from arena.sdk.server import serving
from arena.seats.remote import RemoteBot
from arena.server.opening import open_arena
from arena.store.entries import read_entries
from arena.store.players import house_player
from arena.store.tables import MatchRow, PlayerRow
from arena.tables.dealing import deal_arranged
from arena.tables.opening import play_computer
from arena.tables.pages.live.following import TableFollower
from arena.tables.views import TableTerms, get_table, table_of_match
from tests.leagues.season import StillClock, at
from tests.people import ADDRESS, claimed, follow, my_turn, new_person
from tests.signing_in import new_account
from tests.simulation.processes import driver_error
from tests.submitted import TAKES_BOTS, finished, until

TRUCO = get_variant("truco-2p-15")
TURN_MS = 30_000


@pytest.fixture
async def arena(store):
    clock = StillClock(at("2027-03-01 12:00"))
    async with open_arena(store, clock, TAKES_BOTS) as arena:
        yield arena


@pytest.fixture
async def runners(arena):
    arena.queue = LocalRunners(arena)
    yield arena.queue
    await arena.queue.close()


@contextlib.contextmanager
def failing(arena, method, *, commits=False):
    """Within the block such transactions end in the driver's error, kept or not."""
    database = arena.database
    real = getattr(database, method)

    def fail(work, session):
        work(session)
        if commits:
            session.connection().exec_driver_sql("COMMIT")
        raise driver_error(database)

    setattr(database, method, lambda work, **how: real(lambda s: fail(work, s), **how))
    try:
        yield
    finally:
        delattr(database, method)


def row_of(arena):
    return arena.database.read(lambda session: session.get_one(MatchRow, 1))


def log_of(arena):
    return arena.database.read(lambda session: read_entries(session, 1))


def pass_time(arena, ms):
    arena.clock.ms += ms
    arena.changes.publish(match_topic(1))


async def timed_table(arena):
    """The person who is to act and their feed, once the match has its runner."""
    people = [await new_person(arena, name) for name in ("Ana", "Beto")]

    def deal(session):
        rows = [session.get_one(PlayerRow, person.key) for person in people]
        return deal_arranged(arena, session, TRUCO, rows, kind="ranked", person_turn_ms=TURN_MS)

    match = (await arena.database.write(deal)).match
    await claimed(arena, match.id)
    person = people[match.state.to_act]
    return person, await open_feed(arena, person, match.id)


def move(arena, person, feed):
    moment = feed.latest
    return make_move(arena, person, feed.match_id, moment.number, moment.view.legal_actions[0])


async def refused_near_the_end(arena, person, feed):
    """The move fails with a second left. Returns once the old clock has run out."""
    pass_time(arena, feed.time_left_ms() - 1000)
    with failing(arena, "write_rows"), pytest.raises(StorageError):
        await move(arena, person, feed)
    await arena.presence.beat()
    pass_time(arena, 1000)
    await follow(arena, feed, lambda moment: moment.timed_out or feed.time_left_ms() > 0)


async def test_a_move_that_fails_restarts_the_clock_and_the_browser_is_shown_it(arena, runners):
    person, feed = await timed_table(arena)
    whole, table = feed.time_left_ms(), await table_of_match(arena, person, feed.match_id)
    browser = TableFollower(arena, person, table.id, "")
    await browser.news()
    await refused_near_the_end(arena, person, feed)
    [frame] = await browser.news()
    assert frame.my_turn and frame.clock.left_ms == feed.time_left_ms() == whole - 1000
    assert await browser.news() == []

    pass_time(arena, frame.clock.left_ms - 1)
    await move(arena, person, feed)
    assert [entry.fault for entry in await log_of(arena)] == [None]


async def test_the_fresh_clock_runs_out_as_any_other(arena, runners):
    person, feed = await timed_table(arena)
    await refused_near_the_end(arena, person, feed)
    assert await log_of(arena) == []
    pass_time(arena, feed.time_left_ms())
    await follow(arena, feed, lambda moment: moment.timed_out)


async def test_a_move_that_was_kept_in_spite_of_an_error_is_announced_and_plays_once(arena):
    ana = await new_person(arena, "Ana")
    table_id = await play_computer(arena, ana, TableTerms(TRUCO.name, "easy"), ADDRESS)
    runner = asyncio.create_task(run_hosted_match(arena, 1))
    feed = await open_feed(arena, ana, (await get_table(arena, ana, table_id)).match_id)
    before = (await my_turn(arena, feed)).number
    runner.cancel()
    await arena.appender.drain()
    with arena.changes.listening(feed.topic) as changed:
        with failing(arena, "write_rows", commits=True), pytest.raises(StorageError):
            await move(arena, ana, feed)
        assert changed.is_set()
    await move(arena, ana, feed)
    assert len(await log_of(arena)) == before + 1


@pytest.mark.parametrize("moment", ["before", "after"])
async def test_a_move_made_just_as_the_runner_parks_is_answered(
    arena, runners, monkeypatch, moment
):
    monkeypatch.setattr("arena.referee.loop.PARK_AFTER_SECONDS", 0)
    parking, moved, write_rows = asyncio.Event(), asyncio.Event(), arena.database.write_rows

    async def held_up(work):
        if work.__module__ != running.__name__ or moved.is_set():
            return await write_rows(work)
        is_parked = moment == "after" and await write_rows(work)
        parking.set()
        await moved.wait()
        return is_parked or await write_rows(work)

    arena.database.write_rows = held_up
    ana = await new_person(arena, "Ana")
    table_id = await play_computer(arena, ana, TableTerms(TRUCO.name, "easy"), ADDRESS)
    await parking.wait()
    assert (await row_of(arena)).queued == (moment == "before")
    feed = await open_feed(arena, ana, (await get_table(arena, ana, table_id)).match_id)
    before = feed.latest.number
    # Whoever leads and whatever was called, this hands the turn to the computer.
    calls = [a for a in feed.latest.view.legal_actions if "envido" in a or "truco" in a]
    await make_move(arena, ana, feed.match_id, before, (calls or ["no-quiero"])[0])
    moved.set()
    await follow(arena, feed, lambda latest: latest.outcome or latest.number > before + 1)

    async def is_let_go():
        row = await row_of(arena)
        return row.finished_at or not row.queued

    await until(is_let_go)


@pytest.fixture
async def against_bot(arena, runners):
    """`await against_bot(decide)` deals a match to a submitted bot that is served over gRPC."""
    ada = (await new_account(arena, "Ada")).person

    def deal(session):
        row = bot_row(session, "lince")
        row.address_proved = True
        rows = [session.get_one(PlayerRow, row.player_id), house_player(session, "random")]
        players, sitters = seated(session, rows)
        match = Match(new_id(), TRUCO, new_seed(), players)
        add_hosted_match(arena, session, match, sitters, kind="practice", bot_turn_ms=60_000)
        return match.id

    async with contextlib.AsyncExitStack() as stack:

        async def begin(decide):
            port = await stack.enter_async_context(serving(Bot(decide), "127.0.0.1", 0))
            await submit_bot(arena, ada, "lince", f"127.0.0.1:{port}")
            return await arena.database.write(deal)

        yield begin


@pytest.mark.parametrize("method", ["write_rows", "read"])
async def test_a_bot_is_asked_again_when_its_answer_or_its_address_is_lost(
    arena, against_bot, method
):
    asked, outage = [], contextlib.ExitStack()

    async def decide(turn):
        asked.append(turn)
        if len(asked) == 1:
            key = await arena.database.read(lambda session: bot_row(session, "lince").player_id)
            outage.enter_context(failing(arena, method))
            arena.changes.publish(bot_line_topic(key))  # It must be looked up and dialled afresh.
        # To accept a falta could end the match before the bot is needed again.
        return "no-quiero" if "no-quiero" in turn.legal_actions else turn.legal_actions[0]

    match_id = await against_bot(decide)
    await until(lambda: arena.database.failures > 3)
    outage.close()
    record = await finished(arena, match_id)
    assert (record.ended, record.faults) == ("played", [])
    if method == "write_rows":
        assert (asked[0].turn_id, asked[0].view) == (asked[1].turn_id, asked[1].view)
    assert (await audit(arena)).differences == []


@pytest.mark.parametrize("store_fails", [True, False])
async def test_a_bot_that_is_late_is_excused_only_if_the_store_failed_meanwhile(
    arena, against_bot, store_fails, monkeypatch
):
    answers, decide = [Answer(fault="late")], RemoteBot.decide

    async def late_once(remote, turn, *, urgent):
        if not answers:
            return await decide(remote, turn, urgent=urgent)
        arena.clock.ms += turn.time_left_ms
        if store_fails:
            with failing(arena, "write"), pytest.raises(StorageError):
                await arena.database.write(lambda session: None)
        return answers.pop()

    monkeypatch.setattr(RemoteBot, "decide", late_once)
    record = await finished(arena, await against_bot(lambda turn: turn.legal_actions[0]))
    assert [fault.reason for fault in record.faults] == ([] if store_fails else ["late"])
