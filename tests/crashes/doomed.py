"""A league of one short match, in a process that kills itself around one of its commits."""

import asyncio
import itertools
import os
import signal

from arena.competition.terms import terms_from
from arena.leagues import runs
from arena.protocol.messages import Description
from arena.referee.ports import Answer
from arena.server.opening import open_arena
from arena.store.database import after_commit

TERMS = terms_from(
    {
        "name": "Cup",
        "variant": "truco-2p-15",
        "entrants": [{"name": name, "bot": "random"} for name in "ab"],
    }
)


class AllIn:
    """Two of them finish a match in three actions. It writes down each turn that it is sent."""

    listens = recalls = False

    def __init__(self, diary):
        self._diary = diary

    async def wake(self):
        return Description()

    async def decide(self, turn, *, urgent=False):
        with self._diary.open("a") as diary:
            print(turn.turn_id, *turn.view.cards, file=diary)
        return Answer(("envido", "falta-envido", "quiero")[len(turn.view.actions)])


async def play(arena, diary):
    await runs.run_league(arena, TERMS, dict.fromkeys("ab", AllIn(diary)))


def play_until_killed(store, diary, commit, side):
    numbers = itertools.count()

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def fatally(write):
        def work_and_die(session, work):
            result = work(session)
            if next(numbers) == commit:
                session.flush()
                die() if side == "before" else after_commit(session, die)
            return result

        return lambda work, **options: write(lambda s: work_and_die(s, work), **options)

    async def run():
        async with open_arena(store) as arena:
            database = arena.database
            database.write, database.write_rows = map(
                fatally, (database.write, database.write_rows)
            )
            await play(arena, diary)

    asyncio.run(run())
