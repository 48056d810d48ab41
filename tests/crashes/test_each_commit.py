import asyncio
import contextlib
import itertools
import multiprocessing
import signal

import pytest

from arena.leagues.browsing import get_league
from arena.matches.browsing import league_records
from arena.operations.audit import audit
from arena.server.opening import open_arena
from tests.crashes import doomed

# Its server has loaded the arena but never used gRPC, which a forked child could not survive.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["tests.crashes.doomed", "arena.store.shared.backend"])


@pytest.fixture(params=["sqlite", "postgresql"])
def new_store(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").database
    folders = (tmp_path / f"data-{number}" for number in itertools.count())
    return lambda: contextlib.nullcontext(next(folders))


async def resume_and_check(store, diary):
    before = diary.read_text().splitlines() if diary.exists() else []
    async with open_arena(store) as arena:
        await doomed.play(arena, diary)
        (record,) = [record async for record in league_records(arena, "cup")]
        standings = (await get_league(arena, "cup")).standings
        assert (await audit(arena)).differences == []
    assert (record.ended, record.faults) == ("played", [])
    assert [(row.played, row.won) for row in standings] == [(1, 1), (1, 0)]
    turns = diary.read_text().splitlines()
    # Only a turn whose answer was not yet stored is sent again, and it shows the same cards.
    assert len(set(turns)) == 3
    assert set(turns[len(before) :]).isdisjoint(before[:-1])


@pytest.mark.slow
def test_a_kill_on_either_side_of_any_commit_loses_nothing_and_counts_once(new_store, tmp_path):
    for commit in itertools.count():
        for side in ("before", "after"):
            diary = tmp_path / f"{commit}-{side}"
            with new_store() as store:
                arguments = (store, diary, commit, side)
                process = PROCESSES.Process(target=doomed.play_until_killed, args=arguments)
                process.start()
                process.join()
                if process.exitcode == 0:
                    # The league, the deal, three actions and the result.
                    assert commit >= 6
                    return
                assert process.exitcode == -signal.SIGKILL
                asyncio.run(resume_and_check(store, diary))
