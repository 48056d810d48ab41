"""What comes next in a stage, and how a league stands. The same state always gives the same."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from arena.competition.stages import groups, knockout, sureness, swiss
from arena.competition.stages.cut import Cut
from arena.competition.stages.sizes import best_of
from arena.competition.stages.state import (
    Draw,
    Over,
    Pairing,
    Placing,
    Seed,
    StageState,
    Table,
    Wait,
)


def next_step(state: StageState) -> Draw | Wait | Over:
    is_open = any(result.is_open for result in state.results)
    if state.stage.is_knockout:
        pairings = knockout.next_round(state)
    elif is_open:
        pairings = []
    elif state.stage.format == "swiss":
        pairings = swiss.next_round(state)
    else:
        pairings = sureness.extra_round(state) if state.results else groups.all_rounds(state)
    if pairings:
        return Draw(tuple(pairings))
    if is_open:
        return Wait()

    names = {seed.id: seed.name for seed in state.field}
    if state.stage.is_knockout:
        tiers = knockout.places(state)
        goes_on = [Seed(entrant, names[entrant]) for entrant in tiers[0]]
    else:
        cut = Cut(state, settle=True)
        if cut.play_offs:
            return Draw(_play_offs(state, cut))
        tiers = _places(state, cut)
        goes_on = [Seed(entrant, names[entrant], cut.group_of[entrant]) for entrant in cut.goes_on]
    return Over(tuple(_placings(state, tiers, 0)), () if state.is_last else tuple(goes_on))


def tables(state: StageState) -> list[Table]:
    """One for each group, one for a Swiss stage, and none for a knock-out."""
    plain = [] if state.stage.is_knockout else Cut(state, settle=state.is_over).tables()
    return [replace(table, edges=sureness.edges(state, table.rows)) for table in plain]


def best_of_the_rest(state: StageState) -> Table | None:
    """The best thirds, or whichever place only some groups send on."""
    return None if state.stage.is_knockout else Cut(state, settle=state.is_over).contest()


def final_ranking(states: Sequence[StageState]) -> list[Placing]:
    """All entrants, from the stages begun so far: by the last that each reached, and its place."""
    ranking: list[Placing] = []
    for state in reversed(states):
        if state.stage.is_knockout:
            tiers = knockout.places(state)
        else:
            tiers = _places(state, Cut(state, settle=state.is_over))
        placed = {placing.id for placing in ranking}
        rest = [[entrant for entrant in tier if entrant not in placed] for tier in tiers]
        ranking += _placings(state, rest, len(ranking))
    if states and _has_no_champion(states[-1]):
        return [replace(placing, rank=placing.rank + 1) for placing in ranking]
    return ranking


def _has_no_champion(last: StageState) -> bool:
    """Everybody has withdrawn, and nobody had won a final, so first place stays empty."""
    if last.staying or last.draw_seed is None:
        return False
    return not (last.stage.is_knockout and knockout.places(last)[0])


def _places(state: StageState, cut: Cut) -> list[list[str]]:
    """Those who go on, and then the rest, each by rank in the group and merit across groups."""
    # A league that finished with no draw keeps its table, whoever tops it.
    goes_on = set(cut.goes_on if state.draw_seed else ())
    keys = {
        row.id: (row.id not in goes_on, row.rank, cut.merit(row.id))
        for table in cut.tables()
        for row in table.rows
    }
    order = sorted(keys, key=keys.__getitem__)
    annulled = [seed.id for seed in state.field if seed.id not in keys]
    return [*(list(level) for _, level in groupby(order, keys.__getitem__)), annulled]


def _placings(state: StageState, tiers: Sequence[Sequence[str]], above: int) -> list[Placing]:
    seeds = {seed.id: seed for seed in state.field}
    placings: list[Placing] = []
    for tier in tiers:
        rank = above + len(placings) + 1
        placings += [
            Placing(rank, each, seeds[each].name, state.number, seeds[each].status != "entered")
            for each in tier
        ]
    return placings


def _play_offs(state: StageState, cut: Cut) -> tuple[Pairing, ...]:
    number = max((result.pairing.round for result in state.results), default=0) + 1
    matches = best_of(state.terms, state.number)
    return tuple(
        Pairing(
            number,
            slot,
            (one, other),
            matches,
            matches // 2 + 1,
            group=cut.group_of[one] if cut.group_of[one] == cut.group_of[other] else None,
            bracket="play-off",
        )
        for slot, (one, other) in enumerate(cut.play_offs, 1)
    )
