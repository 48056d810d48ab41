"""A folder as a bot: its `bot.py` or its `bot.toml`."""

import shutil
import subprocess
import sys

import pytest

from arena.errors import ArenaError
from arena.seats.opening import bot_opener, parse_seat
from arena.seats.process import Launcher
from tests.bots import a_turn, launch
from tests.commands import arena

__all__ = ["arena", "launch"]

READS_ITS_FILE = """
open("weights.json").close()

def decide(turn):
    return turn.legal_actions[0], open("weights.json").read()
"""
BUILT = {
    "bot.toml": "build = 'sh make.sh && cp *.src run.sh'\nrun = 'sh run.sh'\nvariants = 'Truco'",
    "make.sh": "echo built >> ../builds; echo $$ > stamp; echo compiling",
    "mine.src": "while read turn; do echo mazo; done",
}


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("named", ["", "bot.py"])
async def test_a_python_bot_runs_in_its_folder(seat, tmp_path, named):
    folder = write(tmp_path / "ada", {"bot.py": READS_ITS_FILE, "weights.json": "[1]"})
    bot = await seat(folder / named)
    assert ((await bot.wake()).name, (await bot.decide(a_turn())).note) == ("ada", "[1]")


def test_bots_that_are_compared_or_served_run_in_their_folders(arena, launch, tmp_path):
    for name in "ab":
        source = READS_ITS_FILE.replace("weights", name)
        write(tmp_path / name, {"bot.py": source, f"{name}.json": "[]"})
    ran = arena("compare", "truco-2p-15", "a", "b", "--max-matches", 2, "--cores", 1)
    assert (ran.status, ran.err) == (0, "")
    address = launch("bot", "serve", "a", "--port", "0").stdout.readline().split()[-1]
    ran = arena("play", "truco-2p-15", address, "easy", "--json", "--turn-seconds", 90)
    assert ran.json()["sides"][0]["faults"] == []


async def test_a_recipe_may_only_describe_a_python_bot(seat, tmp_path):
    files = {"bot.py": READS_ITS_FILE, "weights.json": "", "bot.toml": "variants = ['tute']"}
    assert (await (await seat(write(tmp_path, files))).wake()).variants == ("tute",)


async def test_it_is_built_when_it_changes_and_its_version_is_its_sources(seat, tmp_path):
    async def version(folder):
        bot = await seat(folder)
        assert (await bot.decide(a_turn())).action == "mazo"
        said = await bot.wake()
        assert (said.name, said.variants) == (folder.name, ("truco",))
        return said.version, (tmp_path / "builds").read_text().count("built")

    ada = write(tmp_path / "ada", BUILT)
    first, _ = await version(ada)
    write(ada, {"matches.jsonl": "", "debug.log": "", "README.md": ""})
    assert await version(ada) == (first, 1)
    assert await version(write(tmp_path / "fresh", BUILT)) == (first, 2)
    (ada / "run.sh").unlink()
    write(ada / "build", {"Bot.class": "by hand"})
    shutil.copy("/bin/sh", ada / "a.out")
    assert await version(ada) == (first, 3)
    changed, builds = await version(write(ada, {"mine.src": BUILT["mine.src"] + "\n"}))
    assert changed != first and builds == 4


async def test_a_failed_build_gives_its_first_error_and_is_tried_again(seat, tmp_path):
    make = "echo 'a.c:3: error: no x'; echo '2 errors'; echo >> ../tries; exit 2"
    folder = write(tmp_path / "ada", BUILT | {"make.sh": make})
    for _ in range(2):
        with pytest.raises(ArenaError, match=r"build failed: exit status 2, 'a\.c:3: error: no x'"):
            await seat(folder)
    assert (tmp_path / "tries").read_text() == "\n\n"


async def test_a_launcher_sees_every_process_and_its_log(tmp_path):
    class Watching(Launcher):
        seen, logged = (), b""

        def command(self, words, folder, *, building):
            self.seen += ((folder.name, building),)
            return ["env", *words]

        def log(self, data):
            self.logged += data

    launcher = Watching()
    python = write(tmp_path / "py", {"bot.py": "print('loading')\ndecide = print"})
    async with bot_opener() as opener:
        for folder in (write(tmp_path / "sh", BUILT), python):
            await opener.open(parse_seat(str(folder)), launcher)
    assert launcher.seen == (("sh", True), ("sh", True), ("sh", False), ("py", False))
    assert launcher.logged == b"compiling\nloading\n"


@pytest.mark.parametrize(
    ("recipe", "said"),
    [
        ("", "the file is empty"),
        ("build = 'make'", "missing key 'run'"),
        ("run = ./bot", "line 1: not valid TOML"),
        ("run = 'x'\nbiuld = 'make'", "line 2: unknown key 'biuld'; did you mean 'build'"),
        ("run = 'x'\nplays = ['truco']", "did you mean 'variants'"),
        ("run = 'x'\nvariants = ['mus']", "line 2: .*'mus'"),
        ("run = 'x'\nvariants = 3", "a list of games"),
        ("run = []", "a list of its words"),
        ("run = 'cd src && ./bot'", "no shell"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_place(tmp_path, recipe, said):
    with pytest.raises(ArenaError, match=rf"bot\.toml.*{said}"):
        parse_seat(str(write(tmp_path, {"bot.toml": recipe})))


def test_a_recipe_pasted_from_a_page_and_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "bot.toml").write_text('run = "java\u00a0Año"\r\n', encoding="utf-16")
    assert parse_seat(str(tmp_path)).run == ("java", "Año")


def test_a_folder_around_the_bots_is_pointed_out(tmp_path):
    write(tmp_path / "inner", BUILT)
    with pytest.raises(ArenaError, match=r"no bot\.py and no bot\.toml; did you mean .*inner"):
        parse_seat(str(tmp_path))


def test_a_python_bots_process_loads_no_grpc():
    code = "import sys, arena.seats.child; from arena.sdk import *; sys.exit('grpc' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
