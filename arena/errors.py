"""The errors that are told to a user, and the words to tell them in."""


class ArenaError(Exception):
    """Bad input or a refused request. The text is one line that names the place and the cause."""


class StorageError(Exception):
    """The store is full or out of reach, so the work is not acknowledged.

    It is no `ArenaError`, because those are laid at the door of a request or a bot.
    """


def quoted(text: str, limit: int = 40) -> str:
    """Somebody's text, fit for a one-line message: quoted, escaped and cut short."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


class Phrase(str):
    """An English message that keeps its template and values, so that a page can translate it."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> "Phrase":
        phrase = super().__new__(cls, template % values if values else template)
        phrase.template, phrase.values = template, values
        return phrase
