"""Telling apart people who are shown together under one name, as two guests can be."""

import re
from collections import Counter
from collections.abc import Mapping
from zlib import crc32

from arena.competition.names import name_key

_NUMBERS = range(100, 1000)
_NUMBERED = re.compile(r"( ?#\d+)+$")


def told_apart(names: Mapping[str, str]) -> dict[str, str]:
    """By player id. Namesakes become `Diego #412`, with a number that follows from the id."""
    # Without its number, so that nobody passes for a namesake by typing one.
    stems = {id: _NUMBERED.sub("", name_key(name)) for id, name in names.items()}
    bearers, taken, labels = Counter(stems.values()), set(), dict(names)
    for id in sorted(id for id, stem in stems.items() if bearers[stem] > 1):
        number = own_number(id)
        while (stems[id], number) in taken:
            number += 1
        taken.add((stems[id], number))
        labels[id] = f"{names[id]} #{number}"
    return labels


def own_number(player_id: str) -> int:
    return _NUMBERS[crc32(player_id.encode()) % len(_NUMBERS)]
