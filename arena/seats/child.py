"""The program that `BotProcess` runs: `python -m arena.seats.child FILE-OR-PLUGIN`.

It reads a secret from standard input, and prints its port or why it could not start.
"""

import os
import signal
import sys
import threading
from typing import BinaryIO

from arena.errors import ArenaError
from arena.sdk import serve
from arena.sdk.loading import load_bot


def _die_with(parent: BinaryIO) -> None:
    """With any workers that the bot starts. The pipe closes however the parent ends."""
    if sys.platform == "linux":
        import fcntl

        # The kernel then ends our process group with SIGIO, even while the bot loops inside C code
        # and the thread below cannot run.
        fcntl.fcntl(parent, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent, fcntl.F_SETFL, fcntl.fcntl(parent, fcntl.F_GETFL) | os.O_ASYNC)

    def watch() -> None:
        try:
            parent.read()
            if sys.platform != "win32":
                os.killpg(os.getpid(), signal.SIGKILL)
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def main(name_or_path: str) -> None:
    # The bot must not get at our two pipes: what it prints goes to standard error.
    parent = os.fdopen(os.dup(0), "rb")
    report = os.fdopen(os.dup(1), "w", 1, encoding="utf-8", errors="replace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    secret = parent.readline().decode().strip()
    _die_with(parent)
    try:
        bot = load_bot(name_or_path)
        serve(bot, 0, secret=secret, on_ready=lambda port: print(port, file=report))
    except ArenaError as error:
        print(error, file=report)
    # A thread that is stuck in the bot's code would hold up an ordinary exit.
    os._exit(1)


if __name__ == "__main__":
    main(sys.argv.pop())
