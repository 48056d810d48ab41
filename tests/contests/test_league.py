import hashlib
import shutil
from pathlib import Path

import pytest

from tests.commands import league_file
from tests.contests.classes import FIRST, results, write, write_contest, zipped
from tests.documents import commands, save_files

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("bubblewrap")]

RUN = ("league", "run", "final.toml", "--csv", "results.csv")
ROSTER = {"001": "Ana", "002": "=Beto", "003": "Cora", "004": "Dani", "005": "Eva"}
TALKER = "def decide(turn):\n    print('thinking')\n    return turn.legal_actions[0]\n"
# It passes the trial, whose matches are the checklist's.
IN_THE_LEAGUE = """
import os, time
def decide(turn):
    if not turn.match_id.startswith("check-"):
        {}
    return turn.legal_actions[0]
"""


def test_every_student_has_a_row_whatever_they_handed_in(arena, monkeypatch):
    monkeypatch.setattr("arena.cli.leagues.PROGRESS_SECONDS", 0.01)
    ana = zipped({"tp/bot.py": "open('weights')\n" + FIRST, "tp/weights": ""})
    hand_ins = {"001.zip": ana, "002/bot.py": TALKER, "003.py": "def f(", "005/a.pdf": ""}
    write_contest({**hand_ins, "stranger/bot.py": FIRST}, ROSTER, "legs = 2\nturn_seconds = 90")
    ran = arena(*RUN)
    rows = results()
    assert ran.status == 0
    assert [(id, row["status"], row["played"]) for id, row in rows.items()] == [
        ("001", "played", "2"),
        ("002", "played", "2"),
        ("003", "broken", ""),
        ("004", "missing", ""),
        ("005", "broken", ""),
    ]
    assert rows["001"]["sha256"] == hashlib.sha256(ana).hexdigest()
    assert rows["002"]["name"] == "'=Beto" and rows["002"]["faults"] == "0"
    assert rows["003"]["problem"].startswith("003.py, line 1: SyntaxError")
    assert rows["003"]["problem"] in ran.out and "'stranger' matches nobody" in ran.err
    assert " of 2 matches played\n" in ran.err and "thinking" not in ran.out + ran.err
    logs = {path.name: path.read_text() for path in Path("final-logs").iterdir()}
    assert "thinking" in logs["002-beto.log"] and "thinking" not in logs["001-ana.log"]
    assert "SyntaxError" in logs["003-cora.log"]

    write({"in/003.py": FIRST})
    assert arena(*RUN).status == 0
    assert (
        results()["001"] == rows["001"] and "when the league began" in results()["003"]["problem"]
    )
    write({"in/002/bot.py": FIRST})
    assert "=Beto's has changed" in arena(*RUN).err
    assert arena("audit").status == 0


@pytest.mark.parametrize(
    ("stall", "more"),
    [
        ("time.sleep(999)", "matches_per_fixture = 6"),
        ("os._exit(1)", '[[stages]]\nformat = "knockout"'),
    ],
    ids=["hangs", "crashes"],
)
def test_one_that_keeps_stalling_is_set_aside_and_the_rest_play_on(arena, monkeypatch, stall, more):
    monkeypatch.setattr("arena.workshop.hand_ins.timing.STALLS_IN_A_ROW", 2)
    hand_ins = {"001.py": FIRST, "002.py": FIRST, "003.py": IN_THE_LEAGUE.format(stall)}
    write_contest(hand_ins, ROSTER, f"turn_seconds = 1\n{more}")
    assert arena(*RUN).status == 0
    rows = results()
    assert [rows[id]["status"] for id in ("001", "002", "003")] == ["played", "played", "set aside"]
    assert rows["003"]["problem"] == "it hung or crashed on 2 turns in a row"
    assert "1" in (rows["001"]["rank"], rows["002"]["rank"])
    assert arena(*RUN).status == 0 and results() == rows
    assert arena("audit").status == 0


def test_checking_a_class_ends_with_one_table(arena):
    illegal = "def decide(turn):\n    return 'pass'\n"
    write_contest({"001.zip": zipped({"bot.py": FIRST}), "002.py": illegal}, ROSTER)
    shutil.move("roster.csv", "in")
    options = ("--variant", "truco-2p-15", "--turn-seconds", 90, "--logs", "logs")
    ran = arena("bot", "check", "in", *options)
    _, _, ana, beto, cora, *_, total = ran.out.splitlines()
    assert ran.status == 1 and total == "1 of 5 passed."
    assert ana.split() == ["001", "Ana", "passed"]
    assert "FAILED" in beto and "'pass'" in beto and "nothing handed in" in cora
    assert "legal_actions" in Path("logs/002-beto.log").read_text()
    verdicts = arena("bot", "check", "in/001.zip", "easy", "--json", *options).json()
    assert [(each["name"], each["passed"]) for each in verdicts] == [("001", True), ("easy", True)]


def test_the_results_never_overwrite_the_roster(arena):
    write_contest({"001.py": FIRST, "002.py": FIRST}, ROSTER)
    assert (
        "would overwrite" in arena("league", "run", "final.toml", "--csv", "roster.csv").refusal()
    )


def test_the_manuals_contest_works(arena, tmp_path):
    save_files("contests.md", tmp_path)
    bot = "from arena.sdk import Bot\n" + FIRST + "bot = Bot(decide, variants=['truco-2p-30'])"
    write({"hand-ins/1.py": bot, "hand-ins/2.py": bot, "roster.csv": "name,id\nAna,1\nBeto,2"})
    for line in commands("contests.md")[:2]:
        assert arena(*line.split()[1:]).status == 0
    assert [row["played"] for row in results().values()] == ["10", "10"]


@pytest.mark.parametrize("option", [["--confined"], ["--logs", "logs"]])
def test_options_for_hand_ins_are_not_ignored_in_another_league(arena, tmp_path, option):
    file = league_file(tmp_path, {"Ana": "easy", "Beto": "easy"})
    assert "entrants_from" in arena("league", "run", file, *option).refusal()


def test_a_hand_in_that_came_after_the_run_is_late_and_not_broken(arena):
    write_contest({"1.py": FIRST, "2.py": FIRST}, {"1": "Ana", "2": "Beto", "3": "Cora"})
    run = ("league", "run", "final.toml", "--csv", "results.csv", "--unconfined")
    assert (arena(*run).status, results()["3"]["status"]) == (0, "missing")
    write({"in/3.py": FIRST})
    assert (arena(*run).status, results()["3"]["status"]) == (0, "late")
