import json

import pytest

from arena.games import get_variant
from arena.sdk import Bot
from arena.seats.house import InstantBot
from arena.workshop import comparing_workers
from arena.workshop.comparing_sets import Contest, play_set
from tests.bots import FIRST_LEGAL, PATIENCE, alive, eventually
from tests.commands import records_in

TRUCO = ("compare", "truco-2p-15", "--seed", 1, "--turn-seconds", PATIENCE)
FOLDS = "def decide(turn):\n    return turn.legal_actions[-1 if not turn.view.call else 1]\n"


@pytest.mark.parametrize("name", ["truco-2p-15", "tute-3p-3", "truco-4p-15"])
async def test_in_a_set_both_bots_get_every_seats_cards_and_luck_equally_often(name):
    firsts = [{}, {}]

    def noting(seen):
        def decide(turn):
            seen.setdefault((turn.match_id, turn.seat), (turn.seat, turn.cards, turn.luck))
            return turn.legal_actions[0]

        return InstantBot(Bot(decide))

    bots = [noting(seen) for seen in firsts]
    contest = Contest(name, ("a", "b"), ("A", "B"), "seed", 1, 60, 60)
    result = await play_set(contest, 0, bots, [await bot.wake() for bot in bots])
    assert sorted(firsts[0].values()) == sorted(firsts[1].values())
    assert len(set(firsts[0].values())) == get_variant(name).players
    assert result.won == ([3, 3] if "3p" in name else [1, 1])
    assert (result.score, result.luck) == pytest.approx((0.5, 0))


@pytest.mark.slow
def test_the_better_bot_is_named_early_and_the_cores_change_nothing(arena):
    verdict = arena(*TRUCO, "random", "easy", "--json", "--cores", 2).json()
    assert (verdict["better"], verdict["stopped"]) == ("b", "decided")
    assert verdict["matches"] == verdict["a"]["won"] + verdict["b"]["won"] < 200
    assert verdict["win_rate_low"] <= verdict["win_rate"] < verdict["win_rate_high"] < 0.5
    assert verdict["elo_high"] < 0
    text = arena(*TRUCO, "random", "easy", "--cores", 1).out
    assert f"{verdict['matches']} matches" in text and "B (easy) is better." in text
    assert f"to {verdict['win_rate_high']:.1%})" in text


@pytest.mark.slow
def test_two_versions_meet_a_common_rival_on_the_same_deals(arena, bot_file, tmp_path):
    for folder, source in (("new", FIRST_LEGAL), ("old", FOLDS)):
        named = "from arena.sdk import Bot\nbot = Bot(decide, name='mine')\n"
        bot_file(f"{source}\n{named}", f"{folder}/bot.py")
    asking = *TRUCO, "new", "old", "--against", "random", "--cores", 1
    verdict = arena(*asking, "--out", "r.jsonl", "--json").json()
    assert verdict["better"] == "a" and 0 < verdict["lead_low"] < verdict["lead"]
    records = records_in(tmp_path / "r.jsonl")
    assert len(records) == verdict["matches"] == 4 * verdict["sets"]
    assert [record["seats"] for record in records[:4]] == [
        *(["new", "random"], ["random", "new"], ["old", "random"], ["random", "old"])
    ]
    assert len({record["seed"] for record in records}) == verdict["sets"]
    winners = [record["seats"][record["winner"]] for record in records]
    for key, name in (("a", "new"), ("b", "old"), ("against", "random")):
        assert verdict[key]["won"] == winners.count(name)
    assert arena("verify", "r.jsonl").status == 0
    assert "A (new) is better against random." in arena(*asking).out


def test_a_bot_against_itself_runs_to_the_limit_in_whole_sets(arena, bot_file):
    chatty = bot_file("print('hello')\n" + FIRST_LEGAL)
    options = ("--max-matches", 13, "--turn-seconds", PATIENCE, "--cores", 1, "--json")
    verdict = arena("compare", "tute-3p-3", chatty, chatty, *options).json()
    assert (verdict["matches"], verdict["sets"], verdict["win_rate"]) == (12, 2, 0.5)
    assert (verdict["better"], verdict["stopped"]) == (None, "max-matches")


def test_an_address_plays_the_same_matches_within_its_max_calls(arena, puppet, bot_file):
    remote, limit = puppet(max_calls=2), ("--max-matches", 12, "--json")
    there = arena(*TRUCO, remote.address(), "random", *limit, "--cores", 4).json()
    here = arena(*TRUCO, bot_file(), "random", *limit, "--cores", 1).json()
    assert there["a"]["won"] == here["a"]["won"] and there["win_rate_low"] == here["win_rate_low"]
    assert 1 <= remote.most_in_flight() <= 2


def test_two_copies_of_a_project_each_import_their_own_modules(arena, bot_file):
    for folder, strategy in (("new", FIRST_LEGAL), ("old", FOLDS)):
        bot_file(strategy, f"{folder}/strategy.py")
        bot_file("from strategy import decide\n", f"{folder}/bot.py")
    verdict = arena(*TRUCO, "new", "old", "--max-matches", 4, "--cores", 1, "--json").json()
    assert (verdict["a"]["won"], verdict["b"]["won"], verdict["elo_high"]) == (4, 0, None)


def test_faults_are_counted_under_the_usual_clock(arena, bot_file):
    slow = bot_file("import time\ndef decide(turn):\n    time.sleep(0.03)\n    return 'mazo'\n")
    options = ("--turn-seconds", 0.01, "--max-matches", 2, "--json")
    verdict = arena("compare", "tute-2p-3", "easy", slow, *options).json()
    late = {"reason": "late", "count": 6, "first_cause": "no answer within 10 ms"}
    assert (verdict["a"]["faults"], verdict["b"]["faults"]) == ([], [late])


def test_async_bots_are_played_and_notified(arena, bot_file, tmp_path):
    source = """
        from arena.sdk import Bot, MatchEnd
        async def decide(turn):
            return turn.legal_actions[0]
        async def notify(notice):
            with open("ends.txt", "a") as file:
                file.write("x" * isinstance(notice, MatchEnd))
        bot = Bot(decide, notify=notify)
    """
    verdict = arena(*TRUCO, bot_file(source), "easy", "--max-matches", 2, "--json").json()
    assert verdict["a"]["faults"] == [] and (tmp_path / "ends.txt").read_text() == "xx"


@pytest.mark.parametrize("mishap", ["os._exit(3)", "time.sleep(3600)"])
@pytest.mark.slow
def test_a_bot_that_crashes_or_hangs_does_not_take_the_command_with_it(
    arena, bot_file, monkeypatch, mishap
):
    monkeypatch.setattr(comparing_workers, "OVERRUN_SECONDS", 0)
    source = f"""
        import os, time
        def decide(turn):
            if not os.path.exists("once"):
                open("once", "w").close()
                {mishap}
            return turn.legal_actions[0]
    """
    options = ("--turn-seconds", 0.5, "--max-matches", 2, "--json")
    ran = arena("compare", "truco-2p-15", bot_file(source), "easy", *options)
    assert ran.json()["matches"] == 2 and "hung or crashed" in ran.err


def test_ctrl_c_reports_what_is_known_and_leaves_no_process(launch, bot_file, tmp_path):
    source = """
        matches = set()
        def decide(turn):
            matches.add(turn.match_id)
            if len(matches) == 400:
                open("under-way", "w").close()
            return turn.legal_actions[-1]
    """
    bot = bot_file(source)
    (tmp_path / "r").write_text("older records")
    command = launch(*TRUCO, bot, bot, "--max-matches", 10**8, "--cores", 1, "--json", "--out", "r")
    eventually((tmp_path / "under-way").exists)
    family = command.family()
    command.interrupt()
    out, err = command.communicate(timeout=PATIENCE)
    assert (command.returncode, err) == (130, "") and json.loads(out)["stopped"] == "interrupted"
    assert len(records_in(tmp_path / "r")) == json.loads(out)["matches"]
    eventually(lambda: not alive(family))


def test_mistakes_are_one_line(arena, bot_file):
    assert "did you mean truco-2p-" in arena("compare", "truco-2p", "easy", "easy").refusal()
    assert "B: there is no file" in arena(*TRUCO, "easy", "old.py").refusal()
    few = arena("compare", "tute-3p-3", "easy", "easy", "--max-matches", 5)
    assert "at least 6" in few.refusal()
    broken = bot_file("import nothing_like_it\n")
    assert "line 1: ModuleNotFoundError" in arena(*TRUCO, broken, "easy", "--cores", 1).refusal()
    tute_only = bot_file("from arena.sdk import Bot\nbot = Bot(print, variants=['tute'])\n")
    assert "plays tute, not truco-2p-15" in arena(*TRUCO, "easy", tute_only, "--cores", 1).refusal()
