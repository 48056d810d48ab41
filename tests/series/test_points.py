"""Points by placing."""

from fractions import Fraction

import pytest

from arena.core.errors import Invalid
from arena.series.points import Placing, Scale, check_scale, ranked


def test_those_who_share_a_place_share_the_points_of_all_that_they_fill():
    points = Scale((10, 6, 4, 3, 2), others=1).of_places([1, 2, 3, 3, 5, 5, 5, 8])
    assert points == {1: 10, 2: 6, 3: Fraction(7, 2), 5: Fraction(4, 3), 8: 1}


def test_the_best_events_count_and_ties_go_to_the_best_places():
    scale = Scale((4, 3, 2, 1), others=0, best=2)
    places = {"steady": [2, 2, 2], "twin": [4, 2, 2], "winner": [1, 3], "once": [1]}
    placings = {
        name: [Placing(str(n), place, Fraction(5 - place)) for n, place in enumerate(own)]
        for name, own in places.items()
    }
    table = [(total.rank, total.key, total.points) for total in ranked(scale, placings)]
    assert table == [(1, "winner", 6), (2, "steady", 6), (2, "twin", 6), (4, "once", 4)]


@pytest.mark.parametrize(
    ("scale", "cause"),
    [
        (Scale(()), "1 to 256 places"),
        (Scale((3, 5)), "more points than"),
        (Scale((3,), others=4), "more points than"),
        (Scale((3,), others=-1), "from 0"),
        (Scale(best=0), "count from 1"),
    ],
)
def test_a_scale_that_makes_no_sense_is_refused(scale, cause):
    with pytest.raises(Invalid, match=cause):
        check_scale(scale)
