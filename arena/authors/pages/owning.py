"""The forms of a bot's owner."""

from typing import Any, Literal

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.authors import submission
from arena.authors.pages.bots import show_bot
from arena.authors.practice import start_practice
from arena.authors.submission import BotChanges, IssuedBot
from arena.authors.views import OwnBot, get_bot
from arena.core.errors import Forbidden, Invalid, Refused
from arena.core.person import Person, require_account
from arena.site.addresses import AnyRequest, arena_of
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other
from arena.site.viewer import current_viewer

_TLS = "tls://"
_CAPS = {"at_once": submission.MAX_AT_ONCE, "per_day": submission.MAX_PER_DAY}


class _Submission(Struct, kw_only=True):
    name: str = ""
    way: Literal["dial", "address"] | None = None
    address: str = ""
    tls: bool = False

    def full_address(self) -> str | None:
        """None to dial in. A form without scripts also sends the address that it has hidden."""
        address = self.address.strip()
        if self.way == "address" and not address:
            raise Invalid("give the bot's address, as host:port")
        if self.way == "dial" or not address:
            return None
        return _TLS + address if self.tls and "://" not in address else address


class _Settings(_Submission, kw_only=True):
    max_at_once: int
    max_per_day: int


class _Switch(Struct):
    switch: Literal["pause", "resume", "open", "close"]


class _Practice(Struct):
    variant: str
    opponent: str
    matches: int = 1


@get("/bots/new")
async def new_page(request: AnyRequest, way: FromQuery[str] = "") -> Response[Any]:
    _owner()
    return _form(request, "new", _Submission(way="address" if way == "address" else None))


@post("/bots/new", status_code=200)
async def submit(request: AnyRequest) -> Response[Any]:
    owner, form = _owner(), await read_form(request, _Submission)
    try:
        address = form.full_address()
        issued = await submission.submit_bot(arena_of(request), owner, form.name, address)
    except REFUSALS as error:
        return _form(request, "new", form, error)
    return await _after(request, issued)


@get("/bots/{name:str}/settings")
async def settings_page(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    bot = await _own_bot(request, name)
    form = _Settings(
        name=bot.name,
        way="dial" if bot.address is None else "address",
        address=(bot.address or "").removeprefix(_TLS),
        tls=(bot.address or "").startswith(_TLS),
        max_at_once=bot.max_at_once,
        max_per_day=bot.max_per_day,
    )
    return _form(request, "settings", form, bot=bot)


@post("/bots/{name:str}/settings", status_code=200)
async def change_settings(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    bot, form = await _own_bot(request, name), await read_form(request, _Settings)
    try:
        changes = BotChanges(
            name=form.name,
            address=form.full_address(),
            max_at_once=form.max_at_once,
            max_per_day=form.max_per_day,
        )
        issued = await submission.change_bot(arena_of(request), _owner(), name, changes)
    except REFUSALS as error:
        return _form(request, "settings", form, error, bot)
    return await _after(request, issued)


@post("/bots/{name:str}/switch")
async def switch(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    owner, form = _owner(), await read_form(request, _Switch)
    changes = {
        "pause": BotChanges(paused=True),
        "resume": BotChanges(paused=False),
        "open": BotChanges(open_to_challenges=True),
        "close": BotChanges(open_to_challenges=False),
    }[form.switch]
    issued = await submission.change_bot(arena_of(request), owner, name, changes)
    return await _after(request, issued)


@post("/bots/{name:str}/rotate", status_code=200)
async def rotate(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    issued = await submission.rotate_credential(arena_of(request), _owner(), name)
    return await _after(request, issued)


@post("/bots/{name:str}/check")
async def check(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    bot = await _own_bot(request, name)
    try:
        await submission.ask_for_check(arena_of(request), _owner(), name)
    except REFUSALS as error:
        return await show_bot(request, name, error)
    return see_other(f"/bots/{bot.name}")


@post("/bots/{name:str}/practice")
async def practice(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    bot, form = await _own_bot(request, name), await read_form(request, _Practice)
    try:
        terms = form.variant, form.opponent, form.matches
        await start_practice(arena_of(request), _owner(), name, *terms)
    except REFUSALS as error:
        return await show_bot(request, name, error)
    return see_other(f"/bots/{bot.name}#matches")


@get("/bots/{name:str}/retire")
async def retirement_page(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    return form_page("authors/retire.html", bot=await _own_bot(request, name))


@post("/bots/{name:str}/retire")
async def retire(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    bot = await submission.retire_bot(arena_of(request), _owner(), name)
    return see_other(f"/bots/{bot.name}")


@get([f"/bots/{{name:str}}/{form}" for form in ("check", "practice", "rotate")])
async def back_to_bot(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    """A form's answer leaves one of these in the address bar."""
    return see_other(f"/bots/{(await get_bot(arena_of(request), None, name)).name}")


def _owner() -> Person:
    return require_account(current_viewer())


async def _own_bot(request: AnyRequest, name: str) -> OwnBot:
    bot = await get_bot(arena_of(request), _owner(), name)
    if not isinstance(bot, OwnBot):
        raise Forbidden("only the bot's owner can do that")
    if bot.status == "retired":
        raise Refused("this bot has been retired")
    return bot


def _form(
    request: AnyRequest,
    template: str,
    form: _Submission,
    error: Exception | None = None,
    bot: OwnBot | None = None,
) -> Response[Any]:
    can_dial = arena_of(request).settings.bot_port is not None
    return form_page(
        f"authors/{template}.html", error, form=form, bot=bot, can_dial=can_dial, caps=_CAPS
    )


async def _after(request: AnyRequest, issued: IssuedBot) -> Response[Any]:
    """A credential is in the form's own answer: a redirect would have to keep it somewhere."""
    if credential := issued.token or issued.secret:
        return await show_bot(request, issued.bot.name, credential=credential)
    return see_other(f"/bots/{issued.bot.name}")
