"""Checking submitted bots, and looking in on those that are down or have a league to play."""

import contextlib

import msgspec
from sqlalchemy import update
from sqlmodel import Session, col, select

from arena.authors.queries import IS_COMPETING, league_places, mark_down, name_of
from arena.core.changes import bot_topic
from arena.core.context import Arena, Greeting
from arena.errors import ArenaError
from arena.games import VARIANTS
from arena.protocol.messages import Description
from arena.seats.line import CallFailed
from arena.seats.remote import describe
from arena.store.tables import BotRow, LeagueRow
from arena.times import DAY_MS
from arena.workshop.checking import Report, run_checklist, time_limit

_SHORTEST_WAIT_MS = 5000
_LONGEST_WAIT_MS = 5 * 60_000
# After this, a down bot is left alone until its owner or a match asks for it.
_GIVE_UP_MS = DAY_MS
# By the time of the checklist the bot has been woken, or has had its time to be.
_AWAKE_SECONDS = 2.0
_GREET_AGAIN_MS = 15 * 60_000
# An empty claim would stand for the first games.
_NO_VARIANT = ("none",)

# Only by asking do we learn that one has changed or died. One that dials in shows it by dialling.
_WATCHED = league_places(
    IS_COMPETING,
    ~col(LeagueRow.taking_entries),
    col(BotRow.address).is_not(None),
    col(BotRow.passed) & ~col(BotRow.paused),
    col(BotRow.down_since).is_(None) & col(BotRow.retired_at).is_(None),
).with_only_columns(col(BotRow.player_id))


async def take_due_checks(arena: Arena) -> list[int]:
    """The bots that are due a look, each given to one caller."""
    now = arena.clock.now_ms()
    is_new = col(BotRow.check_due_at).is_(None) & col(BotRow.player_id).in_(_WATCHED)
    due = select(BotRow).where((col(BotRow.check_due_at) <= now) | is_new)

    def write(session: Session) -> list[int]:
        rows = session.exec(due.with_for_update()).all()
        # If the process that takes a check dies, the check falls due again when it must be over.
        longest = time_limit(arena.settings.bot_turn_seconds, 2 * arena.settings.wake_seconds)
        for row in rows:
            row.check_due_at = now + round(longest * 1000)
        return [row.player_id for row in rows]

    if await arena.database.read(lambda session: session.exec(due.limit(1)).first()) is None:
        return []
    return await arena.database.write(write)


async def release_checks(arena: Arena) -> None:
    """For a server that starts alone: checks that were running when it stopped are due now."""
    due = update(BotRow).where(col(BotRow.check_due_at).is_not(None))
    await arena.database.write(lambda s: s.exec(due.values(check_due_at=arena.clock.now_ms())))


async def check_bot(arena: Arena, key: int) -> None:
    """Run the checklist if it was asked for, or if a down bot answers `Describe` again."""

    def read(session: Session) -> tuple[BotRow, str]:
        row = session.get_one(BotRow, key)
        return row, name_of(session, row.owner_id)

    before, owner = await arena.database.read(read)
    if not before.check_asked and before.down_since is None:
        await _greet(arena, before)
        return
    lines = arena.bot_lines
    greeting = report = checks_secret = None
    # The bot's matches wait, off the clock, so that the two do not make each other late.
    async with lines.held(key):
        with contextlib.suppress(ArenaError):
            greeting = await lines.greet(key)
        if greeting is not None or before.check_asked:
            async with lines.own_line(key) as line:
                report = await run_checklist(
                    line,
                    turn_seconds=arena.settings.bot_turn_seconds,
                    wake_seconds=_AWAKE_SECONDS,
                    owner=None if before.address is None else owner,
                )
        if greeting is not None and before.address is not None:
            async with lines.own_line(key, with_secret=False) as line:
                checks_secret = isinstance(await describe(line, _AWAKE_SECONDS), CallFailed)

        def write(session: Session) -> None:
            row, now = session.get_one(BotRow, key, with_for_update=True), arena.clock.now_ms()
            if row.retired_at is not None:
                return
            if _subject(row) != _subject(before):
                # This was a check of something that is no longer there.
                row.check_due_at = now if row.check_asked or row.down_since else None
                return
            _conclude(row, report, now)
            if greeting is not None:
                note_greeting(row, greeting)
                row.address_proved, row.checks_secret = True, checks_secret

        await arena.database.write(write)
    arena.changes.publish(bot_topic(key))


async def _greet(arena: Arena, before: BotRow) -> None:
    """So that the owner of a healthy bot hears of a change ahead of its next league match."""
    key = before.player_id
    answer: Greeting | ArenaError
    try:
        answer = await arena.bot_lines.greet(key)
    except ArenaError as error:
        answer = error

    def write(session: Session) -> None:
        row, now = session.get_one(BotRow, key, with_for_update=True), arena.clock.now_ms()
        if row.retired_at is not None or row.down_since or _subject(row) != _subject(before):
            return
        is_watched = (
            session.connection().execute(_WATCHED.where(col(BotRow.player_id) == key)).first()
            is not None
        )
        row.check_due_at = now + _GREET_AGAIN_MS if is_watched else None
        if isinstance(answer, Greeting):
            note_greeting(row, answer)
        elif is_watched:
            mark_down(row, str(answer), now)

    await arena.database.write(write)
    arena.changes.publish(bot_topic(key))


def note_greeting(row: BotRow, greeting: Greeting) -> None:
    row.version = greeting.description.version
    row.variants = " ".join(_believed(row, greeting.description))
    row.round_trip_ms = greeting.round_trip_ms


def _believed(row: BotRow, said: Description) -> tuple[str, ...]:
    """What it claims, less the newer variants on which it has not passed a check."""
    report = None if row.report is None else msgspec.json.decode(row.report, type=Report)
    if report is None or not row.passed:
        return said.variants
    shown = Description(variants=tuple(row.variants.split()))
    if report.passed and report.description is not None:
        shown = report.description
    if not said.variants:
        return shown.variants if report.left_out else ()
    claimed = [variant for variant in VARIANTS.values() if said.plays(variant)]
    kept = tuple(each.name for each in claimed if shown.plays(each) or Description().plays(each))
    return said.variants if len(kept) == len(claimed) else kept or _NO_VARIANT


def _subject(row: BotRow) -> object:
    return row.address, row.secret, row.relay_stream, row.check_asked


def _conclude(row: BotRow, report: Report | None, now: int) -> None:
    row.check_asked, row.check_due_at = False, None
    if report is not None:
        row.report, row.checked_at = msgspec.json.encode(report).decode(), now
        if report.passed:
            row.passed, row.down_since, row.down_cause = True, None, None
        elif row.passed and row.down_since is None:
            failed = next(check for check in report.checks if check.status == "failed")
            row.down_since, row.down_cause = now, failed.problem
    if row.down_since is None or (row.address is None and row.relay is None):
        # One that dials in is checked when it next does.
        return
    if (down_ms := now - row.down_since) < _GIVE_UP_MS:
        row.check_due_at = now + min(max(down_ms // 2, _SHORTEST_WAIT_MS), _LONGEST_WAIT_MS)
