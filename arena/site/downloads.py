"""Answers that a browser saves as a file."""

import asyncio
from typing import Any

from litestar import Response
from litestar.openapi import ResponseSpec

from arena.core.sheets import Sheet

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def file_spec(media_type: str, description: str) -> dict[int, ResponseSpec]:
    """For a route's `responses`."""
    return {200: ResponseSpec(str, False, description, media_type)}


def saved_as(name: str) -> dict[str, str]:
    """The headers. The name is made of slugs that were found, and never of what was typed."""
    return {"content-disposition": f'attachment; filename="{name}"', "cache-control": "no-store"}


async def sheet_download(sheet: Sheet, name: str) -> Response[Any]:
    """The name ends in `.csv`, `.xlsx` or `.json`."""
    if name.endswith(".json"):
        return Response(sheet.rows, headers=saved_as(name))
    is_csv = name.endswith(".csv")
    content = await asyncio.to_thread(sheet.as_csv if is_csv else sheet.as_xlsx)
    return Response(content, media_type="text/csv" if is_csv else XLSX, headers=saved_as(name))
