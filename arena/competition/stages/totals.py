"""A table of some of a stage's entrants, from its results."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations

from arena.competition.intervals import Sample, weighted
from arena.competition.stages.state import Result, Seed, StageState
from arena.competition.standings import Meeting, RankBy, Standing, Tally, rank


def standings_of(
    state: StageState, seeds: Sequence[Seed], results: Sequence[Result] | None = None
) -> list[Standing]:
    """Before any last resort."""
    tallies, meetings = totals_of(state, seeds, state.results if results is None else results)
    return rank(tallies, meetings, state.terms.tie_breaks, state.terms.ranks_by(state.number))


def totals_of(
    state: StageState, seeds: Sequence[Seed], results: Sequence[Result]
) -> tuple[list[Tally], list[Meeting]]:
    """Play-offs, and the fixtures of an annulled entrant, do not count."""
    names = {seed.id: seed.name for seed in seeds if seed.status != "annulled"}
    counted = [
        result
        for result in results
        if result.pairing.bracket != "play-off"
        and all(each in names for each in result.pairing.entrants)
    ]
    totals = {entrant: [0] * 4 for entrant in names}
    met: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    points: dict[str, float] = dict.fromkeys(names, 0.0)
    byes, faults, extra = Counter[str](), Counter[str](), Counter[str]()
    is_swiss, by = state.stage.format == "swiss", state.terms.ranks_by(state.number)
    for result in counted:
        entrants = result.pairing.entrants
        if result.pairing.is_bye:
            byes[entrants[0]] += 1
            points[entrants[0]] += 1
        if not result.played:
            continue
        for entrant, side in zip(entrants, result.sides, strict=True):
            faults[entrant] += side.faults
        if result.pairing.bracket == "extra":
            extra.update(dict.fromkeys(entrants, result.played))
            continue
        if is_swiss and result.done:
            for entrant, prize in zip(entrants, _points(result, by), strict=True):
                points[entrant] += prize
        for entrant, side in zip(entrants, result.sides, strict=True):
            own = (result.played, side.won, side.score_for, side.score_against)
            totals[entrant] = [a + b for a, b in zip(totals[entrant], own, strict=True)]
        for one, other in permutations(range(len(entrants)), 2):
            meeting = met[entrants[one], entrants[other]]
            meeting[0] += result.played
            meeting[1] += _ahead(result, one, other)
            meeting[2] += _ahead(result, other, one)
    adjusted = _by_rival(counted) if extra else pooled(counted)

    def tally(entrant: str) -> Tally:
        played, won, score_for, score_against = totals[entrant]
        return Tally(
            *(entrant, names[entrant]),
            *(played, won, score_for, score_against, faults[entrant]),
            fixtures_won=round(points[entrant], 9) if is_swiss else None,
            byes=byes[entrant] if is_swiss else 0,
            adjusted=adjusted.get(entrant),
            extra_played=extra[entrant],
        )

    return [*map(tally, names)], [Meeting(*pair, *counts) for pair, counts in met.items()]


def pooled(results: Iterable[Result]) -> dict[str, Sample]:
    """Each entrant's adjusted results."""
    samples = defaultdict[str, Sample](Sample)
    for result in results:
        for entrant, side in zip(result.pairing.entrants, result.sides, strict=False):
            samples[entrant] += side.adjusted(result.played)
    return samples


def _by_rival(results: Iterable[Result]) -> dict[str, Sample]:
    """Extra matches sharpen the rate against a rival, and give that rival no more weight."""
    tables = defaultdict(list)
    for result in results:
        tables[frozenset(result.pairing.entrants)].append(result)
    parts = defaultdict(list)
    for at_table in tables.values():
        if scheduled := sum(each.played for each in at_table if each.pairing.bracket != "extra"):
            for entrant, sample in pooled(at_table).items():
                parts[entrant].append((scheduled, sample))
    return {entrant: weighted(own) for entrant, own in parts.items()}


def _points(result: Result, by: RankBy) -> list[float]:
    """A fixture goes to whoever won most of its matches. If all are level, each has half.

    Without luck, it is worth the adjusted rate in it.
    """
    if by == "adjusted":
        return [side.adjusted(result.played).mean or 0 for side in result.sides]
    most = max(wins := result.wins)
    prize = 0 if not most else 0.5 if min(wins) == most else 1
    return [prize if won == most else 0 for won in wins]


def _ahead(result: Result, one: int, other: int) -> int:
    side = result.sides[one]
    return side.ahead[other] if side.ahead else side.won
