import asyncio
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from arena.store.backing_up import back_up
from tests.commands import arena
from tests.formats.stocking import stock

__all__ = ["arena"]


class Stocked(NamedTuple):
    folder: Path
    backup: Path
    keys: dict


@pytest.fixture(scope="session")
def stocked(tmp_path_factory):
    """Shared, so no test may change it."""
    folder = tmp_path_factory.mktemp("stocked")
    keys = asyncio.run(stock(folder / "data"))
    back_up(folder / "data", folder / "arena.backup")
    return Stocked(folder / "data", folder / "arena.backup", keys)


@pytest.fixture
def copied(stocked, tmp_path):
    """The stocked folder, for a test to change."""
    return shutil.copytree(stocked.folder, tmp_path / "copied")
