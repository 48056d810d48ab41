import asyncio
import json
import socket
from functools import partial

import msgspec
import pytest

from arena.protocol.v1 import bot_pb2
from arena.sdk import Bot
from arena.sdk.server import serving
from arena.seats.addresses import parse_address, resolve
from arena.seats.line import Line
from arena.workshop.checking import Report, asking, checklist, run_checklist, wording
from tests.bots import PATIENCE, calls_to

ONE = ["truco-2p-15"]
KINDS = 13


async def check(address, kind=Line, **options):
    line = kind(partial(resolve, parse_address(address)))
    try:
        return await run_checklist(line, **{"turn_seconds": PATIENCE, **options})
    finally:
        await line.hang_up()


async def check_function(decide, secret=None, turn_seconds=PATIENCE, **says):
    async with serving(Bot(decide, variants=ONE, **says), "127.0.0.1", 0, secret) as port:
        return await check(f"127.0.0.1:{port}", turn_seconds=turn_seconds)


def statuses(report):
    return {check.name: check.status for check in report.checks}


def failure(report, name, trouble):
    [failed] = [check for check in report.checks if check.status == "failed"]
    assert not report.passed
    assert (failed.name, failed.problem, failed.mend) == (name, trouble.problem, trouble.mend)
    return failed


async def test_a_sound_bot_passes_on_every_variant_within_its_limits(puppet):
    bot = puppet(owner="Ada", max_calls=3, max_batch=5, notify="answer")
    heard = []
    report = await check(bot.address(), owner="aDA", on_check=heard.append)
    assert statuses(report) == dict.fromkeys(wording.TITLES, "passed")
    assert report.passed and report.description.owner == "Ada" and heard == report.checks
    assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report
    calls = await calls_to(bot)
    assert len({turn.variant for call in calls for turn in call}) == 20
    [batch] = [call for call in calls if len(call) > 1]
    assert len({turn.match_id for turn in batch}) == len(batch) == 5
    assert bot.most_in_flight() <= 3
    [notices] = bot.requests("Notify")
    events = [n.WhichOneof("event") for n in bot_pb2.NotifyRequest.FromString(notices).notices]
    assert events == ["fault", "hand_end", "match_end"]


async def test_only_claimed_variants_are_asked_and_one_call_at_a_time(puppet):
    bot = puppet(variants=["tute-3p-5"])
    report = await check(bot.address())
    assert report.passed and "owner" not in statuses(report)
    assert (statuses(report)["batches"], statuses(report)["notify"]) == ("skipped", "passed")
    turns = [turn for [turn] in await calls_to(bot)]
    assert {turn.variant for turn in turns} == {"tute-3p-5"} and bot.most_in_flight() == 1
    assert [turn.match_id[-1] for turn in turns if "match" in turn.match_id] == [*"0123" * 3]
    assert turns[-1] == turns[-2] and turns[-1] in turns[:-2]


@pytest.mark.parametrize("named", ["grace", ""])
async def test_somebody_elses_bot_is_asked_nothing_and_not_described(puppet, named):
    bot = puppet(name="hush", version="v-hush", owner=named, variants=["hush-2p"])
    report = await check(bot.address(), owner="ada")
    failure(report, "owner", wording.WRONG_OWNER)
    assert bot.methods() == ["Describe"] and report.description is None
    text = msgspec.json.encode(report)
    assert b"hush" not in text and b"grace" not in text


async def test_a_port_with_no_bot_is_unreachable():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        report = await check(f"127.0.0.1:{unheard.getsockname()[1]}", wake_seconds=0.3)
    failure(report, "reachable", wording.UNREACHABLE)
    assert [check.status for check in report.checks[1:]] == ["skipped"] * 6


async def test_a_missing_secret_is_named():
    report = await check_function(lambda turn: turn.legal_actions[0], secret="sesame")
    assert "UNAUTHENTICATED" in failure(report, "describes", wording.WRONG_SECRET).received


async def test_an_unknown_variant_is_named(puppet):
    report = await check(puppet(variants=["truco", "mus"]).address())
    assert failure(report, "describes", wording.UNKNOWN_VARIANT).received.endswith(": 'mus'")


@pytest.mark.parametrize(
    ("deed", "trouble", "said"),
    [
        ("illegal", wording.ILLEGAL, "'13z' is not a card or a word of Truco"),
        ("wrong-turn", wording.UNANSWERED, "'another', which was not asked"),
        ("no-move", wording.UNANSWERED, "no move"),
        ("error-move", wording.FAILED, "out of ideas"),
        ("raise", wording.FAILED, "no cards to divide"),
        ("garbage", wording.FAILED, "not a DecideResponse"),
        ("huge", wording.FAILED, "256 KiB"),
    ],
)
async def test_a_bad_reply_is_shown_with_its_turn(puppet, deed, trouble, said):
    bot = puppet("answer", deed, variants=ONE)
    failed = failure(await check(bot.address()), "turns", trouble)
    kind, turn = failed.sent.splitlines()
    [asked] = (await calls_to(bot))[-1]
    assert kind.startswith("truco-2p-15: ") and json.loads(turn)["turn_id"] == asked.turn_id
    assert said in failed.received and "network round trip" in failed.received


async def test_a_bot_that_never_answers_is_sent_nothing_more(puppet, monkeypatch):
    monkeypatch.setattr(asking, "OVERRUN_SECONDS", 0.2)
    bot = puppet("hold", variants=ONE, notify="answer")
    failed = failure(await check(bot.address(), turn_seconds=0.2), "turns", wording.SLOW)
    assert "no answer at all" in failed.received and "of 200 allowed" in failed.received
    assert sum(method != "Describe" for method in bot.methods()) <= 1


async def test_a_slow_network_is_told_from_slow_thinking(puppet, monkeypatch):
    async def far_away(line):
        return PATIENCE * 1000

    async def ponder(turn):
        await asyncio.sleep(0.5)
        return turn.legal_actions[0]

    monkeypatch.setattr(asking, "OVERRUN_SECONDS", PATIENCE)
    monkeypatch.setattr(checklist, "_round_trip_ms", lambda line: asyncio.sleep(0, 1))
    failure(await check_function(ponder, turn_seconds=0.01), "turns", wording.SLOW)
    monkeypatch.setattr(checklist, "_round_trip_ms", far_away)
    failure(await check_function(ponder, turn_seconds=0.01), "turns", wording.FAR)


async def test_the_round_trip_is_measured_by_describe(puppet):
    class Distant(Line):
        async def call(self, method, request, seconds):
            await asyncio.sleep(0.1 * (method == "Describe"))
            return await super().call(method, request, seconds)

    report = await check(puppet(variants=ONE).address(), kind=Distant)
    assert int(report.checks[2].received.split()[-2]) >= 100


async def test_a_bot_that_mixes_matches_up_is_caught():
    current = {}

    async def decide(turn):
        current["turn"] = turn
        await asyncio.sleep(0.05 * ("match" in turn.match_id))
        return current["turn"].legal_actions[0]

    failure(await check_function(decide, max_batch=8), "batches", wording.MIXED_UP)


async def test_as_many_calls_are_in_flight_as_the_bot_allows():
    everybody = asyncio.Barrier(6)

    async def decide(turn):
        if "match" in turn.match_id:
            await everybody.wait()
        return turn.legal_actions[0]

    assert (await check_function(decide, max_calls=6)).passed


async def test_a_failure_among_interleaved_matches_is_that_checks_own(puppet):
    report = await check(puppet(*["answer"] * (KINDS + 5), "illegal", variants=ONE).address())
    assert "4 matches interleaved" in failure(report, "matches", wording.MIXED_UP).sent


async def test_a_bot_that_refuses_a_repeated_turn_is_caught():
    seen = set()

    def decide(turn):
        assert turn.turn_id not in seen, "asked already"
        seen.add(turn.turn_id)
        return turn.legal_actions[0]

    failed = failure(await check_function(decide), "repeat", wording.REPEAT_FAILED)
    assert "asked already" in failed.received


async def test_a_notify_that_hangs_is_caught(puppet, monkeypatch):
    monkeypatch.setattr(checklist, "_NOTIFY_SECONDS", 0.1)
    report = await check(puppet(variants=ONE, notify="hold").address())
    failure(report, "notify", wording.NOTIFY_FAILED)


async def test_the_overall_limit_ends_a_check_that_is_stuck(monkeypatch):
    monkeypatch.setattr(checklist, "time_limit", lambda *seconds: 0.05)
    failure(await run_checklist(Line(asyncio.Event().wait)), "reachable", wording.OUT_OF_TIME)


def test_the_command_explains_a_newcomers_mistake(arena, bot_file):
    ran = arena("bot", "check", bot_file("def decide(turn):\n    return turn.cards[0]\n"))
    assert ran.status == 1 and "does not pass" in ran.out
    for part in ("FAIL  It answers every kind", "Sent:", "Received:", "To mend:"):
        assert part in ran.out


def test_the_command_checks_a_house_bot_and_prints_the_report(arena):
    report = arena("bot", "check", "easy", "--json", "--turn-seconds", PATIENCE).json()
    assert report["passed"] and report["description"]["name"] == "easy"


def test_the_command_names_the_line_of_a_file_that_does_not_load(arena, bot_file):
    assert "line 1: SyntaxError" in arena("bot", "check", bot_file("def decide(:\n")).refusal()
