"""Python files and plugins, which the arena runs itself."""

import asyncio
import os

import psutil
import pytest

from arena.errors import ArenaError
from arena.seats import remote
from arena.seats.opening import bot_opener
from tests.bots import a_turn, alive, eventually
from tests.seats.playing import faults, play

# It does the deed once, and gives its process id as each note.
MOODY = """
    import os
    from pathlib import Path

    def decide(turn):
        once = Path(__file__).with_name("done")
        if not once.exists():
            once.touch()
            {deed}
        return turn.legal_actions[0], str(os.getpid())
"""


async def test_a_file_that_exits_once_is_restarted_within_its_turn(seat, bot_file):
    record = await play(await seat(bot_file(MOODY.format(deed="os._exit(3)"))))
    assert (record.ended, record.faults) == ("played", [])
    assert int(record.notes[0].text) != os.getpid()


async def test_a_file_that_raises_is_told_where(seat, bot_file, capfd):
    record = await play(await seat(bot_file(MOODY.format(deed="{}['ace']"))))
    assert faults(record) == [(0, "error")]
    assert record.notes[0].text == "KeyError: 'ace' (mine.py, line 9)"
    assert "Traceback" in capfd.readouterr().err


@pytest.mark.slow
async def test_a_file_stuck_in_one_turn_is_replaced_before_the_next(seat, bot_file, monkeypatch):
    monkeypatch.setattr(remote, "_OVERRUN_SECONDS", 0.5)
    source = """
        import itertools, os

        def decide(turn):
            if turn.time_left_ms < 1000:
                sum(itertools.count())
            return turn.legal_actions[0], str(os.getpid())
    """
    bot = await seat(bot_file(source))
    first = psutil.Process(int((await bot.decide(a_turn())).note))
    stuck, queued = await asyncio.gather(bot.decide(a_turn(0.2)), bot.decide(a_turn()))
    assert (stuck.fault, queued.fault) == ("late", None)
    assert int(queued.note) != first.pid and not alive([first])


async def test_a_file_is_stopped_with_the_workers_that_it_forked(bot_file):
    source = """
        import os, signal

        if (worker := os.fork()) == 0:
            signal.pause()

        def decide(turn):
            return turn.legal_actions[0], f"{os.getpid()} {worker}"
    """
    async with bot_opener() as opener:
        answer = await (await opener.open(bot_file(source))).decide(a_turn())
        family = [psutil.Process(int(pid)) for pid in answer.note.split()]
    assert len(family) == 2
    eventually(lambda: not alive(family))


async def test_a_file_that_never_finishes_loading_is_an_error(bot_file):
    async with bot_opener(wake_seconds=0.1) as opener:
        with pytest.raises(ArenaError, match=r"mine\.py: still loading after 0\.1 s"):
            await opener.open(bot_file("import time\ntime.sleep(999)"))


@pytest.mark.parametrize(
    ("kind", "instant", "inline"),
    [("def", True, True), ("def", False, False), ("async def", True, False)],
)
async def test_only_a_plain_instant_plugin_runs_in_the_arena(seat, plugin, kind, instant, inline):
    source = f"""
        import os
        from arena.sdk import Bot

        {kind} decide(turn):
            return turn.legal_actions[0], str(os.getpid())

        bot = Bot(decide, instant={instant})
    """
    plugin("theirs", source)
    bot = await seat("theirs")
    description, record = await bot.wake(), await play(bot)
    assert (description.name, description.version, record.faults) == ("theirs", "3.1", [])
    assert (int(record.notes[0].text) == os.getpid()) is inline


async def test_an_instant_plugin_that_raises_harms_only_its_seat(seat, plugin):
    plugin("theirs", "import sys, arena.sdk\nbot = arena.sdk.Bot(sys.exit, instant=True)")
    record = await play(await seat("theirs"))
    assert (record.left, faults(record)) == (0, [(0, "error")] * 3)


@pytest.mark.parametrize("source", ["import missing_library", "raise SystemExit(2)", "bot = 3"])
async def test_a_broken_plugin_is_named_and_spoils_no_other(seat, plugin, source):
    plugin("theirs", source)
    with pytest.raises(ArenaError, match=r"house bot theirs \(theirs:bot\) does not load"):
        await seat("theirs")
    assert (await play(await seat("easy"))).faults == []
