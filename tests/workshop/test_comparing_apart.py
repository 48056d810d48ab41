"""Two bots in one worker must not see each other's modules."""

import pytest

from arena.workshop.comparing_sets import Contest
from arena.workshop.comparing_workers import can_share_a_process

FIRST_LEGAL = "def decide(turn):\n    return turn.legal_actions[0]\n"
FOLDS = "def decide(turn):\n    return 'mazo'\n"
FROM_SRC = """
    import pathlib, sys
    sys.path.insert(0, str(pathlib.Path(__file__).parent / "src"))
    from brain.play import decide
"""
TUNED = """
    import strategy
    strategy.FOLDS = {}
    decide = strategy.decide
"""
LAYOUTS = {
    "a package under src": {
        "new/src/brain/play.py": FIRST_LEGAL,
        "old/src/brain/play.py": FOLDS,
        "new/bot.py": FROM_SRC,
        "old/bot.py": FROM_SRC,
    },
    "one module, tuned two ways": {
        "strategy.py": "def decide(turn):\n    return 'mazo' if FOLDS else turn.legal_actions[0]\n",
        "new.py": TUNED.format(False),
        "old.py": TUNED.format(True),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_bot_plays_with_its_own_modules(arena, bot_file, layout):
    *_, new, old = [bot_file(source, name) for name, source in LAYOUTS[layout].items()]
    options = ("--max-matches", 4, "--cores", 1, "--json")
    verdict = arena("compare", "truco-2p-15", new, old, *options).json()
    assert (verdict["a"]["won"], verdict["b"]["won"]) == (4, 0)


def test_bots_that_import_only_what_is_installed_keep_the_quick_way(tmp_path):
    files = tmp_path / "new.py", tmp_path / "old.py"
    for file in files:
        file.write_text(f"import random, numpy\nfrom arena.sdk import Bot\n{FOLDS}")
    assert can_share_a_process(Contest("truco-2p-15", files, ("A", "B"), "seed", 1, 1, 1))
