"""The names of leagues and entrants: what is allowed, when two are the same, and their slugs."""

import unicodedata
from hashlib import sha256

from slugify import slugify

from arena.errors import ArenaError

MAX_NAME_LENGTH = 80
MAX_SLUG_LENGTH = 80

_DIGEST_LENGTH = 8
# These would turn round the text that follows a name on a page or in a terminal.
DIRECTION_CONTROLS = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))


def clean_name(text: str) -> str:
    """The name in composed form with single spaces, or an error that says what is wrong with it."""
    for character in text.strip():
        if unicodedata.category(character) in ("Cc", "Cs") or character in DIRECTION_CONTROLS:
            raise ArenaError(f"name holds a control character (U+{ord(character):04X})")
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not name_key(name):
        raise ArenaError("name is empty")
    if len(name) > MAX_NAME_LENGTH:
        raise ArenaError(f"name has {len(name)} characters; the limit is {MAX_NAME_LENGTH}")
    return name


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or invisible characters."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in folded if not c.isspace() and unicodedata.category(c) != "Cf")


def league_slug(name: str) -> str:
    """The name for an address. A digest stands in for what cannot be spelled or will not fit."""
    # The backend is named so that installing another package changes no league's address.
    slug = slugify(name, backend="text-unidecode")
    if 0 < len(slug) <= MAX_SLUG_LENGTH:
        return slug
    stem = slug[: MAX_SLUG_LENGTH - _DIGEST_LENGTH - 1].rstrip("-") or "league"
    return f"{stem}-{sha256(name_key(name).encode()).hexdigest()[:_DIGEST_LENGTH]}"
