"""`arena account`."""

import asyncio
from pathlib import Path

import httpx

from arena.accounts.signing_in import sign_in
from arena.server.opening import open_arena
from tests.signing_in import PASSWORD

TYPED = f"{PASSWORD}\n".encode()


def signed_in_as(name, password):
    async def attempt():
        async with open_arena(Path("arena-data")) as opened:
            return (await sign_in(opened, name, password, "here")).person

    return asyncio.run(attempt())


def test_an_account_is_created_changed_and_listed(arena):
    assert arena("account", "create", "Ana", "--role", "admin", stdin=TYPED).status == 0
    assert arena("account", "create", "José", stdin=TYPED).status == 0
    assert signed_in_as("Ana", PASSWORD).role == "admin"
    assert arena("account", "set-role", "josé", "organiser").status == 0
    from_notepad = "\ufeff una contraseña \r\n".encode()
    assert arena("account", "reset-password", "José", stdin=from_notepad).status == 0
    assert signed_in_as("José", " una contraseña ").role == "organiser"
    listed = arena("account", "list", "--json").json()
    assert [(row["name"], row["role"]) for row in listed] == [
        ("Ana", "admin"),
        ("José", "organiser"),
    ]
    assert "organiser" in arena("account", "list").out


def test_mistakes_are_named(arena):
    assert "no store here" in arena("account", "list").refusal()
    arena("account", "create", "Ana", "--role", "admin", stdin=TYPED)
    for arguments, stdin, cause in [
        (("create", "ANA"), TYPED, "an account has that name"),
        (("create", "a\udcff"), TYPED, "control characters"),
        (("create", "Eva"), b"", "expected the password"),
        (("create", "Eva"), b"contrase\xf1a", "not UTF-8"),
        (("create", "Eva"), b"short", "from 8 to 256"),
        (("set-role", "Ana", "player"), b"", "no admin"),
        (("set-role", "Eva\udcff", "admin"), b"", "no account named"),
    ]:
        assert cause in arena("account", *arguments, stdin=stdin).refusal()


def test_the_server_prints_a_link_that_makes_the_first_admin(launch, tmp_path):
    server = launch("serve", "--port", 0, "--data", tmp_path / "store")
    link = next(line for line in server.stdout if "no admin yet" in line).split()[-1]
    address, _, key = link.partition("?key=")
    form = {"key": key, "name": "Ana", "password": PASSWORD}
    with httpx.Client(timeout=60, trust_env=False, follow_redirects=True) as browser:
        assert browser.get(link).status_code == 200
        assert "Sign-up is open" in browser.post(address, data=form).text
        assert browser.get(link).status_code == 404
