"""Programs that read a turn a line and print an action."""

import asyncio
import json
import shlex
import signal
import sys
import textwrap

import psutil
import pytest
from msgspec.structs import replace

from arena.errors import ArenaError
from arena.protocol.v1 import bot_pb2
from arena.seats.opening import bot_opener, parse_seat
from arena.seats.programs import running
from arena.seats.programs.commands import split_command
from tests.bots import a_turn, alive, eventually, launch
from tests.commands import arena, league_file
from tests.seats.playing import faults, play

__all__ = ["arena", "launch"]

# It does the deed in place of its first answer, and only once. Its notes are its process id.
MOODY = """
import json, os, subprocess, sys, time

def answer():
    print(json.dumps({{"action": turn["legal_actions"][-1], "note": str(os.getpid())}}), flush=True)

for line in sys.stdin:
    turn = json.loads(line)
    if os.path.exists("done"):
        answer()
    else:
        open("done", "w").close()
        {deed}
"""
SHORT = 0.3


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(source):
        (tmp_path / "my program.py").write_text(textwrap.dedent(source))
        return f"exec:{shlex.quote(sys.executable)} -IS 'my program.py'"

    return write


async def test_the_line_has_every_field_that_a_program_can_get(seat, program, tmp_path):
    bot = await seat(program(MOODY.format(deed="open('seen', 'w').write(line); answer()")))
    turn = replace(a_turn(), luck=2**53 - 1)
    assert (await bot.decide(turn)).action == turn.legal_actions[-1]
    seen, fields = json.loads((tmp_path / "seen").read_text()), bot_pb2.Turn.DESCRIPTOR.fields
    assert list(seen) == [field.name for field in fields if field.name != "earlier"]
    for field in fields:
        if field.name in ("hand", "truco"):
            assert list(seen[field.name]) == [each.name for each in field.message_type.fields]
    assert (seen["tute"], seen["truco"]["call"], seen["hand"]["trick"]) == (None, None, [])
    assert (seen["luck"], seen["hand"]["number"], seen["seat"]) == (2**53 - 1, 0, turn.seat)
    assert (await bot.wake()).name == "my program"


@pytest.mark.parametrize(
    "line",
    [
        b"mazo\n",
        b"\xef\xbb\xbfmazo\r\n",
        b"\n\r\n  mazo \n",
        b'"mazo"\n',
        b'{"action": "mazo", "note": null, "error": null, "turn_id": null, "more": 1}\n',
    ],
)
async def test_an_answer_is_read_however_it_is_printed(seat, program, line):
    bot = await seat(program(MOODY.format(deed=f"os.write(1, {line!r})")))
    answer = await bot.decide(a_turn())
    assert (answer.action, answer.fault) == ("mazo", None)


@pytest.mark.parametrize(
    ("deed", "fault", "said"),
    [
        ("print('thinking'); answer()", "illegal", "'thinking', which is no action: standard out"),
        ("print(line, flush=True); answer()", "illegal", "debugging on standard error"),
        ("print('quero', flush=True)", "illegal", "'quero', which is no action"),
        ("print({'action': 'mazo'}, flush=True)", "illegal", "no JSON Move"),
        ("""print('{"action": "mazo", "turn_id": "x"}', flush=True)""", "illegal", "turn 'x'"),
        ("""print('{"error": "no idea"}', flush=True)""", "error", "no idea"),
        ("1 / 0", "error", "it crashed: exit status 1, 'ZeroDivisionError: division by zero'"),
        ("os.kill(os.getpid(), 9)", "error", "it crashed: Killed"),
        ("sys.exit()", "error", "exited without answering"),
        ("while True: os.write(1, b'x' * 9999)", "error", "a line of over 256 KiB"),
        ("while True: print('x')", "illegal", "'x', which is no action"),
    ],
)
async def test_a_mistake_is_named_and_costs_one_turn(seat, program, deed, fault, said):
    record = await play(await seat(program(MOODY.format(deed=deed))))
    assert (record.ended, faults(record)) == ("played", [(0, fault)])
    assert said in record.notes[0].text


async def test_a_second_answer_is_not_taken_for_the_next_turns(seat, program):
    bot = await seat(program(MOODY.format(deed=r"os.write(1, b'truco\nenvido\n')")))
    answers = [await bot.decide(a_turn()) for _ in range(3)]
    assert [answer.action for answer in answers] == ["truco", "", "mazo"]
    assert "'envido' unasked" in answers[1].note


async def test_a_late_answer_is_not_taken_for_the_next_turns(seat, program, tmp_path):
    source = """
        import os, sys, time
        for action in ("envido", "truco", "mazo"):
            input()
            while action == "truco" and not os.path.exists("go"):
                time.sleep(0.01)
            print(action, flush=True)
    """
    bot = await seat(program(source))
    assert (await bot.decide(a_turn())).action == "envido"
    late = await bot.decide(a_turn(0.01))
    (tmp_path / "go").touch()
    assert (late.fault, late.note) == ("late", "no answer within 10 ms")
    assert (await bot.decide(a_turn())).action == "mazo"


@pytest.mark.parametrize(
    ("deed", "said"),
    [
        ("print('mazo')", "flush standard output"),
        ("os.write(1, b'mazo')", "did not end the line"),
        ("time.sleep(999)", "no answer within 300 ms"),
    ],
)
async def test_silence_is_explained_and_ends_in_a_new_start(seat, program, monkeypatch, deed, said):
    monkeypatch.setattr(running, "OVERRUN_SECONDS", 0.05)
    bot = await seat(program(MOODY.format(deed=deed)))
    silent, queued = await asyncio.gather(bot.decide(a_turn(SHORT)), bot.decide(a_turn()))
    assert silent.fault == "late" and said in silent.note
    assert (queued.action, queued.fault) == ("mazo", None)


async def test_starting_is_off_the_clock_until_the_first_turn_is_read(seat, program):
    bot = await seat(program("import time; time.sleep(1.5)" + MOODY.format(deed="answer()")))
    assert (await bot.decide(a_turn(1))).fault is None


async def test_a_slow_start_is_called_that(seat, program):
    bot = await seat(program(MOODY.format(deed="time.sleep(0.5); answer()")))
    assert "slow to start: its first answer took" in (await bot.decide(a_turn(0.01))).note
    async with bot_opener(wake_seconds=0.1) as opener:
        bot = await opener.open(parse_seat(program("import time; time.sleep(999)")))
        assert "had not read its first turn after 0.1 s" in (await bot.decide(a_turn())).note


async def test_a_long_log_holds_nothing_up(seat, program, capfd):
    bot = await seat(program(MOODY.format(deed="sys.stderr.write('log ' * 500_000); answer()")))
    assert (await play(bot)).faults == []
    assert capfd.readouterr().err.count("log ") == 500_000


@pytest.mark.parametrize("leaves_the_group", [False, True])
async def test_what_a_program_started_ends_with_it(program, leaves_the_group):
    deed = f"subprocess.Popen(['sleep', '999'], start_new_session={leaves_the_group}); answer()"
    async with bot_opener() as opener:
        bot = await opener.open(parse_seat(program(MOODY.format(deed=deed))))
        head = psutil.Process(int((await bot.decide(a_turn())).note))
        family = [head, *head.children()]
    assert len(family) == 2
    eventually(lambda: not alive(family))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stuck_program_ends_however_the_command_does(launch, program, how):
    deed = "subprocess.Popen(['sleep', '999']); print('stuck', file=sys.stderr); time.sleep(999)"
    stuck = program(MOODY.format(deed=deed))
    command = launch("play", "truco-2p-15", stuck, "easy", "--turn-seconds", "90")
    assert command.stderr.readline() == "stuck\n"
    family = psutil.Process(command.pid).children(recursive=True)
    command.send_signal(how)
    assert len(family) == 2
    eventually(lambda: not alive(family))


def test_every_command_takes_a_program(arena, launch, program, tmp_path):
    mine = program(MOODY.format(deed="answer()"))
    assert arena("play", "tute-2p-3", mine, "easy", "--out", "out.jsonl").status == 0
    assert arena("bot", "replay", "out.jsonl", mine, "--json").json()["differing"] == 0
    compared = arena("compare", "truco-2p-15", mine, "easy", "--max-matches", 2, "--json").json()
    assert compared["matches"] == 2
    league = league_file(tmp_path, {"mine": mine, "house": "easy"})
    standings = arena("league", "run", league, "--data", "data", "--json").json()
    assert {(row["name"], row["faults"]) for row in standings} == {("mine", 0), ("house", 0)}
    address = launch("bot", "serve", mine, "--port", "0").stdout.readline().split()[-1]
    assert arena("bot", "check", address, "--json", "--turn-seconds", 90).json()["passed"]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("", "there is no command"),
        ("./missing", "there is no program"),
        ("no-such-interpreter x", "not installed"),
        ("plain", "write ./plain"),
        ("./plain", "chmod"),
        ("./crlf", "Windows line ends"),
        ("cat 'x", "quote that is not closed"),
        ("cat | cat", "no shell"),
    ],
)
async def test_a_command_that_cannot_run_says_why(seat, program, tmp_path, command, said):
    (tmp_path / "plain").write_text("")
    (tmp_path / "crlf").write_bytes(b"#!/bin/sh\r\n")
    (tmp_path / "crlf").chmod(0o755)
    with pytest.raises(ArenaError, match=said):
        await seat(f"exec:{command}")


def test_backslashes_are_kept_on_windows():
    command = r'"C:\Program Files\Java\java.exe" -cp .\build \\server\Bot #1'
    words = (r"C:\Program Files\Java\java.exe", "-cp", r".\build", r"\\server\Bot", "#1")
    assert split_command(command, windows=True) == words
