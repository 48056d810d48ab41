"""Why a request was not carried out."""

from arena.errors import ArenaError


class NotFound(ArenaError):
    """There is no such thing, or none that the asker may know of."""


class Invalid(ArenaError):
    """The request is wrong in itself."""


class Refused(ArenaError):
    """The request is well formed, but cannot be done as things stand."""
