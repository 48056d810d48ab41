"""Users' text: a file in UTF-8, UTF-16 or Windows-1252, or a stream in UTF-8."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from arena.errors import ArenaError, Phrase

MAX_FILE_BYTES = 16 * 1024 * 1024
"""Of a file that is read whole, and of one line of a stream."""

# Left free to choose among all encodings, the library reads Muñoz as Muńoz.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """The text of a file of up to `limit` bytes, as `decode_text` gives it."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise ArenaError(f"is over the limit of {limit // 1024:,} KiB")
        return decode_text(data)
    except ArenaError as error:
        raise ArenaError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise ArenaError(f"{path}: no such file") from None
    except IsADirectoryError:
        raise ArenaError(f"{path}: is a folder, not a file") from None
    except OSError as error:
        raise ArenaError(f"{path}: cannot be read ({error.strerror})") from None


def decode_text(data: bytes | str) -> str:
    """Text whose lines end in a line feed. What was pasted is text already."""
    if isinstance(data, bytes):
        # With a threshold, the library turns down lists of names for not looking like prose.
        found = from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        ).best()
        data = "\0" if found is None else str(found)
    if "\0" in data:
        raise ArenaError(Phrase("this is not a text file: save it as UTF-8"))
    return re.sub(r"\r\n?", "\n", data).removeprefix("\ufeff")


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """Every line of a stream, blank ones too, without its end and as soon as it has arrived."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_FILE_BYTES + 1), b""), 1):
        if len(line) > MAX_FILE_BYTES:
            raise ArenaError(f"line {number} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        yield line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
