import codecs
import sys

import pytest

from arena.errors import ArenaError
from arena.sdk import Bot
from arena.sdk.bot import answer
from arena.sdk.loading import load_file
from tests.bots import FIRST_LEGAL, a_turn


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize(
    "source",
    [
        "def other(): pass\ndef decide(turn): return 'found'",
        "from os.path import join\ndef _aid(): pass\ndef play(turn): return 'found'",
        "from arena.sdk import Bot\nmine = Bot(lambda turn: 'found')\ndef decide(turn): pass",
        "from beside_the_bot import decide",
        "def decide(turn): return 'found'\nif __name__ == '__main__': raise SystemExit",
    ],
)
def test_the_bot_in_a_file_is_found(bot_file, source):
    bot_file("def decide(turn): return 'found'", "beside_the_bot.py")
    assert load_file(bot_file(source)).decide(None) == "found"


def test_a_file_saved_on_windows_loads(tmp_path):
    path = tmp_path / "mi bot ñ.py"
    path.write_bytes(codecs.BOM_UTF8 + FIRST_LEGAL.replace("\n", "\r\n").encode())
    assert load_file(path).name == "mi bot ñ"


def test_a_bot_is_named_for_its_folder_and_its_version_follows_its_text(bot_file):
    before = load_file(bot_file(name="ada/bot.py"))
    after = load_file(bot_file(FIRST_LEGAL + "# edited", "ada/bot.py"))
    assert before.name == after.name == "ada" and before.version != after.version


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("def decide(turn)", ", line 2: SyntaxError"),
        ("import missing_library", ", line 2: ModuleNotFoundError"),
        ("raise SystemExit(4)", ", line 2: SystemExit: 4"),
        ("x = 1", ": no bot here"),
        ("Bot('easy')", ", line 2: a Bot's first argument"),
        ("Bot(print, variants=['poker'])", ", line 2: unknown variant 'poker'"),
        ("Bot(print, max_batch='8')", ", line 2: a Bot's max_batch must be a whole number"),
        ("Bot(print, max_calls=0)", ", line 2: a Bot's max_calls must be a whole number"),
        ("Bot(print, name=None)", ", line 2: a Bot's name must be text"),
        ("Bot(print, notify=True)", ", line 2: a Bot's notify must be a function"),
        ("serve(print)", ", line 2: the arena serves this file itself"),
    ],
)
def test_a_file_that_does_not_load_names_the_line_and_the_cause(bot_file, line, message):
    path = bot_file(f"from arena.sdk import Bot, serve\n{line}\n")
    with pytest.raises(ArenaError) as caught:
        load_file(path)
    assert str(caught.value).startswith(f"{path}{message}")


@pytest.mark.parametrize("returned", [None, 3, ["4c", "note"], ("4c",), b"4c"])
def test_returning_something_else_than_an_action_is_an_error_that_shows_it(returned):
    move = answer(Bot(lambda turn: returned), a_turn())
    assert move.action == "" and f"returned {returned!r}" in move.error


def test_a_note_is_cut_to_one_short_line():
    move = answer(Bot(lambda turn: ("4c", "a\nb" + "c" * 10**6)), a_turn())
    assert (move.action, move.note) == ("4c", "a b" + "c" * 197)
