"""Numba makes training a few hundred times faster. Without it the same code runs as Python."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from inspect import getmembers, isfunction
from typing import Any, TypeVar, cast

from arena_bots.truco import features, habits, table

_Function = TypeVar("_Function", bound=Callable[..., Any])

HAS_NUMBA = find_spec("numba") is not None
# Nothing compiled allocates, so reference counting (_nrt) would only cost time.
_OPTIONS = {"_nrt": False, "fastmath": True, "error_model": "numpy"}


def compiled(function: _Function) -> _Function:
    if not HAS_NUMBA:
        return function
    return cast(_Function, import_module("numba").njit(**_OPTIONS, nogil=True)(function))


def inner(function: _Function) -> _Function:
    """Let compiled code call a function, which stays plain Python for everybody else."""
    if HAS_NUMBA:
        import_module("numba.extending").register_jitable(**_OPTIONS)(function)
    return function


for _module in (table, habits, features):
    for _, _function in getmembers(_module, isfunction):
        inner(_function)
