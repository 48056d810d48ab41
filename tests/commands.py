"""Running `arena` in the test's own process, which spares its start-up."""

import io
import json
import sys
from typing import NamedTuple

import pytest

from arena.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refusal(self):
        """The one line of a command that failed and printed nothing else."""
        assert self.status != 0 and self.out == ""
        assert self.err.startswith("arena: ") and self.err.count("\n") == 1, self.err
        return self.err


@pytest.fixture
def arena(tmp_path, monkeypatch, capfd):
    """Runs the command in `tmp_path`. A traceback would fail the test as an exception."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["arena", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capfd.readouterr()
        with pytest.raises(SystemExit) as leaving:
            main()
        return Ran(leaving.value.code or 0, *capfd.readouterr())

    return run


def league_file(folder, bots, variant="truco-2p-15", **terms):
    """Writes `league.toml`. `bots` gives each entrant's SEAT by name."""
    terms = {"name": "Cup", "variant": variant, "turn_seconds": 90, **terms}
    lines = [f"{key} = {json.dumps(value)}" for key, value in terms.items()]
    for name, bot in bots.items():
        lines += ["[[entrants]]", f"name = {json.dumps(name)}", f"bot = {json.dumps(str(bot))}"]
    path = folder / "league.toml"
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def records_in(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
