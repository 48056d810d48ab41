import base64
import csv
import gzip
import io
import tomllib
from hashlib import sha256

import httpx
import pytest
from sqlmodel import select, update

from arena.leagues.hand_ins import handing_in
from arena.operations.account_deletion import delete_person
from arena.operations.audit import audit
from arena.operations.restoring import restore
from arena.server.opening import open_arena
from arena.store.backing_up import back_up
from arena.store.tables import HandInRow
from tests.browser import app_of, serving_site
from tests.leagues.contests.course import (
    deadline_in,
    download,
    hand_in,
    new_course,
    own_hand_in,
    zipped,
)
from tests.leagues.organising import HOUR, Api, account, in_hours
from tests.people import skip
from tests.signing_in import PASSWORD


def stored(session):
    return [row.content for row in session.exec(select(HandInRow))]


async def test_a_student_replaces_a_hand_in_until_the_deadline_and_again_if_it_moves(arena, client):
    olga, league, (ana, bruno) = await new_course(arena, client)
    first, second, third = zipped(choice=0), zipped(choice=-1), gzip.compress(b"a tar")
    for content in (first, second):
        assert (await hand_in(ana, league, content))["sha256"] == sha256(content).hexdigest()
    skip(arena, HOUR)
    assert "deadline has passed" in str(await hand_in(ana, league, third, 409))
    path = f"/api/v1{league}/hand-ins/{(await own_hand_in(ana, league))['entrant']}"
    assert (await ana.send("GET", path)).content == (await olga.send("GET", path)).content == second
    await bruno.send("GET", path, 403)
    assert (await own_hand_in(bruno, league))["hand_in"] is None

    await olga.send("PATCH", f"/api/v1{league}", 400, json={"hand_ins": deadline_in(arena, -5)})
    await olga.form(f"{league}/hand-ins", deadline=in_hours(arena, 24).isoformat())
    await hand_in(ana, league, third)
    assert (await ana.send("GET", path)).headers["content-disposition"].endswith('.tar.gz"')
    assert [line["kind"] for line in (await ana.get(f"{league}/log"))["items"]] == ["deadline"]
    assert await arena.database.read(stored) == [third]
    assert "organiser’s machine" in str(await olga.post(f"{league}/start", 409))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "not empty"), (b"Rar!\x1a\x07", "not a .zip"), (zipped()[:-30], "cut short")],
    ids=["empty", "rar", "cut"],
)
async def test_a_file_that_is_no_archive_leaves_the_last_standing(arena, client, content, cause):
    _, league, (ana, _) = await new_course(arena, client)
    await hand_in(ana, league, zipped())
    page = await ana.send("POST", f"{league}/hand-in", 400, files={"file": ("bot.zip", content)})
    assert cause in page.text and sha256(zipped()).hexdigest() in page.text


async def test_limits_and_the_deadline_refuse_before_the_body_is_read(arena, client, monkeypatch):
    _, league, (ana, bruno) = await new_course(arena, client)
    stranger = await account(arena, client, "Eve")

    async def unread():
        raise AssertionError("the body was read")
        yield b""

    async def statuses(who, size):
        headers = who.headers | {"content-length": str(size)}
        with app_of(arena) as app:
            async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as direct:
                return {
                    (await direct.request(how, url, headers=headers, content=unread())).status_code
                    for how, url in (
                        ("PUT", f"http://127.0.0.1/api/v1{league}/hand-in"),
                        ("POST", f"http://127.0.0.1{league}/hand-in"),
                    )
                }

    assert await statuses(ana, 9 << 20) == {413}
    assert await statuses(stranger, 10) == {403}
    monkeypatch.setattr(handing_in, "LEAGUE_MIB", 9)
    largest = b"\x1f\x8b\x08".ljust(handing_in.MAX_BYTES)
    await hand_in(bruno, league, largest)
    await bruno.send("POST", f"{league}/hand-in", 303, files={"file": ("bot.tgz", largest)})
    assert await statuses(ana, 2 << 20) == {409}
    skip(arena, HOUR)
    assert await statuses(ana, 10) == {409}


async def test_the_download_is_a_folder_by_roster_id_with_its_league_file(arena, client):
    stages = [{"format": "swiss", "rounds": 2, "advance": 2}, {"format": "knockout"}]
    keys = {"stages": stages, "entrants": [{"name": "Yardstick", "bot": "easy"}], "name": 'A "B"'}
    keys |= {"rank_by": "wins", "withhold_replays": True}
    olga, league, (ana, bruno) = await new_course(arena, client, **keys)
    await hand_in(ana, league, zipped(choice=0))
    await hand_in(bruno, league, zipped(choice=-1))
    folder, brunos = await download(olga, league), bruno.visitor.person.id
    assert folder.read("a-b/hand-ins/007.zip") == zipped(choice=0)
    assert folder.read(f"a-b/hand-ins/{brunos}.zip") == zipped(choice=-1)
    roster = list(csv.reader(io.StringIO(folder.read("a-b/roster.csv").decode("utf-8-sig"))))
    assert roster[2:4] == [["Bruno Bo", "2021/04", brunos], ["Carla Paz", "c3", "c3"]]
    paths = {"entrants_from": "hand-ins", "roster": "roster.csv", "variant": "truco-2p-15"}
    assert tomllib.loads(folder.read("a-b/league.toml").decode()) == keys | paths
    listed = (await olga.get(f"{league}/hand-ins"))["entrants"]
    assert [bool(each["hand_in"]) for each in listed] == [True, True, False, False]


async def test_a_file_and_the_form_both_make_one_and_one_author_fills_a_side(arena, client):
    olga, ana = (
        await account(arena, client, "Olga", "organiser"),
        await account(arena, client, "Al"),
    )
    when = in_hours(arena, 48).replace(tzinfo=None).isoformat(timespec="minutes")
    file = 'name = "Pairs"\nvariant = "truco-4p-15"\nentry = "open"\n[hand_ins]\n'
    file += f'timezone = "europe/madrid"\ndeadline = {when}:00\n'
    made = (await olga.send("POST", "/api/v1/league-files", content=file)).json()
    form = {"hand_ins": "on", "deadline": when, "deadline_timezone": "Europe/Madrid"}
    await olga.form("/leagues/new", name="Form", variant="truco-2p-15", players="bots", **form)
    assert (await olga.get("/leagues/form"))["hand_ins"] == made["hand_ins"]
    assert f'value="{when}"' in await olga.page("/leagues/form/edit")
    assert 'id="join"' in await ana.page("/leagues/pairs")
    await ana.form("/leagues/pairs/join")
    await hand_in(ana, "/leagues/pairs", zipped())
    (entrant,) = await olga.get("/leagues/pairs/entrants")
    assert (entrant["name"], entrant["status"], entrant["one_owner"]) == ("Al", "entered", False)
    await olga.send("PATCH", "/api/v1/leagues/pairs", 409, json={"hand_ins": None})
    await olga.send("DELETE", "/api/v1/leagues/pairs")
    assert await arena.database.read(stored) == []


async def test_backups_exports_and_deletion_cover_hand_ins(store, tmp_path):
    async with (
        open_arena(store) as arena,
        serving_site(arena) as site,
        httpx.AsyncClient(base_url=site, trust_env=False) as client,
    ):
        _, league, (ana, bruno) = await new_course(arena, client)
        await hand_in(ana, league, zipped(choice=0))
        await hand_in(bruno, league, zipped(choice=-1))
        back_up(store, tmp_path / "backup")
        (exported,) = (await ana.send("GET", "/account/export")).json()["hand_ins"]
        assert base64.b64decode(exported["content"]) == zipped(choice=0)
        await delete_person(arena, ana.visitor.person, PASSWORD)
        assert await arena.database.read(stored) == [zipped(choice=-1)]
        await Api(client).get(f"{league}/hand-ins", 401)
    await restore(tmp_path / "restored", tmp_path / "backup")
    async with open_arena(tmp_path / "restored") as arena:
        assert set(await arena.database.read(stored)) == {zipped(choice=0), zipped(choice=-1)}
        assert (await audit(arena)).differences == []
        await arena.database.write(lambda s: s.exec(update(HandInRow).values(content=b"other")))
        assert ["sha256 is" in line for line in (await audit(arena)).differences] == [True, True]


async def test_a_class_finds_its_practice_ladder_on_the_leagues_page(arena, client):
    olga, league, (ana, _) = await new_course(arena, client)
    ladder = league.replace("/leagues/", "/ladders/league-")
    for reader in (olga, ana):
        assert f'href="{ladder}"' in await reader.page(league)
    assert ladder not in (await client.get(league)).text
    assert "Open the ladder" in await olga.page(ladder)
    await olga.post("/leagues", name="Live", variant="truco-2p-15", entry="open")
    assert "The organiser sees your bot" in await ana.page("/leagues/live/join")
