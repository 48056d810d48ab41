"""The first sheet of an .xlsx or .ods file, as the text that pasting its cells would give.

The library fills in a sheet's whole rectangle, so one far-off cell in a tiny file can ask for
all memory. It therefore runs in a process of its own: this module, as a program.
"""

import csv
import io
import subprocess
import sys
import zipfile

from arena.competition.roster_rows import MAX_BYTES
from arena.errors import ArenaError, Phrase

MAX_WORKBOOK_BYTES = 2 * 1024 * 1024
MAX_UNPACKED_BYTES = 16 * 1024 * 1024

_MAX_MEMORY_BYTES = 512 * 1024 * 1024
_MAX_SECONDS = 10
_OVER_UNPACKED_LIMIT = 3


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def first_sheet(data: bytes) -> str:
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=_MAX_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        if getattr(error, "returncode", None) == _OVER_UNPACKED_LIMIT:
            limit = MAX_UNPACKED_BYTES >> 20
            cause = Phrase("a workbook has up to %(limit)s MiB when unpacked", limit=limit)
        else:
            cause = Phrase(
                "this is not an .xlsx or .ods workbook, or it is damaged, locked or too large: "
                "copy and paste its cells"
            )
        raise ArenaError(cause) from None
    return done.stdout.decode()


def _main() -> None:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    file = io.BytesIO(sys.stdin.buffer.read())
    if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
        sys.exit(_OVER_UNPACKED_LIMIT)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    shown = (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible)
    sheets = (book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in shown)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in next(filter(None, sheets), []):
        cells = [_text(cell) for cell in row]
        # With a tab on every line, a comma in a lone column is not taken for a delimiter.
        writer.writerow([*cells, ""] if len(cells) == 1 else cells)
        if text.tell() > MAX_BYTES:
            break
    # What is cut short is still over a roster's limit, and is refused as such.
    sys.stdout.buffer.write(text.getvalue()[: MAX_BYTES + 1].encode())


def _text(cell: object) -> str:
    """On one line, so that lines are numbered as the sheet's rows are."""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    return " ".join((f"{cell:.0f}" if is_whole else str(cell)).split())


if __name__ == "__main__":
    _main()
