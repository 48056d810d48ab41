"""Fixtures for every test folder."""

import os
import shutil

import pytest

# The house bots' matrices are tiny, and spare threads would only spin on the other worker's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def require(program, why):
    """The path of a program. Without it the test is skipped, but never under CI."""
    path = shutil.which(program)
    if path is None:
        reason = f"{program} is not on the PATH, and {why}"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path
