"""People who use the services as their browsers would, and remember what they were told."""

import asyncio
import contextlib

from arena.core.changes import wait_for_change
from arena.core.errors import Refused
from arena.errors import StorageError
from arena.matches.browsing import list_matches
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move
from arena.tables.pages.live.streaming import HEARTBEAT_SECONDS
from tests.simulation.processes import Disconnected

_OUR_FAILURES = (StorageError, Disconnected)
# Somebody who leaves a move to the last moment still allows this long for it to arrive.
_MARGIN_SECONDS = 1.0


class SimulatedPerson:
    """`seek(arena, person)` asks for a match. Only one who `wanders` lets their time run out."""

    def __init__(self, world, person, seek, matches, *, wanders):
        self.person = person
        self.acknowledged = []
        """Each move's match, the entries before it, its seat and its action."""
        self.shown = []
        """Each moment, with its match."""
        self.let_down_at = []
        self.absences = []
        self._world = world
        self._faults = world.faults
        self._seek = seek
        self._matches = matches
        self._wanders = wanders
        self._last_click = None

    async def play(self):
        """Until they have played all their matches."""
        while True:
            with contextlib.suppress(*_OUR_FAILURES):
                site = self._world.any_site()
                own = await site.answer(list_matches, player=self.person.id, viewer=self.person)
                if playing := [match for match in own.items if match.status == "playing"]:
                    await self._sit(site, playing[0].id)
                elif len(own.items) >= self._matches:
                    return
                else:
                    with contextlib.suppress(Refused):
                        await site.answer(self._seek, self.person)
                    await asyncio.sleep(2)
            await asyncio.sleep(self._faults.rng.uniform(0.5, 1))

    async def _sit(self, site, match_id):
        feed, rng = await site.answer(open_feed, self.person, match_id), self._faults.rng
        while (moment := await site.answer(self._await_turn, feed)).outcome is None:
            if self._wanders and self._strikes("person vanished", 0.06):
                now, seconds = self._world.clock.now_ms(), rng.choice([4, 12, 12, 30, 150])
                self.absences.append((now, now + seconds * 1000))
                await asyncio.sleep(seconds)
                if rng.random() < 0.5:
                    return
            else:
                await asyncio.sleep(self._thought(feed.time_left_ms()))
            is_pressed = feed.turn_ms and (feed.time_left_ms() or 0) <= _MARGIN_SECONDS * 1000 + 1
            if is_pressed and self._strikes("store fails at the last moment", 0.3):
                self._world.fail_writes_at_sites(0.3)
            click = (match_id, moment.number, feed.seat, rng.choice(moment.view.legal_actions))
            clicks = [click]
            if self._strikes("double click", 0.15):
                clicks.append(click)
            if self._strikes("two moves at once", 0.1):
                clicks.append((*click[:3], rng.choice(moment.view.legal_actions)))
            if self._strikes("illegal move", 0.1):
                clicks.append((*click[:3], "banana"))
            if self._last_click and self._strikes("old move sent again", 0.1):
                clicks.append(self._last_click)
            self._last_click = click
            await asyncio.gather(*(self._click(*each) for each in clicks))

    async def _await_turn(self, arena, feed):
        with arena.changes.listening(feed.topic) as changed:
            while True:
                self.shown += [(feed.match_id, moment) for moment in await feed.advance()]
                if feed.latest.outcome or feed.latest.view.legal_actions:
                    return feed.latest
                await wait_for_change(changed, HEARTBEAT_SECONDS)

    def _thought(self, time_left_ms):
        rng = self._faults.rng
        if time_left_ms is None:
            # Just as the runner gives up waiting.
            return rng.uniform(59.9, 60.1) if self._strikes("table parked", 0.1) else rng.random()
        longest = max(time_left_ms / 1000 - _MARGIN_SECONDS, 0)
        return longest if self._strikes("last moment", 0.15) else min(rng.random(), longest)

    async def _click(self, match_id, after, seat, action):
        try:
            await self._world.any_site().answer(make_move, self.person, match_id, after, action)
        except Refused:
            return
        except _OUR_FAILURES:
            self.let_down_at.append(self._world.clock.now_ms())
            self._faults.note(f"{self.person.name}: move after {after} in {match_id} failed")
            await asyncio.sleep(self._faults.rng.uniform(1, 2))
        else:
            self.acknowledged.append((match_id, after, seat, action))

    def _strikes(self, fault, chance):
        return self._faults.strikes(fault, chance, self.person.name)
