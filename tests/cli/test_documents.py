import re
import shlex
import tomllib

import click
import pytest

from arena.cli import arena as root
from arena.competition.stages.stage import Stage
from arena.competition.terms import Terms
from arena.sdk import Bot, Turn
from tests.documents import README, blocks, commands, save_files, text_of


@pytest.mark.parametrize("page", [README, "writing-a-bot.md", "organising.md"])
def test_the_commands_of_a_page_work_on_its_files(arena, launch, tmp_path, page):
    save_files(page, tmp_path)
    port = "0"
    for line in commands(page):
        program, *arguments = shlex.split(line.replace("50051", port))
        assert program == "arena"
        if arguments[-1] == "&":
            port = launch(*arguments[:-1]).stdout.readline().strip().rpartition(":")[2]
        else:
            # A verdict can take thousands of matches.
            briefly = ["--max-matches", 2, "--cores", 1] if arguments[0] == "compare" else []
            ran = arena(*arguments, *briefly)
            assert ran.status == 0 and not re.search(r"\d (illegal|error),", ran.out), ran


def test_the_documented_entry_point_makes_a_house_bot(arena, plugin):
    [entry_points], page = blocks("writing-a-bot.md", "toml"), "writing-a-bot.md"
    assert tomllib.loads(entry_points)["project"]["entry-points"] == {
        "arena.bots": {"counter": "counter:bot"}
    }
    plugin("counter", blocks(page, "python")[0])
    ran = arena("play", "truco-2p-15", "counter", "easy", "--json", "--turn-seconds", 90)
    assert ran.json()["sides"][0]["faults"] == [] and "final score" in ran.err


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("writing-a-bot.md", [*Bot.__struct_fields__, *Turn.__struct_fields__]),
        ("tournaments.md", Stage.__struct_fields__),
        ("organising.md", Terms.__struct_fields__),
    ],
)
def test_every_field_and_key_is_documented(page, names):
    assert [name for name in names if not re.search(f"`{name}[` ]", text_of(page))] == []


def options_under(command):
    context = click.Context(command)
    yield from (option for option in command.params if isinstance(option, click.Option))
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from options_under(command.get_command(context, name))


def test_help_explains_every_option_since_the_manual_does_not():
    options = list(options_under(root))
    assert "--forfeit" in {option.opts[0] for option in options}
    assert [o.opts for o in options if o.hidden or not (o.help or o.show_default)] == []
