"""The admin's pages: finding people, changing their accounts, closing sign-up, and operations."""

from typing import Any, Literal, get_args

from litestar import Response, Router, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.accounts import links, signing_up
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.core.person import Role, require_account
from arena.operations import administration, overview
from arena.operations.administration import Group
from arena.site.access import admins_only
from arena.site.addresses import AnyRequest, site_url
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other
from arena.site.handlers import TheArena, Viewer, handlers_in
from arena.site.rendering import link, page


class SignUpSwitch(Struct):
    sign_up: Literal["open", "closed"]


class Change(Struct):
    change: Literal["role", "name", "password", "suspend", "restore"]
    role: Role | None = None
    name: str = ""


@get("/")
async def people_page(
    arena: TheArena,
    q: FromQuery[str] = "",
    group: FromQuery[str] = "",
    cursor: FromQuery[str | None] = None,
) -> Response[Any]:
    chosen = next((known for known in get_args(Group) if known == group), None)
    return form_page(
        "operations/people.html",
        members=await administration.find_people(arena, q, chosen, cursor),
        filters={"q": q, "group": chosen},
        cursor=cursor,
        is_open=await signing_up.is_sign_up_open(arena),
    )


@post("/")
async def switch_sign_up(request: AnyRequest, arena: TheArena) -> Response[Any]:
    form = await read_form(request, SignUpSwitch)
    await administration.set_sign_up_open(arena, form.sign_up == "open")
    return see_other("/admin")


@get("/people/{person_id:str}")
async def person_page(
    arena: TheArena, person_id: FromPath[str], done: FromQuery[bool] = False
) -> Response[Any]:
    return await _person_page(arena, person_id, done=done)


@post("/people/{person_id:str}", status_code=200)
async def change_person(
    request: AnyRequest, arena: TheArena, viewer: Viewer, person_id: FromPath[str]
) -> Response[Any]:
    form = await read_form(request, Change)
    is_self = require_account(viewer).id == person_id
    try:
        if form.change == "password":
            key = await links.password_key(arena, person_id)
            url = site_url(request) + link("/reset-password", key=key)
            return await _person_page(arena, person_id, reset_url=url)
        await _apply(arena, person_id, form, is_self)
    except REFUSALS as error:
        return await _person_page(arena, person_id, error, typed=form.name)
    if is_self and form.change == "role" and form.role != "admin":
        return see_other("/account")
    return see_other(f"/admin/people/{person_id}?done=true")


@get("/operations")
async def operations_page(arena: TheArena) -> Response[str]:
    return page("operations/operations.html", operations=await overview.get_operations(arena))


@get("/operations/activity")
async def operations_fragment(arena: TheArena) -> Response[str]:
    return page("operations/_operations.html", operations=await overview.get_operations(arena))


async def _apply(arena: Arena, person_id: str, form: Change, is_self: bool) -> None:
    if form.change == "name":
        await administration.rename(arena, person_id, form.name)
    elif form.change == "restore":
        await administration.restore(arena, person_id)
    elif form.change == "suspend":
        if is_self:
            raise Refused("you cannot suspend yourself")
        await administration.suspend(arena, person_id)
    elif form.role is None:
        raise Invalid("choose a role")
    else:
        await administration.set_role(arena, person_id, form.role)


async def _person_page(
    arena: Arena, person_id: str, error: Exception | None = None, **more: object
) -> Response[Any]:
    member = await administration.get_member(arena, person_id)
    context = dict.fromkeys(("done", "typed", "reset_url")) | more
    return form_page("operations/person.html", error, member=member, **context)


ROUTER = Router(
    "/admin", route_handlers=handlers_in(globals()), guards=[admins_only], include_in_schema=False
)
