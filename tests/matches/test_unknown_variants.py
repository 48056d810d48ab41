# ruff: noqa: F811
"""A stored match that this version cannot replay spoils no page, list or export."""

import json

import pytest
from sqlalchemy import update

from arena.matches import moves
from arena.store.tables import MatchRow, SeatRow, TableRow
from arena.tables.opening import play_computer
from arena.tables.views import TableTerms, get_table
from tests.leagues.organising import Api, account
from tests.leagues.test_privacy import club, under_way  # noqa: F401
from tests.people import ADDRESS
from tests.results import win
from tests.tables.at_table import hosting_arena, listening  # noqa: F401

UNKNOWN = "mus-4p-40"


async def make_unknown(arena, match_id):
    def write(session):
        change = update(MatchRow).where(MatchRow.public_id == match_id).values(variant=UNKNOWN)
        key, table = session.exec(change.returning(MatchRow.id, MatchRow.table_id)).one()
        session.exec(update(SeatRow).where(SeatRow.match_id == key).values(variant=UNKNOWN))
        session.exec(update(TableRow).where(TableRow.id == table).values(variant=UNKNOWN))

    await arena.database.write(write)


@pytest.mark.slow
async def test_lists_show_it_and_its_own_routes_say_why_it_has_no_replay(arena, client, site, club):
    _, ana, _ = club
    admin, person = await account(arena, client, "Root", "admin"), ana.visitor.person
    league, (_, over), (_, playing) = await under_way(arena, club, matches_per_fixture=2)
    sound = (await win(arena, person, listed=True)).match.id
    for match in (over, playing):
        await make_unknown(arena, match)

    for path in ("/", "/matches", f"/players/{person.id}", league, f"{league}/fixtures/1"):
        for visitor in (Api(client), ana):
            assert UNKNOWN in await visitor.page(path), path
    assert UNKNOWN in await admin.page("/admin/operations")
    listed = (await ana.get("/matches"))["items"]
    assert [match["id"] for match in listed] == [sound, playing, over]
    assert sorted(listed[2]["places"]) == [1, 2]

    for match in (over, playing):
        assert "variant that this server does not know" in await ana.page(f"/matches/{match}")
        for route in ("view", "record", "coach?hand=0&action=0", "coach/review?seat=0"):
            await ana.get(f"/matches/{match}/{route}", 409)
        async with listening(site, f"/matches/{match}/live") as socket:
            assert "does not know" in (await socket.message())["error"]
    assert await ana.page(f"/api/v1{league}/records.jsonl") == ""
    exported = json.loads(await ana.page("/account/export"))["matches"]
    assert [match["id"] for match in exported if match["record"]] == [sound]


@pytest.mark.parametrize("is_over", [False, True])
async def test_whoever_last_played_it_can_still_choose_a_game(arena, client, is_over):
    ana = await account(arena, client, "Ana")
    person = ana.visitor.person
    table = await play_computer(arena, person, TableTerms("truco-2p-15", "easy"), ADDRESS)
    match = (await get_table(arena, person, table)).match_id
    if is_over:
        await moves.resign(arena, person, match)
        await ana.until(f"/matches/{match}", lambda found: found["status"] == "finished")
    await arena.database.write(lambda s: s.exec(update(TableRow).values(variant="truco-6p-30")))
    for path in ("/", "/play"):
        await ana.page(path)
    await ana.form("/play", game="truco")


async def test_one_of_unknown_rules_is_left_out_of_exports(arena, client, caplog):
    ana = await account(arena, client, "Ana")
    match = (await win(arena, ana.visitor.person)).match.id
    await arena.database.write(lambda session: session.exec(update(MatchRow).values(rules=99)))
    assert "cannot be replayed" in await ana.page(f"/matches/{match}")
    assert json.loads(await ana.page("/account/export"))["matches"][0]["record"] is None
    assert f"match {match} does not replay" in caplog.text
