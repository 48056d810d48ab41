"""The manual's commands that need a shell or a server. Ports and addresses become our own."""

import asyncio
import json
import os
import sys
from pathlib import Path

import httpx
import pytest

from arena.accounts.api_tokens import create_token
from arena.server.opening import open_arena
from tests.bots import PATIENCE, eventually
from tests.conftest import require
from tests.documents import DOCS, commands, save_files
from tests.signing_in import new_account

SETTINGS = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "no_proxy": "127.0.0.1",
    "ARENA_PORT": "0",
    "ARENA_LADDER_MATCHES_PER_MINUTE": "0",
    "ARENA_ALLOW_BOT_RANGE": "127.0.0.1/32",
    "ARENA_BOT_TURN_SECONDS": "60",
}
LEAGUE = 'variant = "truco-2p-15"\nname = "{}"\n{}\n'
SCHEDULE = '[schedule]\ntimezone = "UTC"\nfirst_round = 2099-01-01T20:00:00\nevery = "7 days"'


@pytest.fixture
def shell(launch, monkeypatch):
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    return lambda line, **options: launch(line, program=["sh", "-ec"], **options)


def output_of(process):
    out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, (process.args, out, err)
    return out


def on_free_ports(lines):
    return [line.replace("50050", "0").replace("8001", "0") for line in lines]


def test_a_site_and_a_worker_start_and_stop_on_postgresql(shell, postgres_url):
    # formats/test_backups.py runs the rest.
    _, export, site, worker, *_ = on_free_ports(commands("operating.md"))
    export = export.replace("postgresql://arena@db.internal/arena", postgres_url.text)
    for server in [shell(f"{export}; exec {line}") for line in (site, worker)]:
        greeting = server.stdout.readline()
        assert greeting.startswith(("Naipes Arena is at", "Running matches")), server.stderr.read()
        server.terminate()
        output_of(server)


# One test, so that one server does for all.
def test_the_api_and_a_replay_from_a_link_work_on_a_server(
    shell, arena, puppet, tmp_path, monkeypatch
):
    require("curl", "the manual calls the API with it")
    token = asyncio.run(organisers_token(tmp_path / "arena-data"))
    monkeypatch.setenv("TOKEN", token)
    server = shell(f"exec {on_free_ports(commands('operating.md'))[0]}", stderr=None)
    bot = puppet(owner="ada", variants=["truco-2p-15"])
    url = server.stdout.readline().split()[-1].rstrip("/")
    as_ada = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{url}/api/v1", headers=as_ada, trust_env=False) as api:
        api.timeout = PATIENCE
        call_the_api(shell, api, url, bot.address(), tmp_path)
        finished = eventually(lambda: api.get("/matches?status=finished").json()["items"])
    monkeypatch.setenv("ARENA_API_TOKEN", token)
    ran = arena("bot", "replay", f"{url}/matches/{finished[0]['id']}", "easy", "--seat", 0)
    assert ran.status == 0, ran


async def organisers_token(folder):
    async with open_arena(folder) as arena:
        ada = await new_account(arena, "ada", "organiser")
        return await create_token(arena, ada.person, "manual")


def call_the_api(shell, api, url, bot_address, folder):
    def curl(line):
        line = line.replace("http://127.0.0.1:8000", url)
        line = line.replace("tls://bot.example.org:443", bot_address)
        assert json.loads(output_of(shell(f"{line} --fail-with-body")))

    save_files("organising.md", folder)
    cup = folder / "cup.toml"
    cup.write_text(cup.read_text().replace("2027-", "2099-"))
    (folder / "class.csv").write_text("name,id\nAna Pérez,0041\n", encoding="utf-8")
    for name, terms in {"Class Cup": 'players = "people"', "Open Cup": 'entry = "open"'}.items():
        api.post("/league-files", content=LEAGUE.format(name, terms) + SCHEDULE).raise_for_status()

    *browsing, league, roster, submit, practise, join = commands("api.md")
    curl(submit)
    eventually(lambda: api.get("/bots/lince").json()["status"] != "checking")
    for line in (practise, league, roster, join, *browsing):
        curl(line)


def test_a_house_bot_is_measured(shell):
    [measure] = commands("measurements.md")
    assert "%" in output_of(shell(measure, cwd=DOCS.parent))
