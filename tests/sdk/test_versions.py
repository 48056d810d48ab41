"""A bot's version follows what it is made of, and nothing else."""

import hashlib
import shutil
import sys
import textwrap

import pytest

from arena.sdk.loading import load_file

HEAD = "import importlib, json, logging, os, sys\nfrom pathlib import Path\n"
HERE = "HERE = Path(__file__).parent\n"


@pytest.fixture
def version(tmp_path, monkeypatch):
    """Loads the bot as a new process would."""

    def load(folder="ada"):
        modules = set(sys.modules)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "path", list(sys.path))
            patch.chdir(tmp_path / folder)
            found = load_file(tmp_path / folder / "bot.py").version
        for name in set(sys.modules) - modules:
            if str(tmp_path) in repr(sys.modules[name]):
                del sys.modules[name]
        return found

    return load


def write_bot(bot_file, loading, playing):
    body = textwrap.indent(playing or "pass", "    ")
    bot_file(f"{HEAD}{HERE}{loading}\ndef decide(turn):\n{body}\n", "ada/bot.py")
    bot_file("from . import inner", "ada/brain/__init__.py")
    bot_file("", "ada/brain/inner.py")
    bot_file("def load(path='w.npz'): return open(path)", "ada/model.py")


@pytest.mark.parametrize(
    ("part", "loading", "playing"),
    [
        ("aid.py", "import aid", ""),
        ("aid.py", "", "from aid import best"),
        ("aid.py", "importlib.import_module('a' + 'id')", ""),
        ("my_cache.py", "import my_cache", ""),
        ("brain/inner.py", "", "import brain"),
        ("../common/aid.py", "sys.path.append(str(HERE / '../common'))\nimport aid", ""),
        ("w.npz", "[path.read_bytes() for path in HERE.glob('*.npz')]", ""),
        ("w.npz", "WEIGHTS = HERE / 'w.npz'", "WEIGHTS.read_bytes()"),
        ("w.npz", "import model", "model.load()"),
        ("w.npz", "", "open(f'{HERE}/w.npz', 'rb')"),
        ("w.npz", "NETS = {'truco': 'w.npz'}", "open(NETS[turn.game])"),
        ("nets/w.onnx", "", "Session(os.path.join(os.path.dirname(__file__), 'nets', 'w.onnx'))"),
        ("nets/w.onnx", "", "list((HERE / 'nets').glob('*'))"),
        ("w-tute.npz", "", "load(Path(__file__).with_name(f'w-{turn.game}.npz'))"),
        (
            "w.npz",
            "def train(): open('w.npz', 'wb')\nif __name__ == '__main__': train()",
            "open('w.npz')",
        ),
    ],
)
def test_a_change_to_a_part_changes_it(bot_file, tmp_path, version, part, loading, playing):
    write_bot(bot_file, loading, playing)
    bot_file("# one", f"ada/{part}")
    before = version()
    shutil.copytree(tmp_path / "ada", tmp_path / "copy")
    assert version() == version("copy") == before
    bot_file("# another", f"ada/{part}")
    assert version() != before


@pytest.mark.parametrize(
    ("other", "loading", "playing"),
    [
        ("rival.py", "", ""),
        ("records.jsonl", "", "open(f'{turn.game}.jsonl')"),
        ("train.py", "if __name__ == '__main__': import train", ""),
        ("games.csv", "def train(): open('games.csv')", ""),
        ("moves.txt", "LOG = HERE / 'moves.txt'", "print(turn, file=LOG.open('a'))"),
        ("moves.txt", "", "logging.basicConfig(filename='moves.txt')"),
        ("pause", "", "(HERE / 'pause').exists()"),
        ("bot.log", "", "note('bot.log', turn)"),
        ("cache/odds.bin", "", "remember(HERE / 'cache' / 'odds.bin')"),
        ("s.json", "S = HERE / 's.json'\nS.exists() and S.read_text()", "S.write_text('{}')"),
        (".env", "os.path.exists('.env') and open('.env').close()", ""),
        ("env/site-packages/lib/x", "[p.read_text() for p in HERE.rglob('x')]", ""),
    ],
)
def test_logs_caches_results_and_neighbours_leave_it(bot_file, version, other, loading, playing):
    write_bot(bot_file, loading, playing)
    before = version()
    bot_file("# new", f"ada/{other}")
    assert version() == before


def test_a_long_generated_bot_has_one(bot_file, version):
    write_bot(bot_file, "", "if turn: pass\n" + "elif turn.luck: pass\n" * 600)
    assert version()


def test_it_begins_with_the_hash_that_the_file_has_by_itself(bot_file, version):
    file = bot_file("def decide(turn):\n    import aid", "ada/bot.py")
    alone = hashlib.sha256(file.read_bytes()).hexdigest()[:8]
    assert version() == alone
    bot_file("this does not even parse", "ada/aid.py")
    assert version().startswith(f"{alone}+")
