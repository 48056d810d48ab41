"""The routes that answer with HTML, a module for each subject."""

from litestar import Router

from arena.accounts.pages import account, signing_in
from arena.authors.pages import bots, guide, owning
from arena.ladders.pages import ladders, ranked
from arena.leagues.pages import bot_requests, entering, fixtures, leagues, rulings, setup
from arena.matches.pages import coach, listing, match
from arena.operations.pages import admin
from arena.profiles import pages
from arena.server import home
from arena.site import talk
from arena.site.pages import notices, rules, settings
from arena.tables.pages import play, rooms, tables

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
        setup,
        entering,
        bot_requests,
        fixtures,
        rulings,
        listing,
        match,
        coach,
        settings,
        rules,
        pages,
        ladders,
        ranked,
        bots,
        owning,
        guide,
        notices,
    )
]
