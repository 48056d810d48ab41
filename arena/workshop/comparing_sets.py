"""A mirrored set: the same deals, played once for each way of giving two bots the sides."""

from collections.abc import Sequence
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from arena.games import Variant, get_variant
from arena.protocol.messages import Description, FaultReason
from arena.referee.loop import run_match
from arena.referee.match import Match, Player, new_id
from arena.referee.ports import Bot, BotSeat, SystemClock, UnkeptLog
from arena.seats.opening import Source
from arena.workshop.local_play import local_matches


class Contest(Struct, frozen=True):
    """What is to be compared. Pairs are for A and then B."""

    variant: str
    sources: tuple[Source, Source]
    places: tuple[str, str]
    """How an error names each bot."""
    seed: str
    sets: int
    turn_seconds: float
    wake_seconds: float


class FaultCount(Struct):
    reason: FaultReason
    count: int
    first_cause: str


class SetResult(Struct, frozen=True):
    won: tuple[float, float]
    """Matches won by each bot. A first place that two sides share is half for each."""
    faults: list[tuple[int, FaultReason, str]]
    """Each with its bot and its cause."""

    @property
    def score(self) -> float:
        return self.won[0] / sum(self.won)


def seatings(variant: Variant) -> list[tuple[int, ...]]:
    """Which bot plays each side: two ways for two sides, and six for three."""
    return [each for each in product((0, 1), repeat=variant.sides) if len(set(each)) == 2]


async def play_set(
    contest: Contest, number: int, bots: Sequence[Bot], descriptions: Sequence[Description]
) -> SetResult:
    """Luck stays with the seat, so that like bots make like choices and those cancel out too."""
    variant = get_variant(contest.variant)
    nobody = [Player(id="", name="")] * variant.players
    [dealt] = local_matches(variant, nobody, 1, f"{contest.seed}:{number}")
    won, faults = [0.0, 0.0], []
    for by_side in seatings(variant):
        by_seat = [by_side[variant.side_of(seat)] for seat in range(variant.players)]
        players = [
            replace(player, id=f"local:{descriptions[bot].name}")
            for player, bot in zip(dealt.players, by_seat, strict=True)
        ]
        match = Match(new_id(), variant, dealt.seed, players)
        seats = [BotSeat(bots[bot], contest.turn_seconds) for bot in by_seat]
        outcome = await run_match(match, seats, UnkeptLog(), SystemClock())
        assert outcome is not None
        for bot, place in zip(by_side, outcome.places, strict=True):
            won[bot] += (place == 1) / outcome.places.count(1)
        faults += [(by_seat[e.seat], e.fault, e.note or "") for e in match.entries if e.fault]
    return SetResult((won[0], won[1]), faults)
