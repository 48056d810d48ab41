"""`arena referee`, `arena verify`, `arena luck` and `arena variants`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from arena.errors import ArenaError
from arena.games import VARIANTS
from arena.referee import positions
from arena.referee import verify as verifying
from arena.referee.luck import record_luck
from arena.referee.records import Record
from arena.textfiles import MAX_FILE_BYTES, read_lines, read_text


def documents_in(file: str) -> Iterator[tuple[int, str]]:
    """The JSON texts of a file, or of standard input for `-`, with their line numbers.

    A pipe, or a file too large to hold, is read as a stream.
    """
    if file == "-":
        if sys.stdin is None:
            raise ArenaError("standard input is closed: name a file")
        yield from positions.documents(read_lines(sys.stdin.buffer))
        return
    path = Path(file)
    try:
        if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            yield from positions.documents(read_text(path).split("\n"))
            return
        stream = path.open("rb")
    except OSError as error:
        raise ArenaError(f"{file}: cannot read it: {error.strerror}") from None
    with stream:
        yield from positions.documents(read_lines(stream))


@click.command()
@click.argument("file", default="-")
def referee(file: str) -> int:
    """Judge positions, and print one verdict a line.

    FILE holds one position a line (JSON Lines); without it, standard input is read.
    The exit status is 1 if any line was bad.
    """
    status = 0
    for number, text in documents_in(file):
        verdict: object
        try:
            verdict = positions.judge(positions.parse(text, positions.Position))
        except ArenaError as error:
            status = 1
            refusal: dict[str, object] = {"error": f"line {number}: {error}"}
            if isinstance(error, positions.IllegalPlay):
                refusal.update(hand=error.hand, action=error.action)
            verdict = refusal
        click.echo(msgspec.json.encode(verdict))
    return status


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
def verify(files: tuple[str, ...]) -> int:
    """Check records: their play, results and luck, and their deals against their seeds.

    Each FILE holds one record a line; - is standard input. The exit status is 1 if any is wrong.
    """
    checked = wrong = 0
    for file in files:
        before = checked
        for number, text in documents_in(file):
            checked += 1
            try:
                verifying.verify(positions.parse(text, Record))
            except ArenaError as error:
                wrong += 1
                click.echo(f"{file}, line {number}: {error}", err=True)
        if checked == before:
            raise ArenaError(f"{file}: there is no record in it")
    click.echo(f"{checked - wrong} of {checked} record{'s' * (checked != 1)} verified.")
    return 1 if wrong else 0


class _NamedPosition(positions.Position, kw_only=True):
    """All that luck needs of a record."""

    id: str | None = None


@click.command()
@click.argument("file", default="-")
def luck(file: str) -> int:
    """Print each record's id and deal_luck: what the cards did to each side's chance of winning.

    FILE holds one record a line; without it, standard input is read. Luck is worked out afresh
    from the cards. The exit status is 1 if any line was bad.
    """
    status = number = 0
    for number, text in documents_in(file):
        line: dict[str, object]
        try:
            record = positions.parse(text, _NamedPosition, "record")
            line = {"id": record.id, "deal_luck": record_luck(record)}
        except ArenaError as error:
            status, line = 1, {"error": f"line {number}: {error}"}
        click.echo(msgspec.json.encode(line))
    if not number:
        raise ArenaError(f"{file}: there is no record in it")
    return status


@click.command()
def variants() -> None:
    """List the variants, one name a line."""
    click.echo("\n".join(VARIANTS))
