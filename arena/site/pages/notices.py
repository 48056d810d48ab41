"""The viewer's notices by themselves, for a page that stays open."""

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromQuery

from arena.core.context import Arena
from arena.core.person import Person
from arena.site.notices import notices_for
from arena.site.rendering import page


@get("/notices")
async def notices_fragment(
    arena: NamedDependency[Arena], viewer: NamedDependency[Person | None], on: FromQuery[str] = ""
) -> Response[str]:
    return page("_notices.html", shown=await notices_for(arena, viewer, on))


ROUTES = [notices_fragment]
