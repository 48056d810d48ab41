"""The Node starter, with its packages installed. Import the fixtures into a `conftest.py`."""

import functools
import os
import shutil
import subprocess

import pytest

from arena.workshop.scaffolding import scaffold
from tests.conftest import require


@functools.cache
def _install(folder):
    """Cached here, since each `conftest.py` that imports a fixture gets a copy of its own."""
    require("node", "this test runs the Node starter")
    npm = require("npm", "this test installs the Node starter's packages")
    scaffold(folder, "node")
    command = [npm, "install", "--prefer-offline", "--no-audit", "--no-fund"]
    installed = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert installed.returncode == 0, installed.stderr
    return folder / "node_modules"


@pytest.fixture
def node_modules(tmp_path_factory):
    """The folder that `npm install` makes for the starter. It is run once a session."""
    return _install(tmp_path_factory.getbasetemp() / "node-starter")


@pytest.fixture
def node_bot(node_modules):
    """`node_bot(folder, **variables)` runs a scaffolded bot, and returns its `host:port`.

    The port is a free one unless `PORT` is given. Starting a folder again stops its last process.
    """
    running = {}

    def stop(folder):
        if process := running.pop(folder, None):
            process.kill()
            process.communicate()

    def start(folder, **variables):
        stop(folder)
        if not (folder / "node_modules").exists():
            (folder / "node_modules").symlink_to(node_modules)
        own = {name: value for name, value in os.environ.items() if "ARENA_BOT" not in name}
        env = {**own, "HOST": "127.0.0.1", "PORT": "0", **variables}
        running[folder] = process = subprocess.Popen(
            [shutil.which("node"), "bot.js"], cwd=folder, env=env, stdout=subprocess.PIPE, text=True
        )
        announcement = process.stdout.readline()
        assert announcement.startswith("Serving "), "the bot did not start"
        return announcement.split()[-1]

    yield start
    for folder in list(running):
        stop(folder)
