"""Playing a round-robin on until it is sure of the edges below some places.

A place is held by an entrant's rate against the whole field. So an entrant in doubt plays every
rival again, and not only its neighbours, and `totals` weighs each rival as the schedule did.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import ceil, comb, factorial, log2
from statistics import NormalDist

from arena.competition.stages.state import Edge, Pairing, StageState
from arena.competition.stages.totals import totals_of
from arena.competition.standings import Standing, rank, shared_play
from arena.competition.terms import Terms

LEAST_MATCHES = 30
"""With fewer an entrant is always in doubt: the test needs about so many, and who plays on then
tells nothing of any one match's cards."""


def extra_round(state: StageState) -> list[Pairing]:
    """Of a stage whose fixtures are all over. Empty once it is sure, or has reached its cap."""
    if not state.terms.sure_places(state.number):
        return []
    drawn = [result.pairing for result in state.results]
    extra = [pairing for pairing in drawn if pairing.bracket == "extra"]
    rounds = len({pairing.round for pairing in extra})
    most_rounds, first_target = _doubling(state.terms, state.number, len(state.field))
    if rounds >= most_rounds or any(pairing.bracket == "play-off" for pairing in drawn):
        return []
    in_doubt, staying = set[str]().union(*_doubts(state).values()), set(state.staying)
    had: Counter[frozenset[str]] = Counter()
    for pairing in drawn:
        had[frozenset(pairing.entrants)] += pairing.matches
    tables = [
        entrants
        for entrants in {frozenset(each.entrants): each.entrants for each in drawn}.values()
        if staying.issuperset(entrants) and not in_doubt.isdisjoint(entrants)
    ]
    # In whole cycles of the seats.
    cycle, target = factorial(state.terms.sides), first_target * 2**rounds
    wanted = [max(ceil((target - had[frozenset(table)]) / cycle), 0) for table in tables]
    left = state.terms.extra_matches - sum(pairing.matches for pairing in extra)
    granted = zip(tables, _within(wanted, left // cycle), strict=True)
    number = max((pairing.round for pairing in drawn), default=0) + 1
    return [
        Pairing(number, slot, table, cycles * cycle, bracket="extra")
        for slot, (table, cycles) in enumerate(((t, c) for t, c in granted if c), 1)
    ]


def most_extra_fixtures(terms: Terms, number: int, entrants: int) -> int:
    """Each is at least a cycle of the seats, and a round has one for a table at most."""
    if not terms.sure_places(number):
        return 0
    tables = comb(entrants, terms.sides)
    most_rounds, _ = _doubling(terms, number, entrants)
    return min(most_rounds * tables, terms.extra_matches // factorial(terms.sides))


def edges(state: StageState, rows: Sequence[Standing]) -> dict[str, Edge]:
    """By the entrant just above each, in the stage's table."""
    if not (places := state.terms.sure_places(state.number)):
        return {}
    staying = set(state.staying)
    order = [row.id for row in rows if row.id in staying]
    doubts = _doubts(state) if state.is_over else None
    return {
        order[place - 1]: "open" if doubts is None else "capped" if doubts[place] else "settled"
        for place in places
        if place <= len(order)
    }


def _doubts(state: StageState) -> dict[int, set[str]]:
    """By place, those who are not clearly parted from everybody across the edge below it."""
    # Here, so that planning a league does not pay for loading numpy.
    import numpy as np

    from arena.competition.leads import clear_leads

    tallies, meetings = totals_of(state, state.field, state.results)
    by_id, staying = {tally.id: tally for tally in tallies}, set(state.staying)
    table = rank(tallies, meetings, state.terms.tie_breaks, "adjusted")
    rows = [by_id[row.id] for row in table if row.id in staying]
    leads = clear_leads([row.sample for row in rows], shared_play(rows, meetings), _z(state))
    too_few = [n for n, row in enumerate(rows) if row.played + row.extra_played < LEAST_MATCHES]
    leads[too_few, :] = leads[:, too_few] = False
    doubts = {}
    for place in state.terms.sure_places(state.number):
        unparted = ~leads[:place, place:]
        marks = np.concatenate([unparted.any(axis=1), unparted.any(axis=0)])
        doubts[place] = {row.id for row, mark in zip(rows, marks, strict=True) if mark}
    return doubts


def _z(state: StageState) -> float:
    """The error is shared out among the edges, and all the looks that the cap allows.

    It need not be among the pairs: an edge is settled only if every pair across it passes a
    two-sided test, which gets harder as fast as more pairs give chances of a fluke.
    """
    error = 1 - state.terms.sure_percent / 100
    most_rounds, _ = _doubling(state.terms, state.number, len(state.field))
    tests = len(state.terms.sure_places(state.number)) * (most_rounds + 1)
    return NormalDist().inv_cdf(1 - error / tests / 2)


def _doubling(terms: Terms, number: int, entrants: int) -> tuple[int, int]:
    """The most extra rounds, and the matches that a table in doubt has had after the first.

    Each further round doubles those, until one entrant's tables could have used up the cap.
    """
    own, tables_each = terms.in_stage(number), max((entrants - 1) / (terms.sides - 1), 1)
    first = max(2 * own.legs * own.matches_per_fixture, ceil(LEAST_MATCHES / tables_each))
    return 1 + ceil(log2(terms.extra_matches / tables_each / first + 1)), first


def _within(wanted: Sequence[int], most: int) -> Sequence[int]:
    """Cut down in proportion, if they come to more."""
    if (total := sum(wanted)) <= most:
        return wanted
    marks = [so_far * most // total for so_far in accumulate(wanted, initial=0)]
    return [after - before for before, after in pairwise(marks)]
