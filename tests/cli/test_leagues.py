import signal
from collections import Counter

import pytest

from arena.seats import remote
from tests.bots import PATIENCE, alive, eventually
from tests.commands import league_file, records_in

HOUSE = {"ada": "easy", "Iñaki [b]": "random", "cy": "random"}


def test_a_plan_gives_each_of_three_a_bye_and_stores_nothing(arena, tmp_path):
    file = league_file(tmp_path, {**HOUSE, "cy": "not-written-yet.py"})
    plan = arena("league", "plan", file, "--json").json()
    assert [(fixture["round"], fixture["opens"]) for fixture in plan] == [
        (n, None) for n in (1, 2, 3)
    ]
    assert Counter(name for f in plan for name in f["entrants"]) == dict.fromkeys(HOUSE, 2)
    assert "Iñaki [b]" in arena("league", "plan", file).out
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("variant", "matches", "each"),
    [("truco-2p-15", 3, 2), ("tute-3p-3", 1, 1), ("truco-4p-15", 3, 2)],
)
def test_a_league_is_played_once_however_often_it_is_run(arena, tmp_path, variant, matches, each):
    file = league_file(tmp_path, HOUSE, variant)
    standings = arena("league", "run", file, "--json", "--out", "first").json()
    assert {row["name"]: row["played"] for row in standings} == dict.fromkeys(HOUSE, each)
    assert sum(row["won"] for row in standings) == matches
    assert arena("verify", "first").out.startswith(f"{matches} of {matches} ")
    table = arena("league", "run", file, "--out", "again").out
    assert sorted(HOUSE, key=table.index) == [row["name"] for row in standings]
    assert records_in(tmp_path / "again") == records_in(tmp_path / "first")


def test_each_stage_is_printed_and_json_ranks_all_entrants(arena, tmp_path):
    file = league_file(tmp_path, dict.fromkeys("abcde", "random"))
    stages = (
        '[[stages]]\nformat = "swiss"\nrounds = 2\nadvance = 2\n[[stages]]\nformat = "knockout"'
    )
    file.write_text(file.read_text() + stages)
    ranking = arena("league", "run", file, "--json", "--out", "out").json()
    assert [row["stage"] for row in ranking] == [2, 2, 1, 1, 1]
    assert [row["rank"] for row in ranking[:3]] == [1, 2, 3]
    records = records_in(tmp_path / "out")
    assert Counter((r["stage"], r["round"]) for r in records) == {(1, 1): 2, (1, 2): 2, (2, 1): 1}
    assert records[-1]["seats"][records[-1]["winner"]] == ranking[0]["name"]
    assert arena("verify", "out").out.startswith("5 of 5 ")
    printed = arena("league", "run", file).out
    assert all(text in printed for text in ("Stage 1: swiss", "Buchholz", "1-0", "Final ranking"))


def test_changed_terms_are_refused_and_the_old_records_kept(arena, tmp_path):
    arena("league", "run", league_file(tmp_path, HOUSE), "--out", "out")
    refusal = arena("league", "run", league_file(tmp_path, HOUSE, legs=2), "--out", "out").refusal()
    assert "league.toml" in refusal and "legs was 1, is now 2" in refusal
    assert len(records_in(tmp_path / "out")) == 3


@pytest.mark.parametrize(
    ("command", "bot", "terms", "cause"),
    [
        ("run", "easy", {"variant": "mus"}, "league.toml, line 2: unknown variant 'mus'"),
        ("run", "easy", {"leg": 2}, "league.toml, line 4: unknown key 'leg'"),
        ("run", "gone.py", {}, "entrant 'cy': there is no file"),
        ("run", "esay", {}, "entrant 'cy': 'esay' is not a house bot"),
        ("run", "host:99999", {}, "entrant 'cy': bad address"),
        ("plan", "host:99999", {}, "entrant 'cy': bad address"),
        ("run --data league.toml", "easy", {}, "league.toml: this is a file"),
        ("run --data league.toml/in", "easy", {}, "league.toml/in: cannot keep data here"),
        ("run --data spoilt", "easy", {}, "arena.sqlite3: file is not a database"),
        ("run --out no/folder", "easy", {}, "no/folder: cannot write here"),
    ],
)
def test_bad_input_gets_one_line_and_begins_no_league(arena, tmp_path, command, bot, terms, cause):
    (tmp_path / "spoilt").mkdir()
    (tmp_path / "spoilt" / "arena.sqlite3").write_text("a shopping list\n" * 99)
    file = league_file(tmp_path, {**HOUSE, "cy": bot}, **terms)
    assert cause in arena("league", *command.split(), file).refusal()
    assert arena("league", "run", league_file(tmp_path, {"x": "easy", "y": "easy"})).status == 0


def test_a_missing_league_file_is_named(arena):
    assert arena("league", "run", "cup.toml").refusal() == "arena: cup.toml: no such file\n"


def test_a_bot_that_is_down_loses_if_that_is_asked_for(arena, tmp_path, puppet):
    gone = puppet()
    gone.stop()
    file = league_file(tmp_path, {"up": "easy", "down": gone.address()}, turn_seconds=0.1)
    ran = arena("league", "run", file, "--json", "--wake-seconds", 0.2, "--forfeit")
    assert [(r["name"], r["won"], r["faults"]) for r in ran.json()] == [
        ("up", 1, 0),
        ("down", 0, 3),
    ]
    assert "entrant 'down': no answer to Describe" in ran.err


def test_two_entrants_at_one_address_keep_to_its_limit(arena, tmp_path, puppet):
    server = puppet(max_batch=8)
    file = league_file(tmp_path, dict.fromkeys("ab", server.address()), matches_per_fixture=8)
    assert [row["faults"] for row in arena("league", "run", file, "--json").json()] == [0, 0]
    assert server.most_in_flight() == 1


@pytest.mark.slow
def test_files_that_loop_or_exit_harm_only_their_own_seats(arena, tmp_path, bot_file, monkeypatch):
    monkeypatch.setattr(remote, "_OVERRUN_SECONDS", 0.1)
    bots = {
        "loops": bot_file("def decide(turn):\n    print('hm')\n    while True: pass", "loops.py"),
        "exits": bot_file("import os\ndef decide(turn): os._exit(1)", "exits.py"),
        "easy": "easy",
        "random": "random",
    }
    file = league_file(tmp_path, bots, turn_seconds=0.1)
    standings = arena("league", "run", file, "--json", "--out", "out").json()
    assert {row["name"] for row in standings[:2]} == {"easy", "random"}
    records = records_in(tmp_path / "out")
    faults = {(r["seats"][f["seat"]], f["reason"]) for r in records for f in r["faults"]}
    assert {name for name, _ in faults} == {"loops", "exits"}
    assert faults >= {("loops", "late"), ("exits", "error")}
    assert arena("verify", "out").out == "6 of 6 records verified.\n"


# It stops in its second match, inside C code that no thread of its own can interrupt.
STOPS = """
    import itertools
    from pathlib import Path

    seen = []

    def decide(turn):
        seen.append(turn.match_id)
        with open("turns", "a") as log:
            print(turn.turn_id, *turn.cards, file=log)
        if len(set(seen)) == 2 and seen.count(turn.match_id) == 3 and not Path("stuck").exists():
            Path("stuck").touch()
            sum(itertools.count())
        return turn.legal_actions[0]
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_resumes_with_the_same_cards(
    arena, launch, tmp_path, bot_file, puppet, stop
):
    seats = {"a": bot_file(STOPS), "b": puppet().address()}
    file = league_file(tmp_path, seats, matches_per_fixture=3)
    run = ("league", "run", file, "--at-once", 1, "--json", "--out", "out")
    first = launch(*run)
    eventually((tmp_path / "stuck").exists)
    bots = first.family()
    try:
        assert "being played by another process" in arena(*run).refusal()
        first.send_signal(stop)
        out, err = first.communicate(timeout=PATIENCE)
        assert len(bots) == 1 and eventually(lambda: not alive(bots))
    finally:
        for process in alive(bots):
            process.kill()
    assert out == "" and "Traceback" not in err
    if stop == signal.SIGINT:
        assert first.returncode == 130 and "the same command resumes" in err

    before = (tmp_path / "turns").read_text().splitlines()
    assert [(row["played"], row["faults"]) for row in arena(*run).json()] == [(3, 0)] * 2
    assert (tmp_path / "turns").read_text().splitlines()[len(before)] == before[-1]
    assert arena("verify", "out").out == "3 of 3 records verified.\n"
