"""A bot whose matches wait while it is down, and are not lost."""

from arena.errors import ArenaError
from arena.protocol.messages import Description, Notice, Turn
from arena.referee.ports import Answer, Away, Bot


class AwaitedBot:
    """A missed turn is a fault only if the bot is there: otherwise it raises `Away`."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    @property
    def listens(self) -> bool:
        return self._bot.listens

    @property
    def recalls(self) -> bool:
        return self._bot.recalls

    async def wake(self) -> Description:
        return await self._bot.wake()

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        answer = await self._bot.decide(turn, urgent=urgent)
        if answer.fault is None:
            return answer
        await self._raise_if_away(answer)
        if answer.fault == "unreachable":
            # It is back. Only once more, since it may be this very turn that kills it.
            answer = await self._bot.decide(turn, urgent=urgent)
            await self._raise_if_away(answer)
        return answer

    def notify(self, notice: Notice) -> None:
        self._bot.notify(notice)

    async def _raise_if_away(self, answer: Answer) -> None:
        # A machine that loses its power or its network seems only late.
        if answer.fault in ("late", "unreachable"):
            try:
                await self._bot.wake()
            except ArenaError:
                raise Away from None
