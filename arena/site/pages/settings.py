"""The settings page, which also takes the choices made in the footer and at the table."""

from typing import Any

from litestar import MediaType, Response, get, post
from litestar.params import FromQuery
from litestar.response import Redirect
from msgspec.structs import replace

from arena.core.errors import Invalid
from arena.errors import Phrase
from arena.site.addresses import AnyRequest
from arena.site.forms import local_path, typed_in
from arena.site.preferences import CHOICES, as_cookie, preferences
from arena.site.rendering import page


@get("/settings")
async def settings_page(saved: FromQuery[bool] = False) -> Response[str]:
    return page("preferences/settings.html", saved=saved)


@post("/settings", status_code=303)
async def save_settings(request: AnyRequest) -> Response[Any]:
    """Settings that the form leaves out stay as they are."""
    form = await typed_in(request)
    changes = {name: form[name] for name in CHOICES if name in form}
    for name, choice in changes.items():
        if choice not in CHOICES[name]:
            choices = ", ".join(CHOICES[name])
            raise Invalid(Phrase("%(name)s must be one of %(choices)s", name=name, choices=choices))
    chosen = replace(preferences.get(), **changes)
    cookies = [as_cookie(chosen, secure=request.url.scheme == "https")]
    if request.headers.get("accept") == MediaType.JSON:
        return Response(chosen, status_code=200, cookies=cookies)
    back = local_path(form.get("back", "/settings?saved=true"))
    return Redirect(back, status_code=303, cookies=cookies)
