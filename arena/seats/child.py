"""The program that `BotProcess` runs: `python -m arena.seats.child FILE-OR-PLUGIN`.

It reads a secret from standard input, and prints its port or why it could not start.
"""

import os
import sys
import threading
from typing import BinaryIO

from arena.errors import ArenaError
from arena.sdk import serve
from arena.sdk.loading import load_bot


def _die_with(parent: BinaryIO) -> None:
    # The pipe closes however the parent ends, even by `kill -9`.
    parent.read()
    os._exit(0)


def main(name_or_path: str) -> None:
    # The bot must not get at our two pipes: what it prints goes to standard error.
    parent, report = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", 1, encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    secret = parent.readline().decode().strip()
    threading.Thread(target=_die_with, args=[parent], daemon=True).start()
    try:
        bot = load_bot(name_or_path)
        serve(bot, 0, secret=secret, on_ready=lambda port: print(port, file=report))
    except ArenaError as error:
        print(error, file=report)
    # A thread that is stuck in the bot's code would hold up an ordinary exit.
    os._exit(1)


if __name__ == "__main__":
    main(sys.argv.pop())
