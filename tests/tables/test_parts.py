"""Drawing only what has changed gives what drawing everything would."""

from random import Random

import pytest
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from arena.games import VARIANTS
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move, resign
from arena.site.rendering import environment
from arena.tables.pages.live.frames import Framer
from tests.people import follow
from tests.signing_in import new_guest
from tests.tables.at_table import against_computer, hosting_arena  # noqa: F401

# The last of each has all the options.
ONE_OF_EACH = {(variant.game, variant.players): name for name, variant in VARIANTS.items()}


@pytest.mark.parametrize("variant", ONE_OF_EACH.values())
async def test_no_part_is_left_stale(arena, variant):
    ana, rng = await new_guest(arena, "Ana <#hand0>"), Random(variant)
    table = await against_computer(arena, ana, variant)
    feed = await open_feed(arena, ana.person, table.match_id)
    framer, moments = Framer(feed), list(feed.earlier)
    framer.pass_over(moments)
    while feed.latest.outcome is None:
        if len(moments) > 45:
            await resign(arena, ana.person, table.match_id)
        elif legal := feed.latest.view.legal_actions:
            await make_move(
                arena, ana.person, table.match_id, feed.latest.number, rng.choice(legal)
            )
        news = await follow(arena, feed, lambda latest: latest.index > moments[-1].index)
        for moment in news:
            afresh = Framer(feed)
            afresh.pass_over(moments)
            [expected], [frame] = afresh.frames([moment], table), framer.frames([moment], table)
            assert frame.whole == expected.whole and "<#" not in frame.whole
            moments.append(moment)


@pytest.mark.parametrize("value", ["", "año", "<b>'&\"", Markup("<b>"), -1, 0.5, True, None, ["<"]])
def test_the_shortcuts_through_jinja_change_no_text(value):
    source = """{% macro twice(x) %}{{ x }}{{ x ~ x }}{% endmacro %}{% for each in [value] -%}
    {{ each }}|{{ each if each }}|{{ same(each) }}|{{ twice(each) }}{% endfor %}"""
    plain = Environment(autoescape=True, undefined=StrictUndefined)
    ours, theirs = (
        jinja.from_string(source).render(value=value, same=lambda x: x)
        for jinja in (environment(), plain)
    )
    assert ours == theirs
