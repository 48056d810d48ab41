"""The system's Firefox, driven over WebDriver BiDi. Playwright drives only builds of its own."""

import asyncio
import json
import os
from contextlib import suppress
from itertools import count

import pytest
import websockets

from tests.conftest import require

# Left alone, Firefox calls home for updates, lists and checks of the network.
_NO_BACKGROUND_NETWORKING = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}

_LISTENING = b"WebDriver BiDi listening on "


class CommandFailed(Exception):
    pass


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._ids = count()
        self._context = None
        self.errors = []
        """What pages have thrown, or logged as an error."""

    async def open(self, viewport):
        await self._ask("session.new", capabilities={})
        await self._ask("session.subscribe", events=["log.entryAdded"])
        self._context = (await self._ask("browsingContext.create", type="tab"))["context"]
        await self._ask("browsingContext.setViewport", context=self._context, viewport=viewport)

    async def goto(self, url):
        await self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    async def evaluate(self, script):
        """The value of a script, if it is a plain one."""
        target = {"context": self._context}
        done = await self._ask(
            "script.evaluate", expression=script, target=target, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"].get("value")

    async def until(self, script):
        """The first true value of a script, on this page or one that it leads to."""
        async with asyncio.timeout(120):
            while True:
                # A script is cut short when its page goes.
                with suppress(CommandFailed):
                    if value := await self.evaluate(script):
                        return value
                await asyncio.sleep(0.05)

    async def click(self, selector):
        """With the mouse, once the element is there to be hit."""
        spot = await self.until(f"""(() => {{
          const target = document.querySelector({json.dumps(selector)});
          if (!target || document.readyState !== "complete") return null;
          target.scrollIntoView({{ block: "nearest" }});
          const box = target.getBoundingClientRect();
          const spot = [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
          return target.contains(document.elementFromPoint(...spot)) && JSON.stringify(spot);
        }})()""")
        x, y = json.loads(spot)
        steps = [{"type": "pointerMove", "x": x, "y": y}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        await self._ask("input.performActions", context=self._context, actions=[mouse])

    async def _ask(self, method, **params):
        number = next(self._ids)
        await self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(await self._socket.recv())).get("id") != number:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        if message["type"] == "error":
            raise CommandFailed(message["message"])
        return message["result"]


@pytest.fixture
async def firefox(tmp_path):
    """A `Tab`, yet to be opened."""
    path, profile = require("firefox-esr", "this test drives Firefox"), tmp_path / "firefox"
    profile.mkdir()
    settings = (map(json.dumps, pair) for pair in _NO_BACKGROUND_NETWORKING.items())
    (profile / "user.js").write_text("".join(f"user_pref({k}, {v});\n" for k, v in settings))
    process = await asyncio.create_subprocess_exec(
        *(path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"),
        env={**os.environ, "HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        await process.stderr.readuntil(_LISTENING)
        address = (await process.stderr.readline()).decode().strip()
        async with websockets.connect(f"{address}/session", proxy=None, max_size=None) as socket:
            yield Tab(socket)
    finally:
        process.terminate()
        await process.communicate()
