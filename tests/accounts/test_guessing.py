"""Wrong passwords are counted by all processes together, and cost the owner as little as can be."""

import asyncio

import httpx
import pytest

from arena.accounts import api_tokens, links, signing_in
from arena.accounts.sessions import recognise
from arena.core.errors import Invalid, NotFound, TooMany, Unauthorized
from arena.leagues.fixtures import mine
from arena.operations import administration
from arena.server.opening import open_arena
from tests.people import ADDRESS, SkippingClock, skip
from tests.signing_in import PASSWORD, new_account


def sign_in(client, password=PASSWORD, **headers):
    return client.post("/sign-in", data={"name": "Ana", "password": password}, headers=headers)


def browser_at(site):
    return httpx.AsyncClient(base_url=site, trust_env=False, timeout=120)


async def guesses_heard(arena, tries, address=ADDRESS, name="Ana"):
    """From a new browser each time, all at once."""
    marks = [signing_in.strangers_mark() for _ in range(tries)]
    guesses = (signing_in.sign_in(arena, name, "wrong", address, mark) for mark in marks)
    errors = await asyncio.gather(*guesses, return_exceptions=True)
    assert {type(error) for error in errors} <= {Invalid, TooMany}
    return sum(isinstance(error, Invalid) for error in errors)


@pytest.mark.parametrize("keeps_cookies", [True, False])
async def test_a_classmates_guesses_leave_the_owner_a_new_browser(
    arena, site, client, keeps_cookies
):
    await new_account(arena, "Ana")
    statuses = []
    for _ in range(12):
        refused = await sign_in(client, "wrong", **({} if keeps_cookies else {"cookie": ""}))
        statuses.append(refused.status_code)
    assert statuses == [400] * 10 + [429] * 2
    assert 0 < int(refused.headers["retry-after"]) <= 300
    async with browser_at(site) as owners:
        await owners.get("/sign-in")
        assert (await sign_in(owners)).status_code == 303


@pytest.mark.slow
async def test_changing_browser_or_address_meets_a_limit_that_spares_a_known_browser(arena, client):
    await new_account(arena, "Ana")
    await sign_in(client)
    await client.post("/sign-out")
    assert await guesses_heard(arena, 52, "127.0.0.1") == 50
    assert await guesses_heard(arena, 30, "192.0.2.2", name="ANA.") == 30
    assert await guesses_heard(arena, 22, "192.0.2.3") == 20
    assert (await sign_in(client, cookie="arena_browser=made.up")).status_code == 429
    assert (await sign_in(client)).status_code == 303


async def test_servers_count_wrong_guesses_together_for_five_minutes(store):
    clock = SkippingClock()
    async with open_arena(store, clock) as one, open_arena(store, clock) as other:
        ana = (await new_account(one, "Ana")).person
        for arena in (one, other) * 6:
            await signing_in.sign_in(arena, "Ana", PASSWORD, ADDRESS)
        for guess in (
            lambda arena, password: signing_in.sign_in(arena, "Ana", password, ADDRESS),
            lambda arena, password: signing_in.confirm_password(arena, ana, password),
        ):
            for arena in (one, other) * 5:
                with pytest.raises(Invalid):
                    await guess(arena, "wrong")
            with pytest.raises(TooMany):
                await guess(one, PASSWORD)
            skip(one, 300)
            await guess(other, PASSWORD)


@pytest.mark.parametrize("road", ["change", "link", "operator"])
async def test_a_new_password_ends_sessions_tokens_and_the_calendar(arena, road):
    visitor, new = await new_account(arena, "Ana"), "ancho de bastos"
    ana, eva = visitor.person, (await new_account(arena, "Eva")).person
    token, evas = [await api_tokens.create_token(arena, person, "mine") for person in (ana, eva)]
    calendar = await mine.replace_calendar(arena, ana)
    if road == "change":
        await signing_in.change_password(arena, ana, PASSWORD, new)
    elif road == "link":
        key = await links.password_key(arena, ana.id)
        await links.choose_password(arena, key, new)
    else:
        await administration.set_password(arena, ana, new)
    assert await recognise(arena, visitor.secret) is None
    with pytest.raises(Unauthorized):
        await api_tokens.token_holder(arena, token)
    with pytest.raises(NotFound):
        await mine.read_calendar(arena, calendar)
    assert await api_tokens.token_holder(arena, evas) == eva
