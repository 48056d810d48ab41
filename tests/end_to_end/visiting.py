"""Looking at a running demo."""

import httpx

from tests.bots import PATIENCE, alive, eventually

LEAGUES = ("truco-open", "tute-cup")


def site_of(demo):
    announced = demo.stdout.readline()
    assert "http://127.0.0.1:" in announced, announced + demo.stderr.read()
    return httpx.Client(base_url=announced.split()[-1], timeout=PATIENCE, trust_env=False)


def matches(site, league, status):
    reply = site.get("/api/v1/matches", params={"league": league, "status": status})
    return [match["id"] for match in reply.json().get("items", [])]


def first_results(site):
    """The id of a finished match of each league, once there is one."""
    return [eventually(lambda slug=slug: matches(site, slug, "finished"))[-1] for slug in LEAGUES]


def assert_ends_cleanly(demo, stop):
    bots = demo.family()
    # Beside the four example bots, there may be processes that house bots think in.
    assert sum("arena.seats.child" in bot.cmdline() for bot in bots) == 4
    stop()
    out, err = demo.communicate(timeout=PATIENCE)
    # Whether these were read along with the first line depends on how soon they followed it.
    greetings = ("Bots can dial in", "It has no admin")
    assert ([line for line in out.splitlines() if not line.startswith(greetings)], err) == ([], "")
    assert demo.returncode == 0 and not alive(bots)
