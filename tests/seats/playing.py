"""A match of one bot, in seat 0, against a house bot."""

from arena.referee.loop import run_match
from arena.referee.ports import BotSeat, SystemClock, UnkeptLog
from arena.referee.records import record_of
from arena.referee.verify import verify
from arena.sdk import Bot
from arena.seats.house import InstantBot
from tests.bots import PATIENCE, new_match


async def play(bot, seconds=PATIENCE):
    """The verified record, with the notes of seat 0."""
    match = new_match()
    rival = InstantBot(Bot(lambda turn: turn.legal_actions[0]))
    await run_match(match, [BotSeat(bot, seconds), BotSeat(rival, 1)], UnkeptLog(), SystemClock())
    record = record_of(match, notes_of=[0])
    verify(record)
    return record


def faults(record):
    return [(fault.seat, fault.reason) for fault in record.faults]
