import pytest

from tests.commands import arena
from tests.conftest import require

__all__ = ["arena"]


@pytest.fixture
def bubblewrap():
    require("bwrap", "hand-ins are confined by it")
