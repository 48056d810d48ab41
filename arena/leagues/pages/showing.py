"""A league's ranking, cross-tables and draws, and its pairings and score slips for printing."""

import asyncio
from functools import partial
from typing import Literal

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from arena.competition.stages.lots import SEEDING, lot
from arena.leagues.showing.crossing import get_crossing
from arena.leagues.showing.overview import get_ranking, visit_league, visit_outline
from arena.leagues.showing.rounds import get_pairings
from arena.leagues.showing.viewing import Number, Sought, view_of
from arena.leagues.stages.browsing import StageTable
from arena.site import rendering
from arena.site.addresses import AnyRequest, site_url
from arena.site.handlers import TheArena, Viewer


@get("/leagues/{slug:str}/ranking")
async def ranking_page(
    arena: TheArena,
    viewer: Viewer,
    slug: FromPath[str],
    page: Number = None,
    find: Sought = "",
    entrant: FromQuery[str] = "",
) -> Response[str]:
    visit = await visit_outline(arena, slug, viewer)
    ranking = [StageTable(None, await get_ranking(arena, slug, viewer))]
    return rendering.page(
        "leagues/showing/ranking.html",
        league=visit.overview.league,
        overview=visit.overview,
        view=view_of(visit, ranking, page=page, typed=find, entrant=entrant),
        find=find,
    )


@get("/leagues/{slug:str}/cross-table")
async def cross_table_page(
    arena: TheArena, viewer: Viewer, slug: FromPath[str], stage: Number = None, page: Number = None
) -> Response[str]:
    visit = await visit_league(arena, slug, viewer, stage)
    overview, tables = visit.overview, visit.overview.tables.tables
    return rendering.page(
        "leagues/showing/cross_table.html",
        league=overview.league,
        overview=overview,
        view=view_of(visit, tables, page=page),
        crossing=await get_crossing(arena, slug, viewer, overview.stage.number, tables),
    )


@get("/leagues/{slug:str}/draw")
async def draw_page(
    arena: TheArena, viewer: Viewer, slug: FromPath[str], stage: Number = None
) -> Response[str]:
    overview = (await visit_league(arena, slug, viewer, stage)).overview
    league, tables = overview.league, overview.tables
    # The ranking has every entrant, but only a stage's own tables say who was drawn in it.
    rest = StageTable(None, tables.best_of_the_rest)
    drawn = [
        StageTable(table.group, rows)
        for table in (*tables.tables, rest)
        if (rows := [row for row in table.rows if row.tie_break in ("draw", "play-off")])
    ]
    return await asyncio.to_thread(
        rendering.page,
        "leagues/showing/draw.html",
        league=league,
        overview=overview,
        drawn=drawn,
        seeding=SEEDING,
        lot=partial(lot, league.draw_seed or ""),
    )


@get("/leagues/{slug:str}/print")
async def paper_page(
    request: AnyRequest,
    arena: TheArena,
    viewer: Viewer,
    slug: FromPath[str],
    sheet: FromQuery[Literal["tables", "names", "slips"]] = "tables",
    stage: Number = None,
    round: Number = None,
) -> Response[str]:
    pairings = await get_pairings(arena, slug, viewer, stage, round)
    # A thousand slips, each with its QR code, take seconds.
    return await asyncio.to_thread(
        rendering.page,
        "leagues/showing/paper.html",
        league=pairings.league,
        pairings=pairings,
        sheet=sheet,
        site_url=site_url(request),
    )
