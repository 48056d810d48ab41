"""The routes that answer with HTML, a module for each subject."""

from litestar import Router

from arena.site.pages import home, leagues, match, matches, settings

ROUTES = [
    Router("/", route_handlers=subject.ROUTES, include_in_schema=False)
    for subject in (home, leagues, matches, match, settings)
]
