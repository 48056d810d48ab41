"""Fixtures for every test folder."""

import os
import shutil

import pytest


def require(program, why):
    """The path of a program. Without it the test is skipped, but never under CI."""
    path = shutil.which(program)
    if path is None:
        reason = f"{program} is not on the PATH, and {why}"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path
