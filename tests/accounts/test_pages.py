"""Guests, signing up and in, tokens, export and deletion, over HTTP."""

import asyncio
import json
import re

import httpx
import pytest
from sqlmodel import select

from arena.accounts import signing_up
from arena.matches.moves import resign
from arena.operations.account_deletion import clear_expired_people
from arena.operations.administration import find_people
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.tables import METADATA, MatchRow, PlayerRow, SessionRow
from arena.tables.opening import open_room, play_computer
from arena.tables.views import TableTerms
from tests.browser import serving_site
from tests.people import ADDRESS, SkippingClock, skip, table_in
from tests.signing_in import PASSWORD, REAL_HASHER, new_account, new_guest

DAY = 24 * 3600
TRUCO = TableTerms("truco-2p-15", "easy")
_WEAK = ("password", "P@ssw0rd", "12345678", "qwertyuiop", "Contraseña1", "truco123", "anamaria1")


@pytest.fixture
async def arena(tmp_path):
    async with open_arena(tmp_path, SkippingClock(), Settings(house_pace_seconds=0)) as opened:
        yield opened


async def me(client, **options):
    answer = await client.get("/api/v1/me", **options)
    return answer.json() if answer.status_code == 200 else None


def sign_up(client, name, password=PASSWORD, **more):
    return client.post("/sign-up", data={"name": name, "password": password, **more})


def sign_in(client, name, password=PASSWORD, address="192.0.2.7", **more):
    form = {"name": name, "password": password, **more}
    return client.post("/sign-in", data=form, headers={"x-forwarded-for": address})


async def everything_stored(arena):
    def read(session):
        return repr(
            [session.connection().execute(t.select()).all() for t in METADATA.sorted_tables]
        )

    return await arena.database.read(read)


async def deal(arena, person, terms=TRUCO):
    return await table_in(
        arena, person, await play_computer(arena, person, terms, ADDRESS), "playing"
    )


async def finished_match(arena, person):
    table = await deal(arena, person)
    await resign(arena, person, table.match_id)
    await table_in(arena, person, table.id, "over")
    return table.match_id


async def test_looking_around_makes_no_guest(arena, client):
    for path in ["/", "/account", "/sign-up", "/sign-in"]:
        answer = await client.get(path)
        assert answer.status_code == 200 and set(answer.cookies) <= {"arena_browser"}
    assert (await find_people(arena)).items == []


async def test_a_guest_becomes_an_account_and_the_old_cookie_stops_working(client):
    await client.post("/account/name", data={"name": " <b>Ana</b>  P "})
    guest, old = await me(client), client.cookies["arena_guest"]
    assert (guest["name"], guest["is_guest"]) == ("<b>Ana</b> P", True)
    missing = await client.get("/nowhere")
    assert "&lt;b&gt;Ana" in missing.text and "<b>" not in missing.text
    assert "private" in missing.headers["cache-control"]

    answer = await sign_up(client, "Ana", next="/matches?status=playing")
    assert answer.headers["location"] == "/matches?status=playing"
    assert await me(client) == {**guest, "name": "Ana", "is_guest": False}
    assert "arena_guest" not in client.cookies
    assert (await client.post("/account/name", data={"name": "Eva"})).status_code == 403
    assert await me(client, headers={"cookie": f"arena_guest={old}"}) is None


async def test_signing_in_sets_a_guest_aside_and_signing_out_brings_them_back(arena, client):
    await new_account(arena, "José Peña")
    await client.post("/account/name", data={"name": "Pepe"})
    assert "comes back when you sign out" in (await client.get("/sign-in")).text
    assert (await sign_in(client, " josé  PEÑA ", next="//evil.test")).headers["location"] == "/"
    assert (await me(client))["name"] == "José Peña"
    secret = client.cookies["arena_session"]
    for _double_click in range(2):
        await client.post("/sign-out")
        assert (await me(client))["name"] == "Pepe"
    assert await me(client, headers={"cookie": f"arena_session={secret}"}) is None


async def test_nobody_can_pass_for_an_account_or_a_house_bot(arena, client):
    await new_account(arena, "Olivia")
    alike = ["OLIVIA", "Olivia.", "01ivia", "OIivia", "Оliviа", "Oli\u200bvia\u3164"]
    reserved = ["easy", "Еasy (2)", "Anonimo", "The Computer", "admin"]
    unfit = ["", " ", "\u2800", "a" * 31, "a\nb", "a\u202eb"]
    for names, status in [(alike, 409), (reserved + unfit, 400)]:
        for name in names:
            assert (await sign_up(client, name)).status_code == status, name
            renamed = await client.post("/account/name", data={"name": name})
            assert renamed.status_code == status and 'role="alert"' in renamed.text, name
    assert len((await find_people(arena)).items) == 1
    for name in ["Olivia 2", "Оливия", "李明", "O'Brien 🃏"]:
        assert (await new_account(arena, name)).person.name == name


async def test_guests_share_a_name_until_an_account_takes_it(arena, client):
    guests = [await new_guest(arena, "Juan") for _ in range(2)]
    await new_account(arena, "juan")
    names = {(await me(client, headers=guest.headers))["name"] for guest in guests}
    assert len(names) == 2 and all(re.fullmatch(r"Juan \d+", name) for name in names)


async def test_unfit_passwords_are_refused_and_the_name_is_kept(client):
    for form, cause in [
        ({"password": "short"}, "from 8 to 256"),
        ({"password": "x" * 257}, "from 8 to 256"),
        ({"password": "ana maria"}, "same as the name"),
        *(({"password": weak}, "too easy") for weak in _WEAK),
        ({"again": "another one"}, "differ"),
    ]:
        answer = await sign_up(client, "Ana Maria", **form)
        assert answer.status_code == 400 and cause in answer.text
        assert 'value="Ana Maria"' in answer.text and PASSWORD not in answer.text


async def test_changing_the_password_signs_out_every_other_browser(arena, client):
    elsewhere = await new_account(arena, "Ana")
    await sign_in(client, "Ana")
    change = {"present": "not this", "password": "monta\u00f1a azul"}
    assert (await client.post("/account/password", data=change)).status_code == 400
    await client.post("/account/password", data={**change, "present": PASSWORD})
    assert await me(client) and not await me(client, headers=elsewhere.headers)
    assert (await sign_in(client, "Ana")).status_code == 400
    assert (await sign_in(client, "Ana", "montan\u0303a azul")).status_code == 303


async def test_no_secret_is_stored_as_it_is(arena, client, monkeypatch):
    monkeypatch.setattr("arena.accounts.passwords.HASHER", REAL_HASHER)
    await sign_up(client, "Ana")
    shown = await client.post("/account/tokens", data={"label": "laptop"})
    stored = await everything_stored(arena)
    assert "$argon2id$v=19$m=65536" in stored
    for secret in [PASSWORD, *client.cookies.values(), re.search(r"arena_(\w{48})", shown.text)[1]]:
        assert secret not in stored


@pytest.mark.parametrize("https", [None, "proxy", "setting"])
async def test_cookies_are_kept_from_scripts_and_from_plain_http(tmp_path, https):
    settings = Settings(public_url="https://club.example" if https == "setting" else None)
    async with (
        open_arena(tmp_path, settings=settings) as arena,
        serving_site(arena) as site,
        httpx.AsyncClient(base_url=site, trust_env=False) as client,
    ):
        client.headers["x-forwarded-proto"] = "https" if https == "proxy" else "http"
        cookies = (await sign_up(client, "Ana")).headers.get_list("set-cookie")
        for cookie in cookies:
            assert "HttpOnly" in cookie and "SameSite=lax" in cookie
            assert ("Secure" in cookie) == cookie.startswith("__Host-") == bool(https)
        assert await me(client, headers={"cookie": cookies[0].partition(";")[0]})


@pytest.mark.slow
async def test_a_classroom_behind_one_address_meets_no_limit(arena, client):
    async def student(number):
        name = f"Student {number}"
        await signing_up.new_guest(arena, "127.0.0.1")
        alone = {"cookie": ""}
        statuses = []
        for path, password in [
            *[("/sign-up", "short"), ("/sign-up", PASSWORD)],
            *[("/sign-in", "a slip"), ("/sign-in", "another slip"), ("/sign-in", PASSWORD)],
        ]:
            answer = await client.post(
                path, data={"name": name, "password": password}, headers=alone
            )
            statuses.append(answer.status_code)
        return statuses

    client.timeout = 120
    assert await asyncio.gather(*map(student, range(60))) == [[400, 303, 400, 400, 303]] * 60


async def test_a_page_that_needs_an_account_sends_you_to_sign_in_and_back(client):
    assert (await client.get("/admin?q=a")).headers["location"] == "/sign-in?next=%2Fadmin%3Fq%3Da"
    posted = await client.post("/account/tokens", headers={"referer": f"{client.base_url}/account"})
    assert posted.headers["location"] == "/sign-in?next=%2Faccount"
    answer = await client.get("/api/v1/me")
    assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")


async def test_a_token_is_shown_once_and_works_under_the_api_until_revoked(arena, client):
    ana, eva = await new_account(arena, "Ana"), await new_account(arena, "Eva")
    shown = await client.post("/account/tokens", data={"label": "bot"}, headers=ana.headers)
    token = re.search(r"arena_\w{48}", shown.text)[0]
    assert shown.headers["cache-control"] == "no-store"
    bearer = {"authorization": f"Bearer {token}"}
    assert (await me(client, headers=bearer))["id"] == ana.person.id
    assert (await client.get("/account/export", headers=bearer)).status_code == 303

    listed = (await client.get("/account", headers=ana.headers)).text
    assert token not in listed and "Never used" not in listed
    revoke = re.search(r"/account/tokens/\w+/revoke", listed)[0]
    await client.post(revoke, headers=eva.headers)
    assert await me(client, headers=bearer)
    await client.post(revoke, headers=ana.headers)
    refused = await client.get("/api/v1/leagues", headers=bearer)
    assert (refused.status_code, refused.json()["error"]["code"]) == (401, "unauthorized")

    schema = (await client.get("/schema/openapi.json")).json()
    assert schema["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    assert schema["paths"]["/api/v1/me"]["get"]["security"] == [{"token": []}]


async def test_the_export_has_my_matches_and_no_secret(arena, client, monkeypatch):
    monkeypatch.setattr("arena.operations.account_export._MATCHES_AT_ONCE", 1)
    ana = await new_account(arena, "Ana")
    async with hosting(arena):
        await finished_match(arena, (await new_guest(arena)).person)
        over, live = await finished_match(arena, ana.person), await deal(arena, ana.person)
        answer = await client.get("/account/export", headers=ana.headers)
    exported = answer.json()
    assert exported["person"]["name"] == "Ana"
    assert exported["statistics"]["results"][0]["played"] == 1
    first, second = exported["matches"]
    assert (first["id"], second["id"], second["record"]) == (over, live.match_id, None)
    assert first["record"]["hands"] and "Ana" in first["record"]["seats"]
    seeds = await arena.database.read(
        lambda session: dict(session.exec(select(MatchRow.public_id, MatchRow.seed)).all())
    )
    assert seeds[over].hex() in answer.text and seeds[live.match_id].hex() not in answer.text
    assert not re.search(r'"\d{1,2}[oceb]"', json.dumps(second)) and "argon2" not in answer.text


async def test_deleting_an_account_leaves_its_matches_with_no_trace_of_it(arena, client):
    ana, waiting = await new_account(arena, "Anastasia"), await new_guest(arena)
    client.cookies.update({**ana.cookies, **waiting.cookies})
    await client.post("/account/tokens", data={"label": "Anastasia's laptop"})
    form = {"person": ana.person.id, "password": PASSWORD}
    async with hosting(arena):
        over, live = await finished_match(arena, ana.person), await deal(arena, ana.person)
        await open_room(arena, ana.person, TRUCO, ADDRESS)
        wrong = await client.post("/account/delete", data={**form, "password": "not this"})
        assert wrong.status_code == 400 and (await me(client))["name"] == "Anastasia"
        assert (await client.post("/account/delete", data=form)).status_code == 303
        assert (await client.post("/account/delete", data=form)).status_code == 409
        async with asyncio.timeout(60):
            while (await client.get(f"/api/v1/matches/{live.match_id}/record")).is_error:
                await asyncio.sleep(0.02)
    assert (await me(client))["id"] == waiting.person.id
    assert "Anónimo" in (await client.get(f"/api/v1/matches/{over}/record")).json()["seats"]
    stored = (await everything_stored(arena)).lower()
    assert "anastas" not in stored and ana.person.id not in stored and "argon2" not in stored
    assert (await new_account(arena, "Anastasia")).person.key != ana.person.key


async def test_use_keeps_a_session_alive_and_the_idle_are_cleared_away(arena, client):
    idle, player, regular = [await new_guest(arena) for _ in range(3)]
    host = await new_guest(arena)
    await open_room(arena, host.person, TRUCO, ADDRESS)
    away, keen = await new_account(arena, "Away"), await new_account(arena, "Keen")
    async with hosting(arena):
        await finished_match(arena, player.person)
    for _ in range(4):
        skip(arena, 25 * DAY)
        for visitor in (regular, keen):
            assert (
                visitor.secret
                in (await client.get("/", headers=visitor.headers)).headers["set-cookie"]
            )
    assert not await me(client, headers=away.headers)
    await clear_expired_people(arena)
    kept = {member.person.key for member in (await find_people(arena)).items}
    assert kept == {visitor.person.key for visitor in (player, regular, away, keen)}
    players = await arena.database.read(lambda s: set(s.exec(select(PlayerRow.id))))
    assert host.person.key in players and idle.person.key not in players
    sessions = await arena.database.read(lambda s: set(s.exec(select(SessionRow.player_id))))
    assert sessions == kept - {away.person.key} and not await me(client, headers=idle.headers)
