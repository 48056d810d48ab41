"""A league's fixtures and cross-tables, as files."""

from typing import Annotated, Any

from limits import parse
from litestar import Response, get
from litestar.params import FromPath, QueryParameter

from arena.core.context import Arena
from arena.leagues.showing.sheets import cross_table_sheet, fixtures_sheet
from arena.site.addresses import AnyRequest, client_address
from arena.site.api_conventions import errors
from arena.site.downloads import XLSX, file_spec, sheet_download
from arena.site.handlers import TheArena
from arena.site.viewer import current_viewer

Stage = Annotated[
    int | None, QueryParameter(ge=1, le=1000, description="By default the latest with tables.")
]

_FIXTURE_EXPORTS_PER_ADDRESS = parse("30/minute")


@get(
    "/leagues/{slug:str}/fixtures.csv",
    responses={**file_spec("text/csv", "A row for each fixture and bye."), **errors(404, 429)},
)
async def export_fixtures_csv(
    request: AnyRequest, arena: TheArena, slug: FromPath[str]
) -> Response[bytes]:
    """Every fixture and its result, for a spreadsheet."""
    return await _fixtures(request, arena, slug, "csv")


@get(
    "/leagues/{slug:str}/fixtures.xlsx",
    responses={**file_spec(XLSX, "A row for each fixture and bye."), **errors(404, 429)},
)
async def export_fixtures_xlsx(
    request: AnyRequest, arena: TheArena, slug: FromPath[str]
) -> Response[bytes]:
    """The rows of the CSV file, as a workbook."""
    return await _fixtures(request, arena, slug, "xlsx")


@get("/leagues/{slug:str}/fixtures.json", responses=errors(404, 429))
async def export_fixtures_json(
    request: AnyRequest, arena: TheArena, slug: FromPath[str]
) -> Response[list[dict[str, Any]]]:
    """The rows of the CSV file, as objects."""
    return await _fixtures(request, arena, slug, "json")


@get(
    "/leagues/{slug:str}/cross-table.csv",
    responses={**file_spec("text/csv", "A row for each entrant."), **errors(404)},
)
async def export_cross_table_csv(
    arena: TheArena, slug: FromPath[str], stage: Stage = None
) -> Response[bytes]:
    """A stage's cross-tables, for a spreadsheet."""
    return await _cross_table(arena, slug, stage, "csv")


@get(
    "/leagues/{slug:str}/cross-table.xlsx",
    responses={**file_spec(XLSX, "A row for each entrant."), **errors(404)},
)
async def export_cross_table_xlsx(
    arena: TheArena, slug: FromPath[str], stage: Stage = None
) -> Response[bytes]:
    """The rows of the CSV file, as a workbook."""
    return await _cross_table(arena, slug, stage, "xlsx")


@get("/leagues/{slug:str}/cross-table.json", responses=errors(404))
async def export_cross_table_json(
    arena: TheArena, slug: FromPath[str], stage: Stage = None
) -> Response[list[dict[str, Any]]]:
    """The rows of the CSV file, as objects."""
    return await _cross_table(arena, slug, stage, "json")


async def _fixtures(request: AnyRequest, arena: Arena, slug: str, ending: str) -> Response[Any]:
    arena.rates.spend(_FIXTURE_EXPORTS_PER_ADDRESS, "league fixtures", client_address(request))
    sheet = await fixtures_sheet(arena, slug, current_viewer())
    return await sheet_download(sheet, f"{slug}-fixtures.{ending}")


async def _cross_table(arena: Arena, slug: str, stage: int | None, ending: str) -> Response[Any]:
    sheet = await cross_table_sheet(arena, slug, current_viewer(), stage)
    return await sheet_download(sheet, f"{slug}-cross-table.{ending}")
