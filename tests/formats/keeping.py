"""Writes the kept files of this version's formats: `python -m tests.formats.keeping NUMBER`.

Once a folder has been released it is never written again. A new format gets a new number.
"""

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

from arena.referee.records import record_line
from arena.server.opening import open_arena
from arena.store.backing_up import back_up
from arena.store.embedded import FILE_NAME
from tests.formats.portrait import portrait, records
from tests.formats.stocking import stock
from tests.leagues.season import StillClock


async def keep(folder):
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch)
        keys = await stock(store)
        assert not (store / f"{FILE_NAME}-wal").exists()
        shutil.copyfile(store / FILE_NAME, folder / FILE_NAME)
        back_up(store, folder / "arena.backup", overwrite=True)
        async with open_arena(store, StillClock(keys["now_ms"])) as arena:
            expected = {"keys": keys, "shown": await portrait(arena, keys)}
            lines = map(record_line, await records(arena, keys))
    (folder / "records.jsonl").write_bytes(b"".join(lines))
    text = json.dumps(expected, ensure_ascii=False, indent=1)
    (folder / "expected.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(keep(Path(__file__).parent / str(int(sys.argv[1]))))
