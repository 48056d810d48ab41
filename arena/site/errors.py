"""Every error's answer: one JSON shape under /api, and a page anywhere else."""

import logging
from http import HTTPStatus
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from msgspec import Struct

from arena.games import UnknownVariant
from arena.service.errors import Invalid, NotFound, Refused
from arena.site.i18n import _
from arena.site.rendering import page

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
}


class Problem(Struct):
    code: str
    message: str


class ErrorBody(Struct):
    error: Problem


def answer_error(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    status, message = _diagnose(error)
    path = request.scope["path"]
    if status >= 500:
        _log.error("%s %r failed", request.scope.get("method"), path, exc_info=error)
    response: Response[Any]
    if path == "/api" or path.startswith(("/api/", "/schema/")):
        code = _CODES.get(status, "server_error" if status >= 500 else "bad_request")
        response = Response(ErrorBody(Problem(code, message)), status_code=status)
    else:
        sentence = message[:1].upper() + message[1:].removesuffix(".") + "."
        heading = _heading(status)
        response = page("error.html", status, status=status, heading=heading, message=sentence)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _diagnose(error: Exception) -> tuple[int, str]:
    if isinstance(error, NotFound):
        return 404, str(error)
    if isinstance(error, Refused):
        return 409, str(error)
    # Not any ArenaError: a failing store raises one too, and its text is for the operator.
    if isinstance(error, Invalid | UnknownVariant):
        return 400, str(error)
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        return 400, "; ".join(f"{part.get('key')}: {part['message']}" for part in error.extra)
    if isinstance(error, HTTPException) and error.status_code == HTTPStatus.NOT_FOUND:
        return 404, _("there is nothing at this address")
    if isinstance(error, HTTPException) and error.status_code < 500:
        return error.status_code, error.detail
    return 500, _("something went wrong on our side; please try again in a moment")


def _heading(status: int) -> str:
    if status == HTTPStatus.NOT_FOUND:
        return _("That card is not in the deck")
    return _("A misdeal, and it was ours") if status >= 500 else _("That cannot be played")
