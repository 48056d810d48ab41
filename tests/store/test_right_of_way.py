import contextlib
import time

from arena.store import right_of_way
from arena.store.database import Database
from arena.store.right_of_way import RightOfWay


class Time:
    """Passes only while somebody sleeps."""

    def __init__(self):
        self.slept = 0
        self.time = time.time

    def monotonic(self):
        return self.slept

    def sleep(self, seconds):
        self.slept += seconds


async def test_a_league_waits_for_a_servers_write_but_not_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(right_of_way, "time", clock := Time())
    monkeypatch.setattr(right_of_way, "_CLAIM_SECONDS", 600)
    monkeypatch.setattr(right_of_way, "_LOOK_SECONDS", 100)
    league = RightOfWay(tmp_path / "writing.lock")
    league.gives_way = True
    with contextlib.closing(Database(tmp_path)) as server:
        league.approach()
        assert clock.slept == 0
        await server.write(lambda _: league.approach())
        assert clock.slept == 600
        league.approach()
        assert clock.slept == 600
