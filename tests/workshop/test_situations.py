import subprocess
import sys

import pytest

from arena.games import DECK, VARIANTS
from arena.workshop.checking import situations, time_limit
from arena.workshop.checking.checklist import MAX_CALLS_IN_A_ROW
from arena.workshop.checking.kinds import kinds_of
from arena.workshop.checking.situations import TURNS_PER_MATCH, match_opening


def views_of(variant):
    return [situation.turn.view for situation in situations.every_kind(variant)]


@pytest.mark.parametrize("name", VARIANTS)
def test_every_word_of_the_variant_is_offered_on_some_turn(name):
    variant = VARIANTS[name]
    absent = {"paso"} if variant.players == 2 or variant.game == "brisca" else {"cambio"}
    offered = {action for view in views_of(name) for action in view.legal_actions}
    assert offered - set(DECK) == set(variant.new_state().words) - absent


@pytest.mark.parametrize("name", [name for name in VARIANTS if name.startswith("truco")])
def test_truco_asks_every_call_and_every_awkward_moment(name):
    views = views_of(name)
    calls = {"envido", "real-envido", "falta-envido", "truco", "retruco", "vale-cuatro"}
    assert {view.call for view in views} == {None, *calls}
    assert {view.stake for view in views} >= {1, 2, 3}
    assert any(not view.cards for view in views)
    assert any(not view.actions for view in views)
    assert any(view.truco_waiting for view in views)
    assert any(-1 in view.trick_winners for view in views)
    assert any(-1 in view.declared_counts for view in views)
    assert any(view.legal_actions == ("quiero", "no-quiero") for view in views) or "2p" not in name
    assert any(view.legal_actions == (*view.cards, "mazo") for view in views)
    assert any(view.actions[-1:] == ("paso",) for view in views) == ("2p" not in name)
    assert any(view.flor_seats for view in views) == ("flor" in name)
    assert any(view.senas for view in views) == ("senas" in name)
    assert any(view.duel for view in views) == ("6p" in name)


@pytest.mark.parametrize("name", [name for name in VARIANTS if name.startswith("tute")])
def test_tute_asks_every_kind_of_forced_play(name):
    refusals = " | ".join(
        situation.state.refusal(card) or ""
        for situation in situations.every_kind(name)
        for card in situation.turn.cards
    )
    for duty in ("(montar)", "(fallar)", "must follow suit"):
        assert duty in refusals
    due = {"leading", "leading the first trick", "discarding", "having to follow suit"}
    due |= {"having to beat the winning card", "having to trump"}
    due.add("following freely" if "2p" in name else "having to overtrump")
    if "relaxed" in name:
        due.add("not having to beat the partner")
    assert {kinds_of(view)[0] for view in views_of(name)} == due


def test_the_turns_are_few_enough_for_the_stated_time_limit():
    turns = sum(len(situations.every_kind(name)) for name in VARIANTS)
    interleaved, batch, repeats = 4 * situations.TURNS_PER_MATCH, 1, 2
    assert turns + interleaved + batch + repeats <= MAX_CALLS_IN_A_ROW
    assert time_limit(turn_seconds=2, wake_seconds=60) == 780


def test_another_process_builds_the_same_turns():
    names = ["truco-4p-15-flor", "tute-2p-3"]
    program = (
        "from arena.workshop.checking.situations import every_kind\n"
        f"print([each.turn for name in {names} for each in every_kind(name)])"
    )
    there = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    here = [each.turn for name in names for each in situations.every_kind(name)]
    assert there.stdout.strip() == repr(here)


def test_no_two_turns_of_the_interleaved_matches_share_an_id():
    openings = [match_opening("truco-2p-15", number) for number in range(64)]
    ids = [situation.turn.turn_id for opening in openings for situation in opening]
    assert len(set(ids)) == len(ids) == 64 * TURNS_PER_MATCH
