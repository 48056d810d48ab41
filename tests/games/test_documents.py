import doctest
import re

import pytest

from arena.games import BriscaView, TrucoView, TuteView
from arena.games.brisca import BriscaState
from arena.games.truco import TrucoState
from arena.games.tute import TuteState
from tests.documents import DOCS, text_of


def test_the_examples_of_the_rules_engine_run_as_shown():
    page = str(DOCS / "writing-a-bot.md")
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert result.attempted > 15 and result.failed == 0


def test_every_view_field_is_explained_by_the_manual_or_by_a_comment_in_the_proto():
    proto = text_of("../protos/arena/protocol/v1/view.proto")
    explained = re.findall(r"//.*\n.* (\w+) = \d+;", proto)
    explained += re.findall(r"`(\w+)`", text_of("writing-a-bot.md"))
    for view in (TrucoView, TuteView, BriscaView):
        assert set(view.__struct_fields__) - set(explained) == set()


@pytest.mark.parametrize("state", [TrucoState, TuteState, BriscaState])
def test_a_games_words_are_listed_in_their_order(state):
    assert ", ".join(f"`{word}`" for word in state.words) in " ".join(
        text_of("protocol.md").split()
    )
