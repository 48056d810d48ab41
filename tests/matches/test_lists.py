from itertools import product

import history
import pytest
from sqlmodel import select

from arena.accounts.queries import find_person
from arena.core.person import person_of
from arena.matches.browsing import list_matches, summarise_matches
from arena.server.opening import open_arena
from arena.store.tables import LeagueRow, MatchRow, PlayerRow


async def all_pages(arena, **filters):
    page = await list_matches(arena, limit=8, **filters)
    found = page.items
    while page.next:
        page = await list_matches(arena, limit=8, cursor=page.next, **filters)
        found += page.items
    return [match.id for match in found]


def everything(arena, session):
    matches = summarise_matches(
        arena, session, session.exec(select(MatchRow).order_by(-MatchRow.id)).all()
    )
    players = {row.name: row for row in session.exec(select(PlayerRow))}
    viewer = person_of(*find_person(session, players[history.BUSY_PERSON].id))
    hidden = session.exec(select(LeagueRow.slug).where(LeagueRow.name == "Hidden")).one()
    return matches, viewer, players[history.BUSY_BOT].public_id, hidden


@pytest.mark.slow
async def test_every_mix_of_filters_lists_just_the_matches_that_fit(store):
    await history.make_history(store, 20, sample=20)
    async with open_arena(store) as arena:
        matches, viewer, own_bot, hidden = await arena.database.read(lambda s: everything(arena, s))
        assert {match.listed for match in matches if match.league is None} == {True, False}
        for league, player, variant, status in product(
            [None, history.BIG_LEAGUE, hidden],
            [None, own_bot, viewer.id, "house-easy"],
            [None, history.TRUCO, history.RARE_VARIANT],
            [None, "playing", "finished"],
        ):
            due = [
                match.id
                for match in matches
                if (match.listed or league or player in (viewer.id, own_bot))
                and league in (None, match.league and match.league.slug)
                and player in (None, *(seat.player_id for seat in match.seats))
                and variant in (None, match.variant)
                and status in (None, match.status)
            ]
            filters = {"league": league, "player": player, "variant": variant, "status": status}
            assert await all_pages(arena, viewer=viewer, **filters) == due, filters
        assert await all_pages(arena, player="nobody") == []
