import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_no_input_crashes_a_parser_or_takes_it_past_its_caps():
    count = 300 * int(os.environ.get("ARENA_FUZZ_EXAMPLES", "1"))
    seed = os.environ.get("ARENA_FUZZ_SEED", "1")
    command = [sys.executable, "-m", "tests.competition.fuzzing", str(count), seed]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
