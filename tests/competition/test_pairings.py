from collections import Counter
from hashlib import sha256
from itertools import combinations, permutations
from math import ceil

import pytest

from arena.competition.pairings import round_robin, round_robin_size, seating
from arena.errors import ArenaError


def meetings(fixtures):
    return Counter(pair for f in fixtures for pair in combinations(sorted(f.entrants), 2))


def seat_spread(fixtures, entrants, sides):
    """The most by which anybody has one seat more often than another."""
    taken = Counter((who, seat) for f in fixtures for seat, who in enumerate(f.entrants))
    counts = [[taken[who, seat] for seat in range(sides)] for who in range(entrants)]
    return max(max(seats) - min(seats) for seats in counts)


def check_rounds(fixtures, entrants, sides, legs):
    assert {len(f.entrants) for f in fixtures} == {sides}
    assert max(Counter((f.round, who) for f in fixtures for who in f.entrants).values()) == 1
    order = [(f.round, f.leg) for f in fixtures]
    assert order == sorted(order)
    size = round_robin_size(entrants, sides=sides, legs=legs)
    assert size.fixtures == len(fixtures)
    last = size.rounds
    assert [number for number, _ in sorted(set(order))] == list(range(1, last + 1))


@pytest.mark.parametrize("entrants", range(2, 41))
def test_two_sides_meet_once_a_leg_in_the_fewest_rounds_with_balanced_seats(entrants):
    fixtures = round_robin(entrants, sides=2, legs=3)
    check_rounds(fixtures, entrants, 2, 3)
    legs = [[f for f in fixtures if f.leg == leg] for leg in (1, 2, 3)]
    for leg in legs:
        assert meetings(leg) == Counter(combinations(range(entrants), 2))
        rounds = len({f.round for f in leg})
        assert rounds == entrants - 1 + entrants % 2
        played = Counter(who for f in leg for who in f.entrants)
        assert {rounds - count for count in played.values()} == {entrants % 2}
        assert seat_spread(leg, entrants, 2) == (entrants - 1) % 2
    assert [f.entrants[::-1] for f in legs[0]] == [f.entrants for f in legs[1]]


@pytest.mark.parametrize("entrants", range(3, 129))
def test_tables_of_three_bring_every_two_together_near_the_covering_bound(entrants):
    leg = round_robin(entrants, sides=3, legs=1)
    check_rounds(leg, entrants, 3, 1)
    assert set(meetings(leg)) == set(combinations(range(entrants), 2))
    (each,) = set(Counter(who for f in leg for who in f.entrants).values())
    fewest_each = next(n for n in range(entrants // 2, entrants + 1) if n * entrants % 3 == 0)
    assert each <= fewest_each + (entrants % 6 == 0)
    assert leg[-1].round <= ceil(len(leg) / (entrants // 3)) * 1.1 + 3
    assert seat_spread(leg, entrants, 3) == (1 if each % 3 else 0)


@pytest.mark.parametrize("entrants", range(3, 41))
def test_three_legs_at_tables_of_three_even_out_the_seats(entrants):
    fixtures = round_robin(entrants, sides=3, legs=3)
    check_rounds(fixtures, entrants, 3, 3)
    assert min(meetings(fixtures).values()) >= 3
    assert seat_spread(fixtures, entrants, 3) == 0


def test_nine_entrants_all_play_in_each_of_four_rounds():
    rounds = Counter(f.round for f in round_robin(9, sides=3, legs=1))
    assert rounds == {1: 3, 2: 3, 3: 3, 4: 3}


def test_pairings_stay_as_stored_leagues_know_them():
    pairings = [
        (f.round, f.entrants)
        for sides in (2, 3)
        for entrants in range(sides, 41)
        for f in round_robin(entrants, sides=sides, legs=1)
    ]
    assert sha256(repr(pairings).encode()).hexdigest()[:16] == "480d290bd0b9cfcd"


def test_two_sides_swap_seats_each_match():
    assert ["".join(seating("ab", n)) for n in range(4)] == ["ab", "ba", "ab", "ba"]


def test_three_sides_go_through_all_six_orders_and_every_seat_in_three_matches():
    orders = [seating("abc", n) for n in range(12)]
    assert orders[0] == ("a", "b", "c")
    assert set(orders[:6]) == set(permutations("abc"))
    assert orders[6:] == orders[:6]
    for start in (0, 3):
        assert all(set(seat) == set("abc") for seat in zip(*orders[start : start + 3], strict=True))


@pytest.mark.parametrize(
    ("entrants", "sides", "cause"),
    [(1, 2, "at least 2 entrants"), (2, 3, "at least 3 entrants"), (8, 4, "2 or 3 sides")],
)
def test_an_impossible_round_robin_is_refused(entrants, sides, cause):
    with pytest.raises(ArenaError, match=cause):
        round_robin(entrants, sides=sides, legs=1)
