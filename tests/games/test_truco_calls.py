"""Every envido chain and every truco ladder, with who is asked and whose turn it is after."""

from itertools import product

import pytest

from arena.games.truco import envido_count
from tests.games.tables import play, truco, words

# The counts are 22, 33, 7 and 25, so side 1 has the envido.
HANDS = ["2o 10o 4c", "7e 6e 4b", "7c 5b 11o", "5c 12c 3e"]
ENVIDOS = "envido real-envido falta-envido"
# Worth accepted (None for the falta), worth refused, and the raises left.
CHAINS = {
    "envido": (2, 1, ENVIDOS),
    "envido envido": (4, 2, "real-envido falta-envido"),
    "real-envido": (3, 1, "falta-envido"),
    "envido real-envido": (5, 2, "falta-envido"),
    "envido envido real-envido": (7, 4, "falta-envido"),
    "falta-envido": (None, 1, ""),
    "envido falta-envido": (None, 2, ""),
    "envido envido falta-envido": (None, 4, ""),
    "real-envido falta-envido": (None, 3, ""),
    "envido real-envido falta-envido": (None, 5, ""),
    "envido envido real-envido falta-envido": (None, 7, ""),
}


def table(players, actions="", **options):
    return truco("|".join(HANDS[:players]), actions, **options)


def at_turn_of(players, mano, cards_played, **options):
    state = table(players, first=mano, **options)
    for _ in range(cards_played):
        state.apply(state.legal_actions()[0])
    return state, (mano + cards_played) % players


def pasos(players, calls):
    return product((False, True) if players == 4 else (False,), repeat=calls)


def answers(may_pass, raises):
    return " ".join(["quiero", "no-quiero", *["paso"] * may_pass, *raises.split()])


def contest(state, chain, passes, answer, asked):
    """Plays a chain from the seat to act, and returns the last caller."""
    players, calls = state.variant.players, chain.split()
    for number, (call, passed) in enumerate(zip(calls, passes, strict=True), 1):
        caller, raises = state.to_act, CHAINS[" ".join(calls[:number])][2]
        state.apply(call)
        assert state.to_act == asked
        assert " ".join(state.legal_actions()) == answers(players == 4, raises)
        if passed:
            state.apply("paso")
            assert state.to_act == (asked + 2) % 4
            assert " ".join(state.legal_actions()) == answers(False, raises)
        asked = caller
    view = state.view(state.to_act)
    assert (view.accept_worth, view.refuse_worth) == (CHAINS[chain][0] or 19, CHAINS[chain][1])
    state.apply(answer)
    return caller


def score_after(chain, answer, caller):
    """From 11 to 3 in a match to 30, where the falta is 19."""
    accepted, refused, _ = CHAINS[chain]
    score = [11, 3]
    if answer == "quiero":
        score[1] += accepted or 19
    else:
        score[caller % 2] += refused
    return tuple(score)


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("players", [2, 4])
def test_an_envido_opened_on_turn_is_scored_and_the_turn_goes_on(players, chain):
    for mano, played, passes, answer in product(
        range(players), range(players), pasos(players, len(chain.split())), ("quiero", "no-quiero")
    ):
        state, opener = at_turn_of(players, mano, played, start=[11, 3], options="30")
        caller = contest(state, chain, passes, answer, asked=(opener + 1) % players)
        assert state.score == score_after(chain, answer, caller)
        assert state.to_act == opener
        assert state.legal_actions() == (*state.cards_of(opener), "truco", "mazo")


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("players", [2, 4])
def test_an_envido_that_answers_a_truco_is_settled_and_the_truco_asked_again(players, chain):
    for mano, played, (truco_passed, *passes), answer in product(
        range(players),
        range(players),
        pasos(players, 1 + len(chain.split())),
        ("quiero", "no-quiero"),
    ):
        state, on_turn = at_turn_of(players, mano, played, start=[11, 3], options="30")
        play(state, "truco paso" if truco_passed else "truco")
        opener = (on_turn + (3 if truco_passed else 1)) % players
        may_pass = players == 4 and not truco_passed
        assert (state.to_act, words(state)) == (opener, answers(may_pass, f"{ENVIDOS} retruco"))
        caller = contest(state, chain, passes, answer, asked=on_turn)
        assert state.score == score_after(chain, answer, caller)
        assert (state.to_act, words(state)) == (opener, answers(may_pass, "retruco"))
        state.apply("quiero")
        assert state.to_act == on_turn
        assert state.legal_actions() == (*state.cards_of(on_turn), "mazo")


@pytest.mark.parametrize("height", [1, 2, 3])
@pytest.mark.parametrize("players", [2, 4])
def test_a_ladder_of_answers_sets_the_worth_and_who_may_raise(players, height):
    ladder = ["truco", "retruco", "vale-cuatro", ""]
    for mano, played, passes in product(range(players), range(players), pasos(players, height)):
        state, on_turn = at_turn_of(players, mano, played)
        asked = (on_turn + 1) % players
        for step, passed in enumerate(passes):
            caller = state.to_act
            state.apply(ladder[step])
            raises = f"{ENVIDOS if step == 0 else ''} {ladder[step + 1]}"
            assert (state.to_act, words(state)) == (asked, answers(players == 4, raises))
            if passed:
                state.apply("paso")
                assert (state.to_act, words(state)) == ((asked + 2) % 4, answers(False, raises))
            asked = caller
        refused = play(state.copy(), "no-quiero")
        assert (refused.score[caller % 2], sum(refused.score)) == (height, height)
        assert refused.to_act is None
        state.apply("quiero")
        assert state.to_act == on_turn
        for _ in range(2):
            ours = state.to_act % 2 != caller % 2
            assert words(state) == f"{ladder[height] if ours else ''} mazo".strip()
            folded = play(state.copy(), "mazo")
            assert folded.score[1 - state.to_act % 2] == sum(folded.score) == height + 1
            state.apply(state.legal_actions()[0])


@pytest.mark.parametrize(
    ("actions", "score"),
    [
        ("truco quiero 4c retruco no-quiero", (0, 2)),
        ("truco quiero 4c retruco quiero 4b 2o 6e", (3, 0)),
        ("truco quiero 4c retruco quiero 4b vale-cuatro no-quiero", (3, 0)),
        ("truco quiero 4c retruco vale-cuatro quiero 7e 6e 10o 2o 4b", (4, 0)),
        ("4c 7e 6e 10o 2o truco no-quiero", (0, 1)),
        ("mazo", (0, 1)),
    ],
)
def test_raises_may_wait_for_a_later_turn(actions, score):
    state = table(2, actions)
    assert (state.score, state.to_act) == (score, None)


def test_a_second_trick_has_no_envido_even_as_an_answer():
    state = table(2, "4c 7e")
    assert words(state) == "truco mazo"
    assert words(play(state, "truco")) == "quiero no-quiero retruco"


@pytest.mark.parametrize(
    ("start", "options", "score"),
    [([0, 0], "15", (0, 15)), ([9, 2], "15", (9, 8)), ([4, 2], "30", (4, 28))],
)
def test_the_falta_is_what_the_leading_side_lacks(start, options, score):
    assert table(2, "falta-envido quiero", start=start, options=options).score == score


def test_an_envido_ends_the_match_with_a_truco_still_waiting():
    state = table(2, "truco real-envido quiero", start=[14, 13])
    assert (state.score, state.winner, state.to_act) == ((14, 15), 1, None)
    view = state.view(0)
    assert (view.hand_winner, view.call, view.truco_waiting) == (None, None, False)
    assert view.open_cards == ("6e", "7e")


@pytest.mark.parametrize(
    ("cards", "count"),
    [
        ("7e 6e 1o", 33),
        ("12o 11o 7c", 20),
        ("12o 7o 7c", 27),
        ("1b 5b 6b", 31),
        ("7c 5b 11o", 7),
        ("10o 11c 12e", 0),
    ],
)
def test_a_count_is_the_best_pair_of_a_suit_or_the_best_card(cards, count):
    assert envido_count(cards.split()) == count


def test_a_played_card_still_counts():
    assert table(2, "7e envido quiero", first=1).score == (0, 2)


def counting(*counts):
    """Four hands, each with a pair of its own suit that makes its count."""
    pairs = {20: (10, 11), 25: (5, 10), 27: (7, 10), 30: (4, 6), 33: (6, 7)}
    return "|".join(
        f"{pairs[count][0]}{suit} {pairs[count][1]}{suit} 12{odd}"
        for count, suit, odd in zip(counts, "oceb", "cebo", strict=True)
    )


@pytest.mark.parametrize(
    ("counts", "mano", "said", "side"),
    [
        ((27, 25, 33, 20), 0, [(0, 27), (1, -1), (3, -1)], 0),
        ((25, 27, 20, 33), 0, [(0, 25), (1, 27), (2, -1)], 1),
        ((20, 25, 27, 30), 0, [(0, 20), (1, 25), (2, 27), (3, 30)], 1),
        ((25, 20, 33, 27), 0, [(0, 25), (1, -1), (3, 27), (2, 33)], 0),
        # Seat 2 speaks last, but is nearer the mano than seat 3, so an equal count wins.
        ((25, 20, 27, 27), 0, [(0, 25), (1, -1), (3, 27), (2, 27)], 0),
        ((25, 27, 27, 20), 0, [(0, 25), (1, 27), (2, -1)], 1),
        ((27, 27, 27, 27), 3, [(3, 27), (0, -1), (2, -1)], 1),
        ((30, 33, 25, 20), 2, [(2, 25), (3, -1), (1, 33), (0, -1)], 1),
    ],
)
def test_counts_are_declared_from_the_mano_and_only_when_they_win(counts, mano, said, side):
    view = truco(counting(*counts), "envido quiero", first=mano).view(None)
    assert list(zip(view.declarers, view.declared_counts, strict=True)) == said
    assert (view.envido_winner, view.score[side], sum(view.score)) == (side, 2, 2)


def test_the_declared_winning_cards_are_shown_only_when_the_hand_ends():
    state = truco(counting(27, 25, 33, 20), "envido quiero")
    assert state.view(None).open_cards == ()
    view = play(state, "mazo").view(None)
    assert (view.open_cards, view.open_holders) == (("7o", "10o"), (0, 0))


def test_a_refused_envido_shows_nothing():
    view = table(2, "envido no-quiero mazo").view(None)
    assert (view.declarers, view.open_cards, view.score) == ((), (), (1, 1))
