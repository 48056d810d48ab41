"""Putting turns to the bot by the arena's own exchange, and explaining what went wrong."""

import asyncio
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.errors import Phrase, quoted
from arena.protocol.messages import MAX_NOTE_CHARS, Turn, printable
from arena.referee.ports import Answer
from arena.seats.exchange import Ask, Exchange
from arena.seats.line import Link
from arena.seats.programs.lines import turn_fields
from arena.seats.programs.running import Program
from arena.workshop.checking import wording
from arena.workshop.checking.situations import Situation
from arena.workshop.checking.wording import Trouble

# A late answer is waited for this much longer, to say how late it was.
OVERRUN_SECONDS = 5.0


class Finding(Struct, frozen=True):
    """What came of one check. With no `trouble`, it passed."""

    sent: str = ""
    received: str = ""
    trouble: Trouble | None = None


class Asker:
    def __init__(self, line: Link | Program, turn_seconds: float, round_trip_ms: int) -> None:
        self._line = line
        self._allowed_ms = round(turn_seconds * 1000)
        self._round_trip_ms = round_trip_ms
        self._slowest_ms = 0
        self.gone = False
        """A call was never answered. The bot may still be busy with it, so it is sent no more."""

    async def ask(self, situations: Sequence[Situation]) -> Finding | None:
        """Make one call. Returns the first thing wrong with its reply."""
        turns = [replace(each.turn, time_left_ms=self._allowed_ms) for each in situations]
        answers, took_ms, answered = await self._put(turns)
        self._slowest_ms = max(self._slowest_ms, took_ms)
        self.gone = self.gone or not answered
        for situation, turn, answer in zip(situations, turns, answers, strict=True):
            if wrong := self._judge(situation, answer, took_ms, answered):
                trouble, reply = wrong
                fields = msgspec.json.encode(turn_fields(turn)).decode()
                batch = ""
                if len(turns) > 1:
                    batch = ", " + Phrase("in a batch of %(count)s", count=len(turns))
                sent = f"{turn.variant}{batch}: {situation.kind}\n{fields}"
                return Finding(sent, f"{reply}\n{self._timing(f'{took_ms} ms')}", trouble)
        return None

    async def _put(self, turns: Sequence[Turn]) -> tuple[list[Answer], int, bool]:
        """The answers, the time taken, and whether the bot is free for more."""
        if isinstance(self._line, Program):
            answers = [await self._line.decide(turn) for turn in turns]
            return answers, sum(answer.took_ms for answer in answers), True
        loop = asyncio.get_running_loop()
        asks = [Ask(turn, loop.create_future(), loop.time()) for turn in turns]
        exchange = Exchange(self._line, asks)
        await exchange.run(OVERRUN_SECONDS)
        took_ms = round((loop.time() - exchange.sent_at) * 1000)
        return [ask.answer.result() for ask in asks], took_ms, exchange.version is not None

    def all_well(self, sent: str) -> Finding:
        """Sum up the calls since the last summary."""
        slowest_ms, self._slowest_ms = self._slowest_ms, 0
        took = Phrase("all legal, the slowest in %(ms)s ms", ms=slowest_ms)
        return Finding(sent, self._timing(took))

    def _timing(self, took: str) -> str:
        return Phrase(
            "%(cause)s of %(allowed)s allowed; network round trip %(ms)s ms",
            cause=took,
            allowed=self._allowed_ms,
            ms=self._round_trip_ms,
        )

    def _judge(
        self, situation: Situation, answer: Answer, took_ms: int, answered: bool
    ) -> tuple[Trouble, str] | None:
        note = printable(answer.note, MAX_NOTE_CHARS)
        match answer.fault:
            case "late" if isinstance(self._line, Program):
                return wording.NO_LINE, note
            case "illegal" if isinstance(self._line, Program):
                return wording.STRAY_LINE, note
            case "late" if answered:
                far = took_ms - self._round_trip_ms < self._allowed_ms
                return wording.FAR if far else wording.SLOW, Phrase("an answer that came too late")
            case "late":
                return wording.SLOW, Phrase("no answer at all")
            case "unreachable":
                return wording.LOST, note
            case "error":
                return wording.FAILED, note
            case "illegal":
                return wording.UNANSWERED, note
        refusal = situation.state.refusal(answer.action)
        if refusal is None:
            return None
        action = quoted(answer.action)
        reply = f"{action}: {refusal}"
        if note:
            reply = Phrase(
                "%(action)s (note: %(text)s): %(cause)s", action=action, text=note, cause=refusal
            )
        legal = Phrase("legal: %(text)s", text=" ".join(situation.turn.legal_actions))
        return wording.ILLEGAL, f"{reply}\n{legal}"
