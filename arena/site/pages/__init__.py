"""The routes that answer with HTML, a module for each subject."""

from litestar import Router

from arena.site import talk
from arena.site.pages import (
    account,
    admin,
    bot_requests,
    bots,
    bots_guide,
    bots_owning,
    coach,
    home,
    ladders,
    league_entering,
    league_fixtures,
    league_rulings,
    league_setup,
    leagues,
    match,
    matches,
    notices,
    play,
    players,
    ranked,
    rooms,
    rules,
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
        rooms,
        talk,
        account,
        admin,
        signing_in,
        leagues,
        league_setup,
        league_entering,
        bot_requests,
        league_fixtures,
        league_rulings,
        matches,
        match,
        coach,
        settings,
        rules,
        players,
        ladders,
        ranked,
        bots,
        bots_owning,
        bots_guide,
        notices,
    )
]
