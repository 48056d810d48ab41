"""A bot that was written for one game, and may not say so."""

import pytest

from arena.games import VARIANTS
from arena.sdk import Bot, TrucoView
from arena.sdk.server import serving
from tests.bots import PATIENCE
from tests.workshop.test_checklist import check


def truco_alone(turn):
    return "quiero" if turn.view.call else turn.legal_actions[0]


def ignores_the_arrastre(turn):
    return turn.legal_actions[0] if isinstance(turn.view, TrucoView) else turn.cards[0]


def tute_alone(turn):
    return turn.legal_actions[0], turn.view.trump


def wrong_about_the_envido(turn):
    return "oops" if getattr(turn.view, "call", None) == "envido" else turn.legal_actions[0]


async def report_on(decide, **says):
    async with serving(Bot(decide, **says), "127.0.0.1", 0) as port:
        return await check(f"127.0.0.1:{port}")


@pytest.mark.parametrize(
    ("decide", "plays", "left_out"),
    [
        (truco_alone, "truco", "tute"),
        (ignores_the_arrastre, "truco", "tute"),
        (tute_alone, "tute", "truco"),
    ],
)
async def test_it_passes_for_the_game_that_it_plays(decide, plays, left_out):
    report = await report_on(decide)
    assert report.passed and (report.description.variants, report.left_out) == (
        (plays,),
        [left_out],
    )
    assert f"taken not to play {left_out}" in report.checks[2].received


async def test_a_mistake_in_its_own_game_or_in_one_that_it_claims_still_fails():
    assert not (await report_on(wrong_about_the_envido)).passed
    assert not (await report_on(lambda turn: "oops")).passed
    assert not (await report_on(truco_alone, variants=["truco", "tute"])).passed


def any_card(turn):
    return turn.legal_actions[0]


async def test_a_newer_game_is_checked_only_if_it_is_named():
    def knows_the_first_games(turn):
        return "oops" if turn.variant.startswith("brisca") else any_card(turn)

    unsaid = await report_on(knows_the_first_games)
    assert unsaid.passed and not unsaid.description.plays(VARIANTS["brisca-2p-3"])
    assert not (await report_on(knows_the_first_games, variants=["tute", "brisca"])).passed
    assert (await report_on(any_card, variants=["brisca"])).passed


def test_a_bot_that_names_nothing_is_not_seated_at_brisca_and_is_told_what_to_add(arena, bot_file):
    file = bot_file("def decide(turn):\n    return turn.legal_actions[0]\n")
    refused = arena("play", "brisca-2p-1", file, "easy")
    assert refused.status and 'not brisca-2p-1: if it can, add "brisca"' in refused.err


def test_the_command_says_so_and_can_be_told_the_game(arena, bot_file):
    file = bot_file("def decide(turn):\n    return turn.legal_actions[0], turn.view.stake\n")
    command = ("bot", "check", file, "--turn-seconds", PATIENCE)
    assert "passes the checklist, but does not play tute." in arena(*command).out
    assert arena(*command, "--variant", "tute").status == 1
    told = arena(*command, "--variant", "truco-2p-15", "--json")
    assert told.json()["passed"] and told.err == ""
