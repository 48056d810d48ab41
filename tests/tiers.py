"""What `make quick` leaves out: tests marked `slow`, as those that use these fixtures are.

Mark any other test that takes much more than a second. `--durations` finds them.
"""

import pytest

# Each starts a browser, a database server, `arena` itself or npm.
_START_A_PROGRAM = {"browser", "firefox", "postgres", "launch", "folder", "node_modules"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        values = item.callspec.params.values() if hasattr(item, "callspec") else ()
        # A fixture that is run on each kind of store asks for `postgres` only when it needs to.
        on_postgres = any(isinstance(value, str) and value == "postgresql" for value in values)
        if on_postgres or _START_A_PROGRAM.intersection(item.fixturenames):
            item.add_marker("slow")
