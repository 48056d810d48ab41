import io
import os

import pytest

from arena.errors import ArenaError
from arena.textfiles import MAX_FILE_BYTES, decode_text, read_lines, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_encoding_and_line_end_gives_the_same_text(encoding, line_end):
    for text in ("Muñoz", "José\n", "ÁÉÍÓÚ", "año €5\n\n“sí”", "# coding: cp1252\né", ""):
        assert decode_text(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize("data", [b"a\0b", b"a\x81", "Ana".encode("utf-16-le")])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(ArenaError, match="not a text file: save it as UTF-8"):
        decode_text(data)


def test_a_stream_is_utf_8():
    data = "ñ\r\n\n".encode("utf-8-sig") + "a\u2028b\n".encode() + b"\xf1"
    assert list(read_lines(io.BytesIO(data))) == ["ñ", "", "a\u2028b", "\ufffd"]


def test_no_more_is_read_than_the_limit(tmp_path):
    stream = io.BytesIO(b"a\n" + b"a" * 2 * MAX_FILE_BYTES)
    with pytest.raises(ArenaError, match="line 2 is over the limit of 16 MiB"):
        list(read_lines(stream))
    assert stream.tell() == MAX_FILE_BYTES + 3
    (tmp_path / "a").write_text("a" * 1025)
    with pytest.raises(ArenaError, match="a: is over the limit of 1 KiB"):
        read_text(tmp_path / "a", 1024)


@pytest.mark.timeout(20)
def test_each_line_is_yielded_while_the_pipe_is_still_open():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as source, os.fdopen(writing, "wb", buffering=0) as sink:
        lines = read_lines(source)
        for sent, line in [(b"\n", ""), (b"a\n", "a"), (b"c\r\n", "c")]:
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
