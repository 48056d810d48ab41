"""The wheel, installed in a clean environment outside the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.bots import PATIENCE
from tests.commands import league_file
from tests.conftest import require
from tests.documents import commands, save_files
from tests.end_to_end.visiting import LEAGUES, assert_ends_cleanly, first_results, site_of

ROOT = Path(__file__).parents[2]


def run(*command, cwd=ROOT):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def lend_bytecode(environment):
    """Spares compiling the libraries again. Python ignores any that does not fit its source."""
    ours = Path(sysconfig.get_path("purelib"))
    theirs = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    for package in theirs.iterdir():
        for compiled in (ours / package.name).glob("**/__pycache__"):
            if (place := theirs / compiled.relative_to(ours)).parent.is_dir():
                shutil.copytree(compiled, place, dirs_exist_ok=True)


def install_wheel(folder):
    """Returns the installed command. Dependencies are the locked ones, without those for tests."""
    local = shutil.which("uv", path=ROOT / ".tools" / "bin")
    uv = os.environ.get("UV") or local or require("uv", "it builds and installs the wheel")
    run(uv, "build", "--wheel", "--out-dir", folder)
    run(uv, "export", "--frozen", "--no-dev", "--no-emit-project", "-o", folder / "locked.txt")
    run(uv, "venv", "--python", sys.executable, "env", cwd=folder)
    [wheel] = folder.glob("*.whl")
    run(uv, "pip", "install", "--python", "env", "-c", "locked.txt", wheel, cwd=folder)
    lend_bytecode(folder / "env")
    return folder / "env" / "bin" / "arena"


# One test, so that parallel workers do not each build and install it.
def test_the_wheel_runs_the_demo_and_a_league_of_strangers(launch, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    command = install_wheel(tmp_path)
    check_demo(launch("demo", "--port", 0, program=[command]), command, tmp_path)
    check_league_of_strangers(launch, command, tmp_path)


def check_demo(demo, command, folder):
    with site_of(demo) as site:
        for league, match in zip(LEAGUES, first_results(site), strict=True):
            standings = site.get(f"/api/v1/leagues/{league}/standings").json()
            assert any(row["won"] for row in standings)
            assert standings[0]["name"] in site.get(f"/leagues/{league}").text
            replay = site.get(f"/matches/{match}").raise_for_status().text
            record = f"/api/v1/matches/{match}/record"
            assert record in replay
            (folder / league).write_bytes(site.get(record).content)
        assets = set(re.findall(r'"(/static/[^"#]+)', replay + site.get("/").text))
        assert assets and all(site.get(asset).is_success for asset in assets)
    assert_ends_cleanly(demo, demo.interrupt)
    assert run(command, "verify", *LEAGUES, cwd=folder) == "2 of 2 records verified.\n"


def check_league_of_strangers(launch, command, folder):
    """The strangers are the example of the manual, made as it says."""
    home = folder / "stranger"
    shutil.copytree(ROOT / "protos", home / "protos")
    [generate] = commands("protocol.md")
    run("sh", "-c", generate.replace("python", shlex.quote(sys.executable), 1), cwd=home)
    save_files("protocol.md", home)
    # Without `site`, the file that puts the checkout on the path is not read.
    apart = {
        "program": [sys.executable, "-S"],
        "cwd": home,
        "env": {**os.environ, "PYTHONPATH": sysconfig.get_path("platlib")},
    }
    assert (
        "No module named 'arena.games'" in launch("-c", "import arena.games", **apart).stderr.read()
    )
    strangers = {name: launch("plain.py", 0, **apart) for name in "abc"}
    bots = {name: stranger.stdout.readline().strip() for name, stranger in strangers.items()}

    file = league_file(folder, bots, matches_per_fixture=4)
    league = launch("league", "run", file, "--json", "--out", "records", program=[command])
    out, err = league.communicate(timeout=PATIENCE)
    assert league.returncode == 0, err
    assert [(row["played"], row["faults"]) for row in json.loads(out)] == [(8, 0)] * 3
    assert run(command, "verify", "records", cwd=folder) == "12 of 12 records verified.\n"
