"""`arena league run` leaves the matches of a bot that is down for later, and loses none."""

import asyncio
import threading

import pytest

from arena.competition.terms import read_terms
from arena.errors import ArenaError
from arena.leagues import runs
from arena.leagues.runs import league_progress, run_league
from arena.matches.browsing import league_records
from arena.matches.jobs.runners import LocalRunners
from arena.referee.ports import Answer
from arena.seats import addresses
from arena.seats.awaited import AwaitedBot
from arena.server.opening import open_arena
from arena.settings import Settings
from tests.bots import a_turn
from tests.commands import league_file, records_in
from tests.referee.scenes import ScriptedBot

RUN = ("league", "run", "league.toml", "--json", "--out", "out", "--wake-seconds", 0.2)


def played_and_faults(ran):
    return {row["name"]: (row["played"], row["faults"]) for row in ran.json()}


def test_the_rest_is_played_and_the_same_command_finishes_later(arena, tmp_path, puppet):
    gone = puppet()
    gone.stop()
    league_file(tmp_path, {"a": "easy", "b": "random", "down": gone.address()}, legs=2)
    for _ in range(2):
        ran = arena(*RUN)
        assert (ran.status, ran.out) == (75, "") and not (tmp_path / "out").exists()
        assert "entrant 'down' is down: no answer to Describe" in ran.err
        assert "2 of 6 matches are played" in ran.err and "--forfeit" in ran.err
    gone.start()
    assert played_and_faults(arena(*RUN[:-2])) == dict.fromkeys(("a", "b", "down"), (4, 0))


@pytest.mark.slow
def test_a_match_whose_bot_dies_goes_on_later_from_the_same_turn(arena, tmp_path, puppet):
    dying = puppet("answer", "hold")
    league_file(tmp_path, {"a": "easy", "dying": dying.address()}, "tute-2p-3", turn_seconds=2)
    killer = threading.Thread(target=lambda: (dying.requests("Decide", 2), dying.stop()))
    killer.start()
    ran = arena(*RUN[:-1], 2)
    killer.join()
    assert ran.status == 75 and "entrant 'dying' is down" in ran.err
    dying.start()
    assert played_and_faults(arena(*RUN[:-2])) == {"a": (1, 0), "dying": (1, 0)}
    assert [record["ended"] for record in records_in(tmp_path / "out")] == ["played"]


def test_a_host_that_has_vanished_is_down_and_can_forfeit(arena, tmp_path, puppet, monkeypatch):
    async def vanished(host):
        raise ArenaError(f"the host name {host} does not resolve")

    gone = puppet()
    gone.stop()
    league_file(tmp_path, {"a": "easy", "b": "easy", "down": gone.address()}, turn_seconds=0.05)
    with monkeypatch.context() as patch:
        patch.setattr(addresses, "look_up", vanished)
        assert "does not resolve" in arena(*RUN).refusal()
    assert arena(*RUN).status == 75
    monkeypatch.setattr(addresses, "look_up", vanished)
    assert "'down' is down: no answer to Describe: the host name" in arena(*RUN).err
    assert played_and_faults(arena(*RUN, "--forfeit"))["down"][0] == 2


class Flaky(ScriptedBot):
    """Misses some turns, and then is down for some wake-ups."""

    def __init__(self, *faults, down_for=0):
        super().__init__()
        self.faults, self.down_for = list(faults), down_for

    async def wake(self):
        if self.down_for:
            self.down_for -= 1
            raise ArenaError("nothing is listening")
        return await super().wake()

    async def decide(self, turn, *, urgent=False):
        return Answer(fault=self.faults.pop(0)) if self.faults else await super().decide(turn)


@pytest.mark.parametrize(
    ("faults", "charged"),
    [(["unreachable"], None), (["unreachable"] * 2, "unreachable"), (["late"], "late")],
)
async def test_a_bot_that_is_there_answers_for_its_turns(faults, charged):
    assert (await AwaitedBot(Flaky(*faults)).decide(a_turn())).fault == charged


async def test_a_bot_that_returns_while_the_others_play_needs_no_second_run(tmp_path):
    terms = read_terms(league_file(tmp_path, dict.fromkeys("abc", "easy")))
    bots = {"a": Flaky(down_for=1), "b": Flaky(), "c": Flaky()}
    async with open_arena(tmp_path / "data") as arena:
        assert await run_league(arena, terms, bots) == {}
        assert await league_progress(arena, terms) == (3, 3)


@pytest.mark.slow
async def test_a_worker_that_cannot_reach_a_bot_leaves_its_match(tmp_path, puppet, monkeypatch):
    monkeypatch.setattr(runs, "_LOOK_AGAIN_SECONDS", 0.05)
    server = puppet()
    server.stop()
    terms = read_terms(league_file(tmp_path, {"a": "easy", "b": server.address()}, turn_seconds=1))
    bots = {"a": Flaky(), "b": Flaky()}
    async with open_arena(tmp_path / "data", settings=Settings(wake_seconds=1)) as arena:
        arena.queue = runners = LocalRunners(arena)
        await run_league(arena, terms, bots, on_workers=True)
        assert await league_progress(arena, terms) == (0, 1)
        await asyncio.to_thread(server.start)
        await run_league(arena, terms, bots, on_workers=True)
        assert [record.ended async for record in league_records(arena, "cup")] == ["played"]
        await runners.close()
