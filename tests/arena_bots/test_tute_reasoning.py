"""What the Tute bots work out for themselves, checked against the real rules."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from arena.games import new_match, sample_state
from arena.sdk import Turn
from arena_bots.tute import foresight, hard, instinct, normal, worlds
from arena_bots.tute.endings import OutOfWork, Solver
from arena_bots.tute.masks import mask_of, numbering
from arena_bots.tute.normal import best_word
from arena_bots.tute.tables import Tables, as_masks, by_suit
from arena_bots.tute.tracking import track
from arena_bots.tute.turning_back import Moment
from tests.arena_bots.test_tute_bots import turn_of
from tests.games.tables import tute

RULE_SETS = ["tute-2p-3", "tute-3p-3", "tute-4p-3", "tute-4p-3-relaxed"]


def positions(variant, rng, hands):
    for _ in range(hands):
        state = new_match(variant)
        state.deal(state.shuffled_deal(rng))
        while state.to_act is not None:
            view = state.view(state.to_act)
            yield state, view
            word = best_word(view) if rng.random() < 0.7 else None
            state.apply(word or rng.choice(view.legal_actions))


def true_hands(state):
    views = map(state.view, range(state.variant.players))
    return [mask_of(view.cards, view.trump) for view in views]


def as_mask(cards):
    return sum(int(row) << 10 * suit for suit, row in enumerate(cards))


@pytest.mark.parametrize("variant", RULE_SETS)
def test_tracking_never_rules_out_the_truth(variant):
    ruled_out = 0
    for state, view in positions(variant, Random(variant), 15):
        known = track(view)
        for seat, hand in enumerate(true_hands(state)):
            assert known.held[seat] & ~hand == 0
            assert hand & ~known.held[seat] & ~known.possible[seat] == 0
            assert hand & known.lacking[seat] == 0
            assert (hand & known.hidden).bit_count() == known.room[seat]
            ruled_out += known.lacking[seat].bit_count()
    assert ruled_out > 0


@pytest.mark.parametrize(("options", "lacks"), [("3", "1c 3c"), ("3-relaxed", "")])
def test_staying_under_a_partner_says_nothing_under_the_relaxed_rule(options, lacks):
    state = tute("12c | 2c | 4c | 1c 3c", "2b", "12c 2c 4c", options=options)
    assert track(state.view(3)).lacking[2] == mask_of(lacks.split(), "b")


@pytest.mark.parametrize("variant", RULE_SETS)
def test_guessed_tables_fit_all_that_was_seen(variant):
    rng = Random(variant)
    for _, view in positions(variant, rng, 2):
        if rng.random() < 0.6:
            continue
        known, taught = track(view), instinct.instinct_for(view.players)
        tables = worlds.guess(view, known, taught, 8, np.random.default_rng(0)).tables
        cards = [action for action in view.legal_actions if action in numbering(view.trump)]
        unplayed = sum(true_hands(sample_state(view, rng))) | known.hidden
        for at in range(tables.size):
            hands = np.roll([as_mask(hand) for hand in tables.hands[..., at]], view.leader).tolist()
            stock = sum(1 << int(card) for card in tables.stock[:-1, at])
            assert sum(hands) + stock == unplayed
            assert tuple(hand.bit_count() for hand in hands) == view.cards_left
            for hand, held, possible in zip(hands, known.held, known.possible, strict=True):
                assert hand & ~possible == held
            assert as_mask(tables.legal()[:, at]) == mask_of(cards, view.trump)
            points = np.roll(tables.points[:, at], view.leader)
            assert tuple(points[: tables.sides]) == view.points


def test_cards_are_shared_out_by_their_odds():
    odds = np.array([[1, 1, 0], [3, 1, 1], [0, 1, 1]])
    shares = worlds.share_out(odds, [1, 1, 1], [0, 1, 2], 5000, np.random.default_rng(0))
    seen = {deal: count / 5000 for deal, count in Counter(map(tuple, shares.T.tolist())).items()}
    assert seen == pytest.approx({(1, 2, 4): 0.2, (1, 4, 2): 0.2, (2, 1, 4): 0.6}, abs=0.03)


@pytest.mark.parametrize("variant", RULE_SETS)
def test_simulated_tables_follow_the_real_rules(variant):
    rng, words = Random(variant), 0
    for _ in range(12):
        state = new_match(variant)
        deal = state.shuffled_deal(rng)
        state.deal(deal)
        trump, players = deal.shown[-1], state.variant.players
        number = numbering(trump)
        stock = [number[card] for card in (*deal.stock, deal.shown)] if players == 2 else []
        hands = by_suit(np.roll(true_hands(state), -deal.first)[:, None])
        tables = Tables.dealt(
            hands, np.array(stock, int)[:, None], deal.first, state.variant.relaxed
        )
        while state.to_act is not None:
            view = state.view(state.to_act)
            if word := best_word(view):
                state.apply(word)
                words += 1
                continue
            assert as_mask(tables.legal()[:, 0]) == mask_of(view.legal_actions, trump)
            assert tuple(np.roll(tables.points[: tables.sides, 0], view.leader)) == view.points
            lacking = np.roll([as_mask(cards) for cards in tables.lacking[..., 0]], view.leader)
            assert lacking.tolist() == track(view).lacking
            card = rng.choice(view.legal_actions)
            state.apply(card)
            tables.play(np.array([number[card]]))
            if not tables.position:
                tables.prepare_lead()
        assert tables.standing().argmax(0) == tables.rows_of(state.hand_winner)
    assert words > 0


@pytest.mark.parametrize("variant", RULE_SETS[1:])
def test_the_policy_sees_no_hidden_card(variant):
    rng, taught = Random(variant), instinct.instinct_for(new_match(variant).variant.players)
    for _, view in list(positions(variant, rng, 1))[:20:3]:
        tables = worlds.guess(view, track(view), taught, 8, np.random.default_rng(0)).tables
        assert (tables.hands != tables.hands[..., :1]).any()
        for inputs in instinct.policy_inputs(tables):
            assert (inputs == inputs[..., :1]).all()


def wins_by_force(state, side):
    if state.to_act is None:
        return state.hand_winner == side
    best = any if state.variant.side_of(state.to_act) == side else all
    return best(wins_by_force(after(state, action), side) for action in state.legal_actions())


def after(state, action):
    state = state.copy()
    state.apply(action)
    return state


def test_the_solver_agrees_with_trying_everything():
    rng, answers = Random(1), Counter()
    for state, view in positions("tute-2p-3", rng, 40):
        if sum(view.cards_left) not in (7, 8, 9, 10) or best_word(view):
            continue
        # Close scores, so that the answer hangs on the play and on ties.
        state = state.copy()
        state._points = [rng.randrange(8) for _ in view.points]
        known, hands = track(view), true_hands(state)
        for seat, card in enumerate(known.trick, view.leader):
            hands[seat % view.players] |= 1 << card
        won = Solver(view.seat, 10**6).wins(
            hands, state.points, known.sung, view.leader, known.trick
        )
        assert won == wins_by_force(state, view.side)
        answers[won] += 1
    assert min(answers[True], answers[False]) > 5


def test_with_two_players_the_advice_in_an_ending_is_exact():
    mattered = 0
    for state, view in positions("tute-2p-3", Random(4), 30):
        if len(view.cards) == 4 and len(view.legal_actions) > 1:
            state = state.copy()
            state._points = [50, 50]
            turn = Turn(
                turn_id="t",
                match_id="m",
                view=state.view(view.seat),
                players=("", ""),
                time_left_ms=60_000,
                luck=0,
            )
            advice = hard.advise(turn)
            truth = {a: wins_by_force(after(state, a), view.side) for a in view.legal_actions}
            assert {option.action: option.value for option in advice.options} == truth
            assert truth[advice.action] == max(truth.values())
            mattered += len(set(truth.values())) > 1
    assert mattered > 3


def test_the_solver_stops_at_its_allowance():
    hands = [mask_of(cards.split(), "o") for cards in ("1o 3c 4e 1b", "3o 1c 1e 3b")]
    with pytest.raises(OutOfWork):
        Solver(0, positions=1).wins(hands, [0, 0], [], 0, [])


def test_against_a_rival_that_cannot_be_foreseen_only_a_forced_win_is_sure():
    taught, sure = instinct.instinct_for(2), Counter()
    blind = taught._replace(club=taught.club._replace(output=0 * taught.club.output))
    for state, view in positions("tute-2p-3", Random(5), 30):
        if len(view.cards) == 4 and not best_word(view):
            state = state.copy()
            state._points = [50, 50]
            view = state.view(view.seat)
            tables = worlds.guess(view, track(view), blind, 1, np.random.default_rng(0)).tables
            hopes = foresight.simulate(view, list(view.legal_actions), tables, blind)[:, 0]
            for action, hope in zip(view.legal_actions, hopes, strict=True):
                assert (hope > 0.999999) == wins_by_force(after(state, action), view.side)
                sure["won" if hope > 0.999999 else "a trap" if hope > 0.01 else "lost"] += 1
    assert len(sure) == 3


def test_turning_a_hand_back_meets_every_position_that_it_went_through():
    rng, words = Random(6), Counter()
    for _ in range(25):
        past = [
            (view, true_hands(state), state.view(1).drawn, state.view(0))
            for state, view in positions("tute-2p-3", rng, 1)
            if view.stock_size
        ]
        _, hands, drawn, own = past.pop()
        moment, number = Moment.now(own, track(own), np.array(hands[1:])), numbering(own.trump)
        for view, hands, *_ in reversed(past):
            if moment.follows_a_draw():
                moment.put_back(np.array([number[drawn[moment.tricks - 1]]]))
            moment.take_back()
            words[own.actions[moment.actions][:5]] += 1
            tables = moment.tables(np.ones(1, bool))
            assert np.roll(as_masks(tables.hands)[:, 0], view.leader).tolist() == hands
            assert tuple(np.roll(tables.points[:, 0], view.leader)) == view.points
            assert (len(tables.stock), tables.stock[-1]) == (view.stock_size, number[view.face_up])
            assert as_mask(tables.unplayed[:, 0]).bit_count() == 40 - len(view.played)
            assert tables.sung.sum() == len(view.sung)
    assert words["cante"] and words["cambi"]


@pytest.mark.parametrize("variant", ["tute-2p-3", "tute-4p-3"])
def test_the_rivals_choices_bring_the_guesses_nearer_to_their_cards(variant, monkeypatch):
    rng, asked = Random(variant), []
    for _ in range(25):
        state = new_match(variant)
        state.deal(state.shuffled_deal(rng))
        while (
            len((view := state.view(state.to_act)).played) < 17 and "tute" not in view.legal_actions
        ):
            state.apply(normal.decide(turn_of(state)))
        asked.append((view, true_hands(state)[(view.seat + 1) % view.players]))

    def cards_right():
        right = 0
        for view, truth in asked:
            taught, rng = instinct.instinct_for(view.players), np.random.default_rng(0)
            tables, weights = worlds.guess(view, track(view), taught, 64, rng)
            guessed = as_masks(tables.hands[(tables.position + 1) % view.players])
            right += np.average(np.bitwise_count(guessed & truth), weights=weights)
        return right / len(asked)

    heeding = cards_right()
    monkeypatch.setattr(worlds, "_PLAYS_OTHERWISE", 1)
    assert heeding > cards_right() + 0.1
