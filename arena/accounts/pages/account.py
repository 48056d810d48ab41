"""A person's own page: name, password, API tokens, export and deletion."""

from typing import Any

from litestar import MediaType, Response, get, post
from litestar.params import FromPath, FromQuery
from litestar.response import Stream
from msgspec import Struct

from arena.accounts import api_tokens, signing_in, signing_up
from arena.accounts.names import DELETED_NAME
from arena.accounts.pages import identity
from arena.accounts.pages.signing_in import Credentials
from arena.core.context import Arena
from arena.core.errors import Refused, Unauthorized
from arena.core.person import Person, require_account
from arena.operations import account_deletion
from arena.operations.account_export import export_person
from arena.site.addresses import AnyRequest, site_url
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import local_path, read_form, see_other
from arena.site.handlers import TheArena, Viewer
from arena.site.viewer import is_suspended, person_even_if_suspended


class PasswordChange(Credentials):
    present: str = ""


class NewToken(Struct):
    label: str = ""


class Deletion(Struct):
    person: str
    password: str = ""


@get("/account")
async def account_page(
    arena: TheArena, done: FromQuery[str] = "", next: FromQuery[str] = ""
) -> Response[Any]:
    return await _account_page(arena, done=done, next=next)


@get(["/account/name", "/account/password", "/account/tokens"])
async def back_to_account() -> Response[Any]:
    """A refused form leaves one of these in the address bar."""
    return see_other("/account")


@post("/account/name")
async def choose_name(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    form = await read_form(request, Credentials)
    try:
        if viewer is None:
            await identity.person_or_new_guest(request, form.name)
        else:
            await signing_up.rename_guest(arena, viewer, form.name)
    except REFUSALS as error:
        return await _account_page(arena, error, failed="name", typed=form.name, next=form.next)
    return see_other(local_path(form.next, "/account?done=name"))


@post("/account/password")
async def change_password(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    person, form = require_account(viewer), await read_form(request, PasswordChange)
    try:
        signed_in = await signing_in.change_password(arena, person, form.present, form.new_password)
    except REFUSALS as error:
        return await _account_page(arena, error, failed="password")
    await identity.enter_account(request, signed_in)
    return see_other("/account?done=password")


@post("/account/tokens", status_code=200)
async def create_token(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    person, form = require_account(viewer), await read_form(request, NewToken)
    try:
        token = await api_tokens.create_token(arena, person, form.label)
    except REFUSALS as error:
        return await _account_page(arena, error, failed="token", typed=form.label)
    return await _account_page(arena, new_token=token, site=site_url(request))


@post("/account/tokens/{token_id:str}/revoke")
async def revoke_token(arena: TheArena, viewer: Viewer, token_id: FromPath[str]) -> Response[Any]:
    await api_tokens.revoke_token(arena, require_account(viewer), token_id)
    return see_other("/account?done=revoke")


@get("/account/export")
async def export(arena: TheArena) -> Stream:
    headers = {
        "content-disposition": 'attachment; filename="naipes-arena.json"',
        "cache-control": "no-store",
    }
    pieces = await export_person(arena, _owner())
    return Stream(pieces, media_type=MediaType.JSON, headers=headers)


@get("/account/delete")
async def deletion_page(arena: TheArena) -> Response[Any]:
    await account_deletion.check_deletable(arena, _owner())
    return _deletion_page()


@post("/account/delete")
async def delete(request: AnyRequest, arena: TheArena) -> Response[Any]:
    person, form = _owner(), await read_form(request, Deletion)
    # Sent twice, the form would otherwise go on to delete the guest who waits behind an account.
    if form.person != person.id:
        raise Refused("that form was for somebody else, so nothing was deleted")
    try:
        await account_deletion.delete_person(arena, person, form.password)
    except REFUSALS as error:
        return _deletion_page(error)
    await identity.forget(request)
    return see_other("/account?done=delete")


def _owner() -> Person:
    """Somebody who is suspended may still take their data, or delete it."""
    if (person := person_even_if_suspended()) is None:
        raise Unauthorized("you are not signed in")
    return person


def _deletion_page(error: Exception | None = None) -> Response[Any]:
    return form_page("accounts/delete.html", error, person=_owner(), deleted_name=DELETED_NAME)


async def _account_page(arena: Arena, error: Exception | None = None, **more: str) -> Response[Any]:
    person = person_even_if_suspended()
    return form_page(
        "accounts/account.html",
        error,
        person=person,
        is_suspended=is_suspended(),
        is_open=await signing_up.is_sign_up_open(arena),
        tokens=await api_tokens.list_tokens(arena, person) if person else [],
        most_label=api_tokens.MAX_LABEL_LENGTH,
        **dict.fromkeys(("done", "next", "failed", "typed", "new_token"), "") | more,
    )
