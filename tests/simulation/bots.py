"""Bots at the far end of a simulated line. Everything on the arena's side of it is real."""

import asyncio
import contextlib
from collections import defaultdict

from arena.errors import ArenaError
from arena.protocol import convert
from arena.protocol.messages import Description, Move
from arena.protocol.v1.bot_pb2 import NotifyResponse
from arena.seats.line import CallFailed


class SimulatedBot:
    """It keeps what it was asked, what it answered and what it did wrong."""

    def __init__(self, name, port, variants, faults, clock, *, is_erratic):
        self.name = name
        self.address = f"127.0.0.1:{port}"
        self.description = Description(name, "1", "Olga", variants, max_batch=4, max_calls=2)
        self.views = defaultdict(list)
        self.answers = defaultdict(set)
        self.misdeeds = defaultdict(set)
        """Each of these three is by turn id."""
        self.absences = []
        self._is_erratic = is_erratic
        self._faults = faults
        self._clock = clock
        self._last_move = Move("none")

    def was_away(self, since_ms, until_ms):
        return any(left <= until_ms and since_ms <= back for left, back in self.absences)

    def is_away(self):
        return self.was_away(now := self._clock.now_ms(), now)

    async def answer(self, method, request):
        await asyncio.sleep(self._faults.delay())
        if method == "Decide" and self._errs("bot disconnected", 0.015):
            now = self._clock.now_ms()
            self.absences.append((now, now + self._faults.rng.choice([200, 1500, 3000, 12_000])))
        if self.is_away():
            raise CallFailed("unreachable", "the connection was lost")
        if method == "Describe":
            return convert.describe_response(self.description)
        if method == "Notify":
            return NotifyResponse()
        turns = [convert.read_turn(turn) for turn in request.turns]
        moves = [move for turn in turns for move in self._moves(turn)]
        if turns and self._errs("late answer", 0.03):
            for turn in turns:
                self.misdeeds[turn.turn_id].add("late")
            await asyncio.sleep(turns[0].time_left_ms / 1000 + self._faults.rng.uniform(-0.05, 1))
        return convert.decide_response(moves, self.description.version)

    def _moves(self, turn):
        self.views[turn.turn_id].append(turn.view)
        if self._errs("illegal answer", 0.02):
            self.misdeeds[turn.turn_id].add("illegal")
            return [Move(turn.turn_id, "banana")]
        if self._errs("answer to an earlier turn", 0.02):
            self.misdeeds[turn.turn_id].add("illegal")
            return [self._last_move]
        self._last_move = move = Move(turn.turn_id, self._faults.rng.choice(turn.legal_actions))
        self.answers[turn.turn_id].add(move.action)
        return [move, move] if self._errs("repeated answer", 0.03) else [move]

    def _errs(self, fault, chance):
        return self._is_erratic and self._faults.strikes(fault, chance, self.name)


class SimulatedLine:
    """In place of `Line`. `bots` is by port."""

    def __init__(self, bots, locate):
        self._bots = bots
        self._locate = locate
        self._bot = None

    @property
    def connected(self):
        return self._bot is not None and not self._bot.is_away()

    async def call(self, method, request, seconds):
        bot = self._bot or await self._dial()
        try:
            async with asyncio.timeout(seconds):
                return await bot.answer(method, request)
        except TimeoutError:
            raise CallFailed("silent", "it is connected, but did not answer") from None
        except CallFailed:
            self._bot = None
            raise

    async def prepare(self):
        if self._bot is None:
            with contextlib.suppress(CallFailed):
                await self._dial()

    def dial_afresh(self):
        self._bot = None

    async def hang_up(self):
        self._bot = None

    async def _dial(self):
        try:
            target = await self._locate()
        except ArenaError as error:
            raise CallFailed("unreachable", str(error)) from None
        self._bot = self._bots[target.address.port]
        return self._bot
