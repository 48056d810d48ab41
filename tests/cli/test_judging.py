import codecs
import json
import subprocess
from pathlib import Path

import pytest

from tests.bots import PATIENCE

CASES = sorted((Path(__file__).parents[1] / "games" / "cases").glob("*.jsonl"))
HAND = {"first": 0, "cards": [["1e", "7e", "4c"], ["3o", "2b", "12b"]], "actions": ["1e"]}
POSITION = json.dumps({"variant": "truco-2p-15", "hands": [HAND]})


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_cases_get_their_verdicts_from_a_file_and_from_standard_input(arena, path):
    ran = arena("referee", path)
    assert ran == arena("referee", stdin=path.read_bytes())
    expected = [json.loads(line)["verdict"] for line in path.read_bytes().splitlines()]
    verdicts = [json.loads(line) for line in ran.out.splitlines()]
    for verdict in (*expected, *verdicts):
        if "error" in verdict:
            verdict["error"] = "in any words"
    assert verdicts == expected
    assert (ran.status, ran.err) == (int(any("error" in verdict for verdict in expected)), "")


def test_a_mark_crlf_blank_lines_and_capitals_are_simply_read(arena):
    saved = codecs.BOM_UTF8 + f"\r\n{POSITION.replace('1e', '1E')}\r\n\r\n".encode()
    assert arena("referee", stdin=saved).json() == arena("referee", stdin=POSITION.encode()).json()


def test_a_bad_line_is_named_and_the_next_is_still_judged(arena):
    ran = arena("referee", stdin=f"\n{{oops\n{POSITION}\n".encode())
    bad, good = map(json.loads, ran.out.splitlines())
    assert (ran.status, bad["error"][:7], good["to_act"]) == (1, "line 2:", 1)


def test_verify_names_the_record_that_was_tampered_with(arena, tmp_path):
    arena("play", "truco-2p-15", "easy", "random", "--matches", 2, "--out", "r.jsonl")
    assert arena("verify", "r.jsonl") == (0, "2 of 2 records verified.\n", "")
    first, second = (tmp_path / "r.jsonl").read_text().splitlines()
    forged = json.dumps({**json.loads(second), "score": [15, 15]})
    ran = arena("verify", "-", stdin=f"{first}\n{forged}\n".encode())
    assert (ran.status, ran.out) == (1, "1 of 2 records verified.\n")
    assert ran.err.startswith("-, line 2: score is [15, 15]")


def test_luck_is_worked_out_from_each_records_cards_and_a_bad_line_is_named(arena, tmp_path):
    arena("play", "tute-3p-3", "easy", "random", "random", "--matches", 2, "--out", "r.jsonl")
    records = [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]
    due = [{"id": record["id"], "deal_luck": record["deal_luck"]} for record in records]
    ran = arena("luck", "r.jsonl")
    assert (ran.status, [*map(json.loads, ran.out.splitlines())]) == (0, due)
    forged = json.dumps({**records[1], "deal_luck": [1, 0, -1]})
    ran = arena("luck", stdin=f"{{oops\n{forged}\n".encode())
    bad, good = map(json.loads, ran.out.splitlines())
    assert (ran.status, bad["error"][:7], good) == (1, "line 1:", due[1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("referee missing.jsonl", "missing.jsonl: cannot read it"),
        ("luck missing.jsonl", "missing.jsonl: cannot read it"),
        ("verify .", ".: cannot read it"),
        ("verify -", "there is no record"),
        ("luck -", "there is no record"),
        ("verify", "Missing argument"),
        ("refree", "'referee'"),
    ],
)
def test_a_bad_argument_gets_one_line(arena, arguments, cause):
    assert cause in arena(*arguments.split()).refusal()


def test_a_verdict_comes_at_once_and_a_closed_pipe_ends_it_quietly(launch, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    referee = launch("referee", stdin=subprocess.PIPE)
    print(POSITION, file=referee.stdin, flush=True)
    assert json.loads(referee.stdout.readline())["to_act"] == 1
    referee.stdout.close()
    print(POSITION, file=referee.stdin, flush=True)
    assert referee.wait(PATIENCE) != 0 and referee.stderr.read() == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_a_full_disk_under_standard_output_gets_one_line(launch, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        command = launch("variants", stdout=full)
    assert command.stderr.read() == "arena: input or output failed: No space left on device\n"
    assert command.wait(PATIENCE) == 1
