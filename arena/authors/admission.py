"""Letting a submitted bot into a new match: it must be well, willing, and within its caps.

League matches come first: they count towards the caps, and are never refused by one.
"""

from functools import partial

from sqlmodel import Session

from arena.authors.checks import note_greeting
from arena.authors.queries import dealt_today, mark_down, matches_in_play, name_of, tables_today
from arena.authors.views import BotStatus, status_of, variants_of
from arena.core.changes import BOT_CHECKS_TOPIC, bot_topic
from arena.core.context import Arena
from arena.core.errors import Forbidden, Refused
from arena.errors import ArenaError, Phrase
from arena.games import Variant
from arena.store import locks
from arena.store.tables import BotRow
from arena.times import DAY_MS


class Busy(Refused):
    """The bot is there, and will have room shortly."""


async def call_up(arena: Arena, key: int) -> None:
    """Wake a bot before dealing, and note its version. Raises `Refused` if it cannot play now.

    One that does not answer is marked down, and one that is down is given another look.
    """

    def read(session: Session) -> tuple[BotStatus, str, int | None]:
        row = session.get_one(BotRow, key)
        return status_of(session, row), name_of(session, key), row.check_due_at

    write = partial(arena.database.write, about=[locks.player(key)])
    status, name, check_due_at = await arena.database.read(read)
    if status == "down" and check_due_at is None:
        await write(lambda s: _look_again(s, key, arena.clock.now_ms()))
        arena.changes.publish(BOT_CHECKS_TOPIC)
    _require_ready(status, name)
    try:
        greeting = await arena.bot_lines.greet(key)
    except ArenaError as error:
        cause, now = str(error), arena.clock.now_ms()
        await write(lambda s: mark_down(_to_change(s, key), cause, now))
        arena.changes.publish(bot_topic(key))
        raise Refused(Phrase("%(name)s is not answering", name=name)) from None
    await write(lambda s: note_greeting(_to_change(s, key), greeting))


def admit(session: Session, key: int, variant: Variant, now: int, matches: int = 1) -> BotRow:
    """Count new matches against a bot's caps, in the transaction that deals them."""
    row, name = _to_change(session, key), name_of(session, key)
    _require_ready(status_of(session, row), name)
    if variant.name not in variants_of(row):
        raise Refused(Phrase("%(name)s does not play that variant", name=name))
    if dealt_today(row, now) + matches > row.max_per_day:
        raise Refused(
            Phrase("%(name)s's cap on matches a day is %(cap)s", name=name, cap=row.max_per_day)
        )
    if matches_in_play(session, key) + matches > row.max_at_once:
        raise Busy(
            Phrase("%(name)s's cap on matches at once is %(cap)s", name=name, cap=row.max_at_once)
        )
    count_dealt(session, key, now, matches)
    return row


def admit_challenge(
    session: Session, key: int, variant: Variant, now: int, challenger_key: int | None
) -> None:
    """Challengers get half of each cap, so that they cannot keep the bot from all else."""
    row, name = _to_change(session, key), name_of(session, key)
    require_welcome(row, challenger_key)
    if row.owner_id != challenger_key:
        if 2 * tables_today(session, row, now) >= row.max_per_day:
            raise Refused(Phrase("%(name)s takes no more challenges today", name=name))
        if 2 * matches_in_play(session, key, kind="table") >= row.max_at_once:
            raise Busy(Phrase("%(name)s is busy with other challengers: try later", name=name))
    admit(session, key, variant, now)


def count_dealt(session: Session, key: int, now: int, matches: int = 1) -> None:
    row = _to_change(session, key)
    row.day, row.matches_that_day = now // DAY_MS, dealt_today(row, now) + matches


def require_welcome(bot: BotRow, challenger_key: int | None) -> None:
    if bot.owner_id != challenger_key and not bot.open_to_challenges:
        raise Forbidden("this bot does not take challenges")


def _to_change(session: Session, key: int) -> BotRow:
    locks.hold(session, locks.player(key))
    return session.get_one(BotRow, key)


def _look_again(session: Session, key: int, now: int) -> None:
    row = _to_change(session, key)
    row.check_due_at = row.check_due_at or now


def _require_ready(status: BotStatus, name: str) -> None:
    match status:
        case "retired":
            raise Refused(Phrase("%(name)s has been retired", name=name))
        case "checking":
            raise Busy(Phrase("%(name)s is being checked: try again in a moment", name=name))
        case "offline":
            raise Refused(Phrase("%(name)s is not dialled in", name=name))
        case "failed":
            raise Refused(Phrase("%(name)s has not passed the check", name=name))
        case "down":
            raise Refused(Phrase("%(name)s is not answering", name=name))
        case "paused":
            raise Refused(Phrase("%(name)s is paused", name=name))
