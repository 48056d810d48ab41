"""Real bots in other processes, and the means to watch processes come and go.

A puppet is a gRPC bot that does as a test tells it. All puppets live in one other process, which
is started once. Import the fixtures into a `conftest.py`.
"""

import asyncio
import contextlib
import functools
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.managers import BaseManager

import grpc
import psutil
import pytest

from arena.games import get_variant
from arena.protocol.v1 import bot_pb2
from arena.referee.dealing import new_seed
from arena.referee.match import Match, Player, new_id, turn_for

# How long to wait for what is sure to happen. It is used up only when a test fails.
PATIENCE = 90
FIRST_LEGAL = "def decide(turn):\n    return turn.legal_actions[0]\n"


class Puppet:
    """`script` says what to do on each `Decide` in turn, and `then` on all later ones.

    The deeds are: answer, hold (until released), illegal, wrong-turn, no-move,
    error-move, raise, garbage, huge and unavailable. `notify` is None, "answer" or "hold".
    """

    def __init__(
        self, script=(), then="answer", notify=None, threads=16, host="127.0.0.1", tls=None, **says
    ):
        self._script, self._then, self._notify = list(script), then, notify
        self._threads, self._host, self._tls = threads, host, tls
        self._description = bot_pb2.DescribeResponse(**{"name": "puppet", **says})
        self._changed = threading.Condition()
        self._released = threading.Event()
        self._calls, self._in_flight, self._most_in_flight = [], 0, 0
        self._port = 0
        self.start()

    def start(self):
        """Listen, on the same port as before."""
        methods = {"Describe": self._describe, "Decide": self._decide}
        if self._notify:
            methods["Notify"] = self._hear
        handlers = {name: grpc.unary_unary_rpc_method_handler(do) for name, do in methods.items()}
        service = grpc.method_handlers_generic_handler("arena.protocol.v1.BotService", handlers)
        self._server = grpc.server(ThreadPoolExecutor(self._threads), [service])
        address = f"{self._host}:{self._port}"
        if self._tls:
            credentials = grpc.ssl_server_credentials([self._tls])
            self._port = self._server.add_secure_port(address, credentials)
        else:
            self._port = self._server.add_insecure_port(address)
        self._server.start()

    def stop(self):
        """Drop every connection, as a crash would."""
        stopped = self._server.stop(None)
        self.release()
        stopped.wait(PATIENCE)

    def describe(self, **says):
        """Say otherwise from now on."""
        for field in says:
            self._description.ClearField(field)
        self._description.MergeFrom(bot_pb2.DescribeResponse(**says))

    def misbehave(self, deed):
        self._then = deed

    def release(self):
        self._released.set()

    def port(self):
        return self._port

    def address(self):
        return f"{self._host}:{self._port}"

    def most_in_flight(self):
        return self._most_in_flight

    def requests(self, method, at_least=0):
        """The requests so far, as bytes, once there are that many."""

        def found():
            return [request for name, request in self._calls if name == method]

        with self._changed:
            assert self._changed.wait_for(lambda: len(found()) >= at_least, PATIENCE)
            return found()

    def methods(self):
        return [name for name, _ in self._calls]

    @contextlib.contextmanager
    def _call(self, method, request):
        with self._changed:
            self._calls.append((method, request))
            self._in_flight += 1
            self._most_in_flight = max(self._most_in_flight, self._in_flight)
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1

    def _describe(self, request, context):
        with self._call("Describe", request):
            return self._description.SerializeToString()

    def _hear(self, request, context):
        with self._call("Notify", request):
            if self._notify == "hold":
                self._released.wait()
            return b""

    def _decide(self, request, context):
        deed = self._script.pop(0) if self._script else self._then
        with self._call("Decide", request):
            if deed == "hold":
                self._released.wait()
            if deed == "raise":
                raise ZeroDivisionError("no cards to divide")
            if deed == "unavailable":
                context.abort(grpc.StatusCode.UNAVAILABLE, "restarting")
            if deed == "garbage":
                return b"\xff\xff not protobuf"
            changes = {
                "illegal": {"action": "13z"},
                "wrong-turn": {"turn_id": "another"},
                "error-move": {"error": "out of\nideas"},
                "huge": {"note": "x" * 300_000},
            }.get(deed, {})
            moves = [
                {"turn_id": turn.turn_id, "action": turn.legal_actions[0], **changes}
                for turn in bot_pb2.DecideRequest.FromString(request).turns
                if deed != "no-move"
            ]
            return bot_pb2.DecideResponse(moves=moves[::-1]).SerializeToString()


class _Stage(BaseManager):
    pass


_Stage.register("Puppet", Puppet)


@functools.cache
def _stage():
    # A forked child would hang in gRPC. The process is stopped when the interpreter exits.
    stage = _Stage(ctx=multiprocessing.get_context("spawn"))
    stage.start()
    return stage


@pytest.fixture
def puppet():
    """Makes a `Puppet`, and stops it after the test."""
    made = []

    def make(*script, **options):
        made.append(_stage().Puppet(script, **options))
        return made[-1]

    yield make
    for each in made:
        each.stop()


async def calls_to(puppet, at_least=0):
    """The turns of each `Decide` so far, once there have been that many calls."""
    requests = await asyncio.to_thread(puppet.requests, "Decide", at_least)
    return [list(bot_pb2.DecideRequest.FromString(request).turns) for request in requests]


@pytest.fixture
def bot_file(tmp_path):
    """Writes a Python file, and returns its path."""

    def write(source=FIRST_LEGAL, name="mine.py"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source), encoding="utf-8")
        return path

    return write


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Installs somebody's package, whose module gives the house bot `name` as `bot`."""
    from arena.sdk.loading import house_bots

    site, names = tmp_path / "site-packages", []

    def install(name, source):
        info = site / f"{name}-3.1.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 3.1\n")
        (info / "entry_points.txt").write_text(f"[arena.bots]\n{name} = {name}:bot\n")
        (site / f"{name}.py").write_text(textwrap.dedent(source))
        monkeypatch.syspath_prepend(site)
        monkeypatch.setenv("PYTHONPATH", str(site))
        house_bots.cache_clear()
        names.append(name)

    yield install
    house_bots.cache_clear()
    for name in names:
        sys.modules.pop(name, None)


def new_match(variant="truco-2p-15"):
    rules = get_variant(variant)
    players = [Player(id=f"id-{n}", name=f"name-{n}", luck=n) for n in range(rules.players)]
    return Match(new_id(), rules, new_seed(), players)


def a_turn(seconds=PATIENCE, variant="truco-2p-15"):
    """The first turn of a new match."""
    match = new_match(variant)
    return turn_for(match.state, match.id, match.players, round(seconds * 1000))


def eventually(look):
    """The first true value that `look` returns."""
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return seen


def alive(processes):
    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if runs(process)]


class Launched(psutil.Popen):
    def interrupt(self):
        """Ctrl-C, which a terminal sends to the whole process group."""
        os.killpg(self.pid, signal.SIGINT)

    def family(self):
        return self.children(recursive=True)


@pytest.fixture
def launch(tmp_path):
    """Starts `arena ARGUMENTS`, or another `program`. Whatever is left of it is killed after."""
    started = []

    def start(*arguments, program=(sys.executable, "-m", "arena"), **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # A suite that is run in the background ignores SIGINT, and so would its children.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            command = [*program, *map(str, arguments)]
            options = {"cwd": tmp_path, "start_new_session": True, **pipes, **options}
            started.append(Launched(command, **options))
        finally:
            signal.signal(signal.SIGINT, before)
        return started[-1]

    yield start
    for process in started:
        with contextlib.suppress(psutil.NoSuchProcess):
            for each in [*process.family(), process]:
                each.kill()
        for stream in filter(None, [process.stdin, process.stdout, process.stderr]):
            stream.close()
        process.wait()
