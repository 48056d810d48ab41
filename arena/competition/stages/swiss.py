"""The next round of a Swiss stage."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from arena.competition.stages.matching import best_pairs
from arena.competition.stages.state import Pairing, StageState
from arena.competition.stages.threes import best_tables
from arena.competition.stages.totals import standings_of


def next_round(state: StageState) -> list[Pairing]:
    """Empty after the last round, and when withdrawals have left no pairing within the rules."""
    drawn = [result.pairing for result in state.results]
    number = max((pairing.round for pairing in drawn), default=0) + 1
    seed_of = {entrant: seed for seed, entrant in enumerate(state.staying)}
    sides = state.terms.sides
    if number > (state.stage.rounds or 0) or len(seed_of) < sides:
        return []
    if any(pairing.bracket == "play-off" for pairing in drawn):
        return []

    rows = [row for row in standings_of(state, state.field) if row.id in seed_of]
    rows.sort(key=lambda row: (row.rank, seed_of[row.id]))
    rivals: dict[str, set[str]] = defaultdict(set)
    for pairing in drawn:
        for entrant in pairing.entrants:
            rivals[entrant].update(pairing.entrants)

    lowest_first = [row.id for row in reversed(rows) if not row.byes]
    for byes in _choices(lowest_first, len(rows) % sides):
        seated = [row for row in rows if row.id not in byes]
        index = {row.id: place for place, row in enumerate(seated)}
        tables = (best_pairs if sides == 2 else best_tables)(
            [round(2 * (row.fixtures_won or 0)) for row in seated],
            [
                {index[each] for each in rivals[row.id] - {row.id} if each in index}
                for row in seated
            ],
        )
        if tables is not None:
            named = [[seated[place].id for place in table] for table in tables]
            return _pairings(state, number, named, byes)
    return []


def _choices(lowest_first: Sequence[str], count: int) -> list[tuple[str, ...]]:
    """Of who sits out. One that leaves no pairing is rare but in a small field, so few are kept."""
    return list(combinations(lowest_first if count < 2 else lowest_first[:20], count))


def _pairings(
    state: StageState, number: int, tables: list[list[str]], byes: Sequence[str]
) -> list[Pairing]:
    """Whoever has sat later in the order so far goes first."""
    lateness: Counter[str] = Counter()
    for result in state.results:
        entrants = result.pairing.entrants
        for side, entrant in enumerate(entrants):
            lateness[entrant] += 2 * side - (len(entrants) - 1)
    matches = state.terms.in_stage(state.number).matches_per_fixture
    pairings = []
    for slot, table in enumerate(tables, 1):
        turn = (slot + number) % len(table)
        order = sorted(table[turn:] + table[:turn], key=lambda entrant: -lateness[entrant])
        pairings.append(Pairing(number, slot, tuple(order), matches))
    return pairings + [
        Pairing(number, slot, (entrant,), 0) for slot, entrant in enumerate(byes, len(tables) + 1)
    ]
