"""A mirrored set: the same deals, played once for each way of giving two bots the sides.

Against a common rival, A plays it in all of those ways, and then so does B.
"""

from collections.abc import Sequence
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from arena.games import Variant, get_variant
from arena.protocol.messages import Description, FaultReason
from arena.referee.loop import run_match
from arena.referee.luck import match_luck
from arena.referee.match import Match, Player, new_id
from arena.referee.ports import Bot, BotSeat, SystemClock, UnkeptLog
from arena.referee.records import Record, record_of
from arena.seats.opening import Source
from arena.workshop.local_play import local_matches


class Contest(Struct, frozen=True):
    """What is to be compared. Lists of bots are A, B and then any common rival."""

    variant: str
    sources: tuple[Source, ...]
    places: tuple[str, ...]
    """How an error names each bot."""
    seed: str
    sets: int
    turn_seconds: float
    wake_seconds: float
    typed: tuple[str, ...] = ()
    """If records are wanted, each bot's SEAT, which tells apart those that have the same name."""
    notes: bool = False

    @property
    def pairings(self) -> list[tuple[int, int]]:
        return [(0, 1)] if len(self.sources) == 2 else [(0, 2), (1, 2)]

    @property
    def matches_in_set(self) -> int:
        return len(self.pairings) * len(seatings(get_variant(self.variant)))


class FaultCount(Struct):
    reason: FaultReason
    count: int
    first_cause: str


class SetResult(Struct, frozen=True):
    won: list[float]
    """Matches won by each bot. A first place that two sides share is half for each."""
    score: float
    """A's share of the wins. With a common rival, one half plus half of its lead over B's share."""
    luck: float
    """What the cards added to `score`."""
    faults: list[tuple[int, FaultReason, str]]
    """Each with its bot and its cause."""
    records: list[Record]


def seatings(variant: Variant) -> list[tuple[int, ...]]:
    """Which bot plays each side: two ways for two sides, and six for three."""
    return [each for each in product((0, 1), repeat=variant.sides) if len(set(each)) == 2]


async def play_set(
    contest: Contest, number: int, bots: Sequence[Bot], descriptions: Sequence[Description]
) -> SetResult:
    """A seat keeps its dice, so that like bots make like choices and those cancel out too."""
    variant = get_variant(contest.variant)
    nobody = [Player(id="", name="")] * variant.players
    [dealt] = local_matches(variant, nobody, 1, f"{contest.seed}:{number}")
    names = [said.name for said in descriptions]
    if contest.typed:
        typed = zip(names, contest.typed, strict=True)
        names = [name if name and names.count(name) == 1 else seat for name, seat in typed]
    won, luck, faults, records = [0.0] * len(bots), [0.0] * len(bots), [], []
    for pairing, seating in product(contest.pairings, seatings(variant)):
        by_side = [pairing[which] for which in seating]
        by_seat = [by_side[variant.side_of(seat)] for seat in range(variant.players)]
        players = [
            replace(
                player,
                id=f"local:{descriptions[bot].name}",
                name=names[bot],
                version=descriptions[bot].version or None,
            )
            for player, bot in zip(dealt.players, by_seat, strict=True)
        ]
        match = Match(new_id(), variant, dealt.seed, players)
        seats = [BotSeat(bots[bot], contest.turn_seconds) for bot in by_seat]
        outcome = await run_match(match, seats, UnkeptLog(), SystemClock())
        assert outcome is not None
        for bot, place, dealt_luck in zip(by_side, outcome.places, match_luck(match), strict=True):
            won[bot] += (place == 1) / outcome.places.count(1)
            luck[bot] += dealt_luck
        faults += [(by_seat[e.seat], e.fault, e.note or "") for e in match.entries if e.fault]
        if contest.typed:
            noted = range(variant.players) if contest.notes else ()
            records.append(record_of(match, contest.turn_seconds, noted))
    # Head to head, B has the wins and the luck that A has not, so this is A's own share.
    twice = 2 * len(seatings(variant))
    score = 0.5 + (won[0] - won[1]) / twice
    return SetResult(won, score, (luck[0] - luck[1]) / twice, faults, records)
