"""What a visitor has chosen: speed, sound, theme, deck and language.

The choices live in one cookie, so that the server draws a page right the first time.
"""

from collections.abc import Mapping
from contextvars import ContextVar
from urllib.parse import quote, urlsplit

from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie, MutableScopeHeaders
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from msgspec import Struct
from msgspec.structs import asdict

from arena.site import i18n
from arena.site.addresses import Connection
from arena.site.forms import local_path

COOKIE = "preferences"
CHOICES = {
    "speed": ("slow", "normal", "fast"),
    "sound": ("on", "off"),
    "theme": ("system", "light", "dark"),
    "deck": ("spanish", "french"),
    "language": ("auto", *i18n.LANGUAGES),
}
# The longest that browsers allow.
_KEEP_SECONDS = 400 * 24 * 3600


class Preferences(Struct, frozen=True):
    speed: str = "normal"
    sound: str = "on"
    theme: str = "system"
    deck: str = "spanish"
    language: str = "auto"
    """As chosen. `i18n.language` holds the one in use."""


preferences: ContextVar[Preferences] = ContextVar("preferences", default=Preferences())  # noqa: B039
way_back: ContextVar[str] = ContextVar("way_back", default="/")
"""The page to show again once a choice has been made."""


def from_cookie(value: str) -> Preferences:
    """Reads `deck:french|theme:dark`. A part that means nothing to this version is passed over."""
    parts = (part.partition(":") for part in value.split("|"))
    return Preferences(**{k: choice for k, _, choice in parts if choice in CHOICES.get(k, ())})


def as_cookie(chosen: Preferences, *, secure: bool) -> Cookie:
    usual = asdict(Preferences())
    value = "|".join(f"{k}:{choice}" for k, choice in asdict(chosen).items() if choice != usual[k])
    keep = _KEEP_SECONDS if value else 0
    return Cookie(COOKIE, value=value, max_age=keep, httponly=True, secure=secure, samesite="lax")


def with_preferences(app: ASGIApp) -> ASGIApp:
    """Wraps the whole application, since Litestar's own middleware never sees a 404."""
    i18n.load_catalogues()

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].startswith("/static/"):
            await app(scope, receive, send)
            return
        connection: Connection = ASGIConnection(scope)
        chosen = from_cookie(connection.cookies.get(COOKIE, ""))
        language = chosen.language
        if language == "auto":
            language = i18n.best_language(connection.headers.get("accept-language", ""))

        async def send_labelled(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableScopeHeaders.from_message(message)
                headers.extend_header_value("vary", "Accept-Language, Cookie")
                if headers.get("content-type", "").startswith("text/html"):
                    headers["content-language"] = language
            await send(message)

        # A server may hand this context on to the connection's next request.
        earlier = (
            preferences.set(chosen),
            i18n.language.set(language),
            way_back.set(_page_of(scope, connection.headers)),
        )
        try:
            await app(scope, receive, send_labelled if scope["type"] == ScopeType.HTTP else send)
        finally:
            preferences.reset(earlier[0])
            i18n.language.reset(earlier[1])
            way_back.reset(earlier[2])

    return serve


def _page_of(scope: Scope, headers: Mapping[str, str]) -> str:
    """The page that was asked for or, since a form's answer cannot be asked for, the form's."""
    if scope["type"] == ScopeType.HTTP and scope["method"] == "GET":
        path, query = quote(scope["path"]), scope["query_string"].decode("latin-1")
    else:
        try:
            _, _, path, query, _ = urlsplit(headers.get("referer", ""))
        except ValueError:
            return "/"
    return local_path(f"{path}?{query}" if query else path)
