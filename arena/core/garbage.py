"""When the interpreter looks for cyclic garbage. Every table stands still while it does.

A move leaves none, and a page or a connection very little, so to look often would waste a tenth
of a busy server's time. It looks only once the heap has grown by more than its people explain.
"""

import gc

_OBJECTS = 100_000
_OBJECTS_FOR_EACH = 800


def allow_growth(attended: int = 0) -> None:
    """`attended` counts people's connections and matches."""
    gc.set_threshold(_OBJECTS + _OBJECTS_FOR_EACH * attended, 0, 0)
