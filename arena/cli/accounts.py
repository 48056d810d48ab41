"""`arena account`: the operator's way to accounts, with or without a server running."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

import click

from arena.accounts import signing_up
from arena.cli import options
from arena.cli.output import print_json, print_table
from arena.core.context import Arena
from arena.core.paging import MAX_LIMIT
from arena.core.person import ROLES, Role
from arena.errors import ArenaError
from arena.operations import administration
from arena.operations.administration import Member
from arena.server.opening import open_arena
from arena.settings import Store
from arena.store.database import require_store

T = TypeVar("T")

_ROLE = click.Choice(ROLES, case_sensitive=False)


@click.group()
def account() -> None:
    """Create and list accounts, and set roles and passwords.

    A password is asked for at a terminal, and otherwise read from standard input.
    """


@account.command()
@click.argument("name")
@click.option("--role", type=_ROLE, default="player", show_default=True)
@options.store
def create(name: str, role: Role, store: Store) -> None:
    """Create an account, even while sign-up is closed."""
    password = _read_password()
    person = _run(store, lambda arena: signing_up.create_account(arena, name, password, role))
    click.echo(f"Created {person.name}, with the role {role}, in {store}.")


@account.command("set-role")
@click.argument("name")
@click.argument("role", type=_ROLE)
@options.store
def set_role(name: str, role: Role, store: Store) -> None:
    """Make an account a player, an organiser or an admin."""

    async def change(arena: Arena) -> None:
        person = await administration.get_account(arena, name)
        await administration.set_role(arena, person.id, role)
        click.echo(f"{person.name} has the role {role}.")

    _run(require_store(store), change)


@account.command("reset-password")
@click.argument("name")
@options.store
def reset_password(name: str, store: Store) -> None:
    """Set an account's password, and end its sessions, API tokens and calendar link."""
    person = _run(require_store(store), lambda arena: administration.get_account(arena, name))
    password = _read_password()
    _run(store, lambda arena: administration.set_password(arena, person, password))
    click.echo(f"{person.name} has a new password, and is signed out everywhere.")
    click.echo("Its API tokens and calendar link no longer work. Its bots stay connected.")


@account.command("list")
@options.store
@options.as_json
def list_accounts(store: Store, as_json: bool) -> None:
    """List the accounts, the oldest first."""
    members = _run(require_store(store), _all_accounts)
    rows = [
        {
            "id": member.person.id,
            "name": member.person.name,
            "role": member.person.role,
            "joined_at": member.joined_at,
            "suspended_at": member.suspended_at,
        }
        for member in members
    ]
    if as_json:
        print_json(rows)
        return
    print_table(
        ["Name", "Role", "Joined", "State"],
        (
            [
                m.person.name,
                m.person.role,
                m.joined_at.date(),
                "suspended" if m.suspended_at else "",
            ]
            for m in members
        ),
    )


async def _all_accounts(arena: Arena) -> list[Member]:
    members, cursor = [], None
    while True:
        page = await administration.find_people(arena, "", "accounts", cursor, MAX_LIMIT)
        members += page.items
        if (cursor := page.next) is None:
            return members[::-1]


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        password = sys.stdin.buffer.readline(4096).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise ArenaError("standard input: the password is not UTF-8 text") from None
    if not password:
        raise ArenaError("standard input: expected the password on its first line")
    return password


def _run(store: Store, work: Callable[[Arena], Awaitable[T]]) -> T:
    async def run() -> T:
        async with open_arena(store) as arena:
            return await work(arena)

    return asyncio.run(run())
