"""An arena that takes bots, and real bot processes to submit to it."""

import asyncio
import contextlib
import os
import sys

import pytest
from msgspec.structs import replace

from arena.authors.gateway.server import gateway
from arena.authors.submission import submit_bot
from arena.authors.views import get_bot
from arena.matches.browsing import get_match, get_record
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import Settings
from tests.people import SkippingClock
from tests.signing_in import new_account

PATIENCE = 90
TAKES_BOTS = Settings(
    house_pace_seconds=0, bot_port=0, allowed_bot_ranges=("127.0.0.0/8",), bot_turn_seconds=30
)
# It misbehaves when told to by files beside it, so that it can pass the check first.
BOT = """
import time
from pathlib import Path
from arena.sdk import Bot

here = Path(__file__).parent

def decide(turn):
    with (here / "turns").open("a") as turns:
        print(turn.turn_id, file=turns)
    while (here / "hold").exists():
        time.sleep(0.01)
    if (here / "cheat").exists():
        return "banana"
    return turn.legal_actions[0], "a private thought"

version = (here / "version").read_text() if (here / "version").exists() else "1"
bot = Bot(decide, version=version, variants=["truco-2p-15", "truco-4p-15"])
"""


@contextlib.asynccontextmanager
async def arena_with_gateway(store, settings=TAKES_BOTS):
    async with (
        open_arena(store, SkippingClock(), settings) as arena,
        hosting(arena),
        gateway(arena, settings.bot_host or "127.0.0.1", settings.bot_port) as port,
    ):
        arena.settings = replace(settings, bot_port=port)
        yield arena


class BotFolder:
    """Runs `arena bot` commands on `BOT`."""

    def __init__(self, path):
        path.mkdir()
        (path / "bot.py").write_text(BOT)
        self.path = path
        self._processes = []

    async def run(self, command, *arguments, **variables):
        return await self.start(command, self.path / "bot.py", *arguments, **variables)

    async def start(self, *arguments, **variables):
        """Any `arena bot` command, word for word."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "arena", "bot"),
            *map(str, arguments),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            env={**os.environ, **variables},
        )
        self._processes.append(process)
        return process

    async def serve(self, owner, port=0, secret=""):
        """Returns the address."""
        process = await self.run("serve", "--port", port, "--owner", owner, "--secret", secret)
        return (await said(process, "Serving")).split()[-1]

    async def dial(self, arena, token):
        address = f"127.0.0.1:{arena.settings.bot_port}"
        return await self.run("connect", "--arena", address, ARENA_BOT_TOKEN=token)

    def turns(self):
        path = self.path / "turns"
        return path.read_text().split() if path.exists() else []

    async def stop(self):
        for process in self._processes:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
        self._processes.clear()


async def said(process, words):
    """The process's next line that holds these words."""
    async with asyncio.timeout(PATIENCE):
        seen = []
        while line := (await process.stdout.readline()).decode():
            if words in line:
                return line
            seen.append(line)
    pytest.fail(f"it ended without saying {words!r}: {seen}")


async def until(look):
    """The first true value of a function, which may be async."""
    async with asyncio.timeout(PATIENCE):
        while True:
            seen = look()
            if seen := (await seen if asyncio.iscoroutine(seen) else seen):
                return seen
            await asyncio.sleep(0.02)


async def bot_in(arena, owner, name, status):
    async def look():
        bot = await get_bot(arena, owner, name)
        return bot.status == status and bot

    return await until(look)


async def finished(arena, match_id, viewer=None):
    """The match's record, once it has one."""

    async def look():
        return (await get_match(arena, match_id)).status == "finished"

    await until(look)
    return await get_record(arena, match_id, viewer)


async def dialled_in(arena, owner, folder, name="lince"):
    """A bot that has passed the check. Returns its token and its process."""
    token = (await submit_bot(arena, owner, name, None)).token
    process = await folder.dial(arena, token)
    await bot_in(arena, owner, name, "ready")
    return token, process


@pytest.fixture
async def arena(store):
    async with arena_with_gateway(store) as arena:
        yield arena


@pytest.fixture
async def ada(arena):
    return (await new_account(arena, "Ada")).person


@pytest.fixture
async def folder(tmp_path):
    folder = BotFolder(tmp_path / "lince")
    yield folder
    await folder.stop()
