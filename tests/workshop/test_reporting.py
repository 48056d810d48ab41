import json
import shlex
from collections import Counter

import pytest

from arena.games import VARIANTS, get_variant
from arena.referee.match import Entry, Player
from arena.referee.ports import BotSeat
from arena.referee.positions import steps
from arena.referee.records import record_of
from arena.sdk.loading import load_house_bot
from arena.seats.house import InstantBot
from arena.workshop.local_play import local_matches, play_all
from arena.workshop.reporting.ledger import ledger_of
from arena.workshop.reporting.summing import sum_up
from arena.workshop.reporting.weighing import Points, Weighed, Weighing
from tests.bots import FIRST_LEGAL, PATIENCE

EASY, RANDOM = (InstantBot(load_house_bot(name)) for name in ("easy", "random"))
TIMID = """
from arena.sdk.loading import load_house_bot
usual = load_house_bot("normal").decide

def decide(turn):
    return "no-quiero" if "envido" in (turn.view.call or "") else usual(turn)
"""
SHORTEST = {(v.game, v.players, len(v.name)): name for name, v in reversed(VARIANTS.items())}


def dealt(name, count):
    variant = get_variant(name)
    return local_matches(variant, [Player(id="", name="")] * variant.players, count, name)


async def records_of(name, bot, count):
    seats = [BotSeat(bot, PATIENCE)] * get_variant(name).players
    return [record_of(match) async for match in play_all(dealt(name, count), seats, 1)]


async def report_on(records, rival, yardstick, side=1):
    variant = get_variant(records[0].variant)
    seats = [seat for seat in range(variant.players) if variant.side_of(seat) == side]
    others = {seat: rival for seat in range(variant.players) if seat not in seats}
    weighed = [await Weighing(each, seats, others, yardstick, EASY).whole() for each in records]
    return sum_up(variant.name, weighed)


@pytest.mark.parametrize("name", SHORTEST.values())
async def test_the_parts_add_up_to_the_points_won_and_lost(name):
    records = await records_of(name, RANDOM, 3)
    taken = Counter()
    for record in records:
        within = {state.hand: state.points for state in steps(record)}
        for points in within.values() if within[0] else [record.score]:
            taken.update(dict(enumerate(points)))
    report = await report_on(records, RANDOM, EASY)
    total = report.total
    assert (total.bot.won, total.bot.lost) == (taken[1], taken.total() - taken[1])
    for line, parts in ((total, report.sections), *((s, s.parts) for s in report.sections)):
        assert sum((part.bot for part in parts), Points()) == line.bot
        assert sum((part.hard for part in parts), Points()) == line.hard


@pytest.mark.parametrize("name", ["truco-4p-15-flor", "tute-3p-3"])
async def test_a_bot_that_is_its_own_yardstick_differs_in_nothing(name):
    report = await report_on(await records_of(name, EASY, 3), EASY, EASY)
    assert report.total.bot == report.total.hard and report.hands_won == report.hard_hands_won
    assert report.choices and all(each.bot == each.hard for each in report.choices)
    assert not (report.leaks or report.habits or report.costliest)


@pytest.mark.parametrize(
    ("actions", "parts"),
    [
        ("envido no-quiero mazo", {"envido-called-refused": (1, 0), "mazo": (0, 1)}),
        (
            "envido real-envido no-quiero truco no-quiero",
            {"envido-refused": (0, 2), "truco-called-refused": (1, 0)},
        ),
        (
            "truco envido quiero retruco no-quiero",
            {"envido-accepted": (2, 0), "truco-refused": (0, 2)},
        ),
        (
            "envido quiero truco quiero 1e 4c 7e 5o",
            {"envido-called-accepted": (2, 0), "truco-called-accepted": (2, 0)},
        ),
        ("1e truco quiero 4c 7e 5o", {"truco-accepted": (2, 0)}),
        ("1e 4c 7e 5o", {"played-out": (1, 0)}),
    ],
)
async def test_trucos_points_go_under_the_last_call(actions, parts):
    [record] = await records_of("truco-2p-15", EASY, 1)
    del record.hands[1:]
    hand = record.hands[0]
    hand.first, hand.cards = 0, [["1e", "7e", "3o"], ["4c", "5o", "6b"]]
    hand.actions = actions.split()
    weighed = await Weighing(record, [0], {1: EASY}, EASY, EASY).whole()
    assert {part: (p.won, p.lost) for part, p in weighed.parts.items()} == parts


async def test_a_hand_broken_off_counts_alike_for_both():
    [match] = dealt("truco-2p-15", 1)
    caller = match.state.to_act
    match.apply(Entry(1, "action", caller, 0, "falta-envido"))
    match.apply(Entry(2, "action", 1 - caller, 0, "no-quiero"))
    match.apply(Entry(3, "absent", caller, 0))
    report = await report_on([record_of(match)], EASY, EASY, caller)
    assert report.total.bot == report.total.hard == Points(1, 1, 0)
    assert report.forfeited == 1


def test_a_gap_is_clear_only_over_many_different_deals():
    def report(deals):
        counts = {"open": Counter(), "taken": Counter(), "hard_taken": Counter()}
        same = {"won": False, "forfeited": False, "faults": 0, "stood_in": False, "hands": 1}
        parts = {"mazo": Points(1, 0, 15)}
        matches = [Weighed(deals=str(each), parts=parts, **same, **counts) for each in deals]
        return sum_up("truco-2p-15", matches)

    assert [line.name for line in report(range(20)).leaks] == ["truco"]
    assert not report(range(5)).leaks and not report([1, 2] * 10).leaks


def test_part_names_are_not_shared_between_headings():
    for name in VARIANTS:
        parts = [part for each in ledger_of(name).headings.values() for part in each.parts]
        assert len(parts) == len(set(parts))


@pytest.mark.slow
def test_a_planted_leak_is_found_and_its_hands_open(arena, bot_file, tmp_path):
    timid, out = bot_file(TIMID), tmp_path / "my matches.jsonl"
    options = "--matches", 30, "--seed", 1, "--out", out, "--turn-seconds", PATIENCE
    text = arena("bot", "report", timid, *options).out
    assert "against normal, truco-2p-15" in text and "It met the same rivals." in text
    assert "Refuses an envido with under 27: 100% of the time" in text
    assert arena("bot", "report", timid, "--records", out).out == text

    [command, *_] = [shlex.split(line) for line in text.splitlines() if "--hand" in line]
    records = {each["id"]: each for each in map(json.loads, out.read_text().splitlines())}
    hand = records[command[-3]]["hands"][int(command[-1])]
    opened = arena(*command[1:]).out
    assert all(" ".join(cards) in opened for cards in hand["cards"])
    assert all(f": {action}" in opened for action in hand["actions"])


@pytest.mark.slow
def test_an_absent_rival_gets_a_stand_in_until_it_is_supplied(arena, bot_file, tmp_path):
    rival, out = bot_file(FIRST_LEGAL), tmp_path / "matches.jsonl"
    arena("play", "truco-2p-15", rival, "easy", "--out", out, "--turn-seconds", PATIENCE)
    asking = "bot", "report", "easy", "--records", out, "--json"
    assert arena(*asking).json()["total"]["margin"] is None
    assert arena(*asking, "--against", rival).json()["stood_in"] == 0
    assert "played none of these matches" in arena(*asking, "--against", "random").err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("easy --hand 0", "so give --records"),
        ("easy --records FILE --seed 1", "--records plays none"),
        ("easy --records FILE --hand 0", "needs --match"),
        ("easy --records FILE --matches 1 --hand 99", "there is no hand 99"),
        ("easy --records FILE --match x", "there is no match 'x'"),
        ("easy --records FILE --seat 2", "has a seat 2"),
        ("easy --records FILE --variant tute-2p-3", "only truco-2p-15"),
        ("normal --records FILE", "has matches of 'easy', 'random': none is of 'normal'"),
    ],
)
def test_bad_requests_name_their_cause(arena, tmp_path, words, cause):
    out = tmp_path / "matches.jsonl"
    arena("play", "truco-2p-15", "easy", "random", "--matches", 2, "--out", out)
    words = [out if word == "FILE" else word for word in words.split()]
    assert cause in arena("bot", "report", *words).err
