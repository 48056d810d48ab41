import json

import pytest

from arena.errors import ArenaError
from arena.referee.positions import IllegalPlay, Position, documents, judge, parse

HAND = {"first": 0, "cards": [["1e", "7e", "4c"], ["3o", "2b", "12b"]]}


def line(**fields):
    return json.dumps({"variant": "truco-2p-15", "hands": [HAND], **fields})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not one JSON object"),
        ("hello", "not one JSON object"),
        (line()[:-1], "not one JSON object"),
        (line() + line(), "not one JSON object"),
        ('{"variant": "\ud800"}', "not one JSON object"),
        (b'{"variant": "\xff", "hands": []}', "not one JSON object"),
        ('{"x": ' + "[" * 100_000, "not one JSON object"),
        ("7", "not a position: Expected `object`, got `int`"),
        ("{}", "missing required field `variant`"),
        (line(hands=[{"first": 0}]), r"`cards` - at `\$.hands\[0\]`"),
        (line(hands=[{**HAND, "first": True}]), r"got `bool` - at `\$.hands\[0\].first`"),
        (line(hands=[{**HAND, "actions": "4c"}]), r"hands\[0\].actions"),
        (line(start=[0.5, 0]), r"start\[0\]"),
        (line(format=2, hands="new"), "unknown format 2"),
        (line(rules="1"), "unknown rules '1'"),
        (line(variant="x\n" * 999), "unknown variant"),
        (line(start=[15, 0]), "start holds 15"),
        (line(start=[10**30, 0]), "start holds"),
        (line(start=[7, 0]).replace("[7,", f"[{'9' * 5000},"), "out of range"),
        (line(hands=[HAND, HAND]), "hand 1: the hand before is unfinished"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_line_gets_one_short_line_with_its_cause(text, cause):
    with pytest.raises(ArenaError, match=cause) as caught:
        judge(parse(text, Position))
    assert str(caught.value).isprintable() and len(str(caught.value)) < 200
    assert not isinstance(caught.value, IllegalPlay)


def test_an_illegal_action_is_placed_by_hand_and_action():
    hands = [{**HAND, "actions": ["mazo"]}, {**HAND, "first": 1, "actions": ["3o", "3o"]}]
    with pytest.raises(IllegalPlay, match="seat 0 does not hold 3o") as caught:
        judge(parse(line(hands=hands), Position))
    assert (caught.value.hand, caught.value.action) == (1, 1)


def test_capitals_nulls_and_unknown_fields_are_simply_read():
    hand = {"first": 0, "cards": [["1E", " 7e", "4c"], ["3o", "2B", "12b"]], "actions": ["1E"]}
    text = line(variant="Truco-2p-15", start=None, why="?", hands=[{**hand, "stock": None}])
    assert judge(parse(text, Position)).legal[:3] == ("3o", "2b", "12b")


def test_a_position_with_no_hand_waits_for_a_deal():
    verdict = judge(parse(line(hands=[], start=[3, 4]), Position))
    assert (verdict.to_act, verdict.legal, verdict.score) == (None, (), (3, 4))


def read(text):
    return [(number, json.loads(found)) for number, found in documents(text.split("\n"))]


def test_blank_lines_are_skipped_and_counted():
    assert read('\n{"a": 1}\n  \n{"a": 2}\n') == [(2, {"a": 1}), (4, {"a": 2})]
    assert read(" \n") == []


@pytest.mark.parametrize("indent", [None, 2])
def test_a_file_that_is_one_object_or_one_list_is_read(indent):
    assert read(json.dumps({"a": [1]}, indent=indent)) == [(1, {"a": [1]})]
    assert read(json.dumps([{"a": 1}, {"a": 2}], indent=indent)) == [(1, {"a": 1}), (1, {"a": 2})]


def test_an_object_wrapped_over_several_lines_is_read():
    assert read('{"a": 1,\n "b": [2]}') == [(1, {"a": 1, "b": [2]})]


@pytest.mark.parametrize("bad", ["{", '{"a": 1,', "[1, 2]", "[]"])
def test_a_bad_first_line_does_not_swallow_the_rest(bad):
    assert list(documents([bad, line(), line()])) == [(1, bad), (2, line()), (3, line())]


@pytest.mark.parametrize("first", [line(), "hello", line()[:-1]], ids=["good", "bad", "cut short"])
def test_a_line_is_given_before_the_next_is_read(first):
    def typed():
        yield first
        pytest.fail("read ahead")

    assert next(documents(typed())) == (1, first)
