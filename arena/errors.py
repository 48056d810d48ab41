"""The error that a user can do something about."""


class ArenaError(Exception):
    """Bad input or a refused request. The text is one line that names the place and the cause."""
