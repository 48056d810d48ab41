"""A league's stages, with their tables, brackets and byes, and the ranking of all its entrants."""

from collections.abc import Callable
from typing import Any, TypeVar

from litestar import Response, get
from litestar.openapi import ResponseSpec
from litestar.params import FromPath
from msgspec import UNSET, UnsetType
from sqlmodel import Session

from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.leagues.access import league_row
from arena.leagues.api.setup import CHANGING
from arena.leagues.queries import terms_of
from arena.leagues.stages import browsing
from arena.leagues.stages.amending import Unconfirmed, WhatFollows
from arena.leagues.stages.browsing import (
    BracketSlot,
    Bye,
    LeagueStanding,
    StageSummary,
    StageTables,
)
from arena.site.addresses import AnyRequest
from arena.site.api_conventions import errors
from arena.site.errors import ErrorBody, Problem, message_of
from arena.site.handlers import TheArena
from arena.site.viewer import current_viewer
from arena.store.tables import LeagueRow

T = TypeVar("T")

_STAGE = "/leagues/{slug:str}/stages/{stage:int}"


class ToConfirm(ErrorBody):
    what_follows: WhatFollows | UnsetType = UNSET
    confirm: str | UnsetType = UNSET
    """Send the same request again with this as its `confirm`."""


def _ask_to_confirm(_request: AnyRequest, error: Unconfirmed) -> Response[ToConfirm]:
    body = ToConfirm(Problem("unconfirmed", message_of(error)), error.what_follows, error.token)
    return Response(body, status_code=409)


AMENDING: dict[str, Any] = {
    **CHANGING,
    "status_code": 200,
    "exception_handlers": {Unconfirmed: _ask_to_confirm},
    "responses": {
        **CHANGING["responses"],
        409: ResponseSpec(
            ToConfirm, False, "Not possible as things stand, or `unconfirmed`, with what follows."
        ),
    },
}
"""For a route that changes a fixture's results."""


@get("/leagues/{slug:str}/stages", responses=errors(404))
async def list_stages(arena: TheArena, slug: FromPath[str]) -> list[StageSummary]:
    """The league's stages, and how far each has gone."""
    return await _of_league(arena, slug, browsing.stages_of)


@get(f"{_STAGE}/tables", responses=errors(404))
async def get_stage_tables(
    arena: TheArena, slug: FromPath[str], stage: FromPath[int]
) -> StageTables:
    """A table for each group, or a Swiss stage's one, and who goes on."""
    return await _of_stage(arena, slug, stage, browsing.tables_of)


@get(f"{_STAGE}/bracket", responses=errors(404))
async def get_stage_bracket(
    arena: TheArena, slug: FromPath[str], stage: FromPath[int]
) -> list[BracketSlot]:
    """Every slot of a knock-out, drawn or not, in order of round."""
    return await _of_stage(arena, slug, stage, browsing.bracket_of)


@get(f"{_STAGE}/byes", responses=errors(404))
async def list_stage_byes(arena: TheArena, slug: FromPath[str], stage: FromPath[int]) -> list[Bye]:
    """Who has had a bye in a Swiss stage or a knock-out, and in which round."""
    return await _of_stage(arena, slug, stage, browsing.byes_of)


@get("/leagues/{slug:str}/ranking", responses=errors(404))
async def get_ranking(arena: TheArena, slug: FromPath[str]) -> list[LeagueStanding]:
    """All entrants, by the last stage reached and their place in it. Final once the league is."""
    return await _of_league(arena, slug, browsing.ranking_of)


async def _of_league(arena: Arena, slug: str, read: Callable[[Session, LeagueRow], T]) -> T:
    viewer = current_viewer()
    return await arena.database.read(lambda s: read(s, league_row(s, slug, viewer)))


async def _of_stage(
    arena: Arena, slug: str, stage: int, read: Callable[[Session, LeagueRow, int], T]
) -> T:
    def checked(session: Session, league: LeagueRow) -> T:
        if not 1 <= stage <= len(terms_of(league).all_stages):
            raise NotFound("this league has no such stage")
        return read(session, league, stage)

    return await _of_league(arena, slug, checked)
