import re
import shlex
import tomllib

import pytest

from arena.cli.leagues import run
from arena.cli.playing import play
from arena.competition.terms import Terms
from arena.sdk import Bot, Turn
from tests.documents import README, blocks, commands, save_files, text_of


@pytest.mark.parametrize("page", [README, "writing-a-bot.md", "leagues.md"])
def test_the_commands_of_a_page_work_on_its_files(arena, launch, tmp_path, page):
    save_files(page, tmp_path)
    port = "0"
    for line in commands(page):
        program, *arguments = shlex.split(line.replace("50051", port))
        assert program == "arena"
        if arguments[-1] == "&":
            port = launch(*arguments[:-1]).stdout.readline().strip().rpartition(":")[2]
        else:
            ran = arena(*arguments)
            assert ran.status == 0 and not re.search(r"\d (illegal|error),", ran.out), ran


def test_the_documented_entry_point_makes_a_house_bot(arena, plugin):
    [entry_points], page = blocks("writing-a-bot.md", "toml"), "writing-a-bot.md"
    assert tomllib.loads(entry_points)["project"]["entry-points"] == {
        "arena.bots": {"counter": "counter:bot"}
    }
    plugin("counter", blocks(page, "python")[1])
    ran = arena("play", "truco-2p-15", "counter", "easy", "--json", "--turn-seconds", 90)
    assert ran.json()["sides"][0]["faults"] == [] and "final score" in ran.err


def options_of(command):
    return [name for option in command.params for name in option.opts if name.startswith("--")]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("writing-a-bot.md", [*Bot.__struct_fields__, *Turn.__struct_fields__, *options_of(play)]),
        ("leagues.md", [*Terms.__struct_fields__, *options_of(run)]),
    ],
)
def test_every_field_key_and_option_is_documented(page, names):
    assert [name for name in names if not re.search(f"`{name}[` ]", text_of(page))] == []
