import pytest

from arena.seats.opening import bot_opener, parse_seat
from tests.bots import PATIENCE, bot_file, plugin, puppet

__all__ = [
    "bot_file",
    "plugin",
    "puppet",
]


@pytest.fixture
async def seat():
    """Opens a SEAT as the commands do, and wakes its bot."""
    async with bot_opener(PATIENCE) as opener:

        async def open_seat(text, wake=True):
            bot = await opener.open(parse_seat(str(text)))
            if wake:
                await bot.wake()
            return bot

        yield open_seat
