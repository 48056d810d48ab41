"""Every later version must open the files in the numbered folders, which are never rewritten."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from arena.matches.browsing import get_record
from arena.operations.audit import audit
from arena.operations.restoring import restore
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.store.embedded import FILE_NAME
from tests.commands import records_in
from tests.formats.portrait import portrait, records, signed_in
from tests.formats.stocking import move_once
from tests.leagues.season import StillClock
from tests.people import table_in
from tests.results import win

pytestmark = pytest.mark.parametrize(
    "kept", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda folder: folder.name
)


def assert_holds(shown, expected, place=""):
    """A later version may show more fields, but none that is different."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(shown[name], value, f"{place}.{name}")
    elif isinstance(expected, list):
        assert len(shown) == len(expected), place
        for index, value in enumerate(expected):
            assert_holds(shown[index], value, f"{place}[{index}]")
    else:
        assert shown == (pytest.approx(expected) if type(expected) is float else expected), place


async def assert_opens_whole(store, kept):
    expected = json.loads((kept / "expected.json").read_text(encoding="utf-8"))
    keys, kept_records = expected["keys"], records_in(kept / "records.jsonl")
    async with open_arena(store, StillClock(keys["now_ms"])) as arena:
        report = await audit(arena)
        assert report.differences == []
        assert report.matches - report.unfinished == len(kept_records) + len(report.set_aside)
        assert_holds(await portrait(arena, keys), expected["shown"])
        assert_holds(json.loads(msgspec.json.encode(await records(arena, keys))), kept_records)

        arena.rates.spend = lambda *_: None  # A test moves faster than any person may.
        ana, beto = await signed_in(arena, keys)
        async with hosting(arena):
            while await move_once(arena, keys["unfinished"], (ana, beto)):
                pass
            await table_in(arena, ana, keys["room"], "over")
            await win(arena, ana)
        assert (await get_record(arena, keys["unfinished"])).ended == "played"
        later = await audit(arena)
        assert (later.matches, later.unfinished, later.differences) == (report.matches + 1, 0, [])


@pytest.mark.slow
async def test_the_kept_database_opens_whole_and_is_played_on(kept, tmp_path):
    shutil.copyfile(kept / FILE_NAME, tmp_path / FILE_NAME)
    await assert_opens_whole(tmp_path, kept)


async def test_the_kept_backup_restores_whole_and_is_played_on(kept, store):
    await restore(store, kept / "arena.backup")
    await assert_opens_whole(store, kept)


def test_the_kept_records_verify(kept, arena):
    kept_records = records_in(kept / "records.jsonl")
    assert {record["variant"].split("-")[0] for record in kept_records} >= {"truco", "tute"}
    assert {record["ended"] for record in kept_records} == {"played", "left", "cancelled"}
    count = len(kept_records)
    assert arena("verify", kept / "records.jsonl").out == f"{count} of {count} records verified.\n"
