"""Starting one hand-in's processes: in the sandbox, and with a log of its own."""

import contextlib
import mmap
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.seats.confinement.sandbox import FOLDER_INSIDE, MIB, Sandbox
from arena.seats.confinement.usage import Family
from arena.seats.process import BotProcess, Launcher
from arena.workshop.hand_ins.unpacking import contents

MAX_LOG_BYTES = 1024 * 1024
# So that a bot which prints too much still learns of its faults.
_BYTES_FOR_REMARKS = 64 * 1024
_OUT_OF_MEMORY = re.compile(r"MemoryError|bad_alloc|out of memory")


class HandInLauncher(Launcher):
    def __init__(self, folder: Path, sandbox: Sandbox | None, log_file: Path | None) -> None:
        self.folder = folder
        self.built: Path | None = None
        """During a step of a confined build, where that leaves its folder."""
        self.process: BotProcess | None = None
        self.family: Family = {}
        """Its processes, as they were when last looked at."""
        self._sandbox = sandbox
        self._starts = 0
        self._log_file = log_file
        self._logged = log_file.stat().st_size if log_file and log_file.exists() else 0

    @property
    def processes_ended(self) -> int:
        return self._starts - (self.process is not None and not self.process.ended)

    def command(self, words: Sequence[str], folder: Path, *, building: bool) -> Sequence[str]:
        if self._sandbox is None:
            return words
        size = sum(path.lstat().st_size + mmap.PAGESIZE for path in contents(self.folder))
        return self._sandbox.command(words, self.folder, size, self.built)

    def environment(self) -> Mapping[str, str]:
        if self._sandbox is None:
            return super().environment()
        return self._sandbox.environment(building=self.built is not None)

    def started(self, process: BotProcess) -> None:
        self.process, self.family = process, {}
        self._starts += 1

    def log(self, data: bytes) -> None:
        if (room := MAX_LOG_BYTES - self._logged) > 0:
            self._append(data[:room])
            if len(data) >= room:
                self._append(b"\n[arena] The log is full: no more of the bot's output is kept.\n")

    def remark(self, text: str) -> None:
        if self._logged < MAX_LOG_BYTES + _BYTES_FOR_REMARKS:
            self._append(f"[arena] {self._plainly(text)}\n".encode(errors="replace"))

    def _plainly(self, text: str) -> str:
        """Without the folders that we chose, which mean nothing to the author."""
        for folder in (str(self.folder), FOLDER_INSIDE):
            text = text.replace(f"{folder}/", "").replace(folder, ".")
        return text

    def explained(self, cause: str) -> str:
        cause = self._plainly(cause)
        if self._sandbox and _OUT_OF_MEMORY.search(cause):
            limit = self._sandbox.limits.memory_bytes // MIB
            return f"{cause.rstrip(': ')} (a bot may use {limit:,} MiB)"
        return cause

    def _append(self, data: bytes) -> None:
        self._logged += len(data)
        if self._log_file is not None:
            with contextlib.suppress(OSError), self._log_file.open("ab") as file:
                file.write(data)
