"""Running a bot's functions without blocking the connection that it is reached by."""

import asyncio
import inspect
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile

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
        self._threads = self._new_threads()
        self._overdue_notify: Future[None] | None = None

    async def decide(self, turns: Sequence[Turn]) -> list[Move]:
        if self._is_async:
            return await asyncio.gather(*map(self._answer_async, turns))
        if self.bot.instant:
            return self._answer_each(turns)
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self._answer_each, turns)

    async def notify(self, notices: Sequence[Notice]) -> None:
        if not is_async(self.bot.notify):
            await self._notify_on_thread(notices)
            return
        for notice in notices:
            try:
                await self.bot.notify(notice)  # type: ignore[misc]
            except (Exception, SystemExit) as error:
                report(error)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _new_threads(self) -> ThreadPoolExecutor:
        # With the default of one thread, an author's code never runs twice at once.
        return ThreadPoolExecutor(self.bot.max_calls, thread_name_prefix="bot")

    async def _notify_on_thread(self, notices: Sequence[Notice]) -> None:
        if self._overdue_notify is not None and not self._overdue_notify.done():
            return
        expired = threading.Event()
        in_time = takewhile(lambda _: not expired.is_set(), notices)
        telling = self._threads.submit(tell, self.bot, in_time)
        try:
            await asyncio.wrap_future(telling)
        except asyncio.CancelledError:
            expired.set()
            if telling.running():
                # It keeps its thread, and the turns get another: a notice must never cost one.
                self._overdue_notify = telling
                self._threads.shutdown(wait=False)
                self._threads = self._new_threads()
            raise

    def _answer_each(self, turns: Sequence[Turn]) -> list[Move]:
        return [answer(self.bot, turn) for turn in turns]

    async def _answer_async(self, turn: Turn) -> Move:
        try:
            return move_from(turn, await self.bot.decide(turn))  # type: ignore[misc]
        except (Exception, SystemExit) as error:
            return Move(turn.turn_id, error=report(error))


def tell(bot: Bot, notices: Iterable[Notice]) -> None:
    """Pass notices to a plain function. Its mistakes are shown, and cost nothing."""
    if bot.notify is None:
        return
    for notice in notices:
        try:
            bot.notify(notice)
        except (Exception, SystemExit) as error:
            report(error)
