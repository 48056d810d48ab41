"""Text, numbers and times in the language of the request."""

import re
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache, wraps
from gettext import NullTranslations
from io import BytesIO
from pathlib import Path
from typing import TypeVar

from babel import Locale, dates, lists, numbers
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations

from arena.shipped import WEB

SOURCE_LANGUAGE = "en"
LANGUAGES = {SOURCE_LANGUAGE: "English", "es": "Español"}
"""Each under its own name for itself."""

language: ContextVar[str] = ContextVar("language", default=SOURCE_LANGUAGE)

Value = TypeVar("Value", bound=Hashable)

_LOCALES = {code: Locale.parse(code) for code in LANGUAGES}
_WANTED = re.compile(r"([a-z]+|\*)(?:[-_][-\w]+)?(?:;q=(0(?:\.[0-9]*)?|1(?:\.0*)?))?")


def best_language(accept_language: str) -> str:
    """Of ours, the one that the header weighs highest or, of equals, names first."""
    weights: dict[str, float] = {}
    for part in "".join(accept_language.lower().split()).split(","):
        if wanted := _WANTED.fullmatch(part):
            weights[wanted[1]] = max(float(wanted[2] or 1), weights.get(wanted[1], 0))
    any_other = weights.get("*", 0)
    ours = {code: weight for code, weight in weights.items() if code in LANGUAGES}
    ours |= {code: any_other for code in LANGUAGES if code not in ours}
    best = max(ours, key=ours.__getitem__)
    return best if ours[best] else SOURCE_LANGUAGE


def catalogue_path(code: str) -> Path:
    return WEB / "translations" / code / "LC_MESSAGES" / "messages.po"


@cache
def _catalogue_of(code: str) -> NullTranslations:
    """Compiled in memory, so that no compiled file can fall behind its source."""
    if code == SOURCE_LANGUAGE:
        return NullTranslations()
    compiled = BytesIO()
    with catalogue_path(code).open("rb") as source:
        write_mo(compiled, read_po(source, locale=code, abort_invalid=True))
    return Translations(BytesIO(compiled.getvalue()))


def load_catalogues() -> None:
    """So that a broken one stops the server's start, and not somebody's page."""
    for code in LANGUAGES:
        _catalogue_of(code)


def catalogue() -> NullTranslations:
    return _catalogue_of(language.get())


def _(message: str, /, **values: object) -> str:
    """Translate, and fill in `%(name)s` placeholders as the templates' `_` does."""
    return catalogue().gettext(message) % values


def ngettext(singular: str, plural: str, num: int, /, **values: object) -> str:
    """Like `_`, in the form that suits the count, which is `%(num)s`."""
    return catalogue().ngettext(singular, plural, num) % {"num": num, **values}


def pgettext(context: str, message: str, /, **values: object) -> str:
    """Like `_`, for English words that need different translations in different places."""
    return catalogue().pgettext(context, message) % values


def _locale() -> Locale:
    return _LOCALES[language.get()]


def cached_by_language(word: Callable[[Value], str]) -> Callable[[Value], str]:
    """For words that depend on nothing else, and that a page needs by the hundred."""
    cached = lru_cache(maxsize=4096)(lambda _code, value: word(value))
    return wraps(word)(lambda value: cached(language.get(), value))


@cached_by_language
def number(value: float) -> str:
    return numbers.format_decimal(value, locale=_locale())


@cached_by_language
def percent(share: float) -> str:
    return numbers.format_percent(share, locale=_locale())


def listed(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return lists.format_list(items, locale=_locale())


def ago(moment: datetime) -> str:
    elapsed = datetime.now(UTC) - moment
    if elapsed < timedelta(minutes=1):
        return _("just now")
    return dates.format_timedelta(-elapsed, add_direction=True, locale=_locale())


@cached_by_language
def in_utc(moment: datetime) -> str:
    return dates.format_datetime(moment, "d MMM y, HH:mm 'UTC'", UTC, locale=_locale())
