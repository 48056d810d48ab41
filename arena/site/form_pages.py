"""Pages that hold somebody's own forms."""

from typing import Any

from litestar import Response

from arena.site.errors import as_refusal, sentence_of
from arena.site.rendering import page


def form_page(template: str, error: Exception | None = None, /, **context: Any) -> Response[Any]:
    """The template gets `problem`: what was wrong with the form as last sent, or None."""
    problem = None if error is None else sentence_of(error)
    response = page(template, problem=problem, **context)
    # The Back button of a shared computer must not bring these up after signing out.
    response.headers["cache-control"] = "no-store"
    return response if error is None else as_refusal(response, error)
