"""The routes that answer with HTML, a module for each subject."""

from litestar import Router

from arena.site.pages import (
    account,
    admin,
    home,
    leagues,
    match,
    matches,
    play,
    players,
    settings,
    signing_in,
    tables,
)

ROUTES = [
    Router("/", route_handlers=subject.ROUTES, include_in_schema=False)
    for subject in (
        home,
        play,
        tables,
        account,
        admin,
        signing_in,
        leagues,
        matches,
        match,
        settings,
        players,
    )
]
