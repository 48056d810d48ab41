"""What a bot's processes use between them, which the kernel limits only one by one."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import psutil

Family = list[psutil.Process]
Times = dict[str, tuple[int, int]]
"""By thread, the nanoseconds for which it has run, and has waited for a core."""


def families(pids: Iterable[int]) -> dict[int, Family]:
    """Each process with all its descendants, from one look at the machine."""
    children: dict[int, Family] = defaultdict(list)
    everybody: dict[int, psutil.Process] = {}
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error):
            everybody[pid] = process = psutil.Process(pid)
            children[process.ppid()].append(process)
    found = {pid: [everybody[pid]] if pid in everybody else [] for pid in pids}
    for family in found.values():
        for member in family:
            family.extend(children.pop(member.pid, ()))
    return found


def holds_over(family: Family, limit_bytes: int) -> bool:
    resident = {}
    for process in family:
        with contextlib.suppress(psutil.Error):
            resident[process] = process.memory_info().rss
    if sum(resident.values()) > limit_bytes:
        # Slower to find out, but it counts once the pages that they share.
        for process in resident:
            with contextlib.suppress(psutil.Error):
                resident[process] = getattr(process.memory_full_info(), "pss", resident[process])
    return sum(resident.values()) > limit_bytes


def times_of(family: Family) -> Times:
    """Empty where the system does not tell."""
    times = {}
    for process in family:
        with contextlib.suppress(OSError, ValueError):
            for thread in Path(f"/proc/{process.pid}/task").iterdir():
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
