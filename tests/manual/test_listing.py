"""Every shell block is run by a test or excused, and every `arena` command in the text parses."""

import re
import shlex

import click
import pytest

from arena.cli import arena as root
from tests.documents import DOCS, NOT_RUN, PAGES, README, commands, shell_blocks, text_of

STARTERS = [f"../bots/starters/{language}/README.md" for language in ("python", "node")]
# Each of these runs all the `commands` of its pages.
RUN_BY = {
    "cli/test_documents.py": [README, "writing-a-bot.md", "organising.md"],
    "contests/test_league.py": ["contests.md"],
    "end_to_end/test_wheel.py": ["protocol.md"],
    "manual/test_running.py": ["operating.md", "api.md", "measurements.md"],
    "training/test_example.py": ["training.md"],
}


def test_every_block_is_run_or_excused():
    run = {page for pages in RUN_BY.values() for page in pages}
    to_run = {page for page in PAGES if commands(page)}
    assert to_run == run, "run the page's blocks in a test, or add them to NOT_RUN with a reason"
    for test, pages in RUN_BY.items():
        source = (DOCS.parent / "tests" / test).read_text(encoding="utf-8")
        assert "commands(" in source
        assert all(("README" if page == README else f'"{page}"') in source for page in pages), test


@pytest.mark.parametrize(("page", "start"), NOT_RUN)
def test_an_excuse_is_for_one_block(page, start):
    assert sum(block[0].startswith(start) for block in shell_blocks(page)) == 1


def parse(command, words):
    """Values are not checked, since the manual has placeholders for them."""
    context = click.Context(command)
    if isinstance(command, click.Group) and words and not words[0].startswith("-"):
        _, chosen, rest = command.resolve_command(context, words)
        parse(chosen, rest)
    else:
        _, left_over, _ = command.make_parser(context).parse_args(words)
        assert left_over == []


@pytest.mark.parametrize("page", [*PAGES, *STARTERS])
def test_every_arena_command_parses(page):
    in_blocks = [line for block in shell_blocks(page) for line in block]
    in_prose = re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", text_of(page)))
    for line in in_blocks + [" ".join(span.split()) for span in in_prose]:
        # Brackets mark what is optional.
        for arguments in re.findall(r"(?:^| )arena ([^&|;>]*)", line):
            parse(root, shlex.split(re.sub(r"[][]", "", arguments)))
