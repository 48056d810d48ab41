"""Where hand-ins are unpacked, built and run, a core's worth at a time."""

import asyncio
import contextlib
import itertools
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path, PurePath

from msgspec.structs import replace
from slugify import slugify

from arena.errors import ArenaError, quoted
from arena.games import Variant
from arena.protocol.messages import MAX_NOTE_CHARS, printable
from arena.seats.confinement.sandbox import BUILD_LIMITS, MIB, Limits, Sandbox
from arena.seats.confinement.usage import families, holds_over
from arena.seats.opening import BotOpener, bot_in, bot_opener
from arena.seats.programs.building import MAX_FILES, build
from arena.seats.programs.commands import Words
from arena.seats.programs.recipes import Recipe
from arena.workshop.checking import Report, run_checklist, situations
from arena.workshop.hand_ins.finding import Found, HandIn, found_in, is_one_students
from arena.workshop.hand_ins.launching import HandInLauncher
from arena.workshop.hand_ins.laying_out import folder_of, lay_out
from arena.workshop.hand_ins.timing import MOST_TOGETHER, TimedBot, is_legal
from arena.workshop.hand_ins.unpacking import ARCHIVE, Unpacker

_WEIGH_SECONDS = 1.0
_TRIAL_TURNS = 3
_WHOLE_CLASS_MIB, _WHOLE_CLASS_FILES = 8192, 200_000


class Bench:
    """A hand-in that cannot be unpacked, built or started is given its `problem`."""

    def __init__(
        self, work: Path, own: Sequence[Path], wake_seconds: float, logs: Path | None
    ) -> None:
        self._logs = logs
        self.cores = asyncio.Semaphore(_cores())
        self._work = work
        self._own = own
        self._wake_seconds = wake_seconds
        self._sandbox: Sandbox | None = None
        self._places = (work / str(number) for number in itertools.count())
        self._bots: dict[str, Path] = {}
        self._launchers: dict[str, HandInLauncher] = {}
        self._log_files: dict[str, str] = {}

    def confine(self, memory_mib: int, sources: Sequence[Path]) -> None:
        self._sandbox = Sandbox([self._work, *self._own, *sources], Limits(memory_mib * MIB))

    def folder_at(self, source: Path) -> Path:
        """A whole class may come as one archive."""
        if source.is_dir():
            return source
        if not ARCHIVE.search(source.name):
            raise ArenaError(f"{source} is neither a folder nor a zip or tar archive")
        unpacker, folder = Unpacker((), _WHOLE_CLASS_MIB, _WHOLE_CLASS_FILES), next(self._places)
        unpacker.extract(source, folder)
        unpacker.finish(folder)
        only, *others = list(folder.iterdir()) or [folder]
        return only if not others and only.is_dir() and not is_one_students(only) else folder

    def find(self, source: Path) -> list[Found]:
        return found_in(self.folder_at(source), self._own)

    def unpack(self, hand_in: HandIn) -> None:
        stem = slugify(f"{hand_in.student.id or ''} {hand_in.name}", max_length=100)
        names = (f"{stem or 'bot'}{f'-{n}' if n > 1 else ''}.log" for n in itertools.count(1))
        self._log_files[hand_in.name] = next(n for n in names if n not in self._log_files.values())
        if hand_in.found is not None:
            try:
                bot, hand_in.sha256 = lay_out(hand_in.found, next(self._places), self._own)
                self._bots[hand_in.name] = bot
            except ArenaError as error:
                hand_in.problem = str(error)
            else:
                self.remark(hand_in.name, f"taken from {hand_in.label}, SHA-256 {hand_in.sha256}")

    def remark(self, name: str, text: str) -> None:
        """In that hand-in's log."""
        self._launcher(name).remark(text)

    async def check(
        self, hand_in: HandIn, only: Sequence[str], turn_seconds: float
    ) -> Report | None:
        if hand_in.problem:
            return None
        async with self.cores, bot_opener(self._wake_seconds) as opener:
            with self._judging(hand_in) as launcher:
                return await run_checklist(
                    await opener.start(await self._built(hand_in), launcher),
                    turn_seconds=turn_seconds,
                    wake_seconds=self._wake_seconds,
                    only=only,
                )
        return None

    async def open(
        self, opener: BotOpener, hand_in: HandIn, variants: Sequence[Variant], trial_seconds: float
    ) -> TimedBot | None:
        """It must make one legal move in a few tries, unless `trial_seconds` is 0."""
        if hand_in.problem:
            return None
        with self._judging(hand_in) as launcher:
            async with self.cores:
                source = await self._built(hand_in)
                opened = await opener.open(source, launcher, max_batch=MOST_TOGETHER)
                description = replace(await opened.wake(), version=hand_in.sha256[:8])
            for variant in variants:
                if not description.plays(variant):
                    raise ArenaError(f"it {description.why_not(variant)}")
            if trial_seconds:
                trying = TimedBot(opened, description, launcher, self.cores)
                await _try(trying, variants[0], trial_seconds)
            return TimedBot(opened, description, launcher, self.cores)
        await self.stop(hand_in)
        return None

    async def stop(self, hand_in: HandIn) -> None:
        if (process := self._launcher(hand_in.name).process) is not None:
            await process.stop()

    def explained(self, hand_in: HandIn, cause: str) -> str:
        return self._launcher(hand_in.name).explained(cause)

    async def keep_weighing(self) -> None:
        while True:
            await asyncio.sleep(_WEIGH_SECONDS)
            running = [
                (each, each.process, each.built is not None)
                for each in self._launchers.values()
                if each.process is not None and not each.process.ended
            ]
            found = await asyncio.to_thread(families, [process.pid for _, process, _ in running])
            for launcher, process, building in running:
                if launcher.process is not process:
                    continue
                launcher.family = found[process.pid]
                limit = self._sandbox and self._sandbox.limits_of(building).memory_bytes
                if limit and holds_over(launcher.family, limit):
                    await process.stop(f"it was stopped for using over {limit // MIB:,} MiB")

    def _launcher(self, name: str) -> HandInLauncher:
        if name not in self._launchers:
            folder = folder_of(self._bots.get(name, self._work))
            log_file = self._logs and self._logs / self._log_files[name]
            self._launchers[name] = HandInLauncher(folder, self._sandbox, log_file)
        return self._launchers[name]

    @contextlib.contextmanager
    def _judging(self, hand_in: HandIn) -> Iterator[HandInLauncher]:
        launcher = self._launcher(hand_in.name)
        try:
            yield launcher
        except ArenaError as error:
            hand_in.problem = printable(launcher.explained(str(error)), MAX_NOTE_CHARS)

    async def _built(self, hand_in: HandIn) -> Path | Recipe:
        source, launcher = bot_in(self._bots[hand_in.name]), self._launcher(hand_in.name)
        if not isinstance(source, Recipe) or self._sandbox is None:
            return source
        for step in source.build:
            await self._build(source, step, launcher)
        return replace(source, build=())

    async def _build(self, recipe: Recipe, step: Words, launcher: HandInLauncher) -> None:
        """What a step leaves is as little trusted as the hand-in, and comes in the same way."""
        for word in step:
            # Patterns are spelt out before the sandbox is entered.
            if "*" in word and (PurePath(word).is_absolute() or ".." in PurePath(word).parts):
                raise ArenaError(f"the build's {quoted(word)} looks outside its folder")
        (place := next(self._places)).mkdir()
        launcher.built = archive = place / "what the build made"
        archive.touch()
        archive.chmod(0o666)

        def take_in() -> None:
            unpacker = Unpacker((), BUILD_LIMITS.written_bytes // MIB, MAX_FILES)
            shutil.rmtree(recipe.folder)
            unpacker.extract(archive, recipe.folder)
            unpacker.finish(recipe.folder)

        try:
            await build(replace(recipe, build=(step,)), launcher)
            await asyncio.to_thread(take_in)
        finally:
            launcher.built = None
            archive.unlink()


async def _try(bot: TimedBot, variant: Variant, turn_seconds: float) -> None:
    causes = []
    for number in range(_TRIAL_TURNS):
        turn = situations.match_opening(variant.name, number)[0].turn
        answer = await bot.decide(replace(turn, time_left_ms=round(turn_seconds * 1000)))
        if is_legal(answer, turn):
            return
        causes.append(answer.note if answer.fault else f"it answered {quoted(answer.action)}")
    raise ArenaError(f"it made no legal move in {_TRIAL_TURNS} turns: {causes[0]}")


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


@contextlib.asynccontextmanager
async def open_bench(
    own: Sequence[Path], wake_seconds: float, logs: Path | None
) -> AsyncIterator[Bench]:
    """No hand-in sees the organiser's `own` files. The work folder goes when the block ends."""
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as work:
        bench = Bench(Path(work).resolve(), own, wake_seconds, logs)
        weighing = asyncio.create_task(bench.keep_weighing())
        try:
            yield bench
        finally:
            weighing.cancel()
            await asyncio.wait([weighing])
