"""What the API's routes have in common: paging, and the errors that they document."""

from typing import Annotated, Any

from litestar.openapi import ResponseSpec
from litestar.params import QueryParameter

from arena.core.paging import MAX_LIMIT
from arena.site.errors import ErrorBody

Cursor = Annotated[str | None, QueryParameter(description="The `next` of the page before.")]
Limit = Annotated[int, QueryParameter(ge=1, le=MAX_LIMIT, description="The most items to send.")]

NEEDS_TOKEN: list[dict[str, list[str]]] = [{"token": []}]

_MEANINGS = {
    400: "A parameter is wrong.",
    401: "The token is missing, wrong or revoked.",
    403: "Not the asker's to do.",
    404: "There is no such thing.",
    409: "Not possible as things stand.",
    429: "A rate limit was reached.",
}


def errors(*statuses: int) -> dict[int, ResponseSpec]:
    """For a route's `responses`. Any route can answer 400."""
    return {
        status: ResponseSpec(ErrorBody, description=_MEANINGS[status], generate_examples=False)
        for status in (400, *statuses)
    }


def with_token(*statuses: int) -> dict[str, Any]:
    """The `security` and `responses` of a route that answers only to somebody."""
    return {"security": NEEDS_TOKEN, "responses": errors(401, *statuses)}
