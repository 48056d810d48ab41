"""Jinja, and what every template may use."""

import re
from collections.abc import Callable, Mapping, MutableMapping
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote_plus

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    pass_context,
)
from litestar import MediaType, Response
from markupsafe import Markup
from msgspec import Struct

from arena.games import GAMES
from arena.shipped import WEB
from arena.site import i18n, local_times, looks, wording
from arena.site.assets import static_url
from arena.site.notices import notices
from arena.site.preferences import preferences, way_back
from arena.site.qr import qr_svg
from arena.site.templating.releasing import ReleasingTemplate
from arena.site.templating.shortcuts import ShortCode, ShortContext, ShortMacro, output
from arena.site.viewer import current_viewer

_REMEMBERED = 8192


def link(path: str, /, **query: object) -> str:
    """An address with those of its parameters that have a value."""
    given = [
        f"{name}={text if (text := str(value)).isascii() and text.isalnum() else quote_plus(text)}"
        for name, value in query.items()
        if value not in (None, "")
    ]
    return f"{path}?{'&'.join(given)}" if given else path


class _Environment(Environment):
    code_generator_class = ShortCode
    context_class = ShortContext
    template_class = ReleasingTemplate

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # Jinja's own is a chain of mappings, which is slow to copy at every render and include.
        return {**self.globals, **(d or {})}

    def getitem(self, obj: Any, argument: Any) -> Any:
        # Filters such as `map` try an item before an attribute, and failing is slow.
        if isinstance(obj, Struct) and type(argument) is str:
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)

    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        # These are sent at every move, and their indentation would be a tenth of that.
        if re.match(r"table/|tables/_|looks/\w+/(?!rules|pieces)", name or ""):
            source = re.sub(r"\n +", "\n ", source)
        return super().preprocess(source, name, filename)


@cache
def environment() -> Environment:
    games_own = PrefixLoader({"looks": FileSystemLoader(looks.FOLDER)})
    jinja = _Environment(
        loader=ChoiceLoader([FileSystemLoader(WEB / "templates"), games_own]),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        cache_size=-1,
    )
    jinja.policies["ext.i18n.trimmed"] = True
    jinja.install_gettext_callables(  # type: ignore[attr-defined]
        lambda message: i18n.catalogue().gettext(message),
        lambda singular, plural, num: i18n.catalogue().ngettext(singular, plural, num),
        newstyle=True,
        pgettext=lambda context, message: i18n.catalogue().pgettext(context, message),
    )
    jinja.globals.update(static=static_url, link=link, zip=zip, language=i18n.language.get)
    jinja.globals.update(
        languages=i18n.LANGUAGES, preferences=preferences.get, way_back=way_back.get
    )
    jinja.globals.update(_=_translated, ngettext=_counted, remembered=_remembered)
    jinja.globals.update(viewer=current_viewer, viewer_notices=notices.get)
    jinja.globals.update(
        games=GAMES, pieces=lambda game: jinja.get_template(f"looks/{game}/pieces.html").module
    )
    jinja.filters.update(
        ago=i18n.ago,
        for_field=local_times.for_field,
        in_utc=i18n.in_utc,
        in_zone=local_times.in_zone,
        listed=i18n.listed,
        number=i18n.number,
        percent=i18n.percent,
        qr_svg=qr_svg,
        call_name=wording.call_name,
        card_name=wording.card_name,
        level_name=wording.level_name,
        shown_name=wording.shown_name,
        suit_name=wording.suit_name,
        variant_name=wording.variant_name,
    )
    for name in jinja.filters.keys() - Environment().filters.keys():
        jinja.filters[name] = _for_each_visitor(jinja.filters[name])
    return jinja


def offer(filters: Mapping[str, Callable[..., object]], **values: object) -> None:
    """Add features' own filters and values, before any template that uses them is loaded."""
    environment().filters.update({name: _for_each_visitor(f) for name, f in filters.items()})
    environment().globals.update(values)


def _translated(message: str, /, **values: object) -> Markup:
    """What Jinja's `_` gives, in a fraction of the time. A table's frame has dozens of them."""
    if not values:
        return _fixed_text(message, i18n.language.get())
    return Markup(i18n.catalogue().gettext(message) % {k: output(v) for k, v in values.items()})


@lru_cache(maxsize=_REMEMBERED)
def _fixed_text(message: str, _language: str) -> Markup:
    return Markup(i18n.catalogue().gettext(message) % {})


def _counted(singular: str, plural: str, num: int, /, **values: object) -> Markup:
    """As `_translated`, for Jinja's `ngettext`."""
    if values:
        return Markup(i18n.catalogue().ngettext(singular, plural, num)) % {"num": num, **values}
    return _fixed_count(singular, plural, num, i18n.language.get())


@lru_cache(maxsize=_REMEMBERED, typed=True)
def _fixed_count(singular: str, plural: str, num: int, _language: str) -> Markup:
    return Markup(i18n.catalogue().ngettext(singular, plural, num)) % {"num": num}


def _remembered(macro: ShortMacro) -> Callable[..., str]:
    """For an imported macro that uses nothing but its arguments, the language and the deck."""

    @lru_cache(maxsize=_REMEMBERED, typed=True)
    def drawn(_language: str, _deck: str, /, *given: object, **named: object) -> str:
        return macro.short(*given, **named)

    return lambda *given, **named: drawn(
        i18n.language.get(), preferences.get().deck, *given, **named
    )


def _for_each_visitor(function: Callable[..., object]) -> Callable[..., object]:
    """Otherwise Jinja works out `"1e"|card_name` once, in the first visitor's deck and language."""
    return pass_context(lambda _context, *given, **named: function(*given, **named))


def render(template: str, /, **context: Any) -> Markup:
    return Markup(environment().get_template(template).render(context))


def page(template: str, /, status_code: int = 200, **context: Any) -> Response[str]:
    """A whole page, or a fragment of one."""
    html = str(render(template, **context))
    return Response(html, media_type=MediaType.HTML, status_code=status_code)
