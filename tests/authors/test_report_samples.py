"""Which of a bot's matches make each sample of its report, on both stores."""

import pytest
from msgspec.structs import astuple
from sqlalchemy import update

from arena.authors.reports import bot_report
from arena.core import house
from arena.store.tables import SeatRow
from tests.results import finish, resigned_by
from tests.secret_leagues import paper_bot
from tests.submitted import ada, arena

__all__ = ["ada", "arena"]


@pytest.fixture
async def play(arena, ada):
    """Takes each seat's player and version. `lince` is Ada's bot."""
    bot = await paper_bot(arena, ada)

    async def play(variant, *seats):
        players = [bot if who == "lince" else who for who, _ in seats]
        stored = await finish(arena, variant, players, resigned_by(0))

        def write(session):
            for seat, (_, version) in enumerate(seats):
                there = update(SeatRow).where(SeatRow.match_id == stored.key, SeatRow.seat == seat)
                session.exec(there.values(version=version))

        await arena.database.write(write)
        return stored.match.id

    return play


async def test_samples_go_by_variant_version_and_rival(arena, ada, play, monkeypatch):
    asked = []
    monkeypatch.setattr(arena.weighed, "ask", lambda _, played, work: asked.extend(played) or {})
    easy, own = ("easy", house.descriptions()["easy"].version), ("lince", "2 b:1")
    first = await play("truco-2p-15", own, easy)
    await play("truco-2p-15", ("lince", None), easy)
    await play("truco-2p-15", own, ("easy", "an older one"))
    await play("truco-4p-15", own, easy, own, easy)
    await play("truco-4p-15", own, easy, (ada, None), easy)
    second = await play("truco-2p-15", easy, own)
    third = await play("truco-2p-15", own, easy)

    report = await bot_report(arena, ada, "lince")

    assert [astuple(sample) for sample in report.samples] == [
        ("truco-2p-15", "2 b:1", "easy", 3),
        ("truco-4p-15", "2 b:1", "-", 1),
        ("truco-4p-15", "2 b:1", "easy", 1),
        ("truco-2p-15", "2 b:1", "-", 1),
        ("truco-2p-15", "", "easy", 1),
    ]
    assert [astuple(played) for played in asked] == [
        (third, (0,), ((1, "easy"),)),
        (second, (1,), ((0, "easy"),)),
        (first, (0,), ((1, "easy"),)),
    ]
