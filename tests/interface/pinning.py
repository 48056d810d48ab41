"""Adds what is new to the pinned interface, and never takes anything away: `make pin`."""

import sys
from pathlib import Path

from tests.interface.facts import REQUIRES, command_facts, http_facts, python_facts

FOLDER = Path(__file__).parent
SURFACES = {"python": python_facts, "commands": command_facts, "http": http_facts}


def pinned(surface):
    path = FOLDER / f"{surface}.txt"
    return set(path.read_text(encoding="utf-8").splitlines())


def breaks(promised, facts):
    """What a program that was written against `promised` could trip over."""
    subjects = {line.partition(": ")[0] for line in promised}
    gone = [f"gone: {line}" for line in promised - facts if REQUIRES not in line]
    demands = [line for line in facts - promised if REQUIRES in line]
    return sorted(gone + [f"new: {d}" for d in demands if d.partition(REQUIRES)[0] in subjects])


def pin():
    now = {surface: set(facts()) for surface, facts in SURFACES.items()}
    if broken := [line for surface in now for line in breaks(pinned(surface), now[surface])]:
        sys.exit("\n".join(["Nothing was pinned, as these break the interface:", *broken]))
    for surface, facts in now.items():
        print(f"{surface}: {len(facts - pinned(surface))} new lines")
        text = "".join(f"{line}\n" for line in sorted(facts))
        (FOLDER / f"{surface}.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    pin()
