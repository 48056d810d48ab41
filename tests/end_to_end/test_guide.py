"""The site's guide, followed word for word against `arena serve`, in a clean environment."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import zipfile

import httpx

from tests.authors.pages.reading import free_port
from tests.bots import PATIENCE
from tests.conftest import require
from tests.end_to_end.test_wheel import ROOT, lend_bytecode, run

PASSWORD = "siete de espadas"
# It needs quoting in a shell.
ACCOUNT = "Ada O'Byron"
REBUILD = "import sys; from arena.authors.pages import kit; sys.stdout.buffer.write(kit.wheel())"


class Terminal:
    """A shell whose Python has pip and the locked dependencies, but nothing of this checkout."""

    def __init__(self, folder, launch):
        local = shutil.which("uv", path=ROOT / ".tools" / "bin")
        self.uv = uv = os.environ.get("UV") or local or require("uv", "it makes an environment")
        run(uv, "export", "--frozen", "--no-dev", "--no-emit-project", "-o", folder / "locked.txt")
        run(uv, "venv", "--seed", "--python", sys.executable, "venv", cwd=folder)
        run(uv, "pip", "install", "--python", "venv", "-r", "locked.txt", cwd=folder)
        lend_bytecode(folder / "venv")
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("ARENA_", "PYTHON"))}
        self._env = kept | {
            "PATH": f"{folder / 'venv' / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}",
        }
        self._folder, self._launch = folder, launch

    def start(self, commands, inside=".", **options):
        shell = {"program": ["sh", "-ec"], "env": self._env, "cwd": self._folder / inside}
        return self._launch(commands, **shell, **options)

    async def run(self, commands, inside=".", **options):
        shell = self.start(commands, inside, **options)
        out, err = await asyncio.to_thread(shell.communicate)
        assert shell.returncode == 0, (commands, out, err)
        return out


# One test, so that parallel workers do not each install the tools.
async def test_the_guide_leads_from_nothing_to_a_finished_match(launch, visit, tmp_path):
    require("node", "the guide has a Node bot")
    options = "--port 0 --bot-host 0.0.0.0 --allow-bot-range 127.0.0.1/32 --bot-turn-seconds 30"
    server = launch("serve", "--data", "data", *options.split(), stderr=None)
    terminal = await asyncio.to_thread(Terminal, tmp_path, launch)
    site = next(line for line in server.stdout if " is at " in line).split()[-1]

    page = await visit(f"{site}bots/guide")
    page.set_default_timeout(PATIENCE * 1000)
    await page.get_by_role("link", name="Sign up").click()
    for field, text in {"name": ACCOUNT, "password": PASSWORD, "again": PASSWORD}.items():
        await page.fill(f"[name={field}]", text)
    await page.keyboard.press("Enter")
    await page.wait_for_url(f"{site}bots/guide")
    blocks = await page.locator("pre").all()
    guide = {await each.get_attribute("id"): await each.text_content() for each in blocks}

    assert next(iter(guide.values())).startswith(f"pip install {site}")
    await terminal.run(guide["install"])
    await check_wheel(terminal, guide["install"].split()[-1], tmp_path)
    match = await python_dials_in(page, terminal, guide)
    replayed = await terminal.run(guide["replay"].replace("MATCH", match), "my-bot")
    assert "differently on 0 of" in replayed
    await node_is_called(page, terminal, guide)


async def python_dials_in(page, terminal, guide):
    assert "passes the checklist" in await terminal.run(guide["python-new"])
    await page.goto("/bots/new")
    command = await add_bot(page, "my-bot", "#run", guide["dial"], "TOKEN")
    terminal.start(command, "my-bot")
    return await first_match(page, "my-bot")


async def node_is_called(page, terminal, guide):
    await terminal.run(guide["node-new"])
    port = str(free_port())
    await page.goto("/bots/guide")
    await page.goto(await page.locator("#hosted a[href^='/bots/new']").get_attribute("href"))
    await page.get_by_label("Address", exact=True).fill(f"127.0.0.1:{port}")
    as_guided = guide["serve"].replace("50051", port)
    command = await add_bot(page, "my-node-bot", "#run", as_guided, "SECRET")
    await page.get_by_text("Nothing answers at its address yet").wait_for()
    node = terminal.start(command, "my-node-bot", stderr=subprocess.STDOUT)
    assert (await asyncio.to_thread(node.stdout.readline)).startswith("Serving")
    await page.get_by_role("button", name="Check again").click()
    await first_match(page, "my-node-bot")
    assert await page.locator("#unguarded").count() == 0


async def add_bot(page, name, shown, as_guided, placeholder):
    """The guide's command with the credential in it, which must be what the site shows."""
    await page.get_by_label("Name", exact=True).fill(name)
    await page.get_by_role("button", name="Add the bot").click()
    command = re.sub(rf"\b{placeholder}\b", await page.text_content("#credential"), as_guided)
    assert await page.text_content(shown) == command
    return command


async def first_match(page, name):
    await page.get_by_role("button", name="Start the matches").click()
    match = page.locator("#bot-matches li:has(.is-winner)").first
    await match.locator(".match-about").click()
    await page.get_by_role("link", name="Download the record").wait_for()
    match_id = page.url.split("/")[-1].partition("?")[0]
    record = await (await page.request.get(f"/api/v1/matches/{match_id}/record")).json()
    assert (record["ended"], record["faults"]) == ("played", [])
    assert sorted(record["seats"]) == ["easy", name]
    return match_id


async def check_wheel(terminal, url, folder):
    """It holds what a built wheel does, and a server installed from it hands out the same."""
    served = httpx.get(url, trust_env=False, timeout=PATIENCE).content
    assert await terminal.run(f"python -c '{REBUILD}'", text=False) == served
    (folder / "served.zip").write_bytes(served)
    run(terminal.uv, "build", "--wheel", "--out-dir", folder)
    wheels = folder / "served.zip", next(folder.glob("*.whl"))
    ours, built = (set(zipfile.ZipFile(wheel).namelist()) for wheel in wheels)
    assert ours == built
