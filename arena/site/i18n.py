"""Text, numbers and times in the language of the request."""

from collections.abc import Sequence
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from functools import cache
from gettext import NullTranslations

from babel import dates, lists, numbers
from babel.support import Translations

from arena.shipped import WEB

language: ContextVar[str] = ContextVar("language", default="en")


@cache
def _catalogue_of(code: str) -> NullTranslations:
    return Translations.load(WEB / "translations", [code])


def catalogue() -> NullTranslations:
    return _catalogue_of(language.get())


def _(message: str, /, **values: object) -> str:
    """Translate, and fill in `%(name)s` placeholders as the templates' `_` does."""
    return catalogue().gettext(message) % values


def ngettext(singular: str, plural: str, num: int, /, **values: object) -> str:
    """Like `_`, in the form that suits the count, which is `%(num)s`."""
    return catalogue().ngettext(singular, plural, num) % {"num": num, **values}


def number(value: float) -> str:
    return numbers.format_decimal(value, locale=language.get())


def percent(share: float) -> str:
    return numbers.format_percent(share, locale=language.get())


def listed(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return lists.format_list(items, locale=language.get())


def ago(moment: datetime) -> str:
    elapsed = datetime.now(UTC) - moment
    if elapsed < timedelta(minutes=1):
        return _("just now")
    return dates.format_timedelta(-elapsed, add_direction=True, locale=language.get())


def in_utc(moment: datetime) -> str:
    return dates.format_datetime(moment, "d MMM y, HH:mm 'UTC'", UTC, locale=language.get())
