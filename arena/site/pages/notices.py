"""The viewer's notices by themselves, for a page that stays open."""

from litestar import Response, get
from litestar.params import FromQuery

from arena.site.addresses import AnyRequest
from arena.site.notices import notices_for
from arena.site.rendering import page


@get("/notices")
async def notices_fragment(request: AnyRequest, on: FromQuery[str] = "") -> Response[str]:
    return page("_notices.html", shown=await notices_for(request, on))
