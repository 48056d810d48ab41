"""The pages of `benchmarks/pages.py`, by the steps that SQLite takes and not by the clock."""

import history
import pages
import pytest
from sqlalchemy import Engine, event


@pytest.fixture
def steps():
    """Gains an item for every ten steps."""
    taken = []

    def count(connection, _):
        connection.set_progress_handler(lambda: taken.append(None), 10)

    event.listen(Engine, "connect", count)
    yield taken
    event.remove(Engine, "connect", count)


@pytest.fixture
async def stores(tmp_path):
    for matches in (800, 3200):
        await history.make_history(tmp_path / str(matches), matches, sample=40)
    return tmp_path / "800", tmp_path / "3200"


@pytest.mark.slow
async def test_no_page_reads_more_as_matches_accumulate(stores, steps, monkeypatch):
    # These read only so many of the latest, which is more than such small stores have.
    monkeypatch.setattr("arena.authors.reports._LATEST_SEATS", 50)
    monkeypatch.setattr("arena.matches.fortune.LATEST", 10)
    monkeypatch.setattr("arena.ladders.histories.CHART_POINTS", 10)
    costs = {page: [] for page in pages.PAGES}
    for store in stores:
        async with pages.site_of(store) as site:
            for page in pages.PAGES:
                steps.clear()
                await site.visit(page)
                costs[page].append(len(steps))
    assert all(small > 0 for small, _ in costs.values())
    growing = {page for page, (small, large) in costs.items() if large > 1.2 * small + 20}
    assert growing == set()
