"""compose.yaml and the Dockerfile, as far as they can be tried without a Docker engine."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from tests.conftest import require
from tests.operations.scraping import parsed

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
PASSWORD = "p@ss/word"
PATIENCE = 120


def instruction(name):
    """The arguments of the image's last instruction of that name."""
    return re.findall(rf"^{name} (.*)", DOCKERFILE, re.MULTILINE)[-1]


@pytest.fixture
def configure(tmp_path):
    """Runs `docker-compose config` with these variables in .env."""
    program = require("docker-compose", "it is what reads compose.yaml")
    shutil.copy(ROOT / "compose.yaml", tmp_path)

    def run(**variables):
        (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
        command = [program, "config", "--format", "json"]
        return subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)

    return run


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def until(look, processes):
    deadline = time.monotonic() + PATIENCE
    while not look():
        assert [process.communicate() for process in processes if process.poll() is not None] == []
        assert time.monotonic() < deadline
        time.sleep(0.5)


def test_it_has_no_password_of_its_own_and_opens_nothing_to_the_network(configure):
    refused = configure()
    assert refused.returncode != 0 and "POSTGRES_PASSWORD" in refused.stderr
    services = json.loads(configure(POSTGRES_PASSWORD=PASSWORD).stdout)["services"]
    ports = [(name, p["host_ip"]) for name, s in services.items() for p in s.get("ports", ())]
    assert ports == [("site", "127.0.0.1")] * 2
    assert [volume["type"] for volume in services.pop("database")["volumes"]] == ["volume"]
    assert {service["environment"]["PGPASSWORD"] for service in services.values()} == {PASSWORD}
    assert int(instruction("USER")) != 0


def test_its_commands_as_plain_processes_play_the_example_bots_on_the_workers_and_stop(
    configure, launch, postgres_url
):
    port = free_port()
    configured = configure(
        POSTGRES_PASSWORD=PASSWORD,
        ARENA_PORT=port,
        ARENA_BOT_PORT=free_port(),
        ARENA_LADDER_MATCHES_PER_MINUTE=20,
        ARENA_BOT_TURN_SECONDS=30,
        ARENA_THINKERS=1,
        ARENA_METRICS_TOKEN="sesame",
        ARENA_DRAIN_SECONDS=3600,
    )
    services = json.loads(configured.stdout)["services"]
    assert json.loads(instruction("ENTRYPOINT")) == ["arena"]
    image = dict(pair.split("=") for pair in instruction("ENV").split() if pair[:5] != "PATH=")
    _, *health_check = json.loads(instruction("HEALTHCHECK").partition(" CMD ")[2])

    def start(name):
        """Only the addresses differ, since containers have a host each and these share one."""
        env = {**os.environ, **image, **services[name]["environment"]}
        # The bot port alone listens as it does in a container, and so has TLS.
        env |= {"ARENA_HOST": "127.0.0.1", "ARENA_BOT_HOST": env["ARENA_HOST"]}
        there = postgres_url.text.partition("@")[2]
        env["ARENA_DATABASE"] = env["ARENA_DATABASE"].replace("database/arena", there)
        if "ARENA_MONITOR_PORT" in env:
            env["ARENA_MONITOR_PORT"] = str(free_port())
        words = [word.replace("site:", "127.0.0.1:") for word in services[name]["command"]]
        process = launch(*words, env=env)
        process.env = env
        return process

    def is_healthy(process):
        command = [sys.executable, *health_check]
        return subprocess.run(command, env=process.env, capture_output=True).returncode == 0

    def get(port, path):
        headers = {"authorization": "Bearer sesame"} if path == "/metrics" else {}
        url = f"http://127.0.0.1:{port}{path}"
        return httpx.get(url, headers=headers, trust_env=False, timeout=PATIENCE)

    def examples_matches():
        matches = get(port, "/api/v1/matches?status=finished&limit=100").json()["items"]
        return [m for m in matches if any(s["name"].startswith("demo-") for s in m["seats"])]

    def actions_at(port):
        return parsed(get(port, "/metrics").text)["arena_actions_total",]

    def await_health(process):
        assert process.stdout.readline(), process.stderr.read()
        until(lambda: is_healthy(process), [process])

    await_health(site := start("site"))
    everything = [site, start("examples")]
    # The workers come last, or they would spend the examples' checks on house bots' matches.
    until(lambda: get(port, "/api/v1/bots").json()["items"], everything)
    workers = [start("worker") for _ in range(services["worker"]["deploy"]["replicas"])]
    for worker in workers:
        await_health(worker)
    everything += workers
    until(examples_matches, everything)

    match = examples_matches()[-1]
    assert match["ended"] == "played" and not any(seat["faults"] for seat in match["seats"])
    assert actions_at(port) == 0 < sum(actions_at(w.env["ARENA_MONITOR_PORT"]) for w in workers)
    counted = parsed(get(port, "/metrics").text)
    assert (counted["arena_processes", "site"], counted["arena_processes", "runner"]) == (1, 2)

    for process in everything:
        process.send_signal(signal.SIGTERM)
    until(lambda: get(port, "/readyz").json() == {"status": "stopping"}, [site])
    assert not is_healthy(site) and get(port, "/leagues").status_code == 200
    # Ctrl-C on top of that cuts the draining short.
    site.send_signal(signal.SIGINT)
    for process in everything:
        out, err = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0 and PASSWORD not in out + err, err
        assert {json.loads(line)["level"] for line in err.splitlines()} <= {"info", "warning"}, err
