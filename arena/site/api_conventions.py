"""What the API's routes have in common: paging, documented errors, and readable bodies."""

import re
from typing import Annotated, Any

from litestar.exceptions import SerializationException
from litestar.openapi import ResponseSpec
from litestar.params import QueryParameter

from arena.core.errors import Invalid
from arena.core.paging import MAX_LIMIT
from arena.errors import Phrase
from arena.site.access import token_holder
from arena.site.addresses import AnyRequest
from arena.site.errors import ErrorBody

Cursor = Annotated[str | None, QueryParameter(description="The `next` of the page before.")]
Limit = Annotated[int, QueryParameter(ge=1, le=MAX_LIMIT, description="The most items to send.")]

NEEDS_TOKEN: list[dict[str, list[str]]] = [{"token": []}]

# An even run of backslashes is so many backslashes, and escapes nothing after it.
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_MEANINGS = {
    400: "A parameter is wrong.",
    401: "The token is missing, wrong or revoked.",
    403: "Not the asker's to do.",
    404: "There is no such thing.",
    409: "Not possible as things stand.",
    413: "The body is too large.",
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


async def require_readable_json(request: AnyRequest) -> None:
    """Runs after a route's guards. Litestar keeps what is decoded here, and checks its fields."""
    if (data := request.route_handler.parsed_fn_signature.parameters.get("data")) is None:
        return
    token_holder()
    if not (body := await request.body()):
        if data.has_default:
            return
        raise Invalid("send a JSON object as the request's body")
    try:
        await request.json()
    except (SerializationException, RecursionError) as error:
        raise Invalid(Phrase("the body is not JSON: %(cause)s", cause=str(error))) from None
    # No name or id holds one, and not every database can be asked for it.
    if _ESCAPED_NUL.search(body):
        raise Invalid("the body holds a NUL character")
