"""Signing up, in and out, and the pages that one-time links lead to."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromQuery
from msgspec import Struct

from arena.accounts import links, signing_in, signing_up
from arena.accounts.pages import identity
from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.ladders.search import cancel_search
from arena.site.addresses import AnyRequest, client_address
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import local_path, read_form, see_other
from arena.site.handlers import TheArena, Viewer
from arena.site.viewer import person_even_if_suspended, refuse_suspended


class Credentials(Struct):
    name: str = ""
    password: str = ""
    again: str | None = None
    next: str = ""
    key: str = ""

    @property
    def new_password(self) -> str:
        # With no e-mail to recover it by, a slip here would lock its owner out.
        if self.again is not None and self.again != self.password:
            raise Invalid("the two passwords differ")
        return self.password


@get("/sign-in")
async def sign_in_page(
    request: AnyRequest, arena: TheArena, viewer: Viewer, next: FromQuery[str] = ""
) -> Response[Any]:
    if viewer is not None and not viewer.is_guest:
        return see_other(local_path(next))
    if (held := person_even_if_suspended()) is not None and not held.is_guest:
        return see_other("/account")
    identity.give_mark(request)
    return await _door(arena, "sign_in", Credentials(next=next))


@post("/sign-in")
async def sign_in(request: AnyRequest, arena: TheArena) -> Response[Any]:
    form = await read_form(request, Credentials)
    address, marks = (
        client_address(request),
        (identity.read_mark(request), identity.give_mark(request)),
    )
    try:
        signed_in = await signing_in.sign_in(arena, form.name, form.password, address, *marks)
    except REFUSALS as error:
        return await _door(arena, "sign_in", form, error)
    await identity.enter_account(request, signed_in)
    return see_other(local_path(form.next))


@get("/sign-up")
async def sign_up_page(arena: TheArena, viewer: Viewer, next: FromQuery[str] = "") -> Response[Any]:
    refuse_suspended()
    if viewer is not None and not viewer.is_guest:
        return see_other(local_path(next, "/account"))
    return await _door(arena, "sign_up", Credentials(viewer.name if viewer else "", next=next))


@post("/sign-up")
async def sign_up(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    refuse_suspended()
    form, address = await read_form(request, Credentials), client_address(request)
    try:
        signed_in = await signing_up.sign_up(arena, viewer, form.name, form.new_password, address)
    except REFUSALS as error:
        return await _door(arena, "sign_up", form, error)
    await identity.enter_account(request, signed_in)
    return see_other(local_path(form.next, "/account?done=sign-up"))


@post("/sign-out")
async def sign_out(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    way_on = "" if viewer is None else (await read_form(request, Credentials)).next
    if viewer is not None and not viewer.is_guest:
        await cancel_search(arena, viewer)
    await identity.leave_account(request)
    return see_other(local_path(way_on))


@get("/first-admin")
async def first_admin_page(arena: TheArena, key: FromQuery[str] = "") -> Response[Any]:
    await links.check_first_admin_key(arena, key)
    return form_page("accounts/first_admin.html", form=Credentials(key=key))


@post("/first-admin")
async def first_admin(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    form = await read_form(request, Credentials)
    await links.check_first_admin_key(arena, form.key)
    if viewer is not None and not viewer.is_guest:
        await links.become_first_admin(arena, form.key, viewer)
        return see_other("/admin")
    try:
        signed_in = await links.sign_up_first_admin(
            arena, form.key, viewer, form.name, form.new_password
        )
    except REFUSALS as error:
        return form_page("accounts/first_admin.html", error, form=form)
    await identity.enter_account(request, signed_in)
    return see_other("/admin")


@get("/reset-password")
async def reset_page(arena: TheArena, key: FromQuery[str] = "") -> Response[Any]:
    holder = await links.password_key_holder(arena, key)
    return form_page("accounts/reset_password.html", holder=holder, key=key)


@post("/reset-password")
async def reset(request: AnyRequest, arena: TheArena) -> Response[Any]:
    form = await read_form(request, Credentials)
    holder = await links.password_key_holder(arena, form.key)
    try:
        signed_in = await links.choose_password(arena, form.key, form.new_password)
    except REFUSALS as error:
        return form_page("accounts/reset_password.html", error, holder=holder, key=form.key)
    await identity.enter_account(request, signed_in)
    return see_other("/account?done=password")


async def _door(
    arena: Arena, name: str, form: Credentials, error: Exception | None = None
) -> Response[Any]:
    is_open = await signing_up.is_sign_up_open(arena)
    return form_page(f"accounts/{name}.html", error, form=form, is_open=is_open)
