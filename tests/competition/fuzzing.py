"""Feeds our parsers damaged and oversized input, in a process with capped memory and CPU time.

Each must answer or raise an `ArenaError`. Run as `python -m tests.competition.fuzzing COUNT SEED`.
"""

import contextlib
import resource
import signal
import sys
from pathlib import Path
from random import Random
from typing import get_args

from arena.competition import roster_rows, toml_sections
from arena.competition.roster import Choices, Pairs, read_roster
from arena.competition.roster_columns import Column
from arena.competition.terms import parse_terms
from arena.errors import ArenaError
from arena.referee import positions
from arena.textfiles import decode_text

MEMORY_BYTES = 512 * 1024 * 1024
CPU_SECONDS_EACH = 3

_TESTS = Path(__file__).parents[1]
_PIECES = [
    *" \t\n\r,;|\"'\\.=[]{}()#&:-0a\u0301\ufdfa\ufeff\U0001f0cf",
    *("a.", '"a".', "a,", "a\n", " y ", "name,", "sep=", '"""', "[[entrants]]\n", "{a=", "1e9"),
    *("\u0301\u0316", "9999-12-31", "Pareja;", "\ufdfa" * 19 + ",", "a," * 199 + "\n"),
]


def league_file(data, _random):
    parse_terms(decode_text(data), "cup.toml")


def roster(data, random):
    columns = random.choice([None, None, random.choices(get_args(Column), k=3)])
    choices = Choices(columns, {random.randrange(5): True})
    read_roster(decode_text(data), random.choice(get_args(Pairs)), choices).problems()


def position(data, _random):
    for _, text in positions.documents(decode_text(data).split("\n")):
        positions.judge(positions.parse(text, positions.Position))


_LEAGUE = (_TESTS / "competition/league.toml").read_text(encoding="utf-8")
_STAGES = "[[stages]]\nformat='swiss'\nrounds=2\nadvance=2\n[[stages]]\nformat='knockout'"
_ROSTERS = ["Clase\nNombre;Legajo;Pareja\nAna;01;1\nBo;02;1\n", "1) Ana & Bo\nPérez, Cy\n", "a\t1"]
_POSITIONS = (_TESTS / "games/cases/truco.jsonl").read_text(encoding="utf-8").splitlines()
_PARSERS = [
    (
        league_file,
        [_LEAGUE, f"tie_breaks = ['buchholz']\n{_LEAGUE}{_STAGES}"],
        toml_sections.MAX_FILE_BYTES,
    ),
    (roster, _ROSTERS, roster_rows.MAX_BYTES),
    (position, _POSITIONS, 64 * 1024),
]


def inputs(samples, limit, count, random):
    """Each piece repeated up to the limit, and then `count` samples with pieces spliced in."""
    for piece in _PIECES:
        yield piece * (limit // len(piece.encode()) - 3) + "b=1"
    yield 'a = """\n' + " " * (limit - 20) + '\n"""'
    for _ in range(count):
        text = random.choice(samples)
        for _ in range(random.randint(1, 4)):
            piece, at = random.choice(_PIECES), random.randrange(len(text) + 1)
            times = random.choice([0, 1, 1, 1, 2, int((limit / len(piece)) ** random.random())])
            text = text[:at] + piece * times + text[at + random.choice([0, 0, 1, 9]) :]
        yield text


def _out_of_time(*_):
    raise TimeoutError


def main(count, seed):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, _out_of_time)
    random = Random(seed)
    for parse, samples, limit in _PARSERS:
        for text in inputs(samples, limit, count, random):
            encoding = random.choice(["utf-8", "utf-8", "utf-16", "cp1252"])
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_EACH)
            try:
                with contextlib.suppress(ArenaError):
                    parse(text.encode(encoding, errors="replace"), random)
            except Exception as error:
                error.add_note(f"{parse.__name__}, given {len(text)} characters: {text[:300]!r}")
                raise


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
