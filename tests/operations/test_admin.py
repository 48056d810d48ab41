"""The first admin, and what an admin can do to people."""

import asyncio
import re

import pytest

from arena.accounts.api_tokens import create_token
from arena.accounts.links import first_admin_key
from arena.core.errors import Refused
from arena.operations import administration
from arena.server.opening import open_arena
from arena.tables.opening import open_room
from arena.tables.views import TableTerms, my_tables
from tests.people import ADDRESS, SkippingClock, skip
from tests.signing_in import PASSWORD, new_account, new_guest


@pytest.fixture
async def arena(tmp_path):
    async with open_arena(tmp_path, SkippingClock()) as opened:
        yield opened


@pytest.fixture
async def admin(arena):
    return await new_account(arena, "Root", "admin")


@pytest.fixture
def change(client, admin):
    def post(whom, change, **form):
        path = f"/admin/people/{whom.person.id}"
        return client.post(path, data={"change": change, **form}, headers=admin.headers)

    return post


async def test_the_first_admins_link_survives_previews_and_slips_and_works_once(arena, client):
    key, spare = await first_admin_key(arena), await first_admin_key(arena)
    form = {"key": key, "name": "admin", "password": PASSWORD}
    assert (await client.get("/first-admin", params={"key": key})).status_code == 200
    assert (await client.post("/first-admin", data={**form, "key": "guess"})).status_code == 404
    assert (await client.post("/first-admin", data={**form, "password": "a"})).status_code == 400
    assert (await client.post("/first-admin", data=form)).headers["location"] == "/admin"
    assert (await client.get("/admin")).status_code == 200
    client.cookies.clear()
    for used in (key, spare):
        again = await client.post("/first-admin", data={**form, "key": used, "name": "Eva"})
        assert again.status_code == 404
    assert await first_admin_key(arena) is None


async def test_an_account_can_take_the_first_admins_link_until_it_expires(arena, client):
    ana, stale = await new_account(arena, "Ana"), await first_admin_key(arena)
    skip(arena, 25 * 3600)
    for key, status in [(stale, 404), (await first_admin_key(arena), 303)]:
        answer = await client.post("/first-admin", data={"key": key}, headers=ana.headers)
        assert answer.status_code == status
    assert (await client.get("/api/v1/me", headers=ana.headers)).json()["role"] == "admin"


async def test_only_an_admin_gets_in(arena, client, admin):
    guest, organiser = await new_guest(arena), await new_account(arena, "Olga", "organiser")
    form = {"sign_up": "closed", "change": "role", "role": "admin"}
    for path in ["/admin", f"/admin/people/{organiser.person.id}"]:
        for headers, status in [({}, 303), (guest.headers, 303), (organiser.headers, 403)]:
            assert (await client.get(path, headers=headers)).status_code == status
            assert (await client.post(path, data=form, headers=headers)).status_code == status
    assert (await administration.get_account(arena, "Olga")).role == "organiser"


async def test_people_are_found_by_part_of_their_name(arena, client, admin):
    await new_account(arena, "María José")
    await new_guest(arena, "Jose 100%")

    async def found(**query):
        page = await client.get("/admin", params=query, headers=admin.headers)
        return re.findall(r'href="/admin/people/\w+">([^<]+)', page.text)

    assert await found(q="JOSE") == ["Jose 100%", "María José"]
    assert await found(q="jose", group="accounts") == ["María José"]
    assert await found(q="%", group="") == ["Jose 100%"]


async def test_renaming_and_roles(arena, client, change):
    ana, guest = await new_account(arena, "Ana"), await new_guest(arena)
    assert (await change(ana, "name", name="root")).status_code == 409
    assert (await change(ana, "role", role="king")).status_code == 400
    assert (await change(guest, "role", role="admin")).status_code == 409
    await change(ana, "name", name="Anita")
    await change(ana, "role", role="organiser")
    await client.post("/sign-in", data={"name": "anita", "password": PASSWORD})
    me = (await client.get("/api/v1/me")).json()
    assert (me["name"], me["role"]) == ("Anita", "organiser")


async def test_a_reset_link_works_once_and_ends_other_sessions(arena, client, change):
    ana = await new_account(arena, "Ana")
    old, key = [re.search(r"key=(\w+)", (await change(ana, "password")).text)[1] for _ in range(2)]
    assert "Ana" in (await client.get("/reset-password", params={"key": key})).text
    for attempt, status in [(old, 404), (key, 303), (key, 404)]:
        answer = await client.post(
            "/reset-password", data={"key": attempt, "password": "a new one"}
        )
        assert answer.status_code == status
    assert (await client.get("/api/v1/me")).json()["name"] == "Ana"
    assert (await client.get("/api/v1/me", headers=ana.headers)).status_code == 401


async def test_suspension_shuts_every_door_until_it_is_lifted(arena, client, change):
    ana, guest = await new_account(arena, "Ana"), await new_guest(arena)
    bearer = {"authorization": f"Bearer {await create_token(arena, ana.person, 'bot')}"}
    await open_room(arena, ana.person, TableTerms("truco-2p-15", "easy"), ADDRESS)

    async def doors():
        form = {"name": "Ana", "password": PASSWORD}
        answers = [
            await client.get("/api/v1/me", headers=ana.headers),
            await client.get("/api/v1/me", headers=bearer),
            await client.post("/sign-in", data=form, headers={"cookie": ""}),
            await client.post("/account/name", data={"name": "Eva"}, headers=guest.headers),
            await client.get("/account/export", headers=ana.headers),
        ]
        return [answer.status_code for answer in answers]

    for whom in (ana, guest):
        await change(whom, "suspend")
    assert await doors() == [401, 403, 403, 403, 200]
    assert await my_tables(arena, ana.person) == []
    assert "has suspended you" in (await client.get("/account", headers=ana.headers)).text
    for whom in (ana, guest):
        await change(whom, "restore")
    assert await doors() == [200, 200, 303, 303, 200]


async def test_closing_sign_up_stops_accounts_but_not_guests(client, admin):
    for state, status in [("closed", 403), ("open", 303)]:
        await client.post("/admin", data={"sign_up": state}, headers=admin.headers)
        assert (await client.post("/account/name", data={"name": "Ana"})).status_code == 303
        answer = await client.post("/sign-up", data={"name": "Ana", "password": PASSWORD})
        assert answer.status_code == status


async def test_the_last_admin_cannot_be_lost(arena, client, admin, change):
    leaving = {"person": admin.person.id, "password": PASSWORD}
    assert (await change(admin, "role", role="player")).status_code == 409
    assert (await change(admin, "suspend")).status_code == 409
    deleting = await client.post("/account/delete", data=leaving, headers=admin.headers)
    assert deleting.status_code == 409

    other = await new_account(arena, "Other", "admin")
    both_at_once = await asyncio.gather(
        administration.suspend(arena, other.person.id),
        administration.set_role(arena, admin.person.id, "player"),
        return_exceptions=True,
    )
    assert [type(outcome) for outcome in both_at_once].count(Refused) == 1
