"""The interpreter's settings, for a command that keeps hundreds of matches going."""

import gc
import sys


def tune_interpreter() -> None:
    """Call it once the command's modules are loaded."""
    # Every collection stops every match. What is loaded by now is never garbage, and little else
    # is cyclic, so collections can be rare and small.
    gc.freeze()
    gc.set_threshold(10_000, 5, 100)
    # A transaction gives up the interpreter at each statement, and with the default would wait
    # 5 ms to get it back from a busy event loop, while holding the store's write lock.
    sys.setswitchinterval(0.0005)
