"""Shared code names no game, and each game's folder has all that is asked of it."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.core.habits import habits_of
from arena.games import GAMES, VARIANTS
from arena.site.rendering import environment

ROOT = Path(__file__).parents[2]
# As a word or a part of a name, but not in `substitute`.
A_GAME = re.compile("|".join(f"(?<![a-z]){g}|{g.title()}|(?<![A-Z]){g.upper()}" for g in GAMES))
MAY_NAME_GAMES = {
    "arena/games/catalog.py": "the registration",
    "arena/games/__init__.py": "public names",
    "arena/sdk/__init__.py": "public names",
    "arena/protocol/v1/": "generated from the view messages",
    "arena/cli/server/demo.py": "the demo's data",
    "arena/leagues/demo.py": "the demo's data",
    "arena/accounts/passwords.py": "words that are easy to guess",
    **{f"arena/{part}/{game}/": "its own" for part in ("games", "looks") for game in GAMES},
}


def code_in(source, suffix):
    """Its pieces, without comments and without prose, which is any string with a space."""
    if suffix == ".py":
        values = [
            value for node in ast.walk(ast.parse(source)) for _, value in ast.iter_fields(node)
        ]
        return [value for value in values if isinstance(value, str) and " " not in value]
    if suffix == ".html":
        source = re.sub(r"{% trans.*?endtrans %}", "", source, flags=re.DOTALL)
        tokens = [(kind, text) for _, kind, text in environment().lex(source) if kind != "comment"]
        return [text for kind, text in tokens if kind != "string" or " " not in text]
    return re.sub(r"/\*.*?\*/|(?<!:)//[^\n]*", "", source, flags=re.DOTALL).splitlines()


def games_named(source, suffix):
    return list(filter(A_GAME.search, code_in(source, suffix))) if A_GAME.search(source) else []


def test_no_shared_code_names_a_game():
    found = {
        name: named
        for folder in ("arena", "web")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".html", ".css", ".js")
        and not (name := path.relative_to(ROOT).as_posix()).startswith(tuple(MAY_NAME_GAMES))
        and (named := games_named(path.read_text(encoding="utf-8"), path.suffix))
    }
    assert found == {}


@pytest.mark.parametrize(
    ("suffix", "naming", "harmless"),
    [
        (".py", 'stands_in = game == "tute"', 'substitute = _("Truco and Tute")  # truco'),
        (".py", "from arena.games.truco import PARDA", '"""Such as `truco-2p-15`."""'),
        (".py", "isinstance(view, TuteView)", "SUBSTITUTE = 1"),
        (".html", '{% if game == "truco" %}{% endif %}', '{{ _("Truco and Tute") }}{# tute #}'),
        (".html", '<p class="for-tute">', "{% trans %}Call truco{% endtrans %}"),
        (".css", ".table-truco .pile {}", "/* As in Truco. */"),
        (".js", 'if (game === "tute") deal();', "// As in Tute."),
    ],
)
def test_naming_a_game_is_told_from_prose(suffix, naming, harmless):
    assert games_named(naming, suffix) and not games_named(harmless, suffix)


def test_every_folder_of_looks_is_registered():
    assert {path.parent.name for path in ROOT.glob("arena/looks/*/__init__.py")} == set(GAMES)


def test_each_game_offers_its_own_variants_first_and_shares_no_achievement():
    habits = {game: habits_of(game) for game in GAMES}
    for game, own in habits.items():
        assert VARIANTS[own.first_variant].game == VARIANTS[own.first_ladder].game == game
    names = [name for own in habits.values() for name in own.achievements]
    assert len(names) == len(set(names))


def test_the_checklist_finds_every_game_without_web_or_database_code():
    program = """
import sys, arena.sdk, arena.cli.bot.check
from arena.games import VARIANTS
from arena.workshop.checking.kinds import situations_of
assert all(map(situations_of, VARIANTS))
print(*{"litestar", "jinja2", "sqlalchemy", "arena.site"} & set(sys.modules))
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (loaded.stdout.strip(), loaded.stderr) == ("", "")
