"""The routes that answer with HTML, a module for each subject."""

from litestar import Router

from arena.site.pages import (
    account,
    admin,
    home,
    leagues,
    match,
    matches,
    players,
    settings,
    signing_in,
)

ROUTES = [
    Router("/", route_handlers=subject.ROUTES, include_in_schema=False)
    for subject in (home, account, admin, signing_in, leagues, matches, match, settings, players)
]
