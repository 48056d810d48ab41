"""Señas, and what is particular to six players."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest
from msgspec.structs import replace

from arena.core.habits import PlayedHand
from arena.games import DECK, Deal, Trick, new_match, sample_state
from arena.games.truco import duels_of, senas_of, signalled_strengths
from arena.games.truco.duels import scored_in
from arena.games.truco.six import SixState
from arena.looks.truco.habits import HABITS
from arena.looks.truco.ledger import LEDGER
from tests.games.tables import pica_pica, play, random_match, truco
from tests.games.test_sampling import assert_uniform

SIX = "1e 7e 4c | 3o 2b 12b | 4o 5c 6b | 7c 6c 1b | 7o 6o 5o | 4e 5b 12c"


@pytest.mark.parametrize(
    ("cards", "senas"),
    [
        ("4c 7e 1e", "1e 7e tanto"),
        ("2b 3o 3c", "tres tres dos"),
        ("1c 7o 1b", "1b 7o falso"),
        ("7c 12b 4e", "ciego"),
        ("7c 12c 4e", "ciego tanto"),
        ("6c 12c 1o", "falso"),
    ],
)
def test_senas_go_from_the_strongest_and_end_with_the_tanto(cards, senas):
    assert senas_of(cards.split()) == tuple(senas.split())


def test_only_partners_learn_senas_and_they_outlast_the_cards():
    state = truco(SIX, "1e", options="30-senas")
    view = state.view(4)
    assert (view.sena_seats, view.senas) == ((0, 0, 0, 2), ("1e", "7e", "tanto", "ciego"))
    assert (signalled_strengths(view, 0), signalled_strengths(view, 2)) == ([11], [])
    assert state.view(None).senas == truco(SIX, options="30").view(4).senas == ()
    assert pica_pica(SIX, options="30-senas").view(4).senas == ()


def test_a_partners_hand_is_uniform_over_what_it_signalled():
    own = ("7e", "6e", "4c")
    hands = f"{' '.join(own)} | 3o 2b 12b | 1e 3c 5b | 7c 6c 1b"
    view, rng = truco(hands, options="15-senas").view(0), Random(1)
    possible = [
        hand
        for hand in combinations([card for card in DECK if card not in own], 3)
        if senas_of(hand) == ("1e", "tres")
    ]
    seen = Counter(sample_state(view, rng).cards_of(2) for _ in range(12 * len(possible)))
    assert_uniform(seen, possible)


def test_round_hands_and_pica_pica_take_turns_from_5_to_24():
    state, rng, kinds = new_match("truco-6p-30"), Random(1), []
    while state.winner is None:
        top = max(state.score)
        state.deal(state.shuffled_deal(rng))
        kinds.append((top, state.view(None).duel is not None))
        while state.to_act is not None:
            state.apply("mazo")
    assert not any(is_duel for top, is_duel in kinds if not 5 <= top <= 24)
    middle = [is_duel for top, is_duel in kinds if 5 <= top <= 24]
    assert middle == [number % 2 == 0 for number in range(len(middle))]


def test_a_duel_has_tricks_of_two_and_its_winning_count_is_shown_when_it_ends():
    state = pica_pica(SIX, "envido quiero 4c 1b")
    assert state.view(None).tricks == [Trick(0, ("4c", "1b"), 3)]
    view = play(state, "mazo").view(None)
    assert (view.duel, view.mano, view.in_play, view.duel_winners) == (1, 1, (1, 4), (0,))
    assert (view.open_cards, view.past_declared_counts) == (("6c", "7c"), (28, 33))
    assert (view.tricks, view.declarers, view.hand_winner) == ([], (), None)


@pytest.mark.parametrize(
    ("actions", "winner"),
    [
        ("mazo mazo mazo", 1),
        ("mazo truco quiero mazo mazo", None),
        ("mazo envido no-quiero mazo mazo", 1),
    ],
)
def test_pica_pica_goes_to_the_side_that_scored_more(actions, winner):
    assert pica_pica(SIX, actions).hand_winner == winner


def test_the_match_may_end_between_duels_or_with_a_duels_flor():
    state = pica_pica(SIX, "falta-envido quiero", start=(5, 24))
    assert (state.winner, state.to_act, state.hand_winner) == (1, None, None)
    hands = "1e 7e 4c | 3b 2b 12b | 4o 5c 6b | 7c 6c 1b | 7o 6o 5e | 4e 5b 12c"
    state = pica_pica(
        hands, "truco quiero 1e retruco quiero 1b mazo", start=(5, 24), options="30-flor"
    )
    assert (state.score, state.winner, state.view(None).duel) == ((5, 30), 1, 1)


def test_a_refused_paso_says_why():
    assert "pica-pica" in pica_pica(SIX, "truco").refusal("paso")
    assert "passed twice" in truco(SIX, "truco paso paso", options="30").refusal("paso")


def test_a_sample_of_a_round_hand_is_followed_by_pica_pica_and_the_other_way_round():
    rng = Random(2)
    for state, duel in ((truco(SIX, options="30", start=(9, 0)), 0), (pica_pica(SIX), None)):
        sample = sample_state(state.view(0), rng)
        while sample.to_act is not None:
            sample.apply("mazo")
        sample.deal(Deal(1, [hand.split() for hand in SIX.split("|")]))
        assert sample.view(0).duel == duel


@pytest.mark.parametrize("variant", ["truco-6p-30", "truco-6p-30-flor"])
def test_a_finished_duel_is_read_back_as_it_stood_at_its_end(variant, monkeypatch):
    ends, begin = [], SixState._begin_duel

    def note_and_begin(state, duel):
        ends[:] = [*ends, duels_of(state.view(None))[-1]] if duel else []
        begin(state, duel)

    monkeypatch.setattr(SixState, "_begin_duel", note_and_begin)
    rng, compared = Random(variant), 0
    for _ in range(25):
        for state, start, _ in random_match(variant, rng):
            view = state.view(None)
            if view.duel is None or view.to_act is not None:
                continue
            *earlier, _ = duels = duels_of(view)
            shared = ["score", "cards_left", "winner", "duel_winners", "past_flor_seats"]
            shared += ["legal_actions", "past_declarers", "past_declared_counts"]
            later = {name: getattr(view, name) for name in shared}
            assert earlier == [replace(end, **later) for end in ends]
            won = map(sum, zip(start, *map(scored_in, duels), strict=True))
            assert tuple(min(30, points) for points in won) == view.score
            compared += len(earlier)
    assert compared > 50


def test_a_persons_figures_count_only_their_own_duel():
    state = pica_pica(SIX, "envido quiero mazo envido no-quiero mazo mazo")

    def figures(seat):
        counted = Counter()
        HABITS.count(
            counted, [PlayedHand(SIX.split("|")[seat].split(), state.view(seat), [], True)], False
        )
        return +counted

    assert (figures(3), figures(5)) == ({"best_envido": 33}, {})


def test_a_report_parts_a_duels_points_from_the_next_duels_flor():
    view = pica_pica(SIX, "truco no-quiero", options="30-flor").view(0)
    assert LEDGER.split(view, 0, 4) == {"truco-called-refused": 1, "flor": 3}
    view = pica_pica(SIX, "truco retruco quiero mazo", options="30-flor").view(0)
    assert LEDGER.split(view, 0, 3) == {"flor": 3}
    assert LEDGER.split(view, 1, 3) == {"truco-accepted": 3}
