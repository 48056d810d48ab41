import json

import pytest

from arena.games import GAMES
from arena.sdk.loading import load_file
from tests.bots import PATIENCE
from tests.conftest import require

CHECK = ("bot", "check", "--json", "--turn-seconds", PATIENCE)


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    monkeypatch.delenv("ARENA_BOT_OWNER", raising=False)
    monkeypatch.delenv("ARENA_BOT_SECRET", raising=False)


def test_the_python_starter_passes_the_checklist(arena, tmp_path):
    assert arena("bot", "new", "ñandú", "--owner", "ada").status == 0
    assert {"bot.py", "README.md", "Dockerfile"} <= {p.name for p in (tmp_path / "ñandú").iterdir()}
    said = arena(*CHECK, "ñandú/bot.py").json()["description"]
    assert (said["name"], said["owner"], said["variants"]) == ("ñandú", "ada", [*GAMES])


def test_the_owner_can_be_given_when_the_bot_runs(arena, tmp_path, monkeypatch):
    assert "set OWNER" in arena("bot", "new", "mine").out
    monkeypatch.setenv("ARENA_BOT_OWNER", "grace")
    assert load_file(tmp_path / "mine/bot.py").owner == "grace"


def test_names_stay_text_in_the_program(arena, tmp_path):
    odd = 'a"b\\n NAME = "starter"'
    arena("bot", "new", 'OWNER = ""', "--owner", odd)
    bot = load_file(tmp_path / 'OWNER = ""' / "bot.py")
    assert (bot.name, bot.owner) == ('OWNER = ""', odd)


def test_the_node_starter_passes_the_checklist_and_guards_its_secret(arena, tmp_path, node_bot):
    arena("bot", "new", "mine", "--language", "node", "--owner", "ada")
    address = node_bot(tmp_path / "mine", ARENA_BOT_SECRET="sesame")
    said = arena(*CHECK, address, "--secret", "sesame").json()["description"]
    assert (said["name"], said["owner"]) == ("mine", "ada")
    for wrong in ((), ("--secret", "sesamo"), ("--secret", "s")):
        ran = arena(*CHECK, address, *wrong)
        assert ran.status == 1 and "UNAUTHENTICATED" in json.loads(ran.out)["checks"][1]["received"]


@pytest.mark.parametrize("variant", ["truco-2p-15", "tute-2p-3"])
def test_both_starters_make_the_same_moves(arena, tmp_path, node_bot, variant):
    arena("bot", "new", "py")
    arena("bot", "new", "js", "--language", "node")
    hands = []
    for seat in ("py/bot.py", node_bot(tmp_path / "js")):
        options = ("--seed", 1, "--turn-seconds", PATIENCE, "--out", "out.jsonl")
        assert arena("play", variant, seat, "easy", *options).status == 0
        hands.append(json.loads((tmp_path / "out.jsonl").read_text())["hands"])
    assert hands[0] == hands[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "tool"), [("java", "javac"), ("cpp", "g++"), ("go", "go"), ("node", "node")]
)
def test_a_starter_builds_passes_and_plays_as_the_python_one(arena, tmp_path, language, tool):
    require(tool, "a starter needs it")
    owner, folder = 'Ada "Ñ" O\\B', 'mi "ñandú"'
    arena("bot", "new", "py")
    arena("bot", "new", folder, "--language", language, "--owner", owner)
    checked = arena(*CHECK, folder)
    said = checked.json()["description"]
    assert (said["name"], said["owner"], said["variants"]) == (folder, owner, [*GAMES])
    assert checked.err == "", "the compiler has something to say"
    for variant in ("truco-2p-15-flor", "tute-2p-3", "brisca-2p-1"):
        hands = []
        for seat in ("py", folder):
            options = ("--seed", 1, "--turn-seconds", PATIENCE, "--out", "out.jsonl")
            assert arena("play", variant, seat, "easy", *options).status == 0
            hands.append(json.loads((tmp_path / "out.jsonl").read_text())["hands"])
        assert hands[0] == hands[1]


def test_a_mistake_in_the_node_starter_is_reported_and_not_fatal(arena, tmp_path, node_bot):
    arena("bot", "new", "mine", "--language", "node")
    program = tmp_path / "mine/bot.js"
    program.write_text(program.read_text().replace("playTruco(turn) :", "oops(turn) :"))
    report = json.loads(arena(*CHECK, node_bot(tmp_path / "mine")).out)
    assert "ReferenceError: oops is not defined" in report["checks"][2]["received"]
    assert report["checks"][-1]["status"] == "passed"


def test_nothing_is_written_if_any_file_is_in_the_way(arena, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("my own")
    assert "README.md exists already" in arena("bot", "new", "mine").refusal()
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["my own"]


def test_other_mistakes_are_one_line(arena, tmp_path):
    (tmp_path / "file").write_text("")
    assert "is a file, not a folder" in arena("bot", "new", "file").refusal()
    assert "cannot write here" in arena("bot", "new", "file/mine").refusal()
    assert "'python', 'node'" in arena("bot", "new", "mine", "--language", "cobol").refusal()
    assert "not an account's name" in arena("bot", "new", "mine", "--owner", "a\nb").refusal()
    assert not (tmp_path / "mine").exists()


def test_naming_a_node_bot_by_its_file_is_explained(arena):
    arena("bot", "new", "mine", "--language", "node")
    assert "start it yourself" in arena("bot", "check", "mine/bot.js").refusal()
