"""A server that hosts tables, chosen deals, and a reader of live connections."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
import websockets

from arena.games import get_variant
from arena.referee.dealing import deal_for
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.site.templating.drawing import filled_in
from arena.tables import changes, dealing
from arena.tables.opening import open_room, play_computer
from arena.tables.views import TableTerms, get_table
from tests.people import ADDRESS, SkippingClock
from tests.signing_in import new_guest

MOVES = '[name="action"]:enabled'
SCREENS = [(390, 720), (360, 640), (844, 340), (640, 360), (820, 1100), (1280, 720)]

# A player who skips every pause, since a whole match at a person's pace takes minutes.
SKIP_PAUSES = """setInterval(() =>
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true })), 10)"""

_OUT_OF_SIGHT = """([selector, cover]) => {
  const other = document.querySelector(cover).getBoundingClientRect();
  const parts = [...document.querySelectorAll(selector)];
  if (!parts.length || !other.height) throw new Error("there is nothing to look at");
  return parts.filter((part) => {
    const { left, right, top, bottom, width } = part.getBoundingClientRect();
    const isUnder = Math.min(right, other.right) > Math.max(left, other.left)
      && Math.min(bottom, other.bottom) > Math.max(top, other.top);
    return isUnder || width < 18 || top < 0 || bottom > innerHeight || right > innerWidth;
  }).map((part) => part.outerHTML.slice(0, 80));
}"""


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
            monkeypatch.setattr(dealing, "new_seed", lambda seed=seed: seed)
            return deal
    raise LookupError("no deal is as wanted")


async def against_computer(arena, visitor, variant):
    table_id = await play_computer(arena, visitor.person, TableTerms(variant, "easy"), ADDRESS)
    return await get_table(arena, visitor.person, table_id)


async def seated(arena, site, visit, variant, **options):
    """Ana, her table against the computer, and her page at it."""
    ana = await new_guest(arena, "Ana")
    table = await against_computer(arena, ana, variant)
    return ana, table, await page_at(site, visit, table, ana, **options)


async def page_at(site, visit, table, visitor, **options):
    url = f"{site}/tables/{table.id}"
    return await visit(url, storage_state=visitor.storage_state(site), **options)


async def two_friends(arena, variant, turn_seconds=None):
    """Ana in seat 0, Beto in seat 1, and their room, just dealt."""
    ana, beto = await new_guest(arena, "Ana"), await new_guest(arena, "Beto")
    room = await open_room(arena, ana.person, TableTerms(variant, "easy", turn_seconds), ADDRESS)
    await changes.sit(arena, beto.person, room, 1)
    await changes.start(arena, ana.person, room)
    return ana, beto, await get_table(arena, ana.person, room)


async def expect_in_sight(page, selector, *, beside):
    """On every screen, all that `selector` finds is in view and clear of the element `beside`."""
    for width, height in SCREENS:
        await page.set_viewport_size({"width": width, "height": height})
        hidden = await page.evaluate(_OUT_OF_SIGHT, [selector, beside])
        assert not hidden, (width, height, hidden)


class Listener:
    def __init__(self, socket):
        self.socket = socket
        self.frames = []
        self._parts = {}

    async def send(self, **message):
        await self.socket.send(json.dumps(message))

    async def message(self):
        """Its frames are filled in as a browser would."""
        message = json.loads(await asyncio.wait_for(self.socket.recv(), 60))
        for frame in message.get("frames", ()):
            self._parts |= frame.get("parts", {})
            frame["html"] = str(filled_in(frame["html"], self._parts))
        return message

    async def until(self, wanted):
        """Read on until the latest frame is as wanted, and return it."""
        async with asyncio.timeout(60):
            while not (self.frames and wanted(self.frames[-1])):
                self.frames += (await self.message()).get("frames", ())
        return self.frames[-1]


@asynccontextmanager
async def listening(site, path, visitor=None):
    url, headers = site.replace("http", "ws", 1) + path, visitor and visitor.headers
    async with websockets.connect(
        url, origin=site, additional_headers=headers, proxy=None, max_queue=None
    ) as socket:
        yield Listener(socket)
