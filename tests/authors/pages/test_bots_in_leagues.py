"""No cap costs a bot a league match, and its owner hears of whatever else would."""

import pytest

from arena.authors.practice import start_practice
from arena.authors.submission import BotChanges, change_bot, submit_bot
from arena.authors.views import bot_row, get_bot
from arena.competition.terms import terms_from
from arena.core.changes import BOT_CHECKS_TOPIC
from arena.core.errors import Refused
from arena.core.person import OPERATOR
from arena.leagues.browsing import get_league
from arena.leagues.setup import create_league, start_league
from arena.matches.moves import resign
from arena.tables.challenges import challenge_bot
from arena.tables.views import get_table
from tests.authors.pages.reading import text_of
from tests.bots import puppet
from tests.people import ADDRESS, skip
from tests.signing_in import new_account
from tests.submitted import bot_in, dialled_in, finished, until

__all__ = ["puppet"]

TRUCO = "truco-2p-15"
NEXT_YEARS = {"timezone": "UTC", "first_round": "2036-01-01T20:00", "every": "7 days"}
WARNING = "Your bot lince cannot play in Cup, and stands to lose matches by walkover."


@pytest.fixture
async def olga(arena, client_for):
    """She organises, and owns the bot, so that nobody else has to agree to its entry."""
    visitor, client = await new_account(arena, "Olga", "organiser"), await client_for()
    client.cookies.update(visitor.cookies)
    client.person = visitor.person
    return client


async def submitted(arena, olga, server, **changes):
    await submit_bot(arena, olga.person, "lince", server.address())
    await bot_in(arena, olga.person, "lince", "ready")
    await change_bot(arena, olga.person, "lince", BotChanges(open_to_challenges=True, **changes))


def a_bot(puppet, version="1"):
    return puppet(owner="Olga", version=version, variants=[TRUCO])


async def league_with_it(arena, olga, name="Cup", variant=TRUCO, **terms):
    entrants = [{"name": bot, "bot": bot} for bot in ("lince", "easy")]
    values = {"name": name, "variant": variant, "turn_seconds": 60, "entrants": entrants, **terms}
    slug = await create_league(arena, olga.person, terms_from(values))
    await start_league(arena, olga.person, slug)
    return slug


async def to_its_end(arena, slug, seconds_a_look=1):
    async def look():
        skip(arena, seconds_a_look)
        arena.changes.publish("leagues")
        league = await get_league(arena, slug, OPERATOR)
        return league.summary.finished_at and league

    row = next(row for row in (await until(look)).standings if row.name == "lince")
    return row.played, row.walkovers_lost


async def challenge(arena, person):
    table_id = await challenge_bot(arena, person, "lince", TRUCO, ADDRESS)
    return (await get_table(arena, person, table_id)).match_id


@pytest.mark.slow
async def test_a_bot_at_both_its_caps_plays_its_league_at_once(arena, olga, eve, puppet):
    await submitted(arena, olga, a_bot(puppet), max_at_once=1, max_per_day=1)
    held = await challenge(arena, eve.person)
    slug = await league_with_it(arena, olga, matches_per_fixture=3)
    assert await to_its_end(arena, slug, seconds_a_look=0) == (3, 0)
    await resign(arena, eve.person, held)
    with pytest.raises(Refused, match="a day is 1"):
        await start_practice(arena, olga.person, "lince", TRUCO, "easy", 1)
    assert "only league matches" in (await olga.get("/bots/lince")).text


@pytest.mark.slow
async def test_challengers_leave_half_of_each_cap(arena, olga, ada, eve, puppet):
    await submitted(arena, olga, a_bot(puppet), max_at_once=2, max_per_day=4)
    for refusal in ("busy with other challengers", "no more challenges today"):
        match_id = await challenge(arena, eve.person)
        with pytest.raises(Refused, match=refusal):
            await challenge(arena, ada.person)
        await resign(arena, eve.person, match_id)
        await finished(arena, match_id)
    await resign(arena, olga.person, await challenge(arena, olga.person))
    assert await start_practice(arena, olga.person, "lince", TRUCO, "easy", 1)
    skip(arena, 24 * 3600)
    await until(lambda: is_idle(arena, olga))
    assert await challenge(arena, eve.person)


async def is_idle(arena, olga):
    return (await get_bot(arena, olga.person, "lince")).matches_in_play == 0


@pytest.mark.slow
async def test_the_owner_is_told_what_pausing_and_retiring_cost(arena, olga, eve, puppet):
    await submitted(arena, olga, a_bot(puppet))
    await league_with_it(arena, olga, schedule=NEXT_YEARS, legs=2)
    assert "It still has to play in Cup" in text_of((await olga.get("/bots/lince")).text)
    assert "(2 matches left)" in text_of((await olga.get("/bots/lince/retire")).text)
    assert WARNING not in (await olga.get("/settings")).text

    paused = await olga.post("/bots/lince/switch", data={"switch": "pause"})
    assert "It is paused: let it play again" in paused.text and "8 Jan 2036" in paused.text
    assert WARNING in (await olga.get("/settings")).text
    assert "walkover" not in (await eve.get("/bots/lince")).text
    (league,) = (await olga.get("/api/v1/bots/lince")).json()["leagues"]
    assert (league["obstacle"], league["needed_by"]) == ("paused", "2036-01-08T20:00:00Z")
    assert WARNING not in (await olga.post("/bots/lince/switch", data={"switch": "resume"})).text

    retired = await olga.post("/bots/lince/retire")
    withdrawal = f"/leagues/cup/entrants/{league['entrant_id']}/withdraw"
    assert WARNING in retired.text and withdrawal in retired.text
    await olga.post(withdrawal, data={"reason": "retired"})
    assert WARNING not in (await olga.get("/settings")).text


@pytest.mark.slow
async def test_a_bot_at_an_address_is_found_changed_or_down_before_its_round(arena, olga, puppet):
    async def has_been_greeted():
        due = await arena.database.read(lambda s: bot_row(s, "lince").check_due_at)
        return due is not None and 0 < due - arena.clock.now_ms() <= 900_000

    async def obstacle_after(seconds):
        skip(arena, seconds)
        arena.changes.publish(BOT_CHECKS_TOPIC)
        await until(has_been_greeted)
        return (await get_bot(arena, olga.person, "lince")).leagues[0].obstacle

    server = a_bot(puppet)
    await submitted(arena, olga, server)
    await league_with_it(arena, olga, schedule=NEXT_YEARS, lock_versions=True)
    assert await obstacle_after(0) is None
    server.describe(version="2")
    assert await obstacle_after(900) == "version"
    page = (await olga.get("/bots/lince")).text
    assert "locked version 1, and it is now 2" in page and WARNING in page
    assert 'data-status="ready"' not in page
    assert "Cannot play in a league" in (await olga.get("/bots")).text
    server.describe(version="1", variants=["tute"])
    assert await obstacle_after(900) == "variant"
    server.stop()
    assert await obstacle_after(900) == "down"


async def test_a_bot_that_dials_in_changed_is_noticed_at_once(arena, olga, folder):
    token, _ = await dialled_in(arena, olga.person, folder)
    await league_with_it(arena, olga, schedule=NEXT_YEARS, lock_versions=True)
    await folder.stop()
    await bot_in(arena, olga.person, "lince", "offline")
    assert WARNING not in (await olga.get("/settings")).text
    (folder.path / "version").write_text("2")
    await folder.dial(arena, token)

    async def is_warned():
        return WARNING in (await olga.get("/settings")).text

    await until(is_warned)


@pytest.mark.slow
async def test_a_lock_on_the_file_alone_admits_its_parts_once(arena, olga, puppet):
    server = a_bot(puppet, "0123abcd")
    await submitted(arena, olga, server)
    slug = await league_with_it(arena, olga, schedule=NEXT_YEARS, lock_versions=True, legs=2)

    async def after_round(version, left):
        server.describe(version=version)
        due = (await get_bot(arena, olga.person, "lince")).leagues[0].next_at
        skip(arena, due.timestamp() - arena.clock.now_ms() / 1000)

        async def look():
            arena.changes.publish("leagues")
            bot = await get_bot(arena, olga.person, "lince")
            return bot.version == version and bot.leagues[0].matches_left == left and bot

        return (await until(look)).leagues[0]

    assert (await after_round("0123abcd+11111111", 1)).locked_version == "0123abcd+11111111"
    await until(lambda: is_idle(arena, olga))
    assert (await after_round("0123abcd+22222222", 1)).obstacle == "version"
    assert await to_its_end(arena, slug, 24 * 3600) == (2, 1)


@pytest.mark.slow
async def test_a_league_with_a_tight_clock_marks_no_bot_down(arena, olga, puppet):
    server = a_bot(puppet)
    await submitted(arena, olga, server)
    server.misbehave("unavailable")
    assert await to_its_end(arena, await league_with_it(arena, olga, turn_seconds=0.01)) == (1, 0)
    assert (await get_bot(arena, olga.person, "lince")).status == "ready"


@pytest.mark.slow
async def test_its_page_shows_each_viewer_the_leagues_and_matches_that_are_theirs_to_see(
    arena, olga, eve, stranger, puppet
):
    await submitted(arena, olga, a_bot(puppet))
    await league_with_it(arena, olga, "Open", schedule=NEXT_YEARS)
    await to_its_end(arena, await league_with_it(arena, olga, "Secret", visibility="members"))
    unlisted = await challenge(arena, eve.person)
    for path in ("/bots/lince", "/bots/lince/activity"):
        own, public = (await olga.get(path)).text, (await stranger.get(path)).text
        assert 'href="/leagues/open"' in own and 'href="/leagues/open"' in public
        for private in ("Secret", unlisted, "Win rate"):
            assert private in own and private not in public, private
    assert len((await olga.get("/api/v1/bots/lince/results")).json()) == 1
    assert (await stranger.get("/api/v1/bots/lince/results")).json() == []
