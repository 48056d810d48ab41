import doctest
from pathlib import Path

import pytest

from arena.games import VARIANTS, TrucoView, TuteView
from arena.games.truco import TrucoState
from arena.games.tute import TuteState

DOCS = Path(__file__).parents[2] / "docs"


def test_the_examples_of_the_python_api_run_as_shown():
    result = doctest.testfile(str(DOCS / "python-api.md"), module_relative=False, encoding="utf-8")
    assert result.attempted > 20 and result.failed == 0


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("python-api.md", [*TrucoView.__struct_fields__, *TuteView.__struct_fields__]),
        ("rules.md", [*VARIANTS, *TrucoState.words, *TuteState.words]),
    ],
)
def test_every_view_field_variant_and_word_is_documented(page, names):
    text = (DOCS / page).read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []
