"""Profiles and the leaderboard, as pages and as JSON."""

import re
from datetime import UTC, datetime

from arena.games import GAMES
from arena.profiles.achievements import RULES, Achievement
from arena.shipped import WEB
from arena.site import looks
from arena.site.rendering import render
from tests.results import at_random, beat, finish, lose, win
from tests.signing_in import new_account, new_guest
from tests.site.stocking import play_league


async def test_unlisted_matches_are_shown_to_their_player_alone(arena, client):
    ana, beto = await new_guest(arena, "Ana"), await new_guest(arena, "Beto")
    hidden = (await win(arena, ana.person)).match.id
    listed = (await lose(arena, ana.person, listed=True)).match.id
    page, api = f"/players/{ana.person.id}", f"/api/v1/players/{ana.person.id}"
    for address in (page, api):
        assert hidden in (await client.get(address, headers=ana.headers)).text
        for headers in ({}, beto.headers):
            assert hidden not in (await client.get(address, headers=headers)).text
    assert listed in (await client.get(page)).text
    assert hidden not in (await client.get("/players/house-easy", headers=ana.headers)).text


async def test_a_profile_shows_results_and_achievements(arena, client):
    ana = await new_account(arena, "Ana")
    await win(arena, ana.person)
    await finish(arena, "tute-2p-3", [ana.person, "random"], at_random())
    html = (await client.get(f"/players/{ana.person.id}")).text
    assert "Computer: Easy" in html and "Computer: Random" in html
    assert 'is-earned" data-achievement="first-win"' in html
    assert 'all" data-achievement="club-legend"' in html
    profile = (await client.get(f"/api/v1/players/{ana.person.id}")).json()
    assert (profile["kind"], profile["results"][0]["played"]) == ("account", 2)
    assert f"<dd>{profile['figures']['tute']['best_hand']}</dd>" in html


async def test_names_in_lists_and_replays_lead_to_profiles_of_bots_too(arena, client):
    slug = await play_league(arena, "Cup", ["ada", "<b>bo"])
    listing = (await client.get("/matches")).text
    replay = (await client.get(re.search(r'href="(/matches/\w+)"', listing)[1])).text
    links = set(re.findall(r'href="(/players/\w+)"', listing))
    assert len(links) == 2 and links == set(re.findall(r'href="(/players/\w+)"', replay))
    for link in links:
        html = (await client.get(link)).text
        assert f"/leagues/{slug}" in html and "<b>bo" not in html and "Achievements" not in html
    assert (await client.get("/players/nobody")).status_code == 404


async def test_the_leaderboard_marks_guests_and_the_reader(arena, client):
    ana, beto = await new_account(arena, "Ana"), await new_guest(arena, "Beto")
    await beat(arena, ana.person, beto.person)
    html = (await client.get("/leaderboard?against=people", headers=beto.headers)).text
    rows = re.findall(r"<tr.*?</tr>", html, re.DOTALL)[1:]
    assert [("Ana" in row, "Guest" in row, "You" in row) for row in rows] == [
        (True, False, False),
        (False, True, True),
    ]
    assert "Nobody has won" in (await client.get("/leaderboard?game=tute")).text
    board = (await client.get("/api/v1/leaderboard?game=truco")).json()
    assert ([row["name"] for row in board["leaders"]], board["own"]) == (["Ana"], None)
    assert (await client.get("/api/v1/leaderboard?game=mus")).status_code == 400


def test_every_achievement_has_words_an_emblem_and_its_name_in_the_manual():
    now = datetime.now(UTC)
    earned = [Achievement(name, r.game, r.goal, r.goal, now, None) for name, r in RULES.items()]
    titles = re.findall("<b>(.+)</b>", render("profiles/earned.html", earned=earned))
    assert len(set(titles)) == len(RULES)
    sheets = [WEB / "static/badges.svg", *(looks.FOLDER / game / "badges.svg" for game in GAMES)]
    emblems = re.findall(r'<symbol id="(.+?)"', "".join(sheet.read_text() for sheet in sheets))
    assert emblems == list(RULES)
    manual = (WEB.parent / "docs" / "api.md").read_text()
    assert [name for name in RULES if f"`{name}`" not in manual] == []
    assert render("profiles/earned.html", earned=[]).strip() == ""
