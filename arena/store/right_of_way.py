"""Who writes first, when a league of bots shares the embedded store with people.

SQLite keeps no queue: a writer that finds the store busy sleeps and tries again, so it can lose
again and again to a league that writes flat out. A file's time says when somebody last asked to go
first. It is only a courtesy, so it expires by itself and its failures are ignored.
"""

import contextlib
import os
import time
from pathlib import Path

_CLAIM_SECONDS = 0.1
_LOOK_SECONDS = 0.001


class RightOfWay:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.gives_way = False

    def approach(self) -> None:
        """Before a write begins."""
        with contextlib.suppress(OSError):
            if not self.gives_way:
                self._path.touch(mode=0o600)
                return
            until = time.monotonic() + _CLAIM_SECONDS
            while self._is_claimed() and time.monotonic() < until:
                time.sleep(_LOOK_SECONDS)

    def leave(self) -> None:
        if not self.gives_way:
            with contextlib.suppress(OSError):
                os.utime(self._path, (0, 0))

    def _is_claimed(self) -> bool:
        return abs(time.time() - self._path.stat().st_mtime) < _CLAIM_SECONDS
