"""The JSON API, against a real store."""

import re

import pytest

from arena.referee.positions import final_state, parse
from arena.referee.records import Record
from arena.server import api
from tests.site.playing import begun, finished
from tests.site.stocking import AnyCard, play_league, store_match


async def get(client, path, **query):
    response = await client.get(f"/api/v1{path}", params=query)
    assert response.status_code == 200, response.text
    return response.json()


async def test_a_league_gives_its_progress_standings_and_meetings(arena, client):
    bots = {"Cy": AnyCard(fault="late")}
    await play_league(arena, "Winter Cup", ["Ada", "Cy"], matches=3, bots=bots)

    leagues = await get(client, "/leagues")
    assert leagues == {"items": [await get(client, "/leagues/winter-cup")], "next": None}
    assert leagues["items"][0]["matches_finished"] == 3
    assert (await get(client, "/leagues", status="playing"))["items"] == []
    assert "secret-host" not in str(leagues)

    standings = await get(client, "/leagues/winter-cup/standings")
    rows = [(row["rank"], row["name"], row["played"], row["won"]) for row in standings]
    assert rows == [(1, "Ada", 3, 3), (2, "Cy", 3, 0)]
    ada, cy = (row["id"] for row in standings)
    meetings = await get(client, "/leagues/winter-cup/meetings")
    assert {"entrant": ada, "rival": cy, "played": 3, "won": 3, "lost": 0} in meetings


async def test_matches_are_filtered_and_paged_without_gaps_or_repeats(arena, client):
    await play_league(arena, "Cup", ["Ada", "Bo", "Cy"], matches=2)
    live = (await store_match(arena, begun("tute-3p-3"))).match

    seen, query = [], {}
    for _ in range(3):
        page = await get(client, "/matches", limit=3, **query)
        seen += [match["id"] for match in page["items"]]
        query = {"cursor": page["next"]}
    assert page["next"] is None
    assert len(seen) == len(set(seen)) == 7
    assert seen[0] == live.id

    async def count(**filters):
        return len((await get(client, "/matches", **filters))["items"])

    leader = (await get(client, "/leagues/cup/standings"))[0]["id"]
    assert await count(league="cup") == await count(status="finished") == 6
    assert await count(variant="tute-3p-3") == await count(status="playing") == 1
    assert await count(player=leader) == 4


async def test_a_record_is_one_line_that_plays_out_to_the_result(arena, client):
    match = (await store_match(arena, finished("tute-2p-3"))).match
    response = await client.get(f"/api/v1/matches/{match.id}/record")
    assert response.headers["content-type"] == "application/json"
    assert response.text.count("\n") == 1 and response.text.endswith("\n")
    record = parse(response.text, Record)
    summary = await get(client, f"/matches/{match.id}")
    assert list(final_state(record).score) == summary["score"] == list(match.state.score)
    assert record.seed == match.seed.hex()


async def test_a_match_in_play_has_a_view_and_no_record(arena, client):
    match = (await store_match(arena, begun("truco-2p-15"))).match
    view = await get(client, f"/matches/{match.id}/view")
    assert (view["game"], view["cards"], view["cards_left"]) == ("truco", [], [3, 3])
    response = await client.get(f"/api/v1/matches/{match.id}/record")
    assert (response.status_code, response.json()["error"]["code"]) == (409, "conflict")


async def test_every_error_has_one_shape_and_names_its_cause(client):
    huge = "9" * 5000
    for path, status, cause in [
        ("/leagues/nope", 404, "no league 'nope'"),
        ("/leagues/nope/standings", 404, "no league"),
        ("/matches/nope/record", 404, "no match"),
        ("/matches/%ff%ed%a0%80", 404, "no match"),
        ("/matches?league=nope", 404, "no league"),
        ("/nothing", 404, "nothing at this address"),
        ("/leagues/a%00b", 400, "NUL"),
        ("/matches?player=%00", 400, "NUL"),
        ("/matches?variant=poker", 400, "unknown variant"),
        ("/matches?status=lost", 400, "status"),
        *((f"/leagues?limit={bad}", 400, "limit") for bad in (0, -1, 201, "x", "1e400", huge)),
        *((f"/matches?cursor={bad}", 400, "cursor") for bad in (-1, "x", "²", huge)),
    ]:
        response = await client.get(f"/api/v1{path}")
        assert response.status_code == status, path
        (error,) = response.json().values()
        assert list(error) == ["code", "message"]
        assert error["code"] == {400: "bad_request", 404: "not_found"}[status]
        assert cause in error["message"] and len(error["message"]) < 200, path
    response = await client.put("/api/v1/leagues")
    assert (response.status_code, response.json()["error"]["code"]) == (405, "method_not_allowed")


@pytest.mark.parametrize("path", ["/api/v1/leagues", "/leagues"])
async def test_a_bug_gives_a_500_that_tells_only_the_log_why(arena, client, path, caplog):
    arena.database = None
    response = await client.get(path)
    assert response.status_code == 500
    assert "went wrong on our side" in response.text
    assert "NoneType" not in response.text and "NoneType" in caplog.text


async def test_openapi_describes_every_route(client):
    schema = (await client.get("/schema/openapi.json")).json()
    assert len(schema["paths"]) == len(api.router().routes)
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            assert operation["description"], path
            bad_request = operation["responses"]["400"]["content"]["application/json"]
            assert bad_request["schema"]["$ref"].endswith("/ErrorBody")
    record = schema["paths"]["/api/v1/matches/{id}/record"]["get"]["responses"]["200"]
    assert record["content"]["application/json"]["schema"]["$ref"].endswith("/Record")
    assert not re.search(r"<script|cdn", (await client.get("/schema")).text)
