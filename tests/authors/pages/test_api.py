"""A bot's whole life through the JSON API."""

import pytest

from arena.accounts.api_tokens import create_token
from tests.submitted import bot_in, finished, said

BOTS = "/api/v1/bots"
LINCE = f"{BOTS}/lince"
PRACTICE = {"variant": "truco-2p-15", "opponent": "random", "matches": 2}


@pytest.fixture
async def api(arena, ada, client_for):
    token = await create_token(arena, ada.person, "tests")
    return await client_for({"authorization": f"Bearer {token}"})


async def test_a_bot_is_submitted_played_and_retired_by_token(arena, ada, api, stranger, folder):
    issued = await api.post(BOTS, json={"name": "lince"})
    assert (issued.status_code, issued.headers["cache-control"]) == (201, "no-store")
    process = await folder.dial(arena, issued.json()["token"])
    await bot_in(arena, ada.person, "lince", "ready")
    [mine] = (await api.get(f"{BOTS}/mine")).json()
    assert mine["report"]["passed"] and issued.json()["token"] not in str(mine)
    assert (await api.get(f"{LINCE}/latency")).json() is None

    assert "random" in [bot["name"] for bot in (await stranger.get(f"{BOTS}/house")).json()]
    for match_id in (await api.post(f"{LINCE}/practice", json=PRACTICE)).json()["match_ids"]:
        await finished(arena, match_id)
    [result] = (await stranger.get(f"{LINCE}/results")).json()
    assert (result["version"], result["opponent"], result["played"]) == ("1", "random", 2)
    assert (await api.get(f"{LINCE}/latency")).json()["turns"] > 0
    assert (await api.get(f"{LINCE}/faults")).json() == {"items": [], "next": None}

    assert (await api.post(f"{LINCE}/check")).json()["status"] == "checking"
    await bot_in(arena, ada.person, "lince", "ready")
    changed = await api.patch(LINCE, json={"paused": True, "max_at_once": 2})
    assert (changed.json()["bot"]["max_at_once"], changed.json()["token"]) == (2, None)
    [listed] = (await stranger.get(BOTS)).json()["items"]
    assert listed["status"] == "paused" and not {"address", "report"} & listed.keys()
    assert (await api.post(f"{LINCE}/practice", json=PRACTICE)).status_code == 409

    assert (await api.post(f"{LINCE}/rotate")).json()["token"] != issued.json()["token"]
    await said(process, "has been replaced")
    assert (await api.post(f"{LINCE}/retire")).json()["status"] == "retired"


async def test_bad_requests_name_their_cause(api, eve, stranger):
    await api.post(BOTS, json={"name": "lince"})
    for client, method, path, body, status, cause in [
        (stranger, "POST", BOTS, {"name": "gato"}, 401, "API token"),
        (stranger, "GET", f"{LINCE}/faults", None, 401, "API token"),
        (eve, "GET", f"{LINCE}/latency", None, 403, "owner"),
        (eve, "PATCH", LINCE, {"paused": True}, 403, "owner"),
        (api, "GET", f"{BOTS}/gato", None, 404, "no bot 'gato'"),
        (api, "POST", BOTS, {"name": "LINCE"}, 409, "taken"),
        (api, "POST", BOTS, {}, 400, "name"),
        (api, "POST", BOTS, {"name": 7}, 400, "name"),
        (api, "POST", BOTS, [], 400, "object"),
        (api, "POST", BOTS, None, 400, "body"),
        (api, "POST", BOTS, {"name": "gato", "adress": "x:1"}, 400, "adress"),
        (api, "POST", BOTS, {"name": "gato", "address": "bot.py"}, 400, "needs a port"),
        (api, "PATCH", LINCE, {"max_per_day": 10**30}, 400, "cap"),
        (api, "POST", f"{LINCE}/check", None, 409, "not dialled in"),
        (api, "POST", f"{LINCE}/practice", {**PRACTICE, "opponent": "bot.py"}, 400, "house bot"),
        (api, "POST", f"{LINCE}/practice", {**PRACTICE, "opponent": "x:1"}, 400, "house bot"),
        (api, "POST", f"{LINCE}/practice", {**PRACTICE, "variant": "poker"}, 400, "variant"),
        (api, "POST", f"{LINCE}/practice", {**PRACTICE, "matches": 0}, 400, "1 to 50"),
    ]:
        refused = await client.request(method, path, json=body)
        assert refused.status_code == status, (body, refused.text)
        assert cause in refused.json()["error"]["message"], body
