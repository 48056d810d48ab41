"""A table of some of a stage's entrants, from its results."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations

from msgspec.structs import replace

from arena.competition.intervals import Sample
from arena.competition.stages.state import Result, Seed, StageState
from arena.competition.standings import Meeting, Standing, Tally, rank


def standings_of(
    state: StageState, seeds: Sequence[Seed], results: Sequence[Result] | None = None
) -> list[Standing]:
    """Before any last resort. Play-offs, and the fixtures of an annulled entrant, do not count."""
    names = {seed.id: seed.name for seed in seeds if seed.status != "annulled"}
    totals = {entrant: [0] * 5 for entrant in names}
    met: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    adjusted = dict.fromkeys(names, Sample())
    halves: Counter[str] = Counter()
    byes: Counter[str] = Counter()
    is_swiss = state.stage.format == "swiss"
    for result in state.results if results is None else results:
        entrants = result.pairing.entrants
        if result.pairing.bracket == "play-off" or any(each not in names for each in entrants):
            continue
        if result.pairing.is_bye:
            byes[entrants[0]] += 1
            halves[entrants[0]] += 2
        if not result.played:
            continue
        if is_swiss and result.done:
            halves.update(dict(zip(entrants, _halves(result.wins), strict=True)))
        for entrant, side in zip(entrants, result.sides, strict=True):
            own = (result.played, side.won, side.score_for, side.score_against, side.faults)
            totals[entrant] = [a + b for a, b in zip(totals[entrant], own, strict=True)]
            adjusted[entrant] += side.adjusted(result.played)
        for one, other in permutations(range(len(entrants)), 2):
            meeting = met[entrants[one], entrants[other]]
            meeting[0] += result.played
            meeting[1] += _ahead(result, one, other)
            meeting[2] += _ahead(result, other, one)

    def tally(entrant: str) -> Tally:
        played, won, score_for, score_against, faults = totals[entrant]
        swiss = (halves[entrant] / 2, byes[entrant]) if is_swiss else (None, 0)
        row = Tally(entrant, names[entrant], played, won, score_for, score_against, faults, *swiss)
        return replace(row, adjusted=adjusted[entrant])

    meetings = [Meeting(*pair, *counts) for pair, counts in met.items()]
    return rank(map(tally, names), meetings, state.terms.tie_breaks)


def _halves(wins: Sequence[int]) -> list[int]:
    """A fixture goes to whoever won most of its matches. If all are level, each has half."""
    most = max(wins)
    prize = 0 if not most else 1 if min(wins) == most else 2
    return [prize if won == most else 0 for won in wins]


def _ahead(result: Result, one: int, other: int) -> int:
    side = result.sides[one]
    return side.ahead[other] if side.ahead else side.won
