"""Keeping the site's leagues moving. APScheduler wakes this, and so does any change to a league."""

import asyncio
import time

from arena.core.changes import LEAGUES_TOPIC, finished_topic
from arena.core.context import Arena
from arena.core.tasks import surviving
from arena.leagues.clock import release_fixtures, take_due_draws, take_due_fixtures
from arena.leagues.fixtures.play import advance_fixture
from arena.leagues.outages import OUTAGE_SECONDS, PULSE_SECONDS, note_pulse
from arena.leagues.stages.progress import draw_aside

TICK_SECONDS = 1


async def tick(arena: Arena) -> None:
    arena.changes.publish_here(LEAGUES_TOPIC)


async def run_leagues(arena: Arena) -> None:
    """Until it is cancelled. Each fixture is a task, so that waking one bot holds up no other."""
    last_pulse: float | None = None

    async def advance(key: int) -> None:
        with surviving("fixture %s could not be advanced, and will be tried again", key):
            await advance_fixture(arena, key)
        arena.changes.publish_here(LEAGUES_TOPIC)

    async def draw(key: int) -> None:
        with surviving("league %s could not be drawn, and will be tried again", key):
            await draw_aside(arena, key)

    async with asyncio.TaskGroup() as advancing:
        with arena.changes.listening(LEAGUES_TOPIC, finished_topic("fixture")) as changed:
            while True:
                changed.clear()
                with surviving("could not see what is due in the leagues"):
                    # By the machine's own clock, which runs on while it sleeps or the store fails.
                    silence = float("inf") if last_pulse is None else time.time() - last_pulse
                    if silence >= PULSE_SECONDS:
                        await note_pulse(arena, after_a_stop=silence > OUTAGE_SECONDS)
                        if last_pulse is None:
                            await release_fixtures(arena)
                        last_pulse = time.time()
                    for key in await take_due_fixtures(arena):
                        advancing.create_task(advance(key))
                    for key in await take_due_draws(arena):
                        advancing.create_task(draw(key))
                await changed.wait()
