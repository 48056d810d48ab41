"""The bots that fill the other seats. They are called in the learner's process, with no clock."""

import ast
import asyncio
import contextlib
import inspect
import os
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.errors import ArenaError, quoted
from arena.games import State, Variant, normal_action
from arena.protocol.messages import Notice, Turn
from arena.sdk.bot import Bot, move_from
from arena.sdk.loading import load_file, load_house_bot
from arena.sdk.source_reading import imports_in
from arena.seats.opening import parse_seat
from arena.seats.programs.recipes import PYTHON_FILE, Recipe

Given = str | os.PathLike[str] | Bot | Callable[[Turn], Any]


class Opponent:
    """Its faults are raised: a default action in their place would spoil a training run unseen."""

    def __init__(self, given: Given, variant: Variant) -> None:
        self._bot, self._folder = _load(given)
        self.name = self._bot.name or getattr(self._bot.decide, "__name__", "bot")
        self.listens = self._bot.notify is not None
        self.recalls = self._bot.recalls
        self._waiting: tuple[ThreadPoolExecutor, asyncio.Runner] | None = None
        if not (description := self._bot.description).plays(variant):
            raise ArenaError(f"{self.name} {description.why_not(variant)}")

    def play(self, turn: Turn, state: State) -> None:
        move = move_from(turn, self._call(self._bot.decide, turn))
        if move.error:
            raise ArenaError(f"{self.name}: {move.error}")
        if move.action not in turn.legal_actions and (rule := state.refusal(move.action)):
            raise ArenaError(f"{self.name} played {quoted(move.action)}: {rule}")
        state.apply(normal_action(move.action))

    def tell(self, notice: Notice) -> None:
        if self._bot.notify is not None:
            self._call(self._bot.notify, notice)

    def close(self) -> None:
        if self._waiting is not None:
            (thread, runner), self._waiting = self._waiting, None
            thread.submit(runner.close).result()
            thread.shutdown()

    def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        with contextlib.chdir(self._folder) if self._folder else contextlib.nullcontext():
            result = function(argument)
            return self._wait_for(result) if inspect.isawaitable(result) else result

    def _wait_for(self, result: Awaitable[Any]) -> Any:
        async def awaited() -> Any:
            return await result

        # On a thread, because a notebook already runs a loop on this one.
        thread, runner = self._waiting = self._waiting or (ThreadPoolExecutor(1), asyncio.Runner())
        return thread.submit(runner.run, awaited()).result()


def _load(given: Given) -> tuple[Bot, Path | None]:
    """The bot, and the folder that it runs in."""
    if isinstance(given, Bot):
        return given, None
    if callable(given):
        return Bot(given), None
    if not isinstance(given, str | os.PathLike):
        raise ArenaError(f"a bot is a name, a Bot, a function, a file or a folder: {given!r:.60}")
    source = parse_seat(given if isinstance(given, str) else str(Path(given).absolute()))
    if isinstance(source, str):
        return load_house_bot(source), None
    claims = {}
    if isinstance(source, Recipe) and not source.run:
        claims = source.claims
        source = source.folder / PYTHON_FILE
    if not isinstance(source, Path):
        raise ArenaError(f"training takes house bots and Python bots, not {quoted(str(given))}")
    file = source.resolve()
    _refuse_namesakes(file)
    with contextlib.chdir(file.parent):
        return replace(load_file(file), **claims), file.parent


def _refuse_namesakes(file: Path) -> None:
    """A process has one module of each name, so the bot would get somebody else's, unawares."""
    with contextlib.suppress(SyntaxError, ValueError):  # Loading it will say where.
        for _, imported in imports_in(ast.parse(file.read_bytes())):
            name = imported.partition(".")[0]
            taken = getattr(sys.modules.get(name), "__file__", None)
            for own in (file.parent / f"{name}.py", file.parent / name / "__init__.py"):
                if taken and own.is_file() and not own.samefile(taken):
                    raise ArenaError(
                        f"{file} imports its own {name}, but this process has {taken} "
                        "under that name: rename one of them"
                    )
