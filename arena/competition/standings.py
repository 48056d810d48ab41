"""A league's table, from its running totals."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import sqrt
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from arena.competition.intervals import Sample, wilson_interval

TieBreak = Literal["buchholz", "head-to-head", "sonneborn-berger", "score-difference"]
TIE_BREAKS: tuple[TieBreak, ...] = get_args(TieBreak)
LastResort = Literal["draw", "play-off"]
RankBy = Literal["wins", "adjusted"]
# What it is ranked by, then the value of each tie-break. More is better.
_Merit = tuple[float, ...]


class Tally(Struct, frozen=True):
    """An entrant's totals over its finished matches."""

    id: str
    name: str
    played: int = 0
    won: int = 0
    score_for: int = 0
    score_against: int = 0
    faults: int = 0
    fixtures_won: float | None = None
    """Only in Swiss, with its `byes` among them."""
    byes: int = 0
    adjusted: Sample | None = None
    """Its results less their luck. None if no luck is known."""
    extra_played: int = 0

    @property
    def sample(self) -> Sample:
        return self.adjusted or Sample(self.played, self.won, self.won)


class Meeting(Struct, frozen=True):
    """An entrant's matches with one rival, by id: it `won` those in which it placed ahead."""

    entrant: str
    rival: str
    played: int = 0
    won: int = 0
    lost: int = 0


class Standing(Struct, frozen=True):
    """One row of the table."""

    rank: int
    id: str
    name: str
    played: int
    won: int
    lost: int
    """Matches played and not won."""
    win_rate: float | None
    win_rate_low: float
    win_rate_high: float
    score_for: int
    score_against: int
    sonneborn_berger: int
    faults: int
    tie_break: TieBreak | LastResort | None
    """The last tie-break needed to part this rank from the ranks above and below it."""
    too_close: bool
    """Luck could explain this row's lead over the next, going by `adjusted`."""
    fixtures_won: float | None
    """Only in Swiss, as `buchholz` is. A bye counts as one, and a level fixture as a half.
    Where luck is taken out, a fixture counts as the adjusted rate in it."""
    buchholz: float | None
    byes: int
    adjusted: float | None
    """The win rate less the luck of the cards. None with no matches, or while luck is withheld."""
    adjusted_low: float | None
    adjusted_high: float | None
    best_rank: int | None
    """With `worst_rank`, the ranks that are plausible for it. None outside a table."""
    worst_rank: int | None
    extra_played: int
    """Matches played to be sure of a place. They count in `adjusted` and `faults` alone."""


def rank(
    tallies: Iterable[Tally],
    meetings: Iterable[Meeting],
    order: Sequence[TieBreak] = TIE_BREAKS,
    by: RankBy = "wins",
) -> list[Standing]:
    """The table, best first: `by` wins or adjusted rate, or in Swiss by points, then by `order`.

    Buchholz, which only Swiss has, adds up the fixtures won by the rivals met.
    Head-to-head is wins less losses among all who are level so far, applied once.
    Sonneborn-Berger adds up, for each win over a rival, the matches which that rival has won.
    Entrants who are still level share a rank and are listed by name. Meetings with an entrant
    that has no tally are ignored.
    """
    # Here, so that reading a league's terms does not pay for loading numpy.
    from arena.competition.leads import clear_leads

    by_id = {tally.id: tally for tally in tallies}
    met = {(m.entrant, m.rival): m for m in meetings if m.entrant in by_id and m.rival in by_id}
    buchholz = dict.fromkeys(by_id, 0.0)
    sonneborn_berger = dict.fromkeys(by_id, 0)
    for meeting in met.values():
        buchholz[meeting.entrant] += by_id[meeting.rival].fixtures_won or 0
        sonneborn_berger[meeting.entrant] += meeting.won * by_id[meeting.rival].won
    values: dict[TieBreak, Mapping[str, float]] = {
        "buchholz": buchholz,
        "sonneborn-berger": sonneborn_berger,
        "score-difference": {t.id: t.score_for - t.score_against for t in by_id.values()},
    }
    merits: dict[str, _Merit] = {t.id: (_first_merit(t, by),) for t in by_id.values()}
    for tie_break in order:
        value = values[tie_break] if tie_break in values else _head_to_head(merits, met.values())
        merits = {entrant: (*merit, value[entrant]) for entrant, merit in merits.items()}
    rows = sorted(by_id.values(), key=lambda tally: (tally.name.casefold(), tally.name, tally.id))
    rows.sort(key=lambda tally: merits[tally.id], reverse=True)
    ranks: dict[_Merit, int] = {}
    for place, tally in enumerate(rows, start=1):
        ranks.setdefault(merits[tally.id], place)
    tie_breaks = _tie_breaks(list(ranks), order)
    leads = clear_leads([tally.sample for tally in rows], shared_play(rows, met.values()))
    above, below = leads.sum(axis=0).tolist(), leads.sum(axis=1).tolist()

    standings = []
    for place, tally in enumerate(rows, start=1):
        merit = merits[tally.id]
        low, high = wilson_interval(tally.won, tally.played)
        adjusted_low, adjusted_high = tally.sample.interval()
        standings.append(
            Standing(
                rank=ranks[merit],
                id=tally.id,
                name=tally.name,
                played=tally.played,
                won=tally.won,
                lost=tally.played - tally.won,
                win_rate=tally.won / tally.played if tally.played else None,
                win_rate_low=low,
                win_rate_high=high,
                score_for=tally.score_for,
                score_against=tally.score_against,
                sonneborn_berger=sonneborn_berger[tally.id],
                faults=tally.faults,
                tie_break=tie_breaks[merit],
                too_close=place < len(rows) and not leads[place - 1, place],
                fixtures_won=tally.fixtures_won,
                buchholz=None if tally.fixtures_won is None else buchholz[tally.id],
                byes=tally.byes,
                adjusted=tally.sample.mean,
                adjusted_low=adjusted_low,
                adjusted_high=adjusted_high,
                best_rank=min(1 + above[place - 1], ranks[merit]),
                worst_rank=max(len(rows) - below[place - 1], place),
                extra_played=tally.extra_played,
            )
        )
    return standings


def at_rank(row: Standing, rank: int) -> Standing:
    """The rank that a row is given is always plausible for it."""
    if row.best_rank is None or row.worst_rank is None:
        return replace(row, rank=rank)
    best, worst = min(row.best_rank, rank), max(row.worst_rank, rank)
    return replace(row, rank=rank, best_rank=best, worst_rank=worst)


def shared_play(rows: Sequence[Tally], meetings: Iterable[Meeting]) -> dict[tuple[int, int], float]:
    """By two indices of `rows`, the part of their matches that they played together."""
    index = {tally.id: number for number, tally in enumerate(rows) if tally.played}
    return {
        (one, other): meeting.played / sqrt(rows[one].played * rows[other].played)
        for meeting in meetings
        if (one := index.get(meeting.entrant)) is not None
        and (other := index.get(meeting.rival)) is not None
    }


def _first_merit(tally: Tally, by: RankBy) -> float:
    if tally.fixtures_won is not None:
        return tally.fixtures_won
    if by == "wins":
        return tally.won
    # Rounded, so that the order of a sum parts nobody.
    return float("-inf") if (mean := tally.sample.mean) is None else round(mean, 12)


def _head_to_head(merits: Mapping[str, _Merit], meetings: Iterable[Meeting]) -> Counter[str]:
    balance: Counter[str] = Counter()
    for meeting in meetings:
        if merits[meeting.entrant] == merits[meeting.rival]:
            # Losses count too, or those who have met more often would gain by it.
            balance[meeting.entrant] += meeting.won - meeting.lost
    return balance


def _tie_breaks(
    ordered_merits: list[_Merit], order: Sequence[TieBreak]
) -> dict[_Merit, TieBreak | None]:
    depths = dict.fromkeys(ordered_merits, 0)
    for above, below in pairwise(list(depths)):
        depth = next(i for i in range(len(above)) if above[i] != below[i])
        depths[above] = max(depths[above], depth)
        depths[below] = depth
    return {merit: order[depth - 1] if depth else None for merit, depth in depths.items()}
