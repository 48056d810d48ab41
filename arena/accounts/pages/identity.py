"""Who is behind a request, by cookie or by API token.

A guest and an account have a cookie each. The account's comes first, and the guest waits behind
it: signing in loses nothing, and signing out brings the guest back.
"""

from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie, MutableScopeHeaders
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from arena.accounts import api_tokens, sessions, signing_in, signing_up
from arena.accounts.sessions import SignedIn
from arena.core.errors import Unauthorized
from arena.core.person import Person
from arena.site.addresses import (
    Connection,
    arena_of,
    client_address,
    is_for_api,
    own_origin,
    site_url,
)
from arena.site.viewer import Visit, current_viewer, current_visit, is_suspended, refuse_suspended
from arena.tables import changes

ACCOUNT_COOKIE = "arena_session"
GUEST_COOKIE = "arena_guest"

_MARK_COOKIE = "arena_browser"
_SAME_FOR_ALL = ("/static/", "/healthz", "/readyz", "/metrics")


async def person_or_new_guest(request: Connection, name: str | None = None) -> Person:
    """The viewer, or a new guest whose cookie goes out with whatever answers this request."""
    refuse_suspended()
    if (person := current_viewer()) is not None:
        return person
    # Crawlers and link previews would each leave a guest behind.
    if request.scope.get("method", "GET") == "GET":
        raise Unauthorized("you are not signed in")
    guest = await signing_up.new_guest(arena_of(request), client_address(request), name)
    _remember(request, guest)
    return guest.person


async def still_signed_in(socket: Connection) -> bool:
    """False once the connection's viewer is signed out, suspended or deleted.

    One that never had a viewer has nothing to lose.
    """
    visit: Visit = socket.scope["state"]["visit"]
    if visit.secret is None or visit.is_suspended:
        return True
    known = await sessions.recognise(arena_of(socket), visit.secret)
    return known is not None and not known.is_suspended


async def enter_account(connection: Connection, signed_in: SignedIn) -> None:
    """Make an account's new session this browser's."""
    before = current_visit.get().person
    # A guest who has become the account is gone. Any other waits behind it.
    if before is not None and (not before.is_guest or before.key == signed_in.person.key):
        await forget(connection)
    elif before is not None and not is_suspended():
        await changes.carry_rooms_over(arena_of(connection), before, signed_in.person)
    _remember(connection, signed_in)
    mark = await signing_in.browser_mark(arena_of(connection), signed_in.person)
    _set_cookie(connection, _MARK_COOKIE, mark, sessions.GUEST_SESSION_MS)


def enter_as_guest(connection: Connection, signed_in: SignedIn) -> None:
    """Make a guest's new session this browser's, in place of any guest that it had."""
    _remember(connection, signed_in)


async def leave_account(connection: Connection) -> None:
    """A guest is never signed out, since they would have no way back."""
    person = current_visit.get().person
    if person is not None and not person.is_guest:
        await forget(connection)


async def forget(connection: Connection) -> None:
    """End the session that this request came with."""
    visit = current_visit.get()
    if visit.person is not None and visit.secret is not None:
        await sessions.end_session(arena_of(connection), visit.secret)
        _set_cookie(connection, _cookie_of(visit.person), "", 0)
    visit.person, visit.secret, visit.is_suspended = None, None, False


def read_mark(connection: Connection) -> str | None:
    """What tells this browser from others, and may show that it has been signed in before."""
    return connection.cookies.get(_full_name(connection, _MARK_COOKIE)) or None


def give_mark(connection: Connection) -> str | None:
    """Returns the new mark of a browser that had none. It lasts until the browser is closed."""
    if read_mark(connection) is not None:
        return None
    mark = signing_in.strangers_mark()
    _set_cookie(connection, _MARK_COOKIE, mark, None)
    return mark


def with_identity(app: ASGIApp) -> ASGIApp:
    """Wraps the router, so that even the page for a wrong address knows who is reading."""

    async def identified(scope: Scope, receive: Receive, send: Send) -> None:
        visit = scope["state"]["visit"] = Visit()

        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_cookies(MutableScopeHeaders.from_message(message), visit)
            await send(message)

        outer = current_visit.set(visit)
        try:
            try:
                if not scope["path"].startswith(_SAME_FOR_ALL):
                    await _identify(ASGIConnection(scope), visit, renew="method" in scope)
            except Exception as error:
                visit.failure = error
            await app(scope, receive, send_with_cookies if "method" in scope else send)
        finally:
            current_visit.reset(outer)

    return identified


def refusing_unidentified(app: ASGIApp) -> ASGIApp:
    """Middleware that raises what `with_identity` met, now that errors can be answered."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if (failure := current_visit.get().failure) is not None:
            raise failure
        await app(scope, receive, send)

    return guarded


async def _identify(connection: Connection, visit: Visit, renew: bool = False) -> None:
    arena = arena_of(connection)
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and is_for_api(connection):
        visit.person = await api_tokens.token_holder(arena, token.strip())
        visit.secret = token
        return
    for name in (ACCOUNT_COOKIE, GUEST_COOKIE):
        secret = connection.cookies.get(_full_name(connection, name))
        if secret and (known := await sessions.recognise(arena, secret)):
            visit.person, visit.secret = known.person, secret
            visit.is_suspended = known.is_suspended
            if renew and known.is_due_renewal:
                await sessions.renew_session(arena, known.person, secret)
                _set_cookie(connection, name, secret, sessions.lifetime_ms(known.person))
            return


def _remember(connection: Connection, signed_in: SignedIn) -> None:
    visit, person = current_visit.get(), signed_in.person
    visit.person, visit.secret, visit.is_suspended = person, signed_in.secret, False
    _set_cookie(connection, _cookie_of(person), signed_in.secret, sessions.lifetime_ms(person))


def _set_cookie(connection: Connection, name: str, value: str, lifetime_ms: int | None) -> None:
    # Lax, not Strict: somebody who follows an invitation from a chat must arrive as themselves.
    current_visit.get().cookies[name] = Cookie(
        _full_name(connection, name),
        value=value,
        max_age=None if lifetime_ms is None else lifetime_ms // 1000,
        httponly=True,
        samesite="lax",
        secure=_is_secure(connection),
    )


def _add_cookies(headers: MutableScopeHeaders, visit: Visit) -> None:
    for cookie in visit.cookies.values():
        headers.add("set-cookie", cookie.to_header(header="").strip())
    if visit.person or visit.cookies:
        headers.setdefault("cache-control", "private, no-cache")


def _cookie_of(person: Person) -> str:
    return GUEST_COOKIE if person.is_guest else ACCOUNT_COOKIE


def _is_secure(connection: Connection) -> bool:
    return any(url.startswith("https:") for url in (site_url(connection), own_origin(connection)))


def _full_name(connection: Connection, name: str) -> str:
    # Browsers let no sibling domain, and no plain HTTP answer, set a cookie with this prefix.
    return f"__Host-{name}" if _is_secure(connection) else name
