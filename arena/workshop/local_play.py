"""Matches between bots with no server, under the same referee as on one."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from arena.competition.intervals import Sample
from arena.games import Variant
from arena.referee.dealing import new_seed
from arena.referee.loop import run_match
from arena.referee.luck import match_luck
from arena.referee.match import Match, Player, new_id, new_luck
from arena.referee.ports import BotSeat, SystemClock, UnkeptLog


class FaultSummary(Struct):
    seat: int
    reason: str
    count: int
    first_cause: str


class Results:
    """Running totals of matches that all have the same seats."""

    def __init__(self, variant: Variant) -> None:
        self.matches = 0
        self.won = [0] * variant.sides
        self.adjusted = [Sample()] * variant.sides
        self.faults: dict[tuple[int, str], FaultSummary] = {}

    def add(self, match: Match) -> None:
        assert match.outcome is not None
        self.matches += 1
        for side, luck in enumerate(match_luck(match)):
            won = match.outcome.places[side] == 1
            self.won[side] += won
            self.adjusted[side] += Sample(1, won - luck, (won - luck) ** 2)
        for entry in match.entries:
            if entry.fault is not None:
                fresh = FaultSummary(entry.seat, entry.fault, 0, entry.note or "")
                self.faults.setdefault((entry.seat, entry.fault), fresh).count += 1


def local_matches(
    variant: Variant, players: Sequence[Player], count: int, seed: str | None
) -> Iterator[Match]:
    """With a `seed` the deals and each seat's luck repeat. Neither can be told from the other."""
    for number in range(count):
        if seed is None:
            deals, lucks = new_seed(), [new_luck() for _ in players]
        else:
            deals = _derive(seed, f"deals:{number}")
            lucks = [
                int.from_bytes(_derive(seed, f"luck:{number}:{seat}")[:6])
                for seat in range(len(players))
            ]
        seated = [replace(p, luck=luck) for p, luck in zip(players, lucks, strict=True)]
        yield Match(new_id(), variant, deals, seated)


def _derive(seed: str, purpose: str) -> bytes:
    return sha256(f"{purpose}:{seed}".encode(errors="surrogateescape")).digest()


async def play_all(
    matches: Iterable[Match], seats: Sequence[BotSeat], at_once: int
) -> AsyncIterator[Match]:
    """Play several at once, and yield each finished match in the order given."""

    async def play(match: Match) -> Match:
        await run_match(match, seats, UnkeptLog(), SystemClock())
        return match

    playing: deque[asyncio.Task[Match]] = deque()
    try:
        for match in matches:
            playing.append(asyncio.create_task(play(match)))
            if len(playing) >= at_once:
                yield await playing.popleft()
        while playing:
            yield await playing.popleft()
    finally:
        for task in playing:
            task.cancel()
