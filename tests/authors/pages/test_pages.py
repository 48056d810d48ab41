"""What an author, and everybody else, meets on the bot pages."""

import asyncio
import io
import re
import shlex
import zipfile

import pytest
from msgspec.structs import replace

from arena.authors.views import get_bot, my_bots
from arena.shipped import PROTOS
from arena.tables.views import get_table
from tests.authors.pages.reading import commands_in, free_port, text_of
from tests.people import play_out
from tests.signing_in import PASSWORD
from tests.submitted import bot_in, dialled_in, finished, said

PRACTICE = {"variant": "truco-2p-15", "opponent": "random", "matches": 1}


async def test_a_credential_is_shown_once_in_commands_for_this_arena(arena, ada, caplog):
    caplog.set_level("DEBUG")
    issued = await ada.post("/bots/new", data={"name": "lince", "way": "dial", "address": "x:1"})
    token = commands_in(issued)["credential"]
    dial = f"arena bot connect . --arena 127.0.0.1:{arena.settings.bot_port} --token "
    assert commands_in(issued)["run"] == dial + token
    assert issued.headers["cache-control"] == "no-store" and not issued.history
    later = await ada.get("/bots/LINCE")
    assert commands_in(later)["reconnect"] == dial + "TOKEN"
    assert token not in later.text + str(issued.headers) + caplog.text
    assert commands_in(await ada.post("/bots/lince/rotate"))["credential"] not in (token, "")

    moved = {"name": "gato", "way": "address", "max_at_once": 3, "max_per_day": 7}
    port = free_port()
    issued = await ada.post("/bots/lince/settings", data={**moved, "address": f"127.0.0.1:{port}"})
    secret = commands_in(issued)["credential"]
    assert commands_in(issued)["run"] == (
        f"arena bot serve . --host 127.0.0.1 --port {port} --owner Ada --secret {secret}"
    )
    await ada.post("/bots/gato/settings", data={**moved, "address": f"127.0.0.1:{port}", "tls": 1})
    bot = await get_bot(arena, ada.person, "gato")
    assert (bot.address, bot.max_at_once, bot.max_per_day) == (f"tls://127.0.0.1:{port}", 3, 7)


async def test_the_guide_dials_where_the_operator_says_or_tells_that_it_cannot(arena, ada):
    async def guide(**settings):
        arena.settings = replace(arena.settings, **settings)
        return await ada.get("/bots/guide")

    secure = await guide(public_url="https://[::1]:8443", bot_port=9, bot_tls_cert="cert.pem")
    assert "tls://[::1]:9" in shlex.split(commands_in(secure)["dial"])
    assert "https://[::1]:8443/bots/kit/naipes_arena-" in commands_in(secure)["install"]
    named = await guide(public_bot_address="tls://bots.example.org:443")
    assert "--arena tls://bots.example.org:443 " in commands_in(named)["dial"]
    assert "has no port" not in named.text
    closed = await guide(bot_port=None, public_url=None)
    assert "has no port" in closed.text and "bot connect" not in text_of(closed.text)
    assert "--owner Ada" in commands_in(closed)["serve"]
    assert 'value="dial" disabled' in (await ada.get("/bots/new")).text


async def test_a_refused_form_says_why_and_keeps_what_was_typed(arena, ada, stranger):
    for form, status, cause in [
        ({"name": "<b>"}, 400, "2 to 32 letters"),
        *(({"name": name}, 409, "is taken") for name in ("Easy", "kit", "guide", "house", "new")),
        ({"name": "lince", "way": "address"}, 400, "Give the bot"),
        ({"name": "lince", "address": "bot.py"}, 400, "needs a port"),
        ({"name": "lince", "address": "http://x:1", "tls": "on"}, 400, "write host:port"),
    ]:
        refused = await ada.post("/bots/new", data=form)
        assert refused.status_code == status and cause in text_of(refused.text), form
        assert f'value="{form.get("address", "")}"' in refused.text and "<b><" not in refused.text
    assert await my_bots(arena, ada.person) == []
    assert (await stranger.get("/bots/new")).url.query == b"next=%2Fbots%2Fnew"


async def test_only_the_owner_sees_the_address_checklist_causes_and_notes(
    arena, site, ada, eve, stranger, folder
):
    address = await folder.serve("Ada")
    await ada.post("/bots/new", data={"name": "lince", "address": address})
    bot = await bot_in(arena, ada.person, "lince", "ready")

    async def practise():
        listed = await ada.post("/bots/lince/practice", data=PRACTICE)
        return await finished(arena, re.search(r'id="match-(\w+)"', listed.text)[1], ada.person)

    fair = await practise()
    (folder.path / "cheat").touch()
    foul = await practise()
    await ada.post("/bots/lince/check")
    await bot_in(arena, ada.person, "lince", "down")

    note, fault = fair.notes[0], foul.faults[0]
    at_note = f"hand={note.hand}&action={note.action + 1}"
    at_fault = f"/matches/{foul.id}?hand={fault.hand}&action={fault.action + 1}&view={fault.seat}"
    private = {
        "/bots/lince": [address, "banana", "lack its secret", "How to mend it", "round trip"],
        "/bots/lince/status": [address, "banana", "It went down"],
        "/bots/lince/activity": ["banana", "Median"],
        "/bots/lince/faults": ["banana"],
        "/bots/lince/settings": [address],
        f"/matches/{fair.id}?{at_note}": ["a private thought"],
        f"/matches/{fair.id}/replay?{at_note}&view={note.seat}": ["a private thought"],
        at_fault: ["banana"],
        f"/api/v1/matches/{fair.id}/record": ["a private thought"],
        f"/api/v1/matches/{foul.id}/record": ["banana"],
        "/api/v1/bots/lince": [address, "banana"],
        "/api/v1/bots/lince/faults": ["banana"],
        **dict.fromkeys(["/settings", "/nowhere", "/notices"], ("lince is down",)),
    }
    for path, secrets in private.items():
        own = await ada.get(path)
        assert re.search("private|no-store", own.headers["cache-control"]), path
        others = (await eve.get(path)).text + (await stranger.get(path)).text
        assert [s for s in secrets if s not in own.text or s in others] == [], path
    assert "thought" not in (await ada.get(f"/matches/{fair.id}/replay?{at_note}&view=public")).text

    public = await stranger.get(f"/players/{bot.id}")
    assert public.url.path == "/bots/lince" and fair.id in public.text
    assert "Version 1" in public.text and f"{int(fair.winner == note.seat)} of 2" in public.text
    assert "Version 1" in (await stranger.get("/bots/lince/results")).text
    for form in ("rotate", "check", "retire", "practice", "switch", "settings"):
        refused = await eve.post(f"/bots/lince/{form}", data={**PRACTICE, "switch": "pause"})
        assert refused.status_code == 403, form

    faults = await ada.get("/bots/lince/faults")
    assert at_fault.replace("&", "&amp;") in faults.text
    command = shlex.split(re.findall(r"arena bot replay .*", text_of(faults.text))[-1])
    assert command[3:5] == [f"{site}/matches/{foul.id}", address]
    (folder.path / "cheat").unlink()
    replaying = await folder.start(*command[2:])
    await said(replaying, f"hand {fault.hand}, action {fault.action}, seat {fault.seat}")
    assert "FAULT (illegal)" in await said(replaying, "then")


async def test_a_bot_is_challenged_only_while_its_owner_allows_it(arena, ada, eve, folder):
    await dialled_in(arena, ada.person, folder)

    async def challenge(after):
        await ada.post("/bots/lince/switch", data={"switch": after})
        return await eve.post("/bots/lince/challenge", data={"variant": "truco-2p-15"})

    assert "does not take challenges" in (await challenge("close")).text
    assert "lince" in (await eve.get("/bots")).text
    assert "lince" not in (await eve.get("/bots?challenges=1")).text
    seated = await challenge("open")
    assert "lince" in (await eve.get("/bots?challenges=1")).text
    table = await get_table(arena, eve.person, seated.url.path.removeprefix("/tables/"))
    await play_out(arena, eve.person, table.match_id)
    await finished(arena, table.match_id)
    result = (await eve.get(seated.url)).text
    assert 'href="/bots/lince"' in result and 'id="rematch"' in result
    paused = await challenge("pause")
    assert paused.status_code == 409 and "is paused" in paused.text

    assert "cannot be undone" in (await ada.get("/bots/lince/retire")).text
    assert 'data-status="retired"' in (await ada.post("/bots/lince/retire")).text
    assert "lince" not in (await eve.get("/bots")).text and "lince" in (await ada.get("/bots")).text


async def test_open_pages_follow_the_bot_and_tell_its_owner_when_it_is_down(
    arena, site, ada, folder, visit
):
    options = {"storage_state": ada.visitor.storage_state(site)}
    page = await visit(f"{site}/bots/new", permissions=["clipboard-read"], **options)
    page.set_default_timeout(90_000)
    await page.get_by_label("Name", exact=True).fill("lince")
    await page.get_by_role("button", name="Add the bot").click()
    await page.wait_for_url("**/bots/lince")
    await page.locator("#run + button").click()
    await page.get_by_role("button", name="Copied").wait_for()
    copied = shlex.split(await page.evaluate("navigator.clipboard.readText()"))
    await folder.start(*copied[2:3], folder.path / "bot.py", *copied[4:])
    await page.locator("#check-turns.is-passed").wait_for()

    await page.clock.install()
    await page.goto("/settings")
    (folder.path / "cheat").touch()
    await ada.post("/bots/lince/check")
    await bot_in(arena, ada.person, "lince", "down")
    await page.clock.run_for(25_000)
    await page.get_by_role("link", name="See why").click()
    assert "banana" in await page.locator("#check-turns.is-failed").inner_text()


async def test_the_protos_are_served_singly_and_as_a_zip(stranger):
    wanted = {f"protos/{p.relative_to(PROTOS)}": p.read_bytes() for p in PROTOS.rglob("*.proto")}
    links = re.findall(r'href="/bots/kit/(.*?\.proto)"', (await stranger.get("/bots/guide")).text)
    assert {link: (await stranger.get(f"/bots/kit/{link}")).content for link in links} == wanted
    archive = zipfile.ZipFile(io.BytesIO((await stranger.get("/bots/kit/protos.zip")).content))
    assert {name: archive.read(name) for name in archive.namelist()} == wanted
    for wrong in ("protos/%2e%2e/pyproject.toml", "naipes_arena-0-py3-none-any.whl", "protos"):
        assert (await stranger.get(f"/bots/kit/{wrong}")).status_code == 404


@pytest.mark.slow
async def test_sixty_students_behind_one_address_sign_up_and_submit_at_once(client_for):
    async def student(number):
        client = await client_for()
        signing = {"name": f"student {number}", "password": PASSWORD, "next": "/bots/new"}
        form = (await client.post("/sign-up", data=signing)).raise_for_status()
        issued = await client.post(form.url.path, data={"name": f"bot-{number}"})
        return commands_in(issued.raise_for_status())["credential"]

    assert len(set(await asyncio.gather(*map(student, range(60))))) == 60
