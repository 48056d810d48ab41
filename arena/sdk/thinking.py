"""Running a bot's functions without blocking the connection that it is reached by."""

import asyncio
import inspect
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from arena.protocol.messages import Move, Notice, Turn
from arena.sdk.bot import Bot, answer, move_from, report


def is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
        type(function).__call__
    )


class Thinker:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self._is_async = is_async(bot.decide)
        # With the default of one thread, an author's code never runs twice at once.
        self._threads = ThreadPoolExecutor(max(bot.max_calls, 1), thread_name_prefix="bot")

    async def decide(self, turns: Sequence[Turn]) -> list[Move]:
        if self._is_async:
            return await asyncio.gather(*map(self._answer_async, turns))
        if self.bot.instant:
            return self._answer_each(turns)
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self._answer_each, turns)

    async def notify(self, notices: Sequence[Notice]) -> None:
        if not is_async(self.bot.notify):
            loop = asyncio.get_running_loop()
            await loop.run_in_executor(self._threads, tell, self.bot, notices)
            return
        for notice in notices:
            try:
                await self.bot.notify(notice)  # type: ignore[misc]
            except Exception as error:
                report(error)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _answer_each(self, turns: Sequence[Turn]) -> list[Move]:
        return [answer(self.bot, turn) for turn in turns]

    async def _answer_async(self, turn: Turn) -> Move:
        try:
            return move_from(turn, await self.bot.decide(turn))  # type: ignore[misc]
        except (Exception, SystemExit) as error:
            return Move(turn.turn_id, error=report(error))


def tell(bot: Bot, notices: Sequence[Notice]) -> None:
    """Pass notices to a plain function. Its mistakes are shown, and cost nothing."""
    if bot.notify is None:
        return
    for notice in notices:
        try:
            bot.notify(notice)
        except Exception as error:
            report(error)
