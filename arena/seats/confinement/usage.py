"""What a bot's processes use between them, which the kernel limits only one by one."""

import contextlib
import mmap
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import psutil

_PARENT, _RESIDENT_PAGES = 1, 21

Family = dict[int, int]
"""By process, the bytes that it has in memory."""
Times = dict[str, tuple[int, int]]
"""By thread, the nanoseconds for which it has run, and has waited for a core."""


def families(pids: Iterable[int]) -> dict[int, Family]:
    """Each process with all its descendants. Empty where the system does not tell."""
    children: dict[int, list[int]] = defaultdict(list)
    resident: dict[int, int] = {}
    # This is done every second, and psutil would read each process's file three times.
    for pid in psutil.pids():
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", 0) as file:  # noqa: PTH123
            facts = file.read(4096).rpartition(b")")[2].split()
            resident[pid] = int(facts[_RESIDENT_PAGES]) * mmap.PAGESIZE
            children[int(facts[_PARENT])].append(pid)
    found = {pid: [pid] if pid in resident else [] for pid in pids}
    for family in found.values():
        for member in family:
            family.extend(children.pop(member, ()))
    return {head: {pid: resident[pid] for pid in family} for head, family in found.items()}


def holds_over(family: Family, limit_bytes: int) -> bool:
    held = dict(family)
    if sum(held.values()) > limit_bytes:
        # Slower to find out, but it counts once the pages that they share.
        for pid in family:
            with contextlib.suppress(psutil.Error):
                held[pid] = getattr(psutil.Process(pid).memory_full_info(), "pss", held[pid])
    return sum(held.values()) > limit_bytes


def times_of(family: Family) -> Times:
    """Empty where the system does not tell."""
    times = {}
    for pid in family:
        with contextlib.suppress(OSError, ValueError):
            for thread in Path(f"/proc/{pid}/task").iterdir():
                running, waiting, _ = map(int, (thread / "schedstat").read_text().split())
                times[thread.name] = running, waiting
    return times


def seconds_kept_waiting(before: Times, after: Times) -> float:
    """By others: a thread that waits for the bot's own threads has no excuse."""
    spent = [
        (after[thread][0] - before[thread][0], after[thread][1] - before[thread][1])
        for thread in before.keys() & after.keys()
    ]
    ran = sum(running - before.get(thread, (0, 0))[0] for thread, (running, _) in after.items())
    return max([0, *(waiting - (ran - running) for running, waiting in spent)]) / 1e9
