"""Guests and account holders for tests of the site, and their cookies.

    ana = await new_guest(arena, "Ana")            # or new_account(arena, "Olga", "organiser")
    await client.get("/account", headers=ana.headers)
    await websockets.connect(url, additional_headers=ana.headers)
    await visit(url, storage_state=ana.storage_state(url))     # or `await ana.enter(context, url)`

Importing this module makes Argon2 cheap for the rest of the process.
"""

from itertools import count
from typing import NamedTuple
from urllib.parse import urlsplit

from argon2 import PasswordHasher, profiles

from arena.accounts import passwords, signing_up
from arena.accounts.pages.identity import ACCOUNT_COOKIE, GUEST_COOKIE
from arena.accounts.queries import find_person
from arena.accounts.sessions import open_session
from arena.core.person import Person

PASSWORD = "siete de espadas"

REAL_HASHER = passwords.HASHER
passwords.HASHER = PasswordHasher.from_parameters(profiles.CHEAPEST)
_addresses = count()


class Visitor(NamedTuple):
    person: Person
    secret: str

    @property
    def cookies(self):
        return {GUEST_COOKIE if self.person.is_guest else ACCOUNT_COOKIE: self.secret}

    @property
    def headers(self):
        return {"cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}

    def storage_state(self, url):
        """For a new Playwright context."""
        where = {"domain": urlsplit(url).hostname, "path": "/", "httpOnly": True, "sameSite": "Lax"}
        cookies = [{"name": name, "value": value, **where} for name, value in self.cookies.items()]
        return {"cookies": cookies, "origins": []}

    async def enter(self, context, url):
        """Sign in a Playwright context that is already open."""
        await context.add_cookies(self.storage_state(url)["cookies"])


async def new_guest(arena, name=None):
    guest = await signing_up.new_guest(arena, f"address {next(_addresses)}", name)
    return Visitor(guest.person, guest.secret)


async def new_account(arena, name, role="player", password=PASSWORD):
    person = await signing_up.create_account(arena, name, password, role)
    now = arena.clock.now_ms()
    signed_in = await arena.database.write(
        lambda session: open_session(session, *find_person(session, person.key), now)
    )
    return Visitor(person, signed_in.secret)
