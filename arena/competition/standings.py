"""A league's table, from its running totals."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, get_args

from msgspec import Struct

from arena.competition.intervals import clearly_ahead, wilson_interval

TieBreak = Literal["buchholz", "head-to-head", "sonneborn-berger", "score-difference"]
TIE_BREAKS: tuple[TieBreak, ...] = get_args(TieBreak)
# Matches won, then the value of each tie-break. More is better.
_Merit = tuple[int, int, int, int]
_DECIDED_BY: tuple[TieBreak | None, ...] = (
    None,
    "head-to-head",
    "sonneborn-berger",
    "score-difference",
)


class Tally(Struct, frozen=True):
    """An entrant's totals over its finished matches."""

    id: str
    name: str
    played: int = 0
    won: int = 0
    score_for: int = 0
    score_against: int = 0
    faults: int = 0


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
    tie_break: TieBreak | None
    """The last tie-break needed to part this rank from the ranks above and below it."""
    too_close: bool
    """Luck could explain this row's lead over the next: see `intervals.clearly_ahead`."""


def rank(tallies: Iterable[Tally], meetings: Iterable[Meeting]) -> list[Standing]:
    """The table, best first: by matches won, head-to-head, Sonneborn-Berger and score difference.

    Head-to-head is wins less losses among all who are level on matches won, applied once.
    Sonneborn-Berger adds up, for each win over a rival, the matches which that rival has won.
    Entrants who are still level share a rank and are listed by name. Meetings with an entrant
    that has no tally are ignored.
    """
    by_id = {tally.id: tally for tally in tallies}
    met = {(m.entrant, m.rival): m for m in meetings if m.entrant in by_id and m.rival in by_id}
    merits = _merits(by_id, met.values())
    rows = sorted(by_id.values(), key=lambda tally: (tally.name.casefold(), tally.name, tally.id))
    rows.sort(key=lambda tally: merits[tally.id], reverse=True)
    ordered_merits = [merits[tally.id] for tally in rows]
    tie_breaks = _tie_breaks(ordered_merits)

    standings = []
    for place, tally in enumerate(rows, start=1):
        merit = merits[tally.id]
        _, _, sonneborn_berger, _ = merit
        low, high = wilson_interval(tally.won, tally.played)
        standings.append(
            Standing(
                rank=ordered_merits.index(merit) + 1,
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
                sonneborn_berger=sonneborn_berger,
                faults=tally.faults,
                tie_break=tie_breaks[merit],
                too_close=place < len(rows) and _too_close(tally, rows[place], met),
            )
        )
    return standings


def _merits(tallies: dict[str, Tally], meetings: Iterable[Meeting]) -> dict[str, _Merit]:
    head_to_head: Counter[str] = Counter()
    sonneborn_berger: Counter[str] = Counter()
    for meeting in meetings:
        rival_won = tallies[meeting.rival].won
        sonneborn_berger[meeting.entrant] += meeting.won * rival_won
        if tallies[meeting.entrant].won == rival_won:
            # Losses count too, or those who have met more often would gain by it.
            head_to_head[meeting.entrant] += meeting.won - meeting.lost
    return {
        t.id: (t.won, head_to_head[t.id], sonneborn_berger[t.id], t.score_for - t.score_against)
        for t in tallies.values()
    }


def _tie_breaks(ordered_merits: list[_Merit]) -> dict[_Merit, TieBreak | None]:
    depths = dict.fromkeys(ordered_merits, 0)
    for above, below in pairwise(list(depths)):
        depth = next(i for i in range(len(above)) if above[i] != below[i])
        depths[above] = max(depths[above], depth)
        depths[below] = depth
    return {merit: _DECIDED_BY[depth] for merit, depth in depths.items()}


def _too_close(above: Tally, below: Tally, met: dict[tuple[str, str], Meeting]) -> bool:
    meeting = met.get((above.id, below.id))
    together = meeting.played if meeting else 0
    return not clearly_ahead(above.won, above.played, below.won, below.played, together=together)
