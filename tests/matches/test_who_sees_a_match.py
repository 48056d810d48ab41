# ruff: noqa: F811
"""One rule on every route: what withheld replays and members-only leagues keep from whom."""

import pytest
from msgspec.structs import asdict

from arena.core.errors import NotFound
from arena.leagues import rulings
from arena.leagues.entrants.lineups import Member
from arena.matches import moves
from arena.matches.feeds import MatchFeed, open_feed
from arena.profiles.views import get_profile
from tests.leagues.organising import Api, account, meet, new_league, open_first_round, persons
from tests.leagues.test_privacy import club, under_way  # noqa: F401
from tests.results import at_random, finish, resigned_by, win
from tests.secret_leagues import move_into_league, paper_bot
from tests.tables.at_table import hosting_arena, listening  # noqa: F401

WITHHELD = "This league's replays are withheld until it is over."


async def test_withheld_play_is_seen_only_by_its_table_and_the_organiser(arena, client, site, club):
    olga, ana, _ = club
    terms = {"withhold_replays": True, "variant": "tute-2p-3", "matches_per_fixture": 2}
    _, *tables = await under_way(arena, club, **terms)
    otto = await account(arena, client, "Otto")
    for table, match in tables:
        for onlooker in (Api(client), otto):
            await onlooker.get(f"/matches/{match}/view", 409)
            await onlooker.page(f"/tables/{table}", 409)
            assert (await onlooker.get(f"/matches/{match}"))["seats"][0]["name"] in ("Ana", "Bo")
            page = await onlooker.page(f"/matches/{match}")
            assert "withholds its replays" in page and "#card-" not in page
            for path in (f"/matches/{match}/live", f"/tables/{table}/live"):
                async with listening(site, f"{path}?match={match}&index=0", onlooker.visitor) as s:
                    assert await s.message() == {"error": WITHHELD}
        for insider in (ana, olga):
            assert (await insider.get(f"/matches/{match}/view"))["variant"] == "tute-2p-3"
    await ana.get(f"/matches/{tables[0][1]}/record", 409)


async def test_withheld_luck_is_told_only_to_the_organiser(arena, client, site, club):
    olga, ana, _ = club
    _, (table, match), in_play = await under_way(
        arena, club, withhold_replays=True, matches_per_fixture=2
    )

    async def told_to(who, table, match):
        """Whether luck is in each of: the table, its socket, the match's page and the API."""
        async with listening(site, f"/tables/{table}/live", who.visitor) as socket:
            frame = await socket.until(lambda frame: True)
        answers = [
            await client.get(path, headers=who.visitor.headers)
            for path in (f"/tables/{table}", f"/matches/{match}", f"/api/v1/matches/{match}/record")
        ]
        texts = [frame["html"], *(answer.text for answer in answers)]
        return {'id="luck"' in text or "deal_luck" in text for text in texts}

    assert await told_to(olga, table, match) == {True}
    assert await told_to(ana, table, match) == {False}
    assert await told_to(olga, *in_play) == await told_to(ana, *in_play) == {False}


async def test_withheld_cards_are_in_no_figure_until_the_league_is_over(arena, client, club):
    _, ana, bo = club
    await new_league(arena, club[0], entrants=persons("Ana", "Bo"), withhold_replays=True)
    await move_into_league(
        arena, await finish(arena, "tute-2p-3", [ana.visitor.person, "easy"], at_random())
    )
    profile = f"/players/{ana.visitor.person.id}"
    own, seen = await ana.get(profile), await bo.get(profile)
    assert own["figures"]["tute"]["hands_played"] >= 3 and seen["figures"] == {}
    assert seen["results"] == own["results"] != []
    assert (await club[0].get(profile))["figures"] == own["figures"]


@pytest.mark.slow
async def test_a_profile_counts_a_members_only_match_only_for_members(arena, client, club):
    olga, ana, bo = club
    otto, person = await account(arena, client, "Otto"), ana.visitor.person
    await finish(arena, "truco-2p-15", [person, "easy"], resigned_by(0))
    profile = f"/players/{person.id}"
    before = await otto.get(profile), await otto.page(profile)
    await under_way(arena, club, visibility="members", matches_per_fixture=2)

    assert (await otto.get(profile), await otto.page(profile)) == before
    assert await Api(client).get(profile) == before[0]
    for member in (ana, bo, olga):
        overall = (await member.get(profile))["results"][0]
        assert (overall["played"], overall["won"]) == (2, 1)

    await win(arena, person)
    later = await get_profile(arena, None, person.id)
    assert asdict(later.results[0]).items() >= {"played": 2, "won": 1, "streak": 1}.items()
    earned = {each.name for each in later.achievements if each.earned_at}
    assert earned == {"first-win"}


@pytest.mark.slow
async def test_a_bots_pages_name_no_rival_from_a_members_only_league(arena, client, club):
    olga, ana, _ = club
    owner = await account(arena, client, "Otto")
    bot = await paper_bot(arena, owner.visitor.person)
    await new_league(arena, olga, entrants=persons("Ana", "Bo"), visibility="members")
    await move_into_league(arena, await finish(arena, "truco-2p-15", [bot, "hard"], resigned_by(1)))
    pages = ("/bots/lince", "/bots/lince/activity", "/bots/lince/results")
    for path in (*pages, "/api/v1/bots/lince/results"):
        assert "house-hard" not in await Api(client).page(path)
        assert "house-hard" in await owner.page(path) and "house-hard" in await ana.page(path)


@pytest.mark.slow
async def test_a_bots_owner_finds_its_unlisted_matches(arena, client, club):
    _, ana, owner = club
    bot = await paper_bot(arena, owner.visitor.person)
    match = (await finish(arena, "truco-2p-15", [bot, "easy"], resigned_by(1))).match.id
    for path in ("/bots/lince", f"/matches?player={bot.id}", f"/api/v1/matches?player={bot.id}"):
        assert match in await owner.page(path)
        assert match not in await ana.page(path)


@pytest.mark.slow
async def test_the_members_who_watch_a_match_share_one_look_at_who_may(
    arena, client, club, monkeypatch
):
    _, ana, bo = club
    _, _, (_, match) = await under_way(arena, club, visibility="members", matches_per_fixture=2)
    feeds = [
        await open_feed(arena, each.visitor.person, match, spectating=True) for each in (ana, bo)
    ]
    looks = []
    monkeypatch.setattr(MatchFeed, "_require_sight", lambda *asked: looks.append(asked))
    await moves.resign(arena, bo.visitor.person, match)
    assert [len(await feed.advance()) for feed in feeds] == [1, 1] and not looks


async def test_a_spectator_who_leaves_a_members_only_league_sees_no_more(arena, client, club):
    olga, ana, bo = club
    cy = (await account(arena, client, "Cy")).visitor.person
    await account(arena, client, "Di")
    names = "Cy", "Ana", "Bo"  # The first has the first round off.
    entrants = [{"name": f"{n} y otro", "person": n, "partner_bot": "easy"} for n in names]
    terms = {"variant": "truco-4p-15", "visibility": "members", "legs": 1}
    league = await new_league(arena, olga, entrants=entrants, **terms)
    await open_first_round(arena, olga, league)
    _, match = await meet(league, ana, bo)
    feed = await open_feed(arena, cy, match)
    await feed.advance()

    entrant = (await olga.get(f"{league}/entrants"))[0]["id"]
    change = (league.split("/")[-1], entrant, 0, Member("person", "Di"), "Ill")
    await rulings.substitute(arena, olga.visitor.person, *change)
    await moves.resign(arena, bo.visitor.person, match)
    with pytest.raises(NotFound):
        await feed.advance()
