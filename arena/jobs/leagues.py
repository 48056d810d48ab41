"""Keeping the site's leagues moving. APScheduler wakes this, and so does any change to a league."""

import asyncio
import logging
import time

from arena.service.changes import LEAGUES_TOPIC
from arena.service.context import Arena
from arena.service.fixture_play import advance_fixture
from arena.service.league_clock import release_fixtures, take_due_fixtures
from arena.service.league_outages import OUTAGE_SECONDS, PULSE_SECONDS, note_pulse

TICK_SECONDS = 1

_log = logging.getLogger(__name__)


async def tick(arena: Arena) -> None:
    arena.changes.publish(LEAGUES_TOPIC)


async def run_leagues(arena: Arena) -> None:
    """Until it is cancelled. Each fixture is a task, so that waking one bot holds up no other."""
    last_pulse: float | None = None

    async def advance(key: int) -> None:
        try:
            await advance_fixture(arena, key)
        except Exception:
            _log.exception("fixture %s could not be advanced, and will be tried again", key)
        arena.changes.publish(LEAGUES_TOPIC)

    async with asyncio.TaskGroup() as advancing:
        with arena.changes.listening(LEAGUES_TOPIC) as changed:
            while True:
                changed.clear()
                try:
                    # By the machine's own clock, which runs on while it sleeps or the store fails.
                    silence = float("inf") if last_pulse is None else time.time() - last_pulse
                    if silence >= PULSE_SECONDS:
                        await note_pulse(arena, after_a_stop=silence > OUTAGE_SECONDS)
                        if last_pulse is None:
                            await release_fixtures(arena)
                        last_pulse = time.time()
                    for key in await take_due_fixtures(arena):
                        advancing.create_task(advance(key))
                except Exception:
                    _log.exception("could not see what is due in the leagues")
                await changed.wait()
