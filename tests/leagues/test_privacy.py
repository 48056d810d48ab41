"""What outsiders get of leagues that are not public, on every route."""

import re

import pytest

from arena.competition.terms import Entrant, Terms
from arena.core.person import OPERATOR
from arena.leagues.browsing import get_league
from arena.leagues.runs import run_league
from arena.matches import moves
from arena.matches.browsing import get_record
from arena.server.app import create_app
from tests.leagues.organising import Api, account, meet, new_league, open_first_round, persons
from tests.site.stocking import AnyCard
from tests.tables.at_table import hosting_arena, listening  # noqa: F401

NAME = "Hidden Cup"


@pytest.fixture
async def club(arena, client):
    people = [await account(arena, client, name) for name in ("Ana", "Bo")]
    return await account(arena, client, "Olga", "organiser"), *people


async def under_way(arena, club, **keys):
    """A league with one match over and one in play."""
    olga, ana, bo = club
    entrants = persons("Ana", "Bo")
    league = await new_league(arena, olga, name=NAME, entrants=entrants, legs=1, **keys)
    await open_first_round(arena, olga, league)
    first = await meet(league, ana, bo)
    await moves.resign(arena, bo.visitor.person, first[1])
    await ana.until(f"{league}/fixtures/1", lambda fixture: fixture["played"])
    return league, first, await meet(league, ana, bo)


def routes(app, pattern):
    """Every HTTP route that matches, so that one added later is tried too."""
    return [
        (method, route.path_format)
        for route in app.routes
        for method in getattr(route, "methods", ())
        if method in ("GET", "POST", "PATCH", "DELETE") and re.search(pattern, route.path_format)
    ]


def filled(path, league, table="", match="", entrant=""):
    path = re.sub(r"/matches/\{\w+\}", f"/matches/{match}", path)
    path = re.sub(r"/entrants/\{\w+\}", f"/entrants/{entrant}", path)
    path = path.replace("/leagues/{slug}", league).replace("{table_id}", table)
    return re.sub(r"\{\w+\}", "1", path)


async def lists_seen_by(visitor, *people):
    pages = ["/", "/activity", "/leagues", "/matches", "/bots", "/leaderboard", "/notices"]
    pages += ["/api/v1/leagues", "/api/v1/matches"]
    for id in people:
        pages += [f"/players/{id}", f"/matches?player={id}"]
        pages += [f"/api/v1/players/{id}", f"/api/v1/matches?player={id}"]
    return "".join([await visitor.page(path) for path in pages])


@pytest.mark.slow
async def test_a_members_only_league_does_not_exist_for_outsiders(arena, client, site, club):
    olga, ana, _ = club
    league, *tables = await under_way(arena, club, visibility="members", matches_per_fixture=2)
    entrant = (await olga.get(f"{league}/entrants"))[0]["id"]
    rival = await account(arena, client, "Otto", "organiser")
    about_it = routes(create_app(arena), r"/leagues/\{|/matches/\{|^/tables/\{table_id\}$")
    paths = {(verb, filled(path, league, *t, entrant)) for verb, path in about_it for t in tables}
    assert len(paths) > 50

    for outsider in (Api(client), rival):
        for method, path in paths:
            reply = await client.request(
                method, f"{path}?hand=0&action=0&seat=0", headers=outsider.headers
            )
            allowed = (401, 404) if method == "GET" else (400, 401, 404)
            to_sign_in = reply.headers.get("location", "").startswith("/sign-in")
            assert reply.status_code in allowed or to_sign_in, (method, path)
            assert NAME not in reply.text and "Ana" not in reply.text, (method, path)
        for path in ("/matches", "/api/v1/matches"):
            await outsider.page(f"{path}?league={league.split('/')[-1]}", 404)
    table, match = tables[1]
    for path in (f"/tables/{table}/live", f"/matches/{match}/live"):
        async with listening(site, path, rival.visitor) as socket:
            assert list(await socket.message()) == ["error"]
        async with listening(site, path, olga.visitor) as socket:
            assert (await socket.message())["frames"]

    for path in (league, f"{league}/fixtures/1", f"{league}/log", f"/matches/{tables[0][1]}"):
        assert NAME in await ana.page(path)
    for path in (f"/matches/{match}", f"/api/v1/matches/{match}/view", f"/tables/{table}"):
        await olga.page(path)
    assert match in await ana.page(f"/matches?league={league.split('/')[-1]}")


@pytest.mark.parametrize("visibility", ["unlisted", "members"])
async def test_a_league_that_is_not_public_is_in_no_list(arena, client, club, visibility):
    _, ana, bo = club
    league, *tables = await under_way(arena, club, visibility=visibility, matches_per_fixture=2)
    bots = (Entrant("Ada", "easy"), Entrant("Cy", "easy"))
    played = Terms("Hidden Bots", "truco-2p-15", entrants=bots, visibility=visibility)
    await run_league(arena, played, {"Ada": AnyCard(), "Cy": AnyCard()})
    ada = (await get_league(arena, played.slug, OPERATOR)).standings[0].id

    outsider = await account(arena, client, "Otto")
    seen = await lists_seen_by(outsider, ana.visitor.person.id, bo.visitor.person.id, ada)
    assert [s for s in ("Hidden", "hidden-", *tables[0], *tables[1]) if s in seen] == []
    await outsider.page(league, 200 if visibility == "unlisted" else 404)
    assert NAME in await ana.page("/leagues")


@pytest.mark.slow
async def test_withheld_cards_and_seeds_come_out_only_at_the_end(arena, client, club):
    olga, ana, bo = club
    league, (table, match), last = await under_way(
        arena, club, withhold_replays=True, matches_per_fixture=2
    )
    record = await get_record(arena, match, OPERATOR)
    paths = [
        filled(path, league, table, match)
        for method, path in routes(
            create_app(arena), r"/leagues/\{|/matches/\{|^/tables/\{|/account/export"
        )
        if method == "GET"
    ]
    for visitor, unseen in ((Api(client), slice(None)), (ana, slice(1, None))):
        cards = [card for hand in record.hands[0].cards[unseen] for card in hand]
        for path in paths:
            reply = await client.get(f"{path}?hand=0&action=0&seat=0", headers=visitor.headers)
            assert reply.status_code < 500 and record.seed not in reply.text, path
            assert [card for card in cards if f'"{card}"' in reply.text] == [], path
    assert "withholds its replays" in await ana.page(f"/matches/{match}")
    await ana.page(f"/api/v1{league}/records.jsonl", 409)
    assert record.seed in await olga.page(f"/api/v1{league}/records.jsonl")

    await moves.resign(arena, bo.visitor.person, last[1])
    await ana.until(league, lambda found: found["phase"] == "finished")
    assert record.seed in await Api(client).page(f"/matches/{match}")
    assert len((await Api(client).page(f"/api/v1{league}/records.jsonl")).splitlines()) == 2
