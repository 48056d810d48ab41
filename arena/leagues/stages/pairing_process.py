"""Working out a large stage's next step in a process of its own, since a matching holds the GIL."""

import asyncio
import contextlib
import os
import pickle
import sys
from asyncio.subprocess import PIPE

from arena.competition.stages.progress import next_step
from arena.competition.stages.state import Draw, Over, StageState, Wait


async def next_step_aside(state: StageState) -> Draw | Wait | Over:
    question = await asyncio.to_thread(pickle.dumps, state)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=PIPE,
        stdout=PIPE,
        env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        # Ctrl-C is for its parent, which then ends it.
        start_new_session=True,
    )
    try:
        answer, _ = await process.communicate(question)
    except BaseException:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()
        raise
    if process.returncode:
        raise RuntimeError(f"the pairing process ended with status {process.returncode}")
    step: Draw | Wait | Over = pickle.loads(answer)
    return step


if __name__ == "__main__":
    pickle.dump(next_step(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
