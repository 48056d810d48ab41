import asyncio

import pytest

from arena.sdk import Bot
from arena.sdk.dialling import stay_connected
from tests.bots import launch, puppet
from tests.node_starter import node_modules

__all__ = ["launch", "node_modules", "puppet"]


@pytest.fixture
async def dial():
    """`dial(address, token, tls)` dials in from this process, and returns what the bot says."""
    bot = Bot(lambda turn: turn.legal_actions[0], variants=["truco-2p-15"], instant=True)
    tasks = []

    def start(address, token, tls=None):
        news = []
        tasks.append(asyncio.create_task(stay_connected(bot, address, token, tls, news.append)))
        return news

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
