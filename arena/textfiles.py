"""Reads users' text however it was saved: UTF-8, UTF-16 or Windows-1252, with any line ends."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from arena.errors import ArenaError

_CHUNK_BYTES = 65_536
_SAMPLE_BYTES = 4_096
_LINE_END = re.compile(rb"\r\n|\r|\n")
# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def read_text(path: Path) -> str:
    """The text of a file, as `decode_text` gives it."""
    try:
        return decode_text(path.read_bytes())
    except FileNotFoundError:
        raise ArenaError(f"{path}: no such file") from None
    except IsADirectoryError:
        raise ArenaError(f"{path}: is a folder, not a file") from None
    except OSError as error:
        raise ArenaError(f"{path}: cannot be read ({error.strerror})") from None


def decode_text(data: bytes) -> str:
    """Text with no byte-order marks, whose lines end in a line feed."""
    narrow = b"".join(_narrowed([data], _wide_encoding(data)))
    return "\n".join(_decode_line(line) for line in _LINE_END.split(narrow))


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """Every line of a stream, blank ones too, without its end and as soon as it has arrived."""
    # On a pipe, a buffered `read` would wait for a whole chunk.
    read = getattr(stream, "read1", stream.read)
    chunks: Iterator[bytes] = iter(lambda: read(_CHUNK_BYTES), b"")
    head = next(chunks, b"")
    # One byte cannot tell the encoding, but a lone line end is a blank line in all of them.
    starts_blank = head in (b"\n", b"\r")
    if starts_blank:
        yield ""
    if len(head) == 1:
        head += next(chunks, b"")
    lines = _split_lines(_narrowed(chain([head], chunks), _wide_encoding(head)))
    if starts_blank:
        next(lines, None)
    yield from lines


def _wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 encoding of text that begins so; None if ASCII takes one byte in it."""
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of its spaces, punctuation and line ends.
    sample = head[:_SAMPLE_BYTES]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    narrow_line_ends = b"\n" in sample[:-1] and "\n".encode(encoding) not in sample
    return encoding if abs(odd - even) > len(sample) // 20 and not narrow_line_ends else None


def _narrowed(chunks: Iterable[bytes], wide_encoding: str | None) -> Iterable[bytes]:
    """Wide text recoded as UTF-8, so that line ends can be found before decoding."""
    if wide_encoding is None:
        return chunks
    return (text.encode() for text in codecs.iterdecode(chunks, wide_encoding, errors="replace"))


def _split_lines(chunks: Iterable[bytes]) -> Iterator[str]:
    unfinished = bytearray()
    after_return = False
    for chunk in chunks:
        # A carriage return ends its line at once; the line feed may follow in the next chunk.
        *ended, rest = _LINE_END.split(chunk.removeprefix(b"\n") if after_return else chunk)
        after_return = chunk.endswith(b"\r")
        for part in ended:
            yield _decode_line(bytes(unfinished) + part)
            unfinished.clear()
        unfinished += rest
    if last := _decode_line(bytes(unfinished)):
        yield last


def _decode_line(line: bytes) -> str:
    """Each line is judged alone, because files saved in different ways get joined together."""
    while line.startswith(codecs.BOM_UTF8):
        line = line.removeprefix(codecs.BOM_UTF8)
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")
