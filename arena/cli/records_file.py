"""The file behind `--out`."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from arena.errors import ArenaError
from arena.referee.records import Record, record_line


@contextlib.contextmanager
def records_file(path: Path | None) -> Iterator[Callable[[Record], None] | None]:
    """Yields the function that writes a record, or None with no path.

    The path is tried at once. A new file grows record by record, and keeps them if the block fails.
    A file that holds something is replaced only when the block has ended well.
    """
    if path is None:
        yield None
        return
    if str(path) == "-":
        raise ArenaError("--out needs a file's name: standard output is for the results")

    @contextlib.contextmanager
    def explained() -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ArenaError(f"{path}: cannot write here: {error.strerror}") from None

    with explained():
        is_new = not os.path.lexists(path)
        file = path.open("ab")
        # Through /dev/stdout, the file is the shell's and not ours to replace.
        is_stream = path.parent in (Path("/dev"), Path("/dev/fd"))
        replaces = path.is_file() and file.tell() > 0 and not is_stream
        old = path.resolve()
        draft = old.with_name(f".{old.name[:100]}.{os.getpid()}.part") if replaces else None
        if draft is not None:
            file.close()
            file = draft.open("wb")

    def write(record: Record) -> None:
        with explained():
            file.write(record_line(record))
            file.flush()

    try:
        yield write
        with explained():
            file.close()
            if draft is not None:
                shutil.copymode(old, draft)
                draft.replace(old)
    finally:
        with contextlib.suppress(OSError):
            file.close()
        with contextlib.suppress(OSError):
            if draft is not None:
                draft.unlink()
            elif is_new and path.stat().st_size == 0:
                path.unlink()
