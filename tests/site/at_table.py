"""A server that hosts tables, chosen deals, and a reader of live connections."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
import websockets

from arena.games import get_variant
from arena.jobs.hosting import hosting
from arena.referee.dealing import deal_for
from arena.service import table_matches
from arena.service.context import open_arena
from arena.service.table_opening import play_computer
from arena.service.table_views import TableTerms, get_table
from arena.settings import Settings
from tests.people import ADDRESS, SkippingClock


@pytest.fixture(name="arena")
async def hosting_arena(tmp_path):
    """Import it to have `arena`, and so `site`, run matches."""
    settings = Settings(house_pace_seconds=0)
    async with open_arena(tmp_path / "data", SkippingClock(), settings) as opened, hosting(opened):
        yield opened


def rig_deal(monkeypatch, variant, wanted=lambda deal: True):
    """Have every match begin with a deal that is as wanted, and that seat 0 leads. Returns it."""
    for number in range(10_000):
        seed = number.to_bytes(32)
        deal = deal_for(seed, get_variant(variant), 0)
        if deal.first == 0 and wanted(deal):
            monkeypatch.setattr(table_matches, "new_seed", lambda seed=seed: seed)
            return deal
    raise LookupError("no deal is as wanted")


async def against_computer(arena, visitor, variant):
    table_id = await play_computer(arena, visitor.person, TableTerms(variant, "easy"), ADDRESS)
    return await get_table(arena, visitor.person, table_id)


class Listener:
    def __init__(self, socket):
        self.socket = socket
        self.frames = []

    async def message(self):
        return json.loads(await asyncio.wait_for(self.socket.recv(), 60))

    async def until(self, wanted):
        """Read on until the latest frame is as wanted, and return it."""
        async with asyncio.timeout(60):
            while not (self.frames and wanted(self.frames[-1])):
                self.frames += (await self.message())["frames"]
        return self.frames[-1]


@asynccontextmanager
async def listening(site, path, visitor=None):
    url, headers = site.replace("http", "ws", 1) + path, visitor and visitor.headers
    async with websockets.connect(
        url, origin=site, additional_headers=headers, proxy=None, max_queue=None
    ) as socket:
        yield Listener(socket)
