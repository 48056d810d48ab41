from itertools import product

import pytest

from arena.games import DECK
from arena.games.truco import STRENGTH
from tests.games.tables import play, truco

# Each trick goes to the mano's side (M), to the other (P), or is tied (=).
HAND_GOES_TO = {
    "MM": "M",
    "M=": "M",
    "MPM": "M",
    "MPP": "P",
    "MP=": "M",
    "PP": "P",
    "P=": "P",
    "PMP": "P",
    "PMM": "M",
    "PM=": "P",
    "=M": "M",
    "=P": "P",
    "==M": "M",
    "==P": "P",
    "===": "M",
}


def tops_for(result, players, mano):
    """Every set of seats whose sharing the strongest card gives this result."""
    for chosen in product((False, True), repeat=players):
        seats = [seat for seat in range(players) if chosen[seat]]
        sides = {"MP"[(seat - mano) % 2] for seat in seats}
        if sides == ({"M", "P"} if result == "=" else {result}):
            yield seats


def test_the_table_of_results_is_complete():
    for results in map("".join, product("MP=", repeat=3)):
        assert (results[:2] in HAND_GOES_TO) != (results in HAND_GOES_TO)


@pytest.mark.parametrize("results", HAND_GOES_TO)
@pytest.mark.parametrize("players", [2, 4])
def test_every_sequence_of_tricks_names_the_next_leader_and_the_winner(players, results):
    for mano in range(players):
        for tops in product(*(tops_for(result, players, mano) for result in results)):
            rows = [
                [f"{high if seat in top else low}{'oceb'[seat]}" for seat in range(players)]
                for high, low, top in zip((3, 2, 12), (4, 5, 6), (*tops, []), strict=False)
            ]
            state = truco("|".join(map(" ".join, zip(*rows, strict=True))), first=mano)
            leader = mano
            for result, top, row in zip(results, tops, rows, strict=False):
                order = [(leader + step) % players for step in range(players)]
                for seat in order:
                    assert (state.to_act, state.score) == (seat, (0, 0))
                    state.apply(row[seat])
                leader = mano if result == "=" else next(seat for seat in order if seat in top)
            side = (mano + "MP".index(HAND_GOES_TO[results])) % 2
            assert (state.to_act, state.hand_winner) == (None, side)
            assert (state.score[side], state.score[1 - side]) == (1, 0)


def test_cards_rank_from_the_ace_of_swords_down_to_the_fours():
    def all_four(*ranks):
        return [{f"{rank}{suit}" for suit in "oceb"} for rank in ranks]

    levels = [{"1e"}, {"1b"}, {"7e"}, {"7o"}, *all_four(3, 2), {"1o", "1c"}]
    levels += [*all_four(12, 11, 10), {"7c", "7b"}, *all_four(6, 5, 4)]
    found = [{card for card in DECK if STRENGTH[card] == level} for level in range(13, -1, -1)]
    assert found == levels


def test_an_unbeatable_card_does_not_end_the_hand_before_its_trick_does():
    state = truco("1b 1e 4c | 4o 5o 6c", "1b 4o 1e")
    assert (state.to_act, state.score) == (1, (0, 0))
    assert play(state, "5o").score == (1, 0)


@pytest.mark.parametrize(
    ("cards", "actions", "default"),
    [
        ("1e 7c 10o", "", "7c"),
        ("7o 1c 3b", "", "1c"),
        ("5b 5c 5e", "", "5c"),
        ("1e 7c 10o", "truco", "no-quiero"),
        ("1e 7c 10o", "envido real-envido", "no-quiero"),
        ("1e 7c 10o", "truco quiero", "7c"),
    ],
)
def test_the_default_refuses_a_call_or_plays_the_weakest_card(cards, actions, default):
    assert truco(f"{cards} | 4o 4c 4e", actions).default_action() == default
