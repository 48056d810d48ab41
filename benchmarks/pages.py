"""Pages with 200,000 stored matches against the same pages with 20,000.

python benchmarks/pages.py FOLDER [WORD...]

The two stores are made in FOLDER, which needs 1 GB, and kept there for the next run. With words,
only the pages whose names hold one are timed. A request goes through the whole application, from
its cookie to its compressed body, but through no socket.
"""

import asyncio
import contextlib
import hashlib
import shutil
import sys
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

import history
import httpx
from history import BIG_LEAGUE, EVENT, OLD_LEAGUE, RARE_VARIANT, SERIES, TRUCO, TUTE
from measuring import hardware, interleaved, median_ratio, percentile, report
from sqlmodel import Session, col, func, select

from arena.accounts.pages.identity import ACCOUNT_COOKIE
from arena.accounts.queries import find_person
from arena.accounts.sessions import open_session
from arena.cli.tuning import tune_process
from arena.core.context import Arena
from arena.server.app import create_app
from arena.server.opening import open_arena
from arena.store.tables import EntrantRow, LeagueRow, MatchRow, PlayerRow

SMALL, LARGE = 20_000, 200_000
REQUESTS = 16
MOST_RATIO, MOST_P95_MS = 1.5, 30

# A name that begins with "own" is asked for by the busy person, who owns the busy bot.
PAGES = {
    "home": "/",
    "own home": "/",
    "standings": f"/leagues/{BIG_LEAGUE}",
    "standings, old league": f"/leagues/{OLD_LEAGUE}",
    "standings, API": f"/api/v1/leagues/{BIG_LEAGUE}/standings",
    "standings, big league's cross-table": f"/leagues/{BIG_LEAGUE}/cross-table",
    "entrant, with luck": f"/leagues/{BIG_LEAGUE}/fixtures?entrant={{entrant}}",
    "event, bracket": f"/leagues/{EVENT}",
    "event, final ranking": f"/leagues/{EVENT}/ranking",
    "event, Swiss table": f"/leagues/{EVENT}?stage=1",
    "event, fixtures": f"/leagues/{EVENT}/fixtures",
    "event, projector": f"/leagues/{EVENT}/projector",
    "series": f"/series/{SERIES}",
    "fixture": "/leagues/{hidden}/fixtures/1",
    "leagues": "/leagues",
    "ladders": "/ladders",
    "ladder": f"/ladders/{TRUCO}",
    "ladder, busy bot's chart": f"/ladders/{TRUCO}/entrants/{{bot}}",
    "leaderboard": "/leaderboard",
    "profile, busy person": "/players/{person}",
    "own profile": "/players/{person}",
    "profile, long gone": "/players/{old_person}",
    "profile, house bot": "/players/house-easy",
    "profile, busy bot": f"/bots/{history.BUSY_BOT}",
    "own bot": f"/bots/{history.BUSY_BOT}",
    "own bot's faults": f"/bots/{history.BUSY_BOT}/faults",
    "matches": "/matches",
    "matches, deep": "/matches?cursor={middle}",
    "matches, last page": "/matches?cursor=20",
    "matches in play": "/matches?status=playing",
    "matches finished": "/matches?status=finished",
    "matches, rare variant": f"/matches?variant={RARE_VARIANT}",
    "matches, busy bot": "/matches?player={bot}",
    "matches, busy bot, deep": "/matches?player={bot}&cursor={middle}",
    "matches, busy bot, in play": "/matches?player={bot}&status=playing",
    "matches, busy bot, rare variant": f"/matches?player={{bot}}&variant={RARE_VARIANT}",
    "matches, busy bot, old league": f"/matches?player={{bot}}&league={OLD_LEAGUE}",
    "matches, busy bot, big league": f"/matches?player={{bot}}&league={BIG_LEAGUE}",
    "own matches, rare variant": f"/matches?player={{person}}&variant={RARE_VARIANT}",
    "matches, big league": f"/matches?league={BIG_LEAGUE}",
    "matches, big league, deep": f"/matches?league={BIG_LEAGUE}&cursor={{middle}}",
    "matches, big league, in play": f"/matches?league={BIG_LEAGUE}&status=playing",
    "matches, big league, other variant": f"/matches?league={BIG_LEAGUE}&variant={TUTE}",
    "matches, big league, outsider, API": f"/api/v1/matches?league={BIG_LEAGUE}&player={{person}}",
    "replay, old": "/matches/{old_match}",
    "replay, recent": "/matches/{recent_match}?hand=2&action=1",
    # Last, since it sets `hard` to work in the background.
    "own bot's report": f"/bots/{history.BUSY_BOT}/report",
}


class Site(NamedTuple):
    arena: Arena
    client: httpx.AsyncClient
    names: dict[str, str]
    """What the addresses in `PAGES` leave open, and the busy person's `secret`."""

    async def visit(self, page: str) -> None:
        cookie = f"{ACCOUNT_COOKIE}={self.names['secret']}"
        headers = {"cookie": cookie} if page.startswith("own") else {}
        response = await self.client.get(PAGES[page].format(**self.names), headers=headers)
        response.raise_for_status()


@contextlib.asynccontextmanager
async def site_of(store: Path) -> AsyncIterator[Site]:
    async with open_arena(store) as arena:
        names = await arena.database.write(partial(_names, now=arena.clock.now_ms()))
        transport = httpx.ASGITransport(create_app(arena))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            yield Site(arena, client, names)


def _names(session: Session, now: int) -> dict[str, str]:
    players = {row.name: row for row in session.exec(select(PlayerRow))}
    person = players[history.BUSY_PERSON]
    finished = select(MatchRow.public_id).where(col(MatchRow.finished_at).is_not(None)).limit(1)
    entrants = select(EntrantRow.public_id).join(LeagueRow).where(LeagueRow.slug == BIG_LEAGUE)
    return {
        "entrant": session.exec(entrants.limit(1)).one(),
        "bot": players[history.BUSY_BOT].public_id,
        "person": person.public_id,
        "old_person": players[history.OLD_PERSON].public_id,
        "hidden": session.exec(select(LeagueRow.slug).where(LeagueRow.name == "Hidden")).one(),
        "middle": str(session.exec(select(func.max(MatchRow.id))).one() // 2),
        "old_match": session.exec(finished.order_by(col(MatchRow.id))).one(),
        "recent_match": session.exec(finished.order_by(col(MatchRow.id).desc())).one(),
        "secret": open_session(session, *find_person(session, person.id), now).secret,
    }


async def kept_store(folder: Path, matches: int) -> Path:
    """Its name changes with the history, so a stale one is never used. Opening it migrates it."""
    sources = Path(__file__).parent.glob("history*")
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()
    store = folder / f"{matches}-{digest[:8]}"
    if not store.exists():
        print(f"Making {store}", flush=True)
        unfinished = store.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        await history.make_history(unfinished, matches)
        unfinished.rename(store)
    return store


async def milliseconds(site: Site, page: str) -> list[float]:
    times = []
    for _ in range(REQUESTS):
        began = perf_counter()
        await site.visit(page)
        times.append((perf_counter() - began) * 1000)
    return times


def compare(runner: asyncio.Runner, sites: dict[int, Site], page: str) -> tuple[float, float]:
    """The ratio of the page's times, and its p95 on the large store."""
    for site in sites.values():
        runner.run(site.visit(page))
    runs = interleaved(
        {size: lambda s=site: runner.run(milliseconds(s, page)) for size, site in sites.items()}
    )
    small, large = ([median(run) for run in runs[size]] for size in (SMALL, LARGE))
    ratio = median_ratio(large, small)
    p95 = percentile((time for run in runs[LARGE] for time in run), 95)
    print(f"{page:36}{median(small):9.1f}{median(large):9.1f}{ratio:7.2f}{p95:7.1f}", flush=True)
    return ratio, p95


def main(folder: Path, words: list[str]) -> bool:
    pages = [page for page in PAGES if not words or any(word in page for word in words)]
    if not pages:
        sys.exit(f"No page has such a name. They are: {'; '.join(PAGES)}")
    with asyncio.Runner() as runner:
        stores = {size: runner.run(kept_store(folder, size)) for size in (SMALL, LARGE)}
        print(hardware())
        print(f"{'milliseconds':36}{SMALL:9,}{LARGE:9,}{'ratio':>7}{'p95':>7}")
        opened = contextlib.AsyncExitStack()
        try:
            sites = {
                n: runner.run(opened.enter_async_context(site_of(s))) for n, s in stores.items()
            }
            tune_process()  # As `arena serve` does.
            ratios, p95s = zip(*(compare(runner, sites, page) for page in pages), strict=True)
        finally:
            runner.run(opened.aclose())
    met = report("The worst ratio", max(ratios), "×", at_most=MOST_RATIO)
    return report("The worst p95", max(p95s), "ms", at_most=MOST_P95_MS) and met


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    sys.exit(0 if main(Path(sys.argv[1]), sys.argv[2:]) else 1)
