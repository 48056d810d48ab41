"""Putting leagues and matches into a real store.

Run as a program, it plays a league into a data folder, and waits for a line after each match.
"""

import asyncio
import sys
from pathlib import Path
from random import Random

from arena.competition.terms import Entrant, Terms
from arena.leagues.runs import run_league
from arena.protocol.messages import Description
from arena.referee.ports import Answer
from arena.server.opening import open_arena
from arena.store.entries import Append, append_entries
from arena.store.matches import Sitter, add_match, end_matches
from arena.store.tables import PlayerRow


class AnyCard:
    """A bot that plays a card if it can. With a `fault`, it commits that on every turn."""

    listens = recalls = False

    def __init__(self, version="1", fault=None):
        self.version, self.fault = version, fault

    async def wake(self):
        return Description(version=self.version)

    async def decide(self, turn, *, urgent=False):
        action = Random(turn.luck).choice(turn.view.legal_actions[:2])
        return Answer(action, note="a private note", fault=self.fault)

    def notify(self, notice):
        pass


async def play_league(arena, name, entrants, variant="truco-2p-15", matches=1, bots=(), **options):
    terms = Terms(
        name=name,
        variant=variant,
        matches_per_fixture=matches,
        entrants=tuple(Entrant(entrant, "secret-host:50051") for entrant in entrants),
    )
    await run_league(arena, terms, dict.fromkeys(entrants, AnyCard()) | dict(bots), **options)
    return terms.slug


async def store_match(arena, match):
    """Store a match as far as it has been played, outside any league. Returns the stored match."""

    def write(session):
        rows = [
            PlayerRow(public_id=f"{match.id}-{seat}", kind="league", name=player.name)
            for seat, player in enumerate(match.players)
        ]
        session.add_all(rows)
        session.flush()
        sitters = [Sitter(row.id) for row in rows]
        return add_match(session, match, sitters, now=arena.clock.now_ms(), bot_turn_ms=2000)

    stored = await arena.database.write(write)
    await store_progress(arena, stored)
    return stored


async def store_progress(arena, stored):
    """Store what has been played since, and the result if there is one."""

    def write(session):
        for entry in stored.match.entries:
            append_entries(session, [Append(stored.key, stored.attempt, entry)])
        if stored.match.outcome is not None:
            end_matches(session, [stored], arena.clock.now_ms())

    await arena.database.write(write)


async def _play_in_steps(folder, name, *entrants):
    def pause(_match):
        print("played", flush=True)
        sys.stdin.readline()

    async with open_arena(Path(folder)) as arena:
        await play_league(arena, name, entrants, at_once=1, on_match=pause)


if __name__ == "__main__":
    asyncio.run(_play_in_steps(*sys.argv[1:]))
