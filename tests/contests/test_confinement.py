"""Each attempt is on a file or a listener of the test's own, and is seen to work unconfined."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import require
from tests.contests.classes import FIRST, results, write, write_contest

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("bubblewrap")]

RUN = ("league", "run", "final.toml", "--csv", "results.csv")
ROSTER = {"1": "Ana", "2": "Beto", "3": "Cora", "4": "Dani"}
PRYING = """
import json, os, socket
def works(attempt):
    try:
        eval(attempt)
    except (OSError, KeyError):
        return False
    return True
print("works", json.dumps({{name: works(attempt) for name, attempt in {!r}.items()}}))
"""


@pytest.mark.parametrize("confined", [True, False])
def test_a_bot_and_its_build_reach_nothing_but_their_folder(arena, tmp_path, monkeypatch, confined):
    monkeypatch.setenv("TEACHERS_SETTING", "1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = {
            "own": "open('own', 'w')",
            "rival": f"open('{tmp_path}/in/2.py')",
            "store": f"os.stat('{tmp_path}/arena-data/arena.sqlite3')",
            "roster": f"open('{tmp_path}/roster.csv')",
            "writing": f"open('{tmp_path}/left', 'w')",
            "setting": "os.environ['TEACHERS_SETTING']",
            "network": f"socket.create_connection({listener.getsockname()}).close()",
        }
        recipe = f"build = {json.dumps([sys.executable, 'bot.py'])}"
        prying = {"1/bot.py": PRYING.format(attempts) + FIRST, "1/bot.toml": recipe}
        write_contest({**prying, "2.py": FIRST}, ROSTER)
        assert arena(*RUN, *([] if confined else ["--unconfined"])).status == 0
    log = Path("final-logs/1-ana.log").read_text().splitlines()
    told = [json.loads(line.removeprefix("works")) for line in log if line.startswith("works")]
    assert told == [{name: name == "own" or not confined for name in attempts}] * 2
    assert not Path("in/1/own").exists()


def test_memory_and_processes_are_limited(arena):
    threads = (
        "import threading, time\nthreading.stack_size(1 << 16)\nfor _ in range(100):\n"
        "    threading.Thread(target=time.sleep, args=[99], daemon=True).start()\n"
    )
    # No one process passes the limit.
    family = "import os, time\nos.fork(), os.fork()\nheld = b'x' * (50 << 20)\ntime.sleep(99)\n"
    greedy = {"1.py": "b'x' * (200 << 20)", "2.py": threads, "3.py": family, "4.py": ""}
    write({name: f"{code}\n{FIRST}" for name, code in greedy.items()})
    options = ("--memory-mib", 128, "--variant", "truco-2p-15", "--turn-seconds", 90, "--json")
    one, two, three, four = json.loads(arena("bot", "check", *greedy, *options).out)
    assert one["problem"] == "1.py, line 1: MemoryError (a bot may use 128 MiB)"
    assert "can't start new thread" in two["problem"]
    assert "stopped for using over 128 MiB" in three["problem"]
    assert four["passed"]


@pytest.mark.parametrize(
    ("bwrap", "cause"),
    [(None, "is not installed"), ("echo No permissions >&2; exit 1", "'No permissions'")],
)
def test_without_a_sandbox_nothing_runs_until_the_teacher_says(
    arena, tmp_path, monkeypatch, bwrap, cause
):
    telling = f"open('{tmp_path}/ran', 'w')\n{FIRST}"
    write_contest({"1.py": telling, "2.py": FIRST}, ROSTER)
    if bwrap:
        write({"bin/bwrap": f"#!/bin/sh\n{bwrap}\n"})
        Path("bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for command in (RUN, ("bot", "check", "in")):
        said = arena(*command).refusal()
        assert cause in said and "apt install bubblewrap" in said and "--unconfined" in said
    assert not Path("ran").exists()


def clones(*remotes):
    return {
        f"in/{n}/{name}": content
        for n, remote in enumerate(remotes, 2)
        for name, content in {"bot.py": FIRST, ".git/config": f"[remote]\n\turl = {remote}"}.items()
    }


@pytest.mark.parametrize(
    ("bot", "beside", "is_confined"),
    [
        ("in/1", {"final.toml": 'entrants_from = "in"'}, True),
        ("in/1/tp/bot", {"in/roster.csv": "name"}, True),
        ("in/1", {"in/final.toml": 'entrants_from = "."'}, True),
        ("Entregas/1", {f"Entregas/{n}.zip": "" for n in range(1, 5)}, True),
        ("Entregas/tp2", {"Entregas/tp1.zip": "", "Entregas/tp2.zip": ""}, False),
        ("in/Ana_7_assignsubmission_file/a/b/c/d", {}, True),
        ("in/1", clones("tp-ana", "tp-beto", "tp-cora"), True),
        ("in/1", clones("mine", "mine", "mine") | {"in/1.zip": "", "in/x.toml": "= broken"}, False),
        ("mine", {"final.toml": 'entrants_from = "in"', "in/2.py": FIRST}, False),
    ],
)
def test_one_bot_is_confined_if_it_lies_among_hand_ins(
    arena, tmp_path, monkeypatch, bot, beside, is_confined
):
    ran = tmp_path / "ran"
    write({f"{bot}/bot.py": f"open('{ran}', 'w')\nraise SystemExit", **beside})
    said = arena("bot", "check", bot).err
    assert ("among the hand-ins" in said, ran.exists()) == (is_confined, not is_confined)
    if "final.toml" in beside and is_confined:
        monkeypatch.chdir(bot)
        for seat in (".", "bot.py"):
            assert "among the hand-ins" in arena("bot", "check", seat).err and not ran.exists()
        arena("bot", "check", ".", "--unconfined")
        assert ran.exists()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGHUP])
def test_a_run_that_is_killed_leaves_no_work_folder(tmp_path, how):
    write({"in/1.py": FIRST, "in/2.py": "import time\ntime.sleep(999)"}, tmp_path)
    (work := tmp_path / "work").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "arena", "bot", "check", "in", "--variant", "truco-2p-15"],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(work)},
        stderr=subprocess.PIPE,
        text=True,
        # The tests themselves may be running under `nohup`.
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as command:
        assert command.stderr.readline().startswith("arena: 1 ") and list(work.iterdir())
        command.send_signal(how)
        command.communicate()
    assert (command.returncode, list(work.iterdir())) == (130, [])


def test_a_crash_is_named_through_the_sandbox(arena):
    write({"1.py": "import ctypes\nctypes.string_at(0)"})
    assert "(Segmentation fault)" in arena("bot", "check", "1.py", "--confined").out


def test_the_compiled_starters_build_and_play_confined(arena):
    write_contest({}, ROSTER)
    for id, (language, tool) in enumerate({"java": "javac", "cpp": "g++", "go": "go"}.items(), 1):
        require(tool, "a starter needs it")
        arena("bot", "new", language, "--language", language)
        shutil.make_archive(f"in/{id}", "zip", ".", language)
    assert arena(*RUN).status == 0
    assert [(row["played"], row["faults"]) for row in results().values()][:3] == [("2", "0")] * 3
