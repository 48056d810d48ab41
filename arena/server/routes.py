"""The features' pages, and what their templates need."""

from litestar import Router

from arena.accounts.names import MAX_NAME_LENGTH
from arena.accounts.pages import account, signing_in
from arena.accounts.passwords import MIN_PASSWORD_LENGTH
from arena.authors.pages import bots, guide, owning
from arena.authors.pages.causes import cause_text
from arena.ladders.pages import ladders, managing, ranked
from arena.leagues.evening.pages import desk, place
from arena.leagues.hand_ins import pages as hand_ins
from arena.leagues.pages import (
    bot_requests,
    entering,
    fixtures,
    leagues,
    projector,
    roster,
    rulings,
    setup,
    showing,
)
from arena.leagues.pages.filters import FILTERS
from arena.leagues.room.pages import codes, scores
from arena.matches.pages import coach, listing, match
from arena.matches.pages.seating import computer_level, names_in_list
from arena.profiles import pages as profiles
from arena.series.pages import members, series
from arena.server import home
from arena.site.handlers import handlers_in
from arena.site.pages import notices, rules, settings
from arena.site.rendering import offer
from arena.tables.pages import play, rooms, table_socket, tables

ROUTES = [
    Router("/", route_handlers=handlers_in(vars(subject)), include_in_schema=False)
    for subject in (
        home,
        play,
        tables,
        rooms,
        table_socket,
        account,
        signing_in,
        leagues,
        showing,
        projector,
        setup,
        roster,
        hand_ins,
        entering,
        bot_requests,
        fixtures,
        rulings,
        codes,
        scores,
        place,
        desk,
        listing,
        match,
        coach,
        settings,
        rules,
        profiles,
        ladders,
        managing,
        ranked,
        series,
        members,
        bots,
        owning,
        guide,
        notices,
    )
]


offer(
    {**FILTERS, "cause_text": cause_text},
    computer_level=computer_level,
    names_in_list=names_in_list,
    lengths={"name": MAX_NAME_LENGTH, "least_password": MIN_PASSWORD_LENGTH},
)
