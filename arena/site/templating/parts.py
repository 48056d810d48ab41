"""Parts: pieces of HTML that are drawn once, and sent to a browser only when it lacks them.

On a page a part is its HTML. Within `in_parts` it is a mark, `<#name>`, which the browser fills
in. No visitor's text can pass for one, since its `<` is escaped.
"""

import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import lru_cache

from markupsafe import Markup

from arena.site.i18n import language
from arena.site.preferences import preferences

_REMEMBERED = 8192
_MARK = re.compile(r"<#(\w+)>")


class Part:
    """It may be put in any template that is drawn `in_parts`, in the same language and deck."""

    __slots__ = ("mark", "name", "text", "within")

    def __init__(self, text: str, within: tuple["Part", ...]) -> None:
        # From the text alone: a serial number would tell what had been drawn for others.
        self.name = f"{hash(text) % 2**64:x}"
        self.mark = Markup(f"<#{self.name}>")
        self.text = text
        self.within = within
        """At any depth."""

    def __html__(self) -> Markup:
        sheet = _sheet.get()
        assert sheet is not None
        sheet.used.append(self)
        sheet.used += self.within
        return self.mark


class _Sheet:
    __slots__ = ("style", "used")

    def __init__(self) -> None:
        self.style = style()
        self.used: list[Part] = []


_sheet: ContextVar[_Sheet | None] = ContextVar("sheet", default=None)


def style() -> tuple[str, str]:
    """All of a visitor's choices that change what is drawn."""
    return language.get(), preferences.get().deck


def in_parts(draw: Callable[..., str], /, *given: object, **named: object) -> Part:
    sheet = _Sheet()
    outer = _sheet.set(sheet)
    try:
        return Part(str(draw(*given, **named)), tuple(sheet.used))
    finally:
        _sheet.reset(outer)


def remembered(macro: Callable[..., Markup]) -> Callable[..., Markup]:
    """Makes a part of an imported macro that uses nothing but its arguments and the `style`.

    It must draw whole elements, and its arguments must be hashable.
    """

    @lru_cache(maxsize=_REMEMBERED, typed=True)
    def whole(_style: object, /, *given: object, **named: object) -> Markup:
        return macro(*given, **named)

    @lru_cache(maxsize=_REMEMBERED, typed=True)
    def part(_style: object, /, *given: object, **named: object) -> Part:
        return in_parts(macro, *given, **named)

    def drawn(*given: object, **named: object) -> Markup:
        if (sheet := _sheet.get()) is None:
            return whole(style(), *given, **named)
        return part(sheet.style, *given, **named).__html__()

    return drawn


def filled_in(text: str, parts: Mapping[str, str]) -> Markup:
    """As the browser does it."""
    return Markup(_MARK.sub(lambda mark: filled_in(parts[mark[1]], parts), text))
