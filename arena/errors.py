"""The error that a user can do something about."""


class ArenaError(Exception):
    """Bad input or a refused request. The text is one line that names the place and the cause."""


def quoted(text: str, limit: int = 40) -> str:
    """Somebody's text, fit for a one-line message: quoted, escaped and cut short."""
    return repr(text if len(text) <= limit else text[:limit] + "…")
