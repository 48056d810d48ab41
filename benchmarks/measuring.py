"""How every benchmark measures and reports.

print(hardware())
rates = interleaved({"arena": play_league, "bare": call_bare})
met = report("against bare calls", median_ratio(rates["arena"], rates["bare"]), "×", at_least=4)
"""

import os
import platform
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import ceil
from pathlib import Path
from statistics import median
from typing import TypeVar

import psutil

RUNS = 5

Name = TypeVar("Name")
Figure = TypeVar("Figure")


def interleaved(
    measures: Mapping[Name, Callable[[], Figure]], runs: int = RUNS
) -> dict[Name, list[Figure]]:
    """Each measure's figure in each run. They take turns, so a slow spell falls on all alike."""
    figures: dict[Name, list[Figure]] = {name: [] for name in measures}
    for _ in range(runs):
        for name, measure in measures.items():
            figures[name].append(measure())
    return figures


def median_ratio(figures: Sequence[float], against: Sequence[float]) -> float:
    """The median of the ratios within each run."""
    return median(figure / other for figure, other in zip(figures, against, strict=True))


def percentile(samples: Iterable[float], percent: float) -> float:
    """The least sample that `percent` of them do not exceed."""
    ordered = sorted(samples)
    return ordered[ceil(len(ordered) * percent / 100) - 1]


def spread(figures: Sequence[float]) -> str:
    """The median and the range, as in `3,010 (2,950 to 3,100)`."""
    return f"{_shown(median(figures))} ({_shown(min(figures))} to {_shown(max(figures))})"


def report(
    what: str,
    figure: float,
    unit: str = "",
    *,
    at_least: float | None = None,
    at_most: float | None = None,
) -> bool:
    """Print a figure beside its target, if it has one, and return whether that is met."""
    unit = unit if unit in ("", "×", "%") else f" {unit}"
    met = (at_least is None or figure >= at_least) and (at_most is None or figure <= at_most)
    bounds = [
        f"{word} {bound:,g}{unit}"
        for word, bound in (("at least", at_least), ("at most", at_most))
        if bound is not None
    ]
    verdict = f"  ({' and '.join(bounds)}: {'met' if met else 'MISSED'})" if bounds else ""
    print(f"{what}: {_shown(figure)}{unit}{verdict}", flush=True)
    return met


def hardware() -> str:
    """The machine, and how busy it already is: figures from a busy one are not worth keeping."""
    return (
        f"{_processor()}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB; "
        f"{platform.system()} {platform.release()}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}; load {psutil.getloadavg()[0]:.1f}"
    )


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    for line in listing.read_text().splitlines() if listing.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _shown(figure: float) -> str:
    decimals = 0 if abs(figure) >= 100 else 1 if abs(figure) >= 10 else 2
    return f"{figure:,.{decimals}f}"
