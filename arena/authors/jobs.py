"""Running bots' checks as they fall due, side by side."""

import asyncio

from arena.authors.checks import check_bot, take_due_checks
from arena.core.changes import BOT_CHECKS_TOPIC, wait_for_change
from arena.core.context import Arena
from arena.core.tasks import stop_all, surviving

_LOOK_SECONDS = 2.0


async def run_due_checks(arena: Arena) -> None:
    """Until it is cancelled."""
    running: dict[int, asyncio.Task[None]] = {}

    async def check(key: int, earlier: asyncio.Task[None] | None) -> None:
        try:
            with surviving("the check of bot %s failed, and will be run again", key):
                # An address that has just been changed need not wait for the old one's check.
                if earlier is not None:
                    earlier.cancel()
                    await asyncio.wait([earlier])
                await check_bot(arena, key)
        finally:
            if running.get(key) is asyncio.current_task():
                del running[key]

    try:
        with arena.changes.listening(BOT_CHECKS_TOPIC) as changed:
            while True:
                with surviving("could not see which bots are due a check"):
                    for key in await take_due_checks(arena):
                        running[key] = asyncio.create_task(check(key, running.get(key)))
                await wait_for_change(changed, _LOOK_SECONDS)
    finally:
        await stop_all(running.values())
