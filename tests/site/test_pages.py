"""The pages as a browser without JavaScript gets them, against a real store."""

import html
import re

import pytest

from arena.referee.match import Entry
from arena.site import i18n
from tests.site.playing import act, begun, finished
from tests.site.stocking import AnyCard, play_league, store_match

HOSTILE = ['<script>alert("x")</script>', '"><img src=x onerror=1>', "%(name)s {{ 7*7 }} %"]


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def links_of(response):
    return {html.unescape(url) for url in re.findall(r'(?:href|src)="(/[^"#]*)', response.text)}


async def match_ids(client):
    return [match["id"] for match in (await client.get("/api/v1/matches")).json()["items"]]


async def test_an_empty_arena_says_so(client):
    assert "No league has begun yet" in text_of(await client.get("/"))
    assert "No league has begun yet" in text_of(await client.get("/leagues"))
    assert "No match has been dealt yet" in text_of(await client.get("/matches"))
    assert (await client.get("/healthz")).json() == {"status": "ok"}


async def test_every_link_leads_somewhere_and_every_answer_is_guarded(arena, client):
    await play_league(arena, "Cup", ["Ada", "Bo"])
    await store_match(arena, begun("tute-2p-3"))
    pages = ["/", "/leagues", "/leagues/cup", "/matches", "/nowhere"]
    pages += [f"/matches/{match_id}" for match_id in await match_ids(client)]
    links = set().union(*[links_of(await client.get(page)) for page in pages])
    assert len(links) > 30
    for url in [*links, "/nowhere"]:
        response = await client.get(url)
        assert response.status_code == (404 if url == "/nowhere" else 200), url
        assert response.headers["content-security-policy"].startswith("default-src 'self';")
        assert response.headers["x-content-type-options"] == "nosniff"
        if response.headers["content-type"].startswith("text/html"):
            assert not re.search(r"<style| style=|<script>| on\w+=|https?://", response.text), url


async def test_a_league_page_shows_intervals_and_the_cross_table(arena, client):
    await play_league(arena, "Cup", ["Ada", "Cy"], matches=4, bots={"Cy": AnyCard(fault="late")})
    response = await client.get("/leagues/cup")
    text = text_of(response)
    assert "4 of 4 matches played" in text
    assert "1 ≈ Ada could be 1–2 4 4 0 0 100% 51%–100%" in text
    assert "Ada 4–0 Cy 0–4" in text
    assert "data-refresh" not in response.text


async def test_a_league_page_names_the_tie_break_that_decided(arena, client):
    await play_league(arena, "Cup", ["Ada", "Bo"], matches=2)
    level = (
        "UPDATE fixture_side SET won = 1, score_for = 20 + entrant_id, score_against = 20,"
        " ahead_of_first = side, ahead_of_second = 1 - side"
    )
    await arena.database.write(lambda session: session.connection().exec_driver_sql(level))
    text = text_of(await client.get("/leagues/cup"))
    assert "1 ≈ Bo could be 1–2 on score difference" in text


async def test_the_match_list_keeps_its_filters_from_page_to_page(arena, client):
    bots = {"Bo": AnyCard(fault="late")}
    await play_league(arena, "Other", ["Cy", "Di"])
    await play_league(arena, "Cup", ["Ada", "Bo"], matches=26, bots=bots)
    first = await client.get("/matches?league=cup&player=&variant=&status=")
    older = html.unescape(re.search(r'rel="next" href="([^"]+)"', first.text)[1])
    second = await client.get(older)
    assert [page.text.count('class="match-row"') for page in (first, second)] == [25, 1]
    assert 'rel="next"' not in second.text
    assert "No match fits" in text_of(await client.get("/matches?variant=tute-2p-3"))


async def test_hostile_names_stay_text(arena, client):
    bots = dict.fromkeys(HOSTILE, AnyCard(version=HOSTILE[0]))
    bots[HOSTILE[1]] = AnyCard(fault="error")
    slug = await play_league(arena, HOSTILE[0], HOSTILE, variant="tute-3p-3", bots=bots)
    live = begun("truco-4p-15", names=[*HOSTILE, "Di"])
    act(live, "truco")
    await store_match(arena, live)
    pages = ["/", f"/leagues/{slug}", f"/matches?league={slug}"]
    pages += [f"/matches/{match_id}?action=3" for match_id in await match_ids(client)]
    for page in pages:
        response = await client.get(page)
        assert all(name in text_of(response) for name in HOSTILE), page
        assert "<script>" not in response.text and "<img src=x" not in response.text
    assert "<b>" not in (await client.get("/matches?league=<b>")).text


async def test_a_fault_is_marked_with_its_reason_and_a_bots_note_is_not_shown(arena, client):
    await play_league(arena, "Cup", ["Ada", "Bo"], bots={"Bo": AnyCard(fault="late")})
    (match_id,) = await match_ids(client)
    response = await client.get(f"/matches/{match_id}")
    assert "Bo missed too many turns in a row, and so lost the match." in text_of(response)
    first_fault = re.search(r'<li><a href="([^"]+)"[^>]*>Hand \d+, move', response.text)[1]
    there = await client.get(html.unescape(first_fault))
    assert re.search(r'id="story" class="[^"]*is-fault[^>]*>Bo ran out of time', there.text)
    assert "private note" not in there.text


@pytest.mark.parametrize(
    ("kind", "told"),
    [("resigned", "Bo resigned, and so lost"), ("cancelled", "The match was cancelled")],
)
async def test_a_match_that_stopped_before_its_first_move_says_how(arena, client, kind, told):
    match = begun("tute-3p-3")
    match.apply(Entry(1, kind, 1, 0))
    await store_match(arena, match)
    text = text_of(await client.get(f"/matches/{match.id}/replay"))
    assert told in text and "The match ended here" in text
    assert (await client.get("/matches")).status_code == 200


async def test_odd_addresses_get_a_friendly_page(arena, client):
    match = f"/matches/{(await store_match(arena, finished('truco-2p-15'))).match.id}"
    for path, status in [
        ("/leagues/nope", 404),
        ("/matches/nope", 404),
        ("/static/%2e%2e/templates/base.html", 404),
        (f"{match}?hand=99", 404),
        (f"{match}?action=99999999999999999", 404),
        (f"{match}?view=2", 404),
        (f"{match}?view=²", 404),
        (f"{match}?hand=-1", 400),
        (f"{match}?action=x", 400),
        (f"{match}?hand={'9' * 5000}", 400),
        ("/matches/%00", 400),
        ("/matches?cursor=x", 400),
        ("/matches?status=x", 400),
    ]:
        response = await client.get(path)
        assert response.status_code == status, path
        assert f"Error {status}" in text_of(response)


async def test_static_files_are_kept_only_under_their_version_and_are_compressed(client):
    current = next(url for url in links_of(await client.get("/")) if url.endswith("spanish.svg"))
    response = await client.get(current)
    assert "immutable" in response.headers["cache-control"]
    assert response.headers["content-encoding"] == "gzip"
    for other in ("/static/cards/spanish.svg", "/static/v-older/cards/spanish.svg"):
        again = await client.get(other)
        assert (again.content, again.headers["cache-control"]) == (response.content, "no-cache")


async def test_head_is_answered_like_get_without_the_body(client):
    response = await client.head("/healthz")
    assert (response.status_code, response.content) == (200, b"")


def test_numbers_follow_the_language_of_the_request():
    token = i18n.language.set("es")
    try:
        assert i18n.number(12345.5) == "12.345,5"
    finally:
        i18n.language.reset(token)
    assert i18n.number(12345.5) == "12,345.5"
