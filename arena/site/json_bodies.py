"""What every JSON body must be, whichever route takes it."""

import re

from litestar.exceptions import SerializationException

from arena.core.errors import Invalid
from arena.errors import Phrase
from arena.site.access import token_holder
from arena.site.addresses import AnyRequest

# An even run of backslashes is so many backslashes, and escapes nothing after it.
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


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
