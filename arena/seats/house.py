"""A house bot quick enough to be called on the arena's own event loop."""

from time import perf_counter

from arena.protocol.messages import Description, Notice, Turn
from arena.referee.ports import Answer, answer_of
from arena.sdk.bot import Bot, answer
from arena.sdk.thinking import is_async, tell


def runs_inline(bot: Bot) -> bool:
    return bot.instant and not is_async(bot.decide) and not is_async(bot.notify)


class InstantBot:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.listens = bot.notify is not None
        self.recalls = bot.recalls

    async def wake(self) -> Description:
        return self._bot.description

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        # It is never late: any time that it seems to take is a stall of this process.
        began = perf_counter()
        move = answer(self._bot, turn)
        took_ms = round((perf_counter() - began) * 1000)
        return answer_of(move, took_ms)

    def notify(self, notice: Notice) -> None:
        tell(self._bot, [notice])
