"""Every error's answer: one JSON shape under /api, and a page anywhere else."""

import logging
from http import HTTPStatus
from typing import Any

from litestar import Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.types import Scope
from msgspec import Struct

from arena.core.errors import Forbidden, Invalid, NotFound, Refused, TooLarge, TooMany, Unauthorized
from arena.errors import StorageError
from arena.games import UnknownVariant
from arena.site.addresses import AnyRequest, is_for_api
from arena.site.forms import see_other
from arena.site.i18n import _
from arena.site.middleware.measuring import route_of
from arena.site.preferences import way_back
from arena.site.rendering import link, page
from arena.site.viewer import is_suspended
from arena.site.wording import error_text

_log = logging.getLogger(__name__)

# Spelled out, since Python renames its statuses now and then and these must never change.
_CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    429: "too_many_requests",
    503: "unavailable",
}
_OUTAGE_RETRY_SECONDS = 5

# Not any ArenaError: the text of the others is for the operator.
_STATUSES: dict[type[Exception], int] = {
    TooLarge: 413,
    Invalid: 400,
    UnknownVariant: 400,
    Unauthorized: 401,
    Forbidden: 403,
    NotFound: 404,
    Refused: 409,
    TooMany: 429,
}
REFUSALS = tuple(_STATUSES)
"""The errors whose text is meant for whoever asked."""


class Problem(Struct):
    code: str
    message: str


class ErrorBody(Struct):
    error: Problem


def message_of(error: Exception) -> str:
    """What to tell whoever asked, in their language. Of our own failures it tells nothing."""
    return _diagnose(error)[1]


def sentence_of(error: Exception) -> str:
    """`message_of`, to stand alone on a page."""
    message = message_of(error)
    return message[:1].upper() + message[1:].removesuffix(".") + "."


def move_not_taken() -> str:
    return _(
        "Your move was not taken: the server cannot use its database just now. "
        "Play it again in a moment."
    )


def as_refusal(response: Response[Any], error: Exception) -> Response[Any]:
    """Give a response, such as a form shown again, the status and headers of its error."""
    response.status_code = _diagnose(error)[0]
    if isinstance(error, TooMany):
        response.headers["retry-after"] = str(error.retry_after_seconds)
    if isinstance(error, StorageError):
        response.headers["retry-after"] = str(_OUTAGE_RETRY_SECONDS)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def log_failure(scope: Scope, error: Exception) -> None:
    where = {"method": scope.get("method", "WebSocket"), "route": route_of(scope)}
    if isinstance(error, StorageError):
        # An outage fails every request, and their tracebacks would add nothing.
        _log.error("a request found no database", extra={**where, "cause": str(error)})
    else:
        _log.error("a request failed", extra=where, exc_info=error)


def answer_error(request: AnyRequest, error: Exception) -> Response[Any]:
    status, message = _diagnose(error)
    if status >= 500:
        log_failure(request.scope, error)
    response: Response[Any]
    if is_for_api(request):
        code = _CODES.get(status, "server_error" if status >= 500 else "bad_request")
        response = Response(ErrorBody(Problem(code, message)))
        if status == HTTPStatus.UNAUTHORIZED:
            response.headers["www-authenticate"] = "Bearer"
    elif isinstance(error, Unauthorized):
        # Signing in again would get somebody who is suspended nowhere.
        return see_other("/account" if is_suspended() else link("/sign-in", next=way_back.get()))
    else:
        heading, sentence = _heading(status), sentence_of(error)
        if isinstance(error, StorageError) and route_of(request.scope).endswith("/move"):
            sentence = move_not_taken()
        response = page("error.html", status, status=status, heading=heading, message=sentence)
    return as_refusal(response, error)


def _diagnose(error: Exception) -> tuple[int, str]:
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return status, error_text(error)
    if isinstance(error, StorageError):
        return 503, _("the server cannot use its database just now; please try again in a moment")
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        return 400, "; ".join(f"{part.get('key')}: {part['message']}" for part in error.extra)
    if isinstance(error, HTTPException) and error.status_code == HTTPStatus.NOT_FOUND:
        return 404, _("there is nothing at this address")
    if isinstance(error, HTTPException) and error.status_code == 413:
        return 413, _("that is more than can be sent at once")
    if isinstance(error, HTTPException) and error.status_code < 500:
        return error.status_code, error.detail
    return 500, _("something went wrong on our side; please try again in a moment")


def _heading(status: int) -> str:
    if status == HTTPStatus.NOT_FOUND:
        return _("That card is not in the deck")
    return _("A misdeal, and it was ours") if status >= 500 else _("That cannot be done")
