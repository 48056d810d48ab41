import codecs
import io
import os

import pytest

from arena.errors import ArenaError
from arena.textfiles import decode_text, read_lines, read_text

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class Trickle(io.BytesIO):
    """Gives one byte at a time, as a slow pipe may."""

    def read1(self, size=-1):
        return super().read1(1)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("lines", [["año €5", "", "“sí”"], ["", "", "ñ"]])
def test_every_encoding_and_line_end_gives_the_same_lines(encoding, line_end, lines):
    for ending in ("", "\n"):
        text = "\n".join(lines) + ending
        data = text.replace("\n", line_end).encode(encoding)
        assert decode_text(data) == text
        assert list(read_lines(io.BytesIO(data))) == lines
        assert list(read_lines(Trickle(data))) == lines


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"", []),
        (codecs.BOM_UTF8, []),
        ("ñ\n".encode("utf-8-sig") * 2 + "ñ\n".encode("cp1252"), ["ñ"] * 3),
        ("🃏\r\n".encode("utf-16") * 2, ["🃏"] * 2),
        ("Иван Петров\n".encode("utf-16-le"), ["Иван Петров"]),
        ("ñ\n".encode("utf-32"), ["ñ"]),
        ("a\u2028b\x85c\x0c\n".encode(), ["a\u2028b\x85c\x0c"]),
        (b"a\0b\nc\n", ["a\0b", "c"]),
        (b"a\x81\nb", ["a\ufffd", "b"]),
        ("a\nb".encode("utf-16")[:-1], ["a", "\ufffd"]),
    ],
)
def test_joined_unusual_and_damaged_files_keep_their_lines(data, lines):
    assert list(read_lines(io.BytesIO(data))) == lines
    assert decode_text(data).removesuffix("\n") == "\n".join(lines)


def test_a_line_may_be_longer_than_a_chunk():
    line = "a" + "ñ" * 100_000
    assert list(read_lines(io.BytesIO(f"{line}\nb".encode()))) == [line, "b"]


@pytest.mark.timeout(20)
def test_each_line_is_yielded_while_the_pipe_is_still_open():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as source, os.fdopen(writing, "wb", buffering=0) as sink:
        lines = read_lines(source)
        for sent, line in [(b"\n", ""), (b"a\n", "a"), (b"b\r", "b"), (b"\nc\r\n", "c")]:
            sink.write(sent)
            assert next(lines) == line


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.toml", "no such file"), ("", "is a folder"), ("x" * 300, "cannot be read")],
    ids=["missing", "folder", "unreadable"],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, cause):
    with pytest.raises(ArenaError) as raised:
        read_text(tmp_path / name)
    assert str(raised.value).startswith(f"{tmp_path / name}: {cause}")
