"""The command that confines a bot. It works on a copy of its folder, in bounded memory."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from arena.errors import ArenaError, quoted
from arena.seats.confinement.sight import sight_without

MIB = 1024 * 1024
DEFAULT_MEMORY_MIB = 512
FOLDER_INSIDE = "/tmp/bot"

_SOURCE, _BUILT = "/source", "/built"
_RUN = f'cp -RP {_SOURCE}/. . && exec "$@"'
_BUILD = f'cp -RP {_SOURCE}/. . && "$@" && tar -cf {_BUILT} .'
_NOBODY = "65534"
_SHARED_MEMORY_BYTES = 16 * MIB
_OPEN_FILES = 512
_TRIAL_SECONDS = 60
_HOW_TO_GO_ON = (
    "Install bubblewrap 0.8 or later (as by `sudo apt install bubblewrap`) on a Linux that allows "
    "user namespaces; on Windows or macOS, use WSL 2 or a virtual machine. Or, if you trust this "
    "code with your files and your network, add --unconfined"
)


class Limits(Struct, frozen=True):
    memory_bytes: int
    processes: int = 64
    """Threads count too."""
    written_bytes: int = 64 * MIB
    """Besides what its folder holds to begin with."""


BUILD_LIMITS = Limits(2048 * MIB, processes=256, written_bytes=512 * MIB)


class Sandbox:
    def __init__(self, secrets: Iterable[Path], limits: Limits) -> None:
        """Raises `ArenaError`, with the way to go on, unless a trial of it works."""
        self.limits = limits
        if sys.platform != "linux":
            raise _refusal("bubblewrap is only for Linux")
        if (bwrap := shutil.which("bwrap")) is None:
            raise _refusal("bubblewrap is not installed")
        self._bwrap = bwrap
        self._sight = sight_without(secrets)
        self._try()

    def limits_of(self, building: bool) -> Limits:
        return BUILD_LIMITS if building else self.limits

    def environment(self, building: bool) -> dict[str, str]:
        """Runtimes size themselves by the machine, unless they are told what they may have."""
        memory = self.limits_of(building).memory_bytes // MIB
        return {
            "PATH": self._sight.path,
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "PYTHONPATH": self._sight.python_path,
            "PYTHONDONTWRITEBYTECODE": "1",
            "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={memory}m -XX:MaxRAMPercentage=50 "
            "-XX:ActiveProcessorCount=1",
            "GOMAXPROCS": "2" if building else "1",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }

    def command(
        self, words: Sequence[str], folder: Path, folder_bytes: int, built: Path | None = None
    ) -> list[str]:
        """With `built` it is a build, whose one way out is to leave its folder there as a tar."""
        limits = self.limits_of(built is not None)
        room = folder_bytes + limits.written_bytes
        own = [
            "--ro-bind",
            str(folder),
            _SOURCE,
            *(("--bind", str(built), _BUILT) if built else ()),
        ]
        outer: list[str] = []
        if os.getuid() == 0:
            outer = self._as_nobody(own)
            own = ["--ro-bind", _SOURCE, _SOURCE, *(("--bind", _BUILT, _BUILT) if built else ())]
        return [
            *outer,
            "/bwrap" if outer else self._bwrap,
            *("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"),
            *("--hostname", "arena", "--proc", "/proc", "--dev", "/dev"),
            *("--size", str(_SHARED_MEMORY_BYTES), "--tmpfs", "/dev/shm"),
            *("--size", str(room), "--tmpfs", "/tmp"),
            *self._sight.mounts,
            *own,
            *("--dir", FOLDER_INSIDE, "--chdir", FOLDER_INSIDE),
            *("--remount-ro", "/dev", "--remount-ro", "/"),
            *("prlimit", f"--data={limits.memory_bytes}", f"--nproc={limits.processes}"),
            *(f"--fsize={room}", f"--nofile={_OPEN_FILES}", "--core=0"),
            *("sh", "-c", _BUILD if built else _RUN, "sh"),
            *_as_seen_inside(words, folder),
        ]

    def _as_nobody(self, own: Sequence[str]) -> list[str]:
        """The kernel holds root to no limit on processes. So root only lays out the files."""
        ways = sorted({folder for path in self._sight.shown for folder in path.parents})
        return [
            *(self._bwrap, "--die-with-parent", "--bind", "/proc", "/proc", "--dev", "/dev"),
            *(word for folder in (Path("/tmp"), *ways) for word in ("--dir", str(folder))),
            *self._sight.mounts,
            *own,
            *("--ro-bind", self._bwrap, "/bwrap"),
            *("setpriv", "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups"),
        ]

    def _try(self) -> None:
        """What is wrong with the machine must not be laid at the door of every hand-in."""
        words = [sys.executable, "-c", "import arena.seats.child"]
        with tempfile.TemporaryDirectory() as empty:
            Path(empty).chmod(0o755)
            try:
                trial = subprocess.run(
                    self.command(words, Path(empty), 0),
                    env=self.environment(building=False),
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_TRIAL_SECONDS,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                raise _refusal(f"bubblewrap does not start ({type(error).__name__})") from None
        if trial.returncode:
            said = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise _refusal(f"a trial of bubblewrap failed with {quoted(said, 200)}")


def _as_seen_inside(words: Sequence[str], folder: Path) -> list[str]:
    program, *rest = (word.replace(str(folder), FOLDER_INSIDE) for word in words)
    # What our PATH found may be a shim in a home folder, so the bot's own PATH looks again.
    name = Path(program).name
    return [name if shutil.which(name) == program else program, *rest]


def _refusal(cause: str) -> ArenaError:
    return ArenaError(
        f"hand-ins are other people's code, and cannot be confined here: {cause}. {_HOW_TO_GO_ON}"
    )
