"""Which names a reader could take for each other."""

import re
import unicodedata
from functools import cache, lru_cache

from confusable_homoglyphs.confusables import confusables_data  # type: ignore[import-untyped]

from arena.competition.names import name_key

# Unicode counts the Hangul fillers as letters, but they are blank.
_ROUGHLY = str.maketrans("i10", "llo", "\u115f\u1160")
_BLANKS = "\u115f\u1160\u2800"
# Marks that draw nothing, and a dot on a letter that has one.
_UNSEEN = re.compile(
    "[\u034f\u17b4\u17b5\u180b-\u180f\u2065\ufe00-\ufe0f\ufff0-\ufff8\U000e0000-\U000e0fff]"
    "|(?<=[ij])\u0307"
)
_SHAPES = {"I": "|", "l": "|", "1": "|", "0": "o"}


def look_alike(one: str, other: str) -> bool:
    """Whether they differ only in case, punctuation or letters of one shape.

    Accents and the breaks between words count. Letters are compared in pairs because the relation
    does not chain: `Iara` looks like `lara`, which is `Lara`, but `Iara` and `Lara` are two names.
    """
    (key, rough, one), (other_key, other_rough, other) = _forms(one), _forms(other)
    if key == other_key or rough != other_rough:
        return key == other_key
    return _letters_match(one, other) or _letters_match(
        one.replace("rn", "m"), other.replace("rn", "m")
    )


def likeness(name: str) -> str:
    """A rough key, to search by. It is stored, so a change to it needs a migration."""
    plain = "".join(map(_as_latin, unicodedata.normalize("NFKD", name))).casefold()
    return "".join(filter(str.isalnum, plain)).translate(_ROUGHLY).replace("rn", "m")


def spelling(name: str) -> str:
    """Equal however a keyboard writes the name: with `’` or `'`, say, or without its full stop."""
    return _as_seen(name).casefold()


@lru_cache(maxsize=512)
def _forms(name: str) -> tuple[str, str, str]:
    return name_key(name), likeness(name), _as_seen(name)


def _as_seen(name: str) -> str:
    """Its words, with one space for whatever parts them."""
    seen = "".join(
        " " if kind.startswith("P") or character in _BLANKS else character
        for character in _UNSEEN.sub("", unicodedata.normalize("NFKD", name))
        if (kind := unicodedata.category(character)) != "Cf"
    )
    return " ".join(seen.split())


def _letters_match(one: str, other: str) -> bool:
    pairs = ((a, b) for a, b in zip(one, other, strict=False) if a != b)
    return len(one) == len(other) and all(_readings(a) & _readings(b) for a, b in pairs)


def _readings(character: str) -> set[str]:
    twin = _latin_twins().get(character, character)
    return {character.casefold(), twin.casefold(), _SHAPES.get(twin, twin)}


@lru_cache(maxsize=1024)
def _as_latin(character: str) -> str:
    twins = _latin_twins()
    return twins.get(character) or twins.get(character.swapcase(), character)


@cache
def _latin_twins() -> dict[str, str]:
    # Right-to-left letters are wrapped in direction marks in this table.
    return {
        letter.strip("\u200e"): twin["c"]
        for letter, twins in confusables_data.items()
        if not letter.isascii()
        for twin in twins
        if twin["c"].isascii() and twin["c"].isalnum()
    }
