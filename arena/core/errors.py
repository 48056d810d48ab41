"""Why a request was not carried out."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.errors import ArenaError


class NotFound(ArenaError):
    """There is no such thing, or none that the asker may know of."""


class Invalid(ArenaError):
    """The request is wrong in itself."""


class TooLarge(Invalid):
    """What was sent is over a limit on its size."""


class Refused(ArenaError):
    """The request is well formed, but cannot be done as things stand."""


class Unauthorized(ArenaError):
    """It needs somebody who is signed in."""


class Forbidden(ArenaError):
    """It is not the asker's to do."""


class TooMany(ArenaError):
    """A rate limit was reached."""

    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


@contextmanager
def as_invalid() -> Iterator[None]:
    """Around a check that knows nothing of requests."""
    try:
        yield
    except ArenaError as error:
        raise Invalid(*error.args) from None
