import asyncio
import copy
import pickle
import sys
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import SyncVectorEnv
from pettingzoo.test.api_test import api_test
from pettingzoo.test.seed_test import seed_test

from arena.errors import ArenaError
from arena.games import VARIANTS, IllegalAction
from arena.sdk import Bot, HandEnd, MatchEnd
from arena.training import encode, env, gym_env, layout_of

TRUCO = "truco-2p-15"
MAZO, QUIERO = map(layout_of(TRUCO).actions.index, ("mazo", "quiero"))
EPISODES = pytest.mark.parametrize("episode", ["match", "hand"])


def first_legal(turn):
    return turn.legal_actions[0]


def any_legal(seen, rng):
    return rng.choice(seen["action_mask"].nonzero()[0])


def play_all_seats(table, rng):
    """Each agent's reward."""
    rewards = {}
    for agent in table.agent_iter():
        seen, rewards[agent], terminated, _, _ = table.last()
        assert data_equivalence(seen, encode(table.view(agent)), exact=True)
        table.step(None if terminated else any_legal(seen, rng))
    return [rewards[agent] for agent in table.possible_agents]


def play_one_seat(seat, seed=None):
    """The observations, and the reward."""
    rng, seen, terminated = Random(seed), [seat.reset(seed=seed)[0]], False
    while not terminated:
        assert np.array_equal(seat.action_masks(), seen[-1]["action_mask"])
        observation, reward, terminated, _, info = seat.step(any_legal(seen[-1], rng))
        assert data_equivalence(observation, encode(seat.view()), exact=True) and info == {}
        assert terminated or reward == 0
        seen.append(observation)
    return seen, reward


# An agent whose episode is over has no legal action, as in PettingZoo's own games.
@pytest.mark.filterwarnings("error", "ignore:Action mask numpy array is all zeros")
@EPISODES
@pytest.mark.parametrize("variant", VARIANTS)
def test_pettingzoo_accepts_it(variant, episode):
    api_test(env(variant, episode=episode), num_cycles=25)
    seed_test(partial(env, variant, episode=episode), num_cycles=25)


@pytest.mark.filterwarnings("error")
@EPISODES
@pytest.mark.parametrize("variant", VARIANTS)
def test_gymnasium_accepts_it(variant, episode):
    check_env(gym_env(variant, "easy", episode=episode))


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_match_rewards_the_winners_at_the_others_expense(variant):
    table, sides = env(variant), VARIANTS[variant].sides
    table.reset(seed=1)
    rewards = play_all_seats(table, Random(1))
    views = [table.view(agent) for agent in table.possible_agents]
    assert views[0].winner is not None and table.agents == []
    assert rewards == [1 if view.side == view.winner else -1 / (sides - 1) for view in views]


def test_a_hand_begins_at_any_score_and_is_worth_its_points():
    table, starts, worths = env("truco-2p-15-flor", episode="hand"), set(), set()
    table.reset(seed=1)
    for number in range(200):
        table.reset()
        starts.add(table.view("player_0").score)
        table.reset(options={"score": [13, 4]})
        rewards = play_all_seats(table, Random(number))
        view = table.view("player_0")
        lead = (view.score[0] - 13) - (view.score[1] - 4)
        assert view.hand == 0 and rewards == [lead, -lead]
        worths.add(lead)
    assert len(starts) > 100 and len(worths) > 5


@pytest.mark.parametrize(("episode", "loss"), [("match", 1), ("hand", 15)])
def test_an_illegal_action_ends_the_episode_with_the_worst_reward(episode, loss):
    told = {"illegal": "quiero answers a call, and no call is pending"}
    table = env("truco-4p-15", episode=episode)
    table.reset(seed=1)
    side = table.view(table.agent_selection).side
    table.step(QUIERO)
    assert table.last()[1:] == (-loss, True, False, told)
    rewards = play_all_seats(table, None)
    assert rewards == [-loss if seat % 2 == side else loss for seat in range(4)]

    seat = gym_env(TRUCO, first_legal, episode=episode)
    seat.reset(seed=1)
    assert seat.step(QUIERO)[1:] == (-loss, True, False, told)


@pytest.mark.parametrize("make", [env, partial(gym_env, opponent=first_legal)])
def test_what_is_no_action_or_comes_too_soon_is_refused_and_changes_nothing(make):
    made = make(TRUCO, render_mode="ansi")
    with pytest.raises(ArenaError, match=r"call reset\(\) first"):
        made.step(0)
    made.reset(seed=1)
    before = made.render()
    for action in (-1, 50, 1.0, None, "mazo"):
        with pytest.raises(IllegalAction, match="a whole number from 0 to 49"):
            made.step(action)
    with pytest.raises(ArenaError, match="a score must be 0 to 14"):
        made.reset(options={"score": [15, 0]})
    assert made.render() == before and "score 0-0" in before
    with pytest.raises(ArenaError, match="'match' or a 'hand', not 'round'"):
        make(TRUCO, episode="round")


def test_a_table_can_be_copied_to_search_from():
    table = env("tute-2p-3", episode="hand")
    table.reset(seed=1)
    twins = [copy.deepcopy(table), pickle.loads(pickle.dumps(table)), table]
    for twin in twins:
        play_all_seats(twin, Random(1))
    assert len({twin.view("player_0") for twin in twins}) == 1


@pytest.mark.parametrize("opponent", ["random", "easy", "normal", "hard"])
def test_a_seed_repeats_an_episode_against_each_house_bot(opponent):
    seat = gym_env("truco-4p-15-flor", opponent)
    first, other, again = (play_one_seat(seat, seed) for seed in (1, 2, 1))
    assert data_equivalence(first, again, exact=True) and not data_equivalence(first, other)


@pytest.mark.parametrize("variant", ["truco-4p-15", "tute-3p-3"])
def test_the_learner_sits_everywhere_and_is_rewarded_for_its_own_side(variant):
    seat, sat, rewards = gym_env(variant, "random"), set(), set()
    for seed in range(20):
        _, reward = play_one_seat(seat, seed)
        view = seat.view()
        assert (reward == 1) == (view.winner == view.side)
        sat.add(view.seat)
        rewards.add(reward)
    assert len(sat) == VARIANTS[variant].players and len(rewards) == 2


def test_an_episode_always_has_a_turn_for_the_learner():
    seat = gym_env(TRUCO, lambda turn: "mazo", episode="hand")
    for seed in range(10):
        assert seat.reset(seed=seed)[0]["action_mask"][MAZO]
        assert seat.step(MAZO)[1:3] == (-1, True)
    with pytest.raises(ArenaError, match=r"call reset\(\) first"):
        seat.step(MAZO)


def test_a_partner_plays_only_the_learners_side():
    asked = {"rival": set(), "partner": set()}

    def noting(role, turn):
        asked[role].add(turn.seat)
        return first_legal(turn)

    rival, partner = (partial(noting, role) for role in asked)
    seat = gym_env("tute-4p-3", rival, partner=partner, episode="hand")
    play_one_seat(seat, 1)
    own = seat.view().seat
    assert asked == {"rival": {(own + 1) % 4, (own + 3) % 4}, "partner": {(own + 2) % 4}}
    with pytest.raises(ArenaError, match="no partners in tute-3p-3"):
        gym_env("tute-3p-3", "easy", partner="easy")


async def test_an_async_bot_plays_and_hears_every_end_even_inside_a_running_loop():
    heard = []

    async def decide(turn):
        await asyncio.sleep(0)
        return first_legal(turn).upper(), "a note"

    async def notify(notice):
        heard.append(notice)

    with gym_env(TRUCO, Bot(decide, notify=notify)) as seat:
        play_one_seat(seat, 1)
        end = seat.view()
        seat.reset()
    *hands, played, abandoned = heard
    assert [(type(n), n.view.hand) for n in hands] == [(HandEnd, n) for n in range(end.hand + 1)]
    assert isinstance(played, MatchEnd) and (played.ended, played.score) == ("played", end.score)
    assert abandoned.ended == "cancelled" and abandoned.match_id != played.match_id


@pytest.fixture
def own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("their_net", None)


def test_a_file_or_a_folder_plays_from_its_own_folder(bot_file, own_imports, monkeypatch, tmp_path):
    source = "open('move.txt').close()\ndef decide(turn):\n    return open('move.txt').read()"
    file = bot_file(source, "folder/bot.py")
    bot_file("mazo", "folder/move.txt")
    monkeypatch.chdir(tmp_path)
    for given in ("folder", "folder/bot.py", file, Path("folder")):
        seat = gym_env(TRUCO, given)
        seen, _ = seat.reset(seed=1)
        seat.step(seen["action_mask"].argmax())
        assert seat.view().score[seat.view().side] > 0 and Path.cwd() == tmp_path
    bot_file('name = "mine"\nvariants = ["tute"]', "folder/bot.toml")
    with pytest.raises(ArenaError, match="mine plays tute, not truco-2p-15"):
        gym_env(TRUCO, "folder")


def test_a_bot_is_never_given_anothers_module(bot_file, own_imports):
    for version in ("old", "new"):
        bot_file("decide = print", f"{version}/their_net.py")
        folder = bot_file("from their_net import decide", f"{version}/bot.py").parent
    gym_env(TRUCO, folder)
    gym_env(TRUCO, folder)
    with pytest.raises(ArenaError, match=r"imports its own their_net, but .*new"):
        gym_env(TRUCO, folder.with_name("old"))


@pytest.mark.parametrize(
    ("opponent", "error", "told"),
    [
        ("eazy", ArenaError, "'eazy' is not a house bot"),
        ("localhost:50051", ArenaError, "takes house bots and Python bots"),
        ("exec:./mybot", ArenaError, "takes house bots and Python bots"),
        (None, ArenaError, "a name, a Bot, a function"),
        (Bot(first_legal, "mine", variants=["tute"]), ArenaError, "mine plays tute, not truco"),
        (Bot(lambda turn: "13z", "mine"), ArenaError, "mine played '13z': .* not a card"),
        (Bot(lambda turn: 3, "mine"), ArenaError, "mine: the function returned 3"),
        (lambda turn: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_an_opponent_that_cannot_play_stops_the_training(opponent, error, told):
    with pytest.raises(error, match=told):
        play_one_seat(gym_env(TRUCO, opponent), 1)


def test_it_can_be_vectorised():
    seats = SyncVectorEnv([partial(gym_env, TRUCO, "easy", episode="hand")] * 3)
    (seen, _), ended = seats.reset(seed=1), 0
    for _ in range(30):
        seen, _, terminated, _, infos = seats.step(seen["action_mask"].argmax(axis=1))
        assert "illegal" not in infos
        ended += terminated.sum()
    assert ended > 10
