import json
import subprocess
import sys
from hashlib import sha256
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import pytest

from arena.errors import ArenaError
from arena.games import VARIANTS, Deal, new_match
from arena.referee.dealing import deal_for
from arena.training import EDITION, decode, encode, layout_of
from tests.bots import a_turn
from tests.commands import records_in
from tests.documents import text_of
from tests.games.redraw import redraw, replayed
from tests.games.tables import random_match

# Trained models depend on these. Add a line for a new variant; any other change is a new EDITION.
PINNED = Path(__file__).with_name(f"edition-{EDITION}.json")


def as_bytes(seen):
    return seen["observation"].astype("<f4").tobytes() + seen["action_mask"].tobytes()


def fields_of(view):
    numbers = encode(view)["observation"]
    return {name: numbers[where] for name, where in layout_of(view.variant).fields.items()}


def fingerprint(variant):
    """Of every seat's observations, in play that owes nothing to `random`."""
    layout, state, seed = layout_of(variant), new_match(variant), b""
    digest = sha256(
        repr((layout.actions, [(n, s.stop) for n, s in layout.fields.items()])).encode()
    )
    for step in range(400):
        if state.winner is not None:
            state, seed = new_match(variant), step.to_bytes(2)
        if state.to_act is None:
            state.deal(deal_for(seed, state.variant, state.hand + 1))
        else:
            legal = state.legal_actions()
            state.apply(legal[sha256(step.to_bytes(2)).digest()[0] % len(legal)])
        for seat in range(state.variant.players):
            digest.update(as_bytes(encode(state.view(seat))))
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_edition_keeps_its_numbers(variant):
    assert fingerprint(variant) == json.loads(PINNED.read_text()).get(variant)


def test_a_view_is_written_from_its_own_seat():
    state = new_match("truco-2p-15", [3, 6])
    state.deal(Deal(0, [["1e", "7e", "4c"], ["3o", "2b", "12b"]]))
    for action in ("envido", "quiero", "7e", "truco", "retruco"):
        state.apply(action)
    view, actions = state.view(1), layout_of("truco-2p-15").actions
    fields = fields_of(view)

    def named(row):
        return {actions[index] for index in row.nonzero()[0]}

    assert named(encode(view)["action_mask"]) == {"quiero", "no-quiero", "vale-cuatro"}
    assert named(fields.pop("cards")) == {"3o", "2b", "12b"}
    assert named(fields.pop("trick")) == {"7e"}
    own, rivals = map(named, fields.pop("history").reshape(2, -1))
    assert (own, rivals) == ({"quiero", "truco"}, {"envido", "7e", "retruco"})
    assert fields.pop("order")[actions.index("7e")] == 3 / 64
    expected = {
        "first": [0, 1],
        "leader": [0, 1],
        "score": [6 / 15, 5 / 15],
        "strengths": [10 / 14, 9 / 14, 7 / 14],
        "trick_strengths": [0, 12 / 14],
        "stake": [0, 1, 0, 0],
        "raiser": [0, 1],
        "call": [0, 0, 0, 0, 1, 0],
        "caller": [0, 1],
        "worth": [3 / 15, 2 / 15],
        "envido_count": [22 / 38],
        "envido_points": [0, 2 / 15],
        "declared_counts": [0, 29 / 39],
        "son_buenas": [1, 0],
    }
    found = {name: list(values) for name, values in fields.items() if values.any()}
    assert found == {name: pytest.approx(values) for name, values in expected.items()}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_mask_leads_back_to_the_legal_actions_and_numbers_stay_in_bounds(variant):
    for state, _, _ in islice(random_match(variant, Random(variant)), 300):
        for view in map(state.view, range(state.variant.players)):
            seen = encode(view)
            allowed = [decode(view, index) for index in seen["action_mask"].nonzero()[0]]
            assert sorted(allowed) == sorted(view.legal_actions)
            assert 0 <= seen["observation"].min() <= seen["observation"].max() <= 1


@pytest.mark.parametrize("variant", VARIANTS)
def test_redrawing_unseen_cards_changes_no_observation(variant):
    rng, compared = Random(variant), 0
    while compared < 25:
        for state, start, deal in islice(random_match(variant, rng), 0, 60, 2):
            seat = rng.randrange(state.variant.players)
            if other := redraw(variant, start, deal, state.actions, seat, rng):
                real, twin = (replayed(variant, start, d, state.actions) for d in (deal, other))
                seen = [
                    [as_bytes(encode(each.view(s))) for s in range(state.variant.players)]
                    for each in (real, twin)
                ]
                assert seen[0][seat] == seen[1][seat] and seen[0] != seen[1]
                compared += 1


@pytest.mark.parametrize("variant", ["truco-4p-30", "tute-3p-3"])
def test_an_observation_owes_nothing_to_those_made_or_changed_before(variant):
    views = [state.view(0) for state, _, _ in random_match(variant, Random(1))]
    in_order = {view: as_bytes(encode(view)) for view in views}
    for view in Random(1).sample(views, len(views)):
        for numbers in encode(view).values():
            numbers[:] = 1
        assert as_bytes(encode(view)) == in_order[view]


def test_the_same_actions_by_other_seats_are_another_history():
    views = []
    for first in (0, 1):
        state = new_match("truco-2p-15")
        state.deal(Deal(first, [["1e", "7e", "4c"], ["3o", "2b", "12b"]]))
        for action in ("envido", "no-quiero", "truco", "quiero"):
            state.apply(action)
        views.append(state.view(0))
    one, other = (fields_of(view)["history"].reshape(2, -1) for view in views)
    assert np.array_equal(one, other[::-1])


REPORTING = """
from hashlib import sha256
from arena.games import VARIANTS
from arena.sdk import Bot
from arena.training import decode, encode

def decide(turn):
    seen = encode(turn.view)
    digest = sha256(seen["observation"].astype("<f4").tobytes() + seen["action_mask"].tobytes())
    with open(SEEN, "a") as file:
        print(digest.hexdigest(), file=file)
    return decode(turn.view, turn.rng.choice(seen["action_mask"].nonzero()[0]))

bot = Bot(decide, variants=list(VARIANTS))
"""


@pytest.mark.slow
def test_a_turn_that_came_over_grpc_gives_the_same_observation(arena, bot_file, launch, tmp_path):
    seen = tmp_path / "seen.log"
    server = launch("bot", "serve", bot_file(f"SEEN = {str(seen)!r}{REPORTING}"), "--port", "0")
    address = "localhost:" + server.stdout.readline().strip().rpartition(":")[2]
    for variant in {(v.game, v.players): name for name, v in VARIANTS.items()}.values():
        seen.write_text("")
        seats = [address] * VARIANTS[variant].players
        ran = arena("play", variant, *seats, "--turn-seconds", 90, "--out", f"{variant}.jsonl")
        assert ran.status == 0, ran
        [record] = records_in(tmp_path / f"{variant}.jsonl")
        state, expected = new_match(variant), []
        for number, hand in enumerate(record["hands"]):
            state.deal(deal_for(bytes.fromhex(record["seed"]), state.variant, number))
            for action in hand["actions"]:
                expected.append(sha256(as_bytes(encode(state.view(state.to_act)))).hexdigest())
                state.apply(action)
        assert expected and seen.read_text().split() == expected


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (lambda turn: encode(turn), "such as turn.view, not a Turn"),
        (lambda turn: encode(new_match(turn.variant).view(None)), "a spectator's view"),
        (lambda turn: encode(turn.view, edition=0), "for edition 0 .* this arena has 1"),
        (lambda turn: decode(turn.view, 40), "action 40 is quiero, which action_mask rules out"),
        (lambda turn: decode(turn.view, -1), "from 0 to 49, not -1"),
        (lambda turn: decode(turn.view, 50), "from 0 to 49, not 50"),
        (lambda turn: decode(turn.view, "mazo"), "whole number"),
        (lambda turn: layout_of("truco"), "did you mean truco-2p-15"),
    ],
)
def test_a_mistake_is_named(mistake, told):
    with pytest.raises(ArenaError, match=told):
        mistake(a_turn())


def test_every_field_is_documented():
    names = {name for variant in VARIANTS for name in layout_of(variant).fields}
    assert {name for name in names if f"`{name}`" not in text_of("training.md")} == set()


def test_without_the_extra_a_bot_can_encode_and_the_environments_say_what_to_install():
    program = """
import sys
sys.modules.update(gymnasium=None, pettingzoo=None)
from arena import errors, games, training
for name in games.VARIANTS:
    training.encode(games.new_match(name).view(0))
assert not {"litestar", "sqlalchemy", "grpc"} & set(sys.modules)
for make in (training.env, lambda variant: training.gym_env(variant, "easy")):
    try:
        make("truco-2p-15")
    except errors.ArenaError as error:
        print(error)
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ran.stdout.count("install naipes-arena[train]"), ran.stderr) == (2, "")
