"""Where a bot's points go, on its owner's page and in the API."""

import html
import re

import pytest

from arena.accounts.api_tokens import create_token
from arena.authors import reports
from arena.authors.practice import start_practice
from tests.leagues.organising import account, new_league, persons
from tests.results import at_random, finish
from tests.secret_leagues import move_into_league, paper_bot
from tests.submitted import dialled_in, finished, until

REPORT = "/api/v1/bots/lince/report"


@pytest.fixture
async def settled(arena, ada, client_for):
    """Asks the API until `hard` has played every match again."""
    token = await create_token(arena, ada.person, "tests")
    api = await client_for({"authorization": f"Bearer {token}"})

    async def ask(**query):
        async def look():
            answer = (await api.get(REPORT, params=query)).json()
            return answer["waiting"] == 0 and answer

        return await until(look)

    return ask


@pytest.mark.slow
async def test_practice_adds_up_and_links_to_the_very_move(arena, ada, folder, settled):
    await dialled_in(arena, ada.person, folder)
    assert "no match to report on" in (await ada.get("/bots/lince/report")).text
    ids = await start_practice(arena, ada.person, "lince", "truco-2p-15", "easy", 4)
    records = {each: await finished(arena, each) for each in ids}
    assert "/bots/lince/report" in (await ada.get("/bots/lince")).text
    assert "0 of 4 matches so far" in (await ada.get("/bots/lince/report")).text

    answer = await settled()
    assert answer["sample"] == {
        "variant": "truco-2p-15",
        "version": "1",
        "against": "easy",
        "matches": 4,
    }
    report = answer["report"]
    own = sum(record.score[record.seats.index("lince")] for record in records.values())
    total = report["total"]["bot"]
    assert (total["won"], total["lost"]) == (own, sum(sum(r.score) for r in records.values()) - own)
    assert report["stood_in"] == 0

    page = (await ada.get("/bots/lince/report")).text
    assert "It met the same rivals." in page and "data-refresh=" not in page
    links = [html.unescape(each) for each in re.findall(r'href="(/matches/\w+\?[^"]+)"', page)]
    for link, hand in zip(links, report["costliest"], strict=True):
        match, number, action = hand["match_id"], hand["hand"], hand["action"]
        assert link == f"/matches/{match}?hand={number}&action={action}&view={hand['seat']}"
        assert records[match].hands[number].actions[action] == hand["played"]
    assert (await ada.get(links[0])).status_code == 200


@pytest.mark.slow
async def test_a_match_in_play_is_in_no_figure(arena, ada, folder, settled):
    await dialled_in(arena, ada.person, folder)
    (folder.path / "hold").touch()
    await start_practice(arena, ada.person, "lince", "truco-2p-15", "easy", 1)
    assert await settled() == {"samples": [], "sample": None, "waiting": 0, "report": None}
    (folder.path / "hold").unlink()


async def test_a_withheld_match_is_in_no_figure_even_once_weighed(
    arena, ada, eve, stranger, settled
):
    bot = await paper_bot(arena, ada.person)
    await finish(arena, "truco-2p-15", [bot, eve.person], at_random())
    before = await settled()
    secret = await finish(arena, "truco-2p-15", [bot, eve.person], at_random(1), seed=1)
    assert (await settled())["report"]["matches"] == 2
    olga = await account(arena, stranger, "Olga", "organiser")
    await new_league(arena, olga, entrants=persons("Ada", "Eve"), withhold_replays=True)
    await move_into_league(arena, secret)
    assert await settled() == before


async def test_against_people_no_gap_in_points_is_trusted(arena, ada, eve, settled):
    bot = await paper_bot(arena, ada.person)
    await finish(arena, "truco-2p-15", [eve.person, bot], at_random())
    report = (await settled())["report"]
    assert (report["stood_in"], report["total"]["margin"]) == (1, None)
    assert "normal stood in for them" in (await ada.get("/bots/lince/report")).text


async def test_only_the_latest_matches_are_read(arena, ada, eve, settled, monkeypatch):
    monkeypatch.setattr(reports, "_LATEST_SEATS", 2)
    bot = await paper_bot(arena, ada.person)
    for variant in ("truco-2p-30", "truco-2p-15-flor", "truco-2p-15"):
        await finish(arena, variant, [bot, eve.person], at_random())
    answer = await settled(variant="truco-2p-15-flor")
    assert [each["variant"] for each in answer["samples"]] == ["truco-2p-15", "truco-2p-15-flor"]
    assert answer["report"]["variant"] == "truco-2p-15-flor"
