"""Fixtures for tests in a real browser. Import the ones you need into a test module or conftest.

Playwright's async API is used throughout: its sync API cannot share a process with pytest-asyncio.
"""

import asyncio
import socket
from contextlib import asynccontextmanager, nullcontext

import pytest
import uvicorn
from playwright.async_api import async_playwright

from arena.server.app import create_app
from tests.conftest import require

PHONE = {"width": 390, "height": 750}
DESKTOP = {"width": 1280, "height": 800}

_idle_apps = []

_REPORT_VIOLATIONS = """
document.addEventListener("securitypolicyviolation", (event) =>
  console.error(`CSP: ${event.violatedDirective} blocked ${event.blockedURI}`));
"""


@asynccontextmanager
async def serving(app):
    """Serve an ASGI app on a free port, on the running event loop. Yields its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # asyncio sets this only on sockets that it made; without it each answer waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2))
        # Ctrl-C belongs to pytest.
        server.capture_signals = nullcontext
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await task


@asynccontextmanager
async def serving_site(arena):
    """As `serving`, with an app that an earlier test may have built: that takes half a second."""
    app = _idle_apps.pop() if _idle_apps else create_app(arena)
    app.state.clear()
    app.state.arena = arena
    async with serving(app) as address:
        yield address
    _idle_apps.append(app)


@pytest.fixture
async def browser():
    path = require("chromium", "this test drives a real browser")
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=path)
        yield chromium
        await chromium.close()


@pytest.fixture
async def visit(browser):
    """`await visit(url, **context_options)` opens a page, as a new visitor each time.

    The test fails if any page logs an error, breaks the content security policy or asks another
    host for anything. A test that expects errors removes them from `visit.complaints`.
    """
    complaints = []

    async def open_page(url, viewport=DESKTOP, **options):
        origin = "/".join(url.split("/")[:3])
        context = await browser.new_context(base_url=origin, viewport=viewport, **options)
        context.set_default_timeout(15_000)
        await context.add_init_script(_REPORT_VIOLATIONS)
        page = await context.new_page()
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("request", lambda r: r.url.startswith(f"{origin}/") or complaints.append(r.url))
        await page.goto(url)
        return page

    open_page.complaints = complaints
    yield open_page
    assert not complaints, complaints
