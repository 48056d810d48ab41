"""Serving the site, and visiting it in Chromium.

Playwright's async API is used throughout: its sync API cannot share a process with pytest-asyncio.
"""

import asyncio
import re
import shutil
import socket
from contextlib import asynccontextmanager, contextmanager, nullcontext

import pytest
import uvicorn
from playwright.async_api import async_playwright

from arena.cli.server.listening import WebSockets
from arena.server.app import create_app
from arena.site import assets
from tests.conftest import require

PHONE = {"width": 390, "height": 750}
DESKTOP = {"width": 1280, "height": 800}
# The shell is Chromium without its window, which costs more to draw than the pages do.
LIGHTEST_CHROMIUM = shutil.which("chromium-headless-shell") or "chromium"

_idle_apps = []

_REPORT_VIOLATIONS = """
document.addEventListener("securitypolicyviolation", (event) =>
  console.error(`CSP: ${event.violatedDirective} blocked ${event.blockedURI}`));
"""
# No test reads pixels, and filling them is most of a browser's work. A transparent page is still
# laid out, animated and hit by taps. Leave this out to take a screenshot.
_PAINT_NOTHING = """
document.adoptedStyleSheets = [new CSSStyleSheet()];
document.adoptedStyleSheets[0].replaceSync("html { opacity: 0 }");
"""


@asynccontextmanager
async def serving(app):
    """Serve an ASGI app on a free port, on the running event loop. Yields its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # asyncio sets this only on sockets that it made; without it each answer waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2, ws=WebSockets)
        server = uvicorn.Server(config)
        # Ctrl-C belongs to pytest.
        server.capture_signals = nullcontext
        # Its own loop looks for the sign to stop only ten times a second.
        leaving = asyncio.Event()
        server.main_loop = leaving.wait
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            leaving.set()
            await task


@contextmanager
def app_of(arena):
    """An app that an earlier test may have built, which takes half a second. Add nothing to it."""
    if _idle_apps:
        app, state = _idle_apps.pop()
        app.state.clear()
        app.state.update(state, arena=arena)
    else:
        app = create_app(arena)
        state = dict(app.state)
    yield app
    _idle_apps.append((app, state))


@asynccontextmanager
async def serving_site(arena):
    with app_of(arena) as app:
        async with serving(app) as address:
            yield address


@pytest.fixture(scope="session")
async def playwright():
    async with async_playwright() as driver:
        yield driver


async def launch_chromium(playwright, program, *flags):
    path = require(program, "this test drives a real browser")
    # Drawing straight to memory is far cheaper than imitating a graphics card.
    flags = ["--disable-gpu", "--disable-software-rasterizer", *flags]
    return await playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="session")
async def chromium(playwright):
    async with await launch_chromium(playwright, LIGHTEST_CHROMIUM) as launched:
        yield launched


@pytest.fixture
async def browser(chromium):
    """Tests share the program, but no context: no cookie, storage, cache or permission."""
    yield chromium
    for context in chromium.contexts:
        await context.close()


@pytest.fixture
def plain_cards(monkeypatch):
    """Each card's picture is dozens of elements to style at every move, and no test looks in it.

    The real ones are drawn in Firefox, and in Chromium where the server is another process.
    """
    assets.static_url("logo.svg")  # Settles the files' version while they are still the real ones.
    files = assets._files()
    for name in [name for name in files if name.startswith("cards/")]:
        plain = re.sub(rb"(?s)(<symbol[^>]*>).*?(</symbol>)", rb"\1\2", files[name])
        monkeypatch.setitem(files, name, plain)


@pytest.fixture
async def visit(browser, plain_cards):
    """`await visit(url, **context_options)` opens a page, as a new visitor each time.

    The test fails if any page logs an error, breaks the content security policy or asks another
    host for anything. A test that expects errors removes them from `visit.complaints`.
    """
    complaints = []

    async def open_page(url, viewport=DESKTOP, **options):
        origin = "/".join(url.split("/")[:3])
        context = await browser.new_context(base_url=origin, viewport=viewport, **options)
        context.set_default_timeout(15_000)
        await context.add_init_script(_REPORT_VIOLATIONS + _PAINT_NOTHING)
        page = await context.new_page()
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("request", lambda r: r.url.startswith(f"{origin}/") or complaints.append(r.url))
        await page.goto(url)
        return page

    open_page.complaints = complaints
    yield open_page
    assert not complaints, complaints
