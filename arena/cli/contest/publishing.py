"""`arena league publish`."""

import asyncio
import sys
from pathlib import Path

import click
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.cli import options, output
from arena.cli.contest.league_file import Contest, read_contest
from arena.cli.contest.rosters import roster_in, students_in
from arena.competition.terms import read_terms
from arena.core.context import Arena
from arena.core.person import OPERATOR
from arena.errors import ArenaError
from arena.leagues.browsing import get_league
from arena.leagues.publishing.messages import MAX_BODY_BYTES, MAX_STEPS, Published, Step, Steps
from arena.leagues.publishing.reading import Finished, finished_run, steps_of
from arena.protocol.messages import printable
from arena.server.opening import open_arena
from arena.settings import Store
from arena.store.database import require_store
from arena.workshop.hand_ins.bench import open_bench
from arena.workshop.hand_ins.finding import matched
from arena.workshop.lineup import placed
from arena.workshop.sites import Site, league_address


class _Standing(Struct, frozen=True):
    id: str
    rank: int
    played: int
    won: int


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--to", required=True, metavar="URL", help="The site, or its league's page.")
@click.option("--token", envvar="ARENA_API_TOKEN", help="An organiser's API token, or it is asked.")
@click.option("--replace", "replaces", is_flag=True, help="Take back the run that is there.")
@options.store
def publish(file: Path, to: str, token: str | None, replaces: bool, store: Store) -> None:
    """Put a league that `run` has finished on a site, with its standings and replays.

    It goes into your league that took the hand-ins, or else into a new one. The site verifies
    each record. Run it again and it sends only what is missing.
    """
    contest = read_contest(file)
    slug = (contest.listed if contest else read_terms(file)).slug
    address, league = league_address(to)
    with placed(f"{file} has not been played here"):
        require_store(store)
    if not token and not sys.stdin.isatty():
        raise ArenaError(f"give an API token from {address}/account, in ARENA_API_TOKEN")
    token = token or click.prompt(f"API token, from {address}/account", hide_input=True, err=True)
    site = Site(address, token)

    async def send() -> Published:
        known_as = await _known_as(contest) if contest else {}
        async with open_arena(store) as arena:
            with placed(str(file)):
                finished = await finished_run(arena, slug, known_as)
            run = replace(finished.run, league=league, replace=replaces)
            published = await asyncio.to_thread(site.ask, "/publications", Published, run)
            for name in published.strangers:
                output.warn(f"{printable(name, 80)} is not in the site's league: shown by hash")
            published = await _send_steps(arena, site, finished, published)
            await _compare(arena, site, slug, published)
            return published

    try:
        published = asyncio.run(send())
    except KeyboardInterrupt:
        output.warn("interrupted: the same command sends the rest")
        raise click.exceptions.Exit(130) from None
    matches = output.counted(published.matches, "match", "matches")
    click.echo(f"Published, with {matches}: {address}/leagues/{printable(published.slug, 100)}")


async def _known_as(contest: Contest) -> dict[str, list[str]]:
    """By entrant name, its student's id and usernames. No hand-in is opened."""
    async with open_bench([], 0, None) as bench:
        folder = bench.folder_at(contest.source)
        if (roster := contest.roster or roster_in(folder)) is None:
            return {}
        hand_ins, _ = matched(bench.find(folder), students_in(roster))
    return {h.name: [*filter(None, (h.student.id, *h.student.usernames))][:8] for h in hand_ins}


async def _send_steps(
    arena: Arena, site: Site, finished: Finished, published: Published
) -> Published:
    if published.is_complete:
        return published
    path, steps, size = f"/leagues/{published.slug}/publication", list[Step](), 0

    async def send() -> Published:
        sent = Steps(finished.run.draw_seed, steps)
        return await asyncio.to_thread(site.ask, path, Published, sent)

    with output.progress_bar("Publishing", finished.matches, published.matches) as advance:
        async for step in steps_of(arena, finished, published.matches):
            length = len(msgspec.json.encode(step))
            if len(steps) == MAX_STEPS or (steps and size + length > MAX_BODY_BYTES // 4):
                await send()
                steps, size = [], 0
            steps.append(step)
            size += length
            for _ in step.matches:
                advance()
        return await send()


async def _compare(arena: Arena, site: Site, slug: str, published: Published) -> None:
    """The site has counted for itself."""
    path = f"/leagues/{published.slug}/standings"
    theirs = await asyncio.to_thread(site.ask, path, list[_Standing])
    standings = (await get_league(arena, slug, OPERATOR)).standings
    ours = {_Standing(each.id, each.rank, each.played, each.won) for each in standings}
    if set(theirs) != ours or not published.is_complete:
        raise ArenaError(
            f"the standings of {site.address}/leagues/{published.slug} are not this run's: "
            "see that both are the same version of the arena, and publish with --replace"
        )
