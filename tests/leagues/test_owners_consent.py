# ruff: noqa: F811
"""A bot plays in a league only on terms that its owner has agreed to."""

import pytest

from arena.competition.terms import terms_from
from arena.leagues.entrants.consent import asks_more
from arena.operations.account_deletion import delete_person
from tests.leagues.entering import SCHEDULE, club, club_on_each_store, entry  # noqa: F401
from tests.signing_in import PASSWORD

HOUSE = [{"name": name, "bot": name} for name in ("easy", "random")]
LINCE = {"name": "lince", "bot": "lince"}
FILE = """name = "Filed"
variant = "truco-2p-15"
turn_seconds = 0.01
entrants = [{name = "a", bot = "easy"}, {name = "b", bot = "easy"}, {name = "lince", bot = "lince"}]
"""


def requests(club):
    return club.api("Ana", "GET /me/bot-requests")


async def test_by_no_road_does_an_unasked_bot_play(club):
    by_form, by_api = [await club.league(entrants=HOUSE, turn_seconds=0.01) for _ in range(2)]
    await club.ask("Olga", f"POST {by_form}/entrants", data={"kind1": "bot", "name1": "lince"})
    [added] = await club.api("Olga", f"POST {by_api}/entrants", {"entries": [entry("bot:lince")]})
    await club.api("Olga", f"POST {by_api}/entrants/{added['id']}/approve")
    await club.ask("Olga", "POST /api/v1/league-files", content=FILE)
    in_terms = await club.league(entrants=[*HOUSE, LINCE], turn_seconds=0.01)
    asked = await requests(club)
    assert [request["league"]["turn_seconds"] for request in asked] == [0.01] * 4
    for league in (by_form, by_api, "/leagues/filed", in_terms):
        assert (await club.api("Olga", f"POST {league}/start"))["entrants"] == 2
        assert (await club.statuses(league))["lince"] == "lapsed"
        assert "lince" not in (await club.client.get(league)).text
    late = await club.ask("Ana", f"POST /api/v1/bot-requests/{asked[0]['id']}/agree")
    assert late.status_code == 404 and await requests(club) == []


async def test_the_owner_is_told_sees_the_terms_and_may_change_their_mind(club):
    await club.bot("Olga", "puma")
    own = {"name": "puma", "bot": "puma"}
    league = await club.league(entrants=[LINCE, own], turn_seconds=0.25, visibility="members")
    assert await club.statuses(league) == {"lince": "invited", "puma": "entered"}
    assert 'href="/bot-requests"' in (await club.ask("Ana", "GET /rules")).text
    assert "0.25 s for bots" in (await club.ask("Ana", "GET /bot-requests")).text
    assert "has been asked" in (await club.ask("Olga", f"GET {league}/manage")).text

    path = "/bot-requests/" + (await requests(club))[0]["id"]
    assert (await club.ask("Olga", f"POST {path}/agree")).status_code == 404
    await club.ask("Ana", f"POST {path}/decline")
    assert "has declined" in (await club.ask("Olga", f"GET {league}/manage")).text
    assert 'href="/bot-requests"' not in (await club.ask("Ana", "GET /rules")).text
    assert (await club.ask("Ana", f"POST {path}/agree")).headers["location"] == league
    assert (await club.statuses(league))["lince"] == "entered"


async def test_harder_terms_need_a_new_agreement_even_from_one_who_joined(club):
    league = await club.league(entry="open")
    await club.api("Ana", f"POST {league}/join", entry("bot:lince"))
    await club.api("Olga", f"PATCH {league}", {"name": "Winter", "turn_seconds": 3})
    assert await club.statuses(league) == {"lince": "entered"}
    await club.api("Olga", f"PATCH {league}", {"turn_seconds": 1})
    [seen] = await requests(club)
    await club.api("Olga", f"PATCH {league}", {"turn_seconds": 0.01})
    stale = await club.ask("Ana", f"POST /bot-requests/{seen['id']}/agree")
    assert stale.status_code == 404 and "0.01 s for bots" in stale.text
    assert await club.statuses(league) == {"lince": "invited"}
    await club.api("Ana", f"POST /bot-requests/{(await requests(club))[0]['id']}/agree")
    assert await club.statuses(league) == {"lince": "entered"}


@pytest.mark.parametrize(
    ("change", "is_harder"),
    [
        *[({"turn_seconds": 1}, True), ({"legs": 2}, True), ({"matches_per_fixture": 2}, True)],
        *[({"visibility": "public"}, True), ({"withhold_replays": False}, True)],
        ({"lock_versions": True}, True),
        ({"schedule": SCHEDULE | {"first_round": "2099-05-01T20:00:00"}}, True),
        ({"schedule": SCHEDULE | {"window": "1 minute"}}, True),
        ({"schedule": SCHEDULE | {"first_round": "2099-07-01T20:00:00"}}, False),
        ({"schedule": SCHEDULE | {"every": "1 week"}}, False),
        ({"name": "Winter", "turn_seconds": 9, "visibility": "members"}, False),
    ],
)
def test_which_changes_ask_more(change, is_harder):
    terms = {"name": "Cup", "variant": "truco-2p-15", "schedule": SCHEDULE}
    terms |= {"visibility": "unlisted", "withhold_replays": True}
    assert asks_more(terms_from(terms), terms_from(terms | change)) == is_harder


async def test_a_substitute_comes_in_only_when_its_owner_agrees(club_on_each_store):
    club = club_on_each_store
    league = await club.league(entrants=HOUSE, variant="truco-4p-15", visibility="members")
    await club.api("Olga", f"POST {league}/start")
    pair = (await club.api("Olga", f"GET {league}/entrants"))[0]["id"]

    async def substitute(name):
        change = {"position": 1, "member": {"kind": "bot", "name": name}, "reason": "stronger"}
        return await club.api("Olga", f"POST {league}/entrants/{pair}/substitute", change)

    waiting = await substitute("lince")
    assert waiting["seats"][1]["player"]["name"] == "easy"
    assert "lince" not in (await club.ask("Olga", f"GET {league}/log")).text
    await club.api("Olga", f"DELETE /bot-requests/{waiting['awaited'][0]['id']}")
    assert await requests(club) == []
    await substitute("lince")
    assert (await substitute("normal"))["awaited"] == []

    await substitute("lince")
    await substitute("lince")
    [request] = await requests(club)
    assert (request["is_substitution"], request["partner"]) == (True, "easy")
    assert (await club.ask("Ana", f"GET {league}")).status_code == 404
    await club.api("Ana", f"POST /bot-requests/{request['id']}/agree")
    entrant = (await club.api("Ana", f"GET {league}/entrants"))[0]
    assert (entrant["seats"][1]["player"]["name"], entrant["awaited"]) == ("lince", [])
    line = (await club.api("Ana", f"GET {league}/log"))["items"][0]
    assert (line["player_in"], line["actor"], line["reason"]) == ("lince", "Olga", "stronger")


async def test_a_request_goes_with_its_league_or_its_owner(club):
    first, second = [await club.league(entrants=[LINCE]) for _ in range(2)]
    await club.api("Olga", f"DELETE {first}")
    assert len(await requests(club)) == 1
    await delete_person(club.arena, club.visitors["Ana"].person, PASSWORD)
    assert await club.statuses(second) == {}
