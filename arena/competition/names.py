"""The names of leagues and entrants: what is allowed, when two are the same, and their slugs."""

import unicodedata
from hashlib import sha256
from typing import Literal

from slugify import slugify

from arena.errors import ArenaError, Phrase

MAX_NAME_LENGTH = 80
MAX_SLUG_LENGTH = 80

_DIGEST_LENGTH = 8
# Composing a run of accents takes quadratic time, and shortens no text to under a quarter.
_MOST_COMPOSED = 4 * MAX_NAME_LENGTH
# These would turn round the text that follows a name on a page or in a terminal.
DIRECTION_CONTROLS = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))


def clean_name(text: str) -> str:
    """The name in composed form with single spaces, or an error that says what is wrong with it."""
    for character in text.strip():
        if unicodedata.category(character) in ("Cc", "Cs") or character in DIRECTION_CONTROLS:
            code = f"U+{ord(character):04X}"
            raise ArenaError(Phrase("name holds a control character (%(code)s)", code=code))
    name = composed(text)
    if not name_key(name):
        raise ArenaError(Phrase("name is empty"))
    if len(name) > MAX_NAME_LENGTH:
        raise ArenaError(
            Phrase(
                "name has %(count)s characters; the limit is %(limit)s",
                count=len(name),
                limit=MAX_NAME_LENGTH,
            )
        )
    return name


def composed(text: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    """With single spaces. What is too long to be any name is not worth composing."""
    text = " ".join(text.split())
    return text if len(text) > _MOST_COMPOSED else unicodedata.normalize(form, text)


def name_key(name: str) -> str:
    """Equal for names that differ only in case, the width of spaces or invisible characters."""
    folded = composed(name, "NFKC").casefold()
    if not folded.isprintable():
        folded = "".join(c for c in folded if unicodedata.category(c) != "Cf")
    return " ".join(folded.split())


def league_slug(name: str) -> str:
    """The name for an address. A digest stands in for what cannot be spelled or will not fit."""
    # The backend is named so that installing another package changes no league's address.
    slug = slugify(name, backend="text-unidecode")
    if 0 < len(slug) <= MAX_SLUG_LENGTH:
        return slug
    stem = slug[: MAX_SLUG_LENGTH - _DIGEST_LENGTH - 1].rstrip("-") or "league"
    digest = sha256(name_key(name).replace(" ", "").encode()).hexdigest()
    return f"{stem}-{digest[:_DIGEST_LENGTH]}"
