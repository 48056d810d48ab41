"""A bot slowed to a pace that people can follow."""

from arena.protocol.messages import Description, Notice, Turn
from arena.referee.ports import Answer, Bot, Clock


class PacedBot:
    """Answers that come sooner are held back, so their timing says nothing of the bot's cards."""

    def __init__(self, bot: Bot, clock: Clock, seconds: float) -> None:
        self._bot = bot
        self._clock = clock
        self._seconds = seconds

    @property
    def listens(self) -> bool:
        return self._bot.listens

    @property
    def recalls(self) -> bool:
        return self._bot.recalls

    async def wake(self) -> Description:
        return await self._bot.wake()

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        began = self._clock.now_ms()
        answer = await self._bot.decide(turn, urgent=urgent)
        await self._clock.sleep(max(self._seconds - (self._clock.now_ms() - began) / 1000, 0))
        return answer

    def notify(self, notice: Notice) -> None:
        self._bot.notify(notice)
