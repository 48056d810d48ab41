"""Worked positions and their verdicts."""

import json
from pathlib import Path

import msgspec
import pytest

from arena.errors import ArenaError
from arena.referee.positions import IllegalPlay, Position, judge, parse

FILES = sorted((Path(__file__).parent / "cases").glob("*.jsonl"))
CASES = [line for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]


def test_every_game_has_cases():
    assert [path.stem for path in FILES] == ["brisca", "truco-6p", "truco", "tute"]


@pytest.mark.parametrize("line", CASES, ids=lambda line: json.loads(line)["name"])
def test_a_worked_position_gets_its_verdict(line):
    expected = json.loads(line)["verdict"]
    if expected.pop("error", None) is None:
        assert json.loads(msgspec.json.encode(judge(parse(line, Position)))) == expected
        return
    with pytest.raises(ArenaError) as caught:
        judge(parse(line, Position))
    error = caught.value
    place = {"hand": error.hand, "action": error.action} if isinstance(error, IllegalPlay) else {}
    assert place == expected
