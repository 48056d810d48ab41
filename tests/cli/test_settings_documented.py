import re

import pytest

from arena import metrics
from arena.cli.server.serving import serve
from arena.cli.server.working import worker
from arena.operations.load import Load
from arena.operations.pages.store_metrics import StoreMetrics
from tests.documents import text_of


@pytest.mark.parametrize("command", [serve, worker])
def test_every_setting_of_the_server_has_help_and_its_variable(command):
    for option in command.params:
        flag = option.opts[0]
        assert option.help, flag
        assert option.envvar == "ARENA" + flag[1:].replace("-", "_").upper()


def test_the_documented_metrics_are_the_ones_that_there_are():
    families = [*metrics.REGISTRY.collect(), *StoreMetrics(Load([], [], 0, 0), 0).collect()]
    names = {family.name + "_total" * (family.type == "counter") for family in families}
    documented = re.findall(r"^\| `(arena_\w+)`", text_of("operating.md"), re.MULTILINE)
    assert set(documented) == {name for name in names if name.startswith("arena_")}
