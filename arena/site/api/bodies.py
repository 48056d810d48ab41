"""What every JSON body must be, whichever route takes it."""

import re
from typing import cast

from litestar.exceptions import SerializationException
from litestar.handlers import BaseRouteHandler

from arena.errors import Phrase
from arena.service.errors import Invalid
from arena.site.addresses import AnyRequest, Connection

# An even run of backslashes is so many backslashes, and escapes nothing after it.
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


async def require_readable_json(connection: Connection, handler: BaseRouteHandler) -> None:
    """A guard. Litestar keeps what is decoded here, and goes on to check its fields."""
    if (data := handler.parsed_fn_signature.parameters.get("data")) is None:
        return
    request = cast(AnyRequest, connection)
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
