"""Settings kept in the browser, and the language of each request."""

import re

import pytest
from litestar import WebSocket, get, websocket
from playwright.async_api import expect
from websockets.asyncio.client import connect

from arena.games import IllegalAction
from arena.server.app import create_app
from arena.site.i18n import best_language
from arena.site.preferences import Preferences, preferences
from arena.site.rendering import environment
from arena.site.wording import card_name, error_text, spoken_suit_name, variant_name
from tests.browser import serving
from tests.site.playing import dealt, finished
from tests.site.stocking import store_match


@pytest.fixture(autouse=True)
def from_our_own_pages(client, site):
    client.headers["origin"] = site


def root_of(response):
    return dict(re.findall(r'([\w-]+)="(\w+)"', re.search("<html[^>]*>", response.text)[0]))


@pytest.mark.parametrize(
    ("header", "wanted"),
    [
        ("", "en"),
        ("es-AR", "es"),
        ("ES-419, en;q=0.9", "es"),
        ("en-GB,en;q=0.9,es;q=0.8", "en"),
        ("en; q=0.4, es-ES; q=0.5", "es"),
        ("ca-ES,ca;q=0.9,es;q=0.8,en;q=0.7", "es"),
        ("es,en", "es"),
        ("es;q=0", "en"),
        ("en;q=0,*", "es"),
        ("*", "en"),
        ("fr,de;q=0.5", "en"),
        ("est", "en"),
        ("es;q=nan,,;=", "en"),
    ],
)
def test_the_browsers_best_language_is_used(header, wanted):
    assert best_language(header) == wanted


async def test_a_first_visit_gets_the_usual_settings_and_no_cookie(client):
    response = await client.get("/settings")
    assert root_of(response) == {
        "lang": "en",
        "data-speed": "normal",
        "data-sound": "on",
        "data-theme": "system",
        "data-deck": "spanish",
    }
    assert "preferences" not in response.cookies


async def test_choices_add_up_and_outrank_the_browsers_language(client):
    client.headers["accept-language"] = "es-AR"
    await client.post("/settings", data={"theme": "dark", "language": "en"})
    response = await client.post("/settings", data={"speed": "fast"}, follow_redirects=True)
    assert {"lang": "en", "data-theme": "dark", "data-speed": "fast"}.items() <= root_of(
        response
    ).items()
    response = await client.post("/settings", data={"language": "auto"}, follow_redirects=True)
    assert "<h1>Ajustes</h1>" in response.text


async def test_an_unknown_choice_is_refused_and_changes_nothing(client):
    response = await client.post("/settings", data={"theme": "dark", "deck": "tarot"})
    assert response.status_code == 400
    assert "must be one of spanish, french" in response.text
    assert "preferences" not in client.cookies


async def test_a_damaged_cookie_keeps_what_can_be_read(client):
    response = await client.get("/", headers={"cookie": "preferences=deck:x|:|theme:dark|size:9"})
    assert root_of(response)["data-theme"] == "dark"
    assert root_of(response)["data-deck"] == "spanish"


@pytest.mark.parametrize(
    ("back", "wanted"),
    [
        ("/matches?status=playing", "/matches?status=playing"),
        ("//other.example", "/"),
        ("/\\other.example", "/"),
        ("/\t/other.example", "/"),
        ("https://other.example", "/"),
    ],
)
async def test_the_way_back_stays_on_this_site(client, back, wanted):
    response = await client.post("/settings", data={"language": "es", "back": back})
    assert response.headers["location"] == wanted


async def test_error_pages_follow_too_and_caches_are_told(client):
    headers = {"accept-language": "es", "cookie": "preferences=deck:french"}
    response = await client.get("/nowhere", headers=headers)
    assert response.status_code == 404
    assert "No hay nada en esta dirección" in response.text
    assert "french.svg" in response.text and "spanish.svg" not in response.text
    assert response.headers["content-language"] == "es"
    assert {"Accept-Language", "Cookie"} <= set(re.split(", ?", response.headers["vary"]))
    assert "Cookie" not in (await client.get("/static/logo.svg")).headers.get("vary", "")


async def test_the_french_deck_leaves_no_spanish_suit_in_a_replay(arena, client):
    match = finished("tute-4p-3")
    await store_match(arena, match)
    await client.post("/settings", data={"deck": "french"})
    html = (await client.get(f"/matches/{match.id}?action=8")).text
    assert "ace of spades" in html
    assert not re.findall(r"spanish\.svg|oros|copas|espadas|bastos", html)


def test_refusals_and_calls_name_suits_as_the_deck_draws_them():
    state = dealt("truco-2p-15", "1e 7e 4c", "3o 2b 12b")
    with pytest.raises(IllegalAction) as refused:
        state.apply("1b")
    earlier = preferences.set(Preferences(deck="french"))
    try:
        assert error_text(refused.value) == "seat 0 does not hold ace of clubs"
        assert spoken_suit_name("e") == "picas"
    finally:
        preferences.reset(earlier)


@websocket("/words")
async def words(socket: WebSocket) -> None:
    await socket.accept()
    await socket.send_text(f"{card_name('1e')}; {variant_name('tute-2p-3').split(', ')[1]}")
    await socket.close()


async def test_a_live_connection_has_its_visitors_language_and_deck(arena):
    app = create_app(arena)
    app.register(words)
    headers = {"accept-language": "es-UY", "cookie": "preferences=deck:french"}
    async with serving(app) as site:
        address = f"ws{site.removeprefix('http')}/words"
        async with connect(address, origin=site, additional_headers=headers, proxy=None) as socket:
            assert await socket.recv() == "as de picas; a 3 manos"


async def test_settings_and_the_footers_switch_work_without_javascript(site, visit):
    page = await visit(f"{site}/settings", java_script_enabled=False)
    await page.get_by_label("Dark").check()
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    await page.goto("/matches?status=finished")
    await page.get_by_role("button", name="Español").click()
    await expect(page.locator("html")).to_have_attribute("lang", "es")
    assert page.url == f"{site}/matches?status=finished"


@get("/menu", media_type="text/html")
async def menu() -> str:
    source = """{% extends "base.html" %}{% from "macros/cards.html" import card %}
        {% block title %}{% endblock %}
        {% block content %}{{ card("1e") }}{% include "preferences/quick.html" %}{% endblock %}"""
    return environment().from_string(source).render()


async def test_a_choice_in_the_menu_applies_at_once_and_to_later_cards(arena, visit):
    app = create_app(arena)
    app.register(menu)
    async with serving(app) as site:
        page = await visit(f"{site}/menu")
        await page.evaluate("""() => {
            window.oldCard = document.querySelector(".card").outerHTML;
            window.saved = [];
            document.addEventListener("preferencechange", (event) => saved.push(event.detail.name));
        }""")
        await page.get_by_label("French suits").check()
        await page.get_by_label("Fast").check()
        await expect(page.locator("html")).to_have_attribute("data-speed", "fast")
        await page.evaluate("document.body.insertAdjacentHTML('beforeend', oldCard)")
        await expect(page.locator("use[href$='french.svg#card-1e']")).to_have_count(2)
        await page.wait_for_function("() => saved.join() === 'deck,speed'")
        await page.reload()
        await expect(page.locator("html")).to_have_attribute("data-deck", "french")
        await expect(page.get_by_label("Fast")).to_be_checked()
