"""How often `arena bot report` finds something in `hard` itself, playing with other dice.

python benchmarks/reporting.py [MATCHES]
"""

import asyncio
import sys

from msgspec.structs import replace

from arena.games import get_variant
from arena.referee.match import Player
from arena.referee.ports import BotSeat
from arena.referee.records import record_of
from arena.sdk import Bot
from arena.sdk.loading import load_house_bot
from arena.seats.house import InstantBot
from arena.workshop.local_play import local_matches, play_all
from arena.workshop.reporting.summing import sum_up
from arena.workshop.reporting.weighing import Weighing

VARIANT = get_variant("truco-2p-15")
HARD = load_house_bot("hard")


async def main(matches: int) -> None:
    hard, normal = InstantBot(HARD), InstantBot(load_house_bot("normal"))
    twin = InstantBot(Bot(lambda turn: HARD.decide(replace(turn, luck=turn.luck ^ 1))))
    dealt = local_matches(VARIANT, [Player(id="", name="")] * 2, matches, "reporting")
    weighed = [
        await Weighing(record_of(match), [0], {1: normal}, hard, normal).whole()
        async for match in play_all(dealt, [BotSeat(twin, 60), BotSeat(normal, 60)], 1)
    ]
    for size in (20, 50, 200):
        samples = [weighed[at : at + size] for at in range(0, matches - size + 1, size)]
        found = 0
        for sample in samples:
            report = sum_up(VARIANT.name, sample)
            parts = [part for heading in report.sections for part in (heading, *heading.parts)]
            found += any(line.clear for line in (report.total, *parts, *report.choices))
        print(f"reports of {size} matches with any star: {found} of {len(samples)}")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000))
