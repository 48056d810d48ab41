"""The process's settings, for starting quickly and for keeping hundreds of matches going."""

import contextlib
import gc
import importlib
import os
import sys
from types import ModuleType

from arena.core.garbage import allow_growth

_OPEN_FILES = 65_536
_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


def load_quickly(module: str) -> ModuleType:
    """Libraries are never garbage. Searching them for it would slow both the start and the exit."""
    if module not in sys.modules:
        gc.disable()
        try:
            importlib.import_module(module)
            gc.freeze()
        finally:
            gc.enable()
    return sys.modules[module]


def tune_process() -> None:
    """Call it once the command's modules are loaded."""
    _load_numpy_with_one_thread()
    # What is loaded by now is never garbage.
    gc.freeze()
    allow_growth()
    # A transaction gives up the interpreter at each statement, and with the default would wait
    # 5 ms to get it back from a busy event loop, while holding the store's write lock.
    sys.setswitchinterval(0.0005)
    _allow_more_connections()


def _load_numpy_with_one_thread() -> None:
    """After each match's luck, its other threads would spin on the cores that bots need."""
    if _BLAS_THREADS not in os.environ:
        os.environ[_BLAS_THREADS] = "1"
        try:
            load_quickly("numpy")
        finally:
            # It is read once, and bots' processes must not inherit it.
            del os.environ[_BLAS_THREADS]


def _allow_more_connections() -> None:
    """Every player holds one, and most shells allow a process 1,024 until it asks for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
