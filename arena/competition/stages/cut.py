"""Who goes on from a round-robin or a Swiss stage, or is champion, and the last resort."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from msgspec.structs import replace

from arena.competition.stages.groups import groups_of
from arena.competition.stages.knockout import winner_of
from arena.competition.stages.lots import by_lot
from arena.competition.stages.state import Result, StageState, Table
from arena.competition.stages.totals import standings_of
from arena.competition.standings import Standing, at_rank

Tiers = list[list[str]]
"""Best first. Those in one tier are level, and in order of seed."""


class Cut:
    """Equal numbers go on from each group, and then the best of the next place.

    With `settle`, those level across the cut are parted by the last resort. While that waits for
    `play_offs`, and without `settle`, they are left out.
    """

    def __init__(self, state: StageState, *, settle: bool) -> None:
        self._state, self._settle = state, settle and state.draw_seed is not None
        self._seed_of = {entrant: seed for seed, entrant in enumerate(state.staying)}
        self._played_off: dict[frozenset[str], Result] = {}
        by_group = defaultdict(list)
        for result in state.results:
            if result.pairing.bracket != "play-off":
                by_group[result.pairing.group].append(result)
            elif result.done:
                self._played_off[frozenset(result.pairing.entrants)] = result
        self._tables = {
            group: standings_of(state, seeds, by_group[group])
            for group, seeds in groups_of(state).items()
        }
        self._rows = {row.id: row for rows in self._tables.values() for row in rows}
        self.group_of = {row.id: group for group, rows in self._tables.items() for row in rows}
        self.play_offs: list[tuple[str, str]] = []
        self._tiers = {group: self._tiers_of(rows) for group, rows in self._tables.items()}
        self._contest: Tiers = []
        self.goes_on = self._make(state.stage.advance or 1)
        """In order of seed for the next stage: by place in the group, and then by `merit`."""

    def merit(self, entrant: str) -> tuple[Fraction, ...]:
        """Across groups, less being better. It is per match, since groups may differ in size."""
        if len(self._tables) == 1:
            return ()
        row = self._rows[entrant]
        totals = (row.won, row.score_for - row.score_against, row.score_for)
        merit = tuple(Fraction(-total, row.played or 1) for total in totals)
        if self._state.terms.ranks_by(self._state.number) == "adjusted":
            return (Fraction(-round(row.adjusted or 0, 12)), *merit[1:])
        return merit

    def tables(self) -> list[Table]:
        goes_on = frozenset(self.goes_on)
        return [
            Table(group, self._reranked(rows, self._tiers[group]), goes_on & {r.id for r in rows})
            for group, rows in self._tables.items()
        ]

    def contest(self) -> Table | None:
        """Those in the next place of each group, if only some of them go on."""
        level = [entrant for tier in self._contest for entrant in tier]
        rows: list[Standing] = []
        for _, tied in groupby(level, self.merit):
            rank = len(rows) + 1
            rows += [
                replace(self._rows[e], rank=rank, tie_break=None, best_rank=None, worst_rank=None)
                for e in tied
            ]
        goes_on = frozenset(self.goes_on).intersection(level)
        return Table(None, self._reranked(rows, self._contest), goes_on) if rows else None

    def _tiers_of(self, rows: Sequence[Standing]) -> Tiers:
        staying = [row for row in rows if row.id in self._seed_of]
        return [
            sorted((row.id for row in level), key=self._seed_of.__getitem__)
            for _, level in groupby(staying, lambda row: row.rank)
        ]

    def _make(self, places: int) -> list[str]:
        groups = list(self._tiers.values())
        counts = [sum(map(len, tiers)) for tiers in groups]
        each = 0
        while each < max(counts) and sum(min(count, each + 1) for count in counts) <= places:
            each += 1
        through = [self._part(tiers, each) for tiers in groups]
        place_of = {entrant: place for ids in through for place, entrant in enumerate(ids)}
        order = sorted(place_of, key=lambda e: (place_of[e], self.merit(e), self._seed_of[e]))
        spare = places - sum(min(count, each) for count in counts)
        longer = [tiers for tiers, count in zip(groups, counts, strict=True) if count > each]
        if spare and longer and not self.play_offs:
            order += self._best_of_place(longer, each, spare)
        return order

    def _best_of_place(self, groups: Sequence[Tiers], place: int, spare: int) -> list[str]:
        def holder(tiers: Tiers) -> str:
            return [entrant for tier in tiers for entrant in tier][place]

        # A tie for this place in a group is parted only if its winner could go on.
        worst = sorted(self.merit(holder(tiers)) for tiers in groups)[spare - 1]
        unsure = set()
        for tiers in groups:
            if self.merit(holder(tiers)) <= worst and len(self._part(tiers, place + 1)) <= place:
                unsure.add(holder(tiers))
        holders = sorted(map(holder, groups), key=lambda e: (self.merit(e), self._seed_of[e]))
        self._contest = [list(level) for _, level in groupby(holders, self.merit)]
        if self.play_offs:
            return []
        return [entrant for entrant in self._part(self._contest, spare) if entrant not in unsure]

    def _part(self, tiers: Tiers, places: int) -> list[str]:
        """Those sure of the first `places`. A tier that lies across the cut is split in place."""
        above: list[str] = []
        for index, tier in enumerate(tiers):
            if len(above) + len(tier) <= places:
                above += tier
                continue
            if self._settle and len(above) < places:
                parts = self._last_resort(tier, places - len(above))
                tiers[index : index + 1] = [
                    sorted(part, key=self._seed_of.__getitem__) for part in parts
                ]
                above += tiers[index] if len(parts) > 1 else []
            break
        return above

    def _last_resort(self, level: list[str], places: int) -> Tiers:
        """In a play-off those with the worst lots meet, and losers drop out until enough have."""
        state = self._state
        left = by_lot(state.draw_seed or "", state.number, level)
        if state.terms.last_resort == "draw":
            return [left[:places], left[places:]]
        out: Tiers = []
        while len(left) > places:
            count = min(len(left) - places, len(left) // 2)
            pairs = list(zip(left[-2 * count : -count], reversed(left[-count:]), strict=True))
            if due := [pair for pair in pairs if frozenset(pair) not in self._played_off]:
                self.play_offs += due
                return [level]
            won = {winner_of(self._played_off[frozenset(p)], self._seed_of) for p in pairs}
            out.insert(0, [entrant for pair in pairs for entrant in pair if entrant not in won])
            left = [entrant for entrant in left if entrant not in out[0]]
        return [left, *out]

    def _reranked(self, rows: Sequence[Standing], tiers: Tiers) -> list[Standing]:
        """With the ranks that the last resort gave. Whoever has withdrawn took no part in it."""
        tier_of = {entrant: index for index, tier in enumerate(tiers) for entrant in tier}
        reranked: list[Standing] = []
        for _, same_rank in groupby(rows, lambda row: row.rank):
            level = list(same_rank)
            if len({tier_of[row.id] for row in level if row.id in tier_of}) < 2:
                reranked += level
                continue
            parted = sorted(level, key=lambda row: tier_of.get(row.id, len(tiers)))
            by = self._state.terms.last_resort
            for _, part in groupby(zip(parted, level, strict=True), lambda p: tier_of.get(p[0].id)):
                rank = len(reranked) + 1
                reranked += [
                    replace(at_rank(row, rank), tie_break=by, too_close=was_here.too_close)
                    for row, was_here in part
                ]
        return reranked
