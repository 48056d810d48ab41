"""What a seat is credited with, in hands whose cards are chosen."""

import pytest

from arena.games import DECK, Deal
from arena.profiles.figures import figures_of
from tests.results import enter
from tests.site.playing import act, begun, finished


@pytest.fixture
def played(monkeypatch):
    """A match of the same deal every hand. `late:1e` is a default, and `takeover:0` an entry."""

    def play(variant, hands, actions, **deal):
        cards = [hand.split() for hand in hands]
        monkeypatch.setattr(
            "arena.referee.match.deal_for", lambda _s, _v, n: Deal(n % len(cards), cards, **deal)
        )
        match = begun(variant)
        for word in actions.split():
            kind, _, rest = word.rpartition(":")
            if kind in ("takeover", "return"):
                enter(match, kind, int(rest))
            else:
                act(match, rest, fault=kind or None)
        if match.outcome is None:
            enter(match, "resigned", 1)
        return match

    return play


STRONG, WEAK = "7e 6e 1b", "4c 5o 12b"


def test_calls_count_for_who_made_or_accepted_them(played):
    match = played("truco-2p-15", [STRONG, WEAK], "envido quiero truco quiero 1b 4c 7e 5o")
    assert figures_of(match, 0) == {
        **{"hands_played": 1, "hands_won": 1, "best_envido": 33},
        **{"envidos_played": 1, "envidos_won": 1, "trucos_called": 1, "trucos_won": 1},
    }
    assert figures_of(match, 1) == {"hands_played": 1, "envidos_played": 1}


def test_accepting_a_truco_is_not_playing_the_envido_that_was_refused(played):
    match = played("truco-2p-15", [STRONG, WEAK], "envido no-quiero truco quiero mazo")
    assert figures_of(match, 1) == {"hands_played": 1, "hands_won": 1}
    assert "best_envido" not in figures_of(match, 0)


@pytest.mark.parametrize(("hands", "bluffs"), [([WEAK, STRONG], 1), (["4c 5o 1o", STRONG], 0)])
def test_a_bluff_is_a_refused_truco_with_nothing_above_a_rey(played, hands, bluffs):
    assert figures_of(played("truco-2p-15", hands, "truco no-quiero"), 0)["bluffs"] == bluffs


def test_a_falta_envido_from_far_behind_is_a_comeback(played):
    lose_four = "truco retruco vale-cuatro quiero mazo"
    win_back = "falta-envido quiero mazo 5o falta-envido quiero mazo falta-envido quiero"
    match = played("truco-2p-15", [STRONG, WEAK], f"{lose_four} 5o {lose_four} {win_back}")
    assert match.outcome.winner == 0
    assert (figures_of(match, 0)["comebacks"], figures_of(match, 0)["faltas_won"]) == (1, 3)
    assert figures_of(match, 1)["vale_cuatros_won"] == 2


@pytest.mark.parametrize(("variant", "routs"), [("truco-2p-30", 1), ("truco-2p-15", 0)])
def test_only_a_match_to_thirty_leaves_rivals_in_the_malas(played, variant, routs):
    assert figures_of(played(variant, [STRONG, WEAK], "falta-envido quiero"), 0)["routs"] == routs


@pytest.mark.parametrize(
    ("actions", "wanted"),
    [
        ("1e 4c 7e 5o", {"hands_played": 1, "hands_won": 1, "flores": 2}),
        ("late:6e 4c 7e 5o", {"flores": 1}),
        ("takeover:0 truco quiero 1e 4c 7e 5o", {}),
        ("takeover:0 1e 4c return:0 truco no-quiero", {"trucos_called": 1, "trucos_won": 1}),
    ],
)
def test_defaults_and_stand_ins_earn_nothing(played, actions, wanted):
    figures = figures_of(played("truco-2p-15-flor", ["1e 7e 6e", WEAK], actions), 0)
    # The second hand is dealt too, and brings a flor to whoever is back in their seat.
    assert figures == wanted | ({"flores": 1} if "return" in actions else {})


def test_cantes_the_swap_and_a_tute_are_counted(played):
    hands = ["1o 3o 7o 11o 12o 12c 12e 12b", "2c 4c 5c 6c 7c 2e 4e 5e"]
    stock = [card for card in DECK if card not in [*" ".join(hands).split(), "10o"]]
    actions = "1o 2c cambio cante-o 3o 4c tute"
    match = played("tute-2p-3", hands, actions, shown="10o", stock=stock)
    assert figures_of(match, 0) == {
        **{"hands_played": 1, "hands_won": 1, "best_hand": 11 + 40 + 10},
        **{"cantes": 1, "forties": 1, "cambios": 1, "tutes": 1},
    }


def test_sweeps_and_close_finishes_agree_with_how_hands_ended():
    seen = set()
    for seed in range(12):
        match = finished("tute-3p-3", seed)
        state, close = match.variant.new_state(), [0, 0, 0]
        entries = iter(match.entries)
        for deal, _ in match.deals:
            state.deal(deal)
            while state.to_act is not None:
                state.apply(next(entries).action)
            view = state.view(None)
            last, without = view.trick_winners[-1], list(view.points)
            without[last] -= 10
            is_close = view.hand_winner == last and max(without) > without[last]
            close[last] += is_close and view.actions[-1] != "tute"
        for seat in range(3):
            figures = figures_of(match, seat)
            assert figures["close_finishes"] == close[seat]
            assert figures["sweeps"] == (sorted(state.score) == [0, 0, 3] and state.winner == seat)
            seen |= figures.keys()
    assert {"close_finishes", "sweeps"} <= seen
