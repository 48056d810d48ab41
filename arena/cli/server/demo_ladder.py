"""The example bots on the ladders. They dial in from this process, as anybody's would."""

import asyncio
import logging
import secrets
from pathlib import Path

from arena import shipped
from arena.accounts.signing_up import create_account
from arena.authors import submission, views
from arena.authors.gateway.server_key import server_key
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.person import Person
from arena.errors import ArenaError
from arena.ladders.entry import FIRST_LADDERS, bot_owner, set_enrolled
from arena.protocol.transport import is_loopback
from arena.sdk.channels import Tls
from arena.sdk.dialling import stay_connected
from arena.sdk.loading import load_file
from arena.seats.addresses import Address
from arena.workshop.lineup import all_or_first_error

LADDER_PACE = 20
"""Matches a minute on each ladder, so that the standings change while you watch."""

_LOOK_SECONDS = 0.5
_CHECK_AGAIN_SECONDS = 10
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}

_log = logging.getLogger(__name__)


async def play_on_ladders(arena: Arena, host: str) -> None:
    """Until it is cancelled. `host` is where the bot port listens."""
    assert arena.settings.bot_port is not None
    uses_tls = arena.bot_lines.pin is not None
    await play_examples(
        arena, Address(_LOOPBACK.get(host, host), arena.settings.bot_port, uses_tls)
    )


async def play_examples(arena: Arena, address: Address) -> None:
    """Until it is cancelled, or every one of them has been turned away."""
    files = sorted((shipped.STARTERS / "demo").glob("*.py"))
    uses_tls = address.tls or not is_loopback(address.host)
    tls = Tls((await server_key(arena.database)).pin) if uses_tls else None
    await all_or_first_error(_play(arena, file, address, tls) for file in files)


async def _play(arena: Arena, file: Path, address: Address, tls: Tls | None) -> None:
    name, bot = f"demo-{file.stem}", load_file(file)

    def say(news: str) -> None:
        _log.info("%s", news, extra={"bot": name})

    async def enrol(owner: Person) -> None:
        while (seen := await views.get_bot(arena, owner, name)).status != "ready":
            if seen.status == "failed":
                # On a busy machine, a demo that is still starting can make its own bots late.
                await asyncio.sleep(_CHECK_AGAIN_SECONDS)
                await submission.ask_for_check(arena, owner, name)
            await asyncio.sleep(_LOOK_SECONDS)
        for variant in set(FIRST_LADDERS) & set(seen.variants):
            await set_enrolled(arena, owner, variant, seen.id, True)

    try:
        owner, token = await _owner_and_token(arena, name)
        dialling = stay_connected(bot, address.authority, token, tls, say)
        await all_or_first_error([dialling, enrol(owner)])
    except ArenaError as error:
        # The others carry on without a bot whose account an admin has suspended.
        _log.warning("an example bot has stopped", extra={"bot": name, "cause": str(error)})


async def _owner_and_token(arena: Arena, name: str) -> tuple[Person, str]:
    """Each bot has an account of its own, since one owner's bots never meet."""
    try:
        owner = await bot_owner(arena, name)
        if owner.name != f"{name}-author":
            raise ArenaError("somebody else has a bot of this name")
        issued = await submission.rotate_credential(arena, owner, name)
    except NotFound:
        owner = await create_account(arena, f"{name}-author", secrets.token_hex(), "player")
        issued = await submission.submit_bot(arena, owner, name, None)
    assert issued.token is not None
    return owner, issued.token
