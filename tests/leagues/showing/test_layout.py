"""Cutting brackets and tables into pieces loses nothing, and joins only what belongs together."""

from itertools import pairwise

import pytest

from arena.competition.stages.knockout import bracket
from arena.leagues.showing.bracket import focus_in, tree_of, window_on
from arena.leagues.showing.finding import Listed, find, plain
from arena.leagues.stages.browsing import BracketSide, BracketSlot
from tests.competition.stages.playing import first_stage, league


def tree_for(format, count, **keys):
    return tree_of(
        [
            BracketSlot(
                *(slot.round, slot.slot, slot.bracket, slot.matches),
                [
                    BracketSide(source, id, id, id and int(id), 0)
                    for source, id in zip(slot.sources, slot.entrants, strict=True)
                ],
                *(slot.winner, None, slot.is_bye, slot.if_needed),
            )
            for slot in bracket(first_stage(league({"format": format, **keys}), count))
        ]
    )


@pytest.mark.parametrize("format", ["knockout", "double-knockout"])
@pytest.mark.parametrize(("tall", "wide"), [(16, 6), (8, 3)])
def test_any_tie_can_be_shown_and_every_line_leads_to_the_tie_that_it_feeds(format, tall, wide):
    for count in (2, 3, 5, 16, 17, 33, 70, 2048):
        tree = tree_for(format, count)
        for columns in filter(None, (tree.winners, tree.losers)):
            ties = [tie for column in columns for tie in column.ties]
            for focus in (*ties[:: 1 + len(ties) // 100], ties[-1]):
                window = window_on(columns, focus, tall=tall, wide=wide)
                shown = [view for view in window.columns if view.ties]
                near = [view for view in shown if view.is_near]
                assert len(shown) <= wide and len(shown[0].ties) <= tall
                assert len(near) == min(len(columns), 2)
                assert any(focus in view.ties for view in near)
                assert 0 <= focus.number - window.pages[window.page - 1] < tall
                for left, right in pairwise(shown):
                    assert len(left.ties) == len(right.ties) * (2 if left.merges else 1)
                    for index, tie in enumerate(left.ties):
                        fed = right.ties[index // (2 if left.merges else 1)].slot
                        feeders = [(s.source.round, s.source.slot) for s in fed.sides]
                        assert (tie.slot.round, tie.slot.slot) in feeders


def test_an_empty_side_never_waits_for_a_tie_that_is_not_played():
    for count in range(2, 40):
        tree = tree_for("double-knockout", count)
        ties = {t.number: t for column in tree.winners + tree.losers for t in column.ties}
        for tie in ties.values():
            origins = [origin for origin in tie.origins if origin]
            assert tie.slot.is_bye == any(origin.kind == "nobody" for origin in origins)
            assert not any(ties[o.number].slot.is_bye for o in origins if o.kind != "nobody")


def test_a_bracket_opens_at_what_was_asked_then_at_ones_own_tie_then_at_the_next():
    columns = tree_for("knockout", 6).winners
    assert focus_in(columns).number == 2  # The first is a bye.
    assert focus_in(columns, own={"2"}).number == 6
    assert focus_in(columns, own={"2"}, sought={"3"}).number == 4
    assert focus_in(columns, sought={"3"}, tie=7).number == 7
    assert focus_in(columns, tie=99).number == 2


def test_a_name_is_found_whatever_its_accents_case_and_order():
    names = ["Ángela Muñoz", "Ángel", "Bo & ANGEL", "李雷"]
    listed = [
        Listed(name, name, "entered", False, False, False, None, plain(name)) for name in names
    ]

    def found(typed):
        return [each.name for each in find(listed, typed)]

    assert found("angel") == ["Ángel", "Ángela Muñoz", "Bo & ANGEL"]
    assert found(" munoz  ÁNG") == ["Ángela Muñoz"]
    assert found("雷") == ["李雷"]
    assert found(" ") == found("%") == []
