"""Rosters and league files as they are sent to the site, and workbooks as they leave it."""

import html
import io
import zipfile

import pytest
from playwright.async_api import expect
from python_calamine import CalamineWorkbook

from tests.browser import PHONE
from tests.competition.test_roster import GRADEBOOK
from tests.leagues.organising import account, new_league
from tests.leagues.workbooks import ods, xlsx
from tests.tables.at_table import hosting_arena  # noqa: F401

CLASS = [["Clase 3B"], [], ["Nombre", "Legajo"], ["Muñoz, Iñaki", "007"], ["Zoë", 40123456]]


@pytest.fixture
async def olga(arena, client):
    return await account(arena, client, "Olga", "organiser")


@pytest.fixture
async def league(arena, olga):
    return await new_league(arena, olga)


async def invited(olga, league):
    seats = [seat for entrant in await olga.get(f"{league}/entrants") for seat in entrant["seats"]]
    return [(seat["roster_name"], seat["outside_id"]) for seat in seats]


async def refusal(olga, league, data, query=""):
    reply = await olga.send("POST", f"/api/v1{league}/roster{query}", 400, content=data)
    return reply.json()["error"]["message"]


async def test_an_organiser_corrects_the_preview_without_javascript(olga, league, site, visit):
    state = olga.visitor.storage_state(site)
    page = await visit(
        f"{site}{league}/manage", PHONE, storage_state=state, java_script_enabled=False
    )
    data = (GRADEBOOK + "Carla,313,0043,B,7\n").encode("cp1252")
    await page.get_by_label("Or choose a file").set_input_files(
        {"name": "class.csv", "mimeType": "text/csv", "buffer": data}
    )
    await page.get_by_role("button", name="Check the list").click()
    await expect(page.get_by_role("checkbox", name="Points Possible")).not_to_be_checked()
    await page.get_by_role("checkbox", name="Carla").uncheck()
    await page.get_by_text("Choose the columns", exact=True).click()
    await page.get_by_label("ID 311").select_option("ignore")
    await page.get_by_label("SIS User ID 0041").select_option("id")
    invite = page.get_by_role("button", name="Add those who are ticked")
    await invite.click()
    await expect(page.get_by_role("alert")).to_contain_text("The columns have changed")
    await expect(page.get_by_role("checkbox", name="Pérez, Ana 0041")).to_be_checked()
    assert await invited(olga, league) == []

    await invite.click()
    await expect(page.get_by_label("Invitation for Díaz, Bruno")).to_be_visible()
    assert await invited(olga, league) == [("Pérez, Ana", "0041"), ("Díaz, Bruno", "0042")]


async def test_a_list_sent_again_offers_only_the_newcomers(olga, league):
    form = {"text": "Ana\nBo", "columns": "name", "shown": "name", "invite": "on"}
    await olga.form(f"{league}/roster", **form, keep=1)
    again = html.unescape((await olga.form(f"{league}/roster", 400, **form, keep=1)).text)
    assert "Line 1: 'Ana' is already in this league" in again
    preview = (await olga.form(f"{league}/roster", 200, text="ANA\nBo")).text
    assert 'value="1">' in preview and 'value="2" checked>' in preview
    assert await invited(olga, league) == [("Ana", None)]


@pytest.mark.slow
async def test_the_api_names_a_row_that_may_be_nobody_and_invites_all_or_none(olga, league):
    said = await refusal(olga, league, GRADEBOOK)
    assert said.startswith("line 2: 'Points Possible'") and "skip=2" in said
    too_many = "\n".join(f"Pupil {n}" for n in range(2049))
    assert "line 2049: a league takes up to 2048" in await refusal(olga, league, too_many)
    assert await invited(olga, league) == []
    query = "skip=2&column=name&column=ignore&column=id"
    await olga.send("POST", f"/api/v1{league}/roster?{query}", content=GRADEBOOK)
    await olga.send("POST", f"/api/v1{league}/roster?keep=3", content="name,id\nCy,1\nDi,")
    assert [id for _, id in await invited(olga, league)] == ["0041", "0042", "1", None]
    assert "line 2: '0041' is already" in await refusal(olga, league, "name,id\nEva,0041")


@pytest.mark.parametrize("saved", [xlsx, ods])
async def test_a_workbook_is_a_roster(olga, league, saved):
    await olga.send("POST", f"/api/v1{league}/roster", content=saved(CLASS))
    assert await invited(olga, league) == [("Muñoz, Iñaki", "007"), ("Zoë", "40123456")]


@pytest.mark.slow
async def test_a_small_workbook_cannot_grow_past_the_limits(olga, league):
    for data, said in [
        (ods([["a" * 17_000_000]]), "up to 16 MiB when unpacked"),
        (xlsx(CLASS, far_cell="XFD1048576"), "too large"),
        (ods([["Ana"]], repeated=200_000), "up to 512 KiB"),
        (xlsx(CLASS)[:-40], "damaged"),
    ]:
        assert len(data) < 20_000 and said in await refusal(olga, league, data)


async def test_an_exported_workbook_holds_text_as_text_and_numbers_as_numbers(
    arena, client, olga, league
):
    names = ["=cmd()", "{=sum(1)}", "http://a.test", "<r>a</r>", "a_x0041_"]
    roster = "name,id\n" + "\n".join(f"{name},00{n}" for n, name in enumerate(names))
    entrants = (await olga.send("POST", f"/api/v1{league}/roster", content=roster)).json()
    ana = await account(arena, client, "Ana")
    await ana.post(f"/invitations/{entrants[0]['seats'][0]['invitation']}")

    async def rows(path):
        file = io.BytesIO((await olga.send("GET", f"/api/v1{league}/{path}")).content)
        assert b"<f" not in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
        file.seek(0)
        columns, *cells = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0).to_python()
        return [dict(zip(columns, row, strict=True)) for row in cells]

    listed = [(row["name"], row["outside_id"]) for row in await rows("invitations.xlsx")]
    assert listed == [(name, f"00{n}") for n, name in enumerate(names)]
    [row] = await rows("standings.xlsx?roster=true")
    assert (row["name"], row["played"], row["player_1_outside_id"]) == ("Ana", 0, "000")
    assert "player_1_outside_id" not in (await rows("standings.xlsx"))[0]


async def test_a_league_files_errors_are_in_the_pages_language(olga):
    olga.headers = {**olga.headers, "accept-language": "es"}
    start = 'name = "Copa"\nvariant = "truco-2p-15"\n'
    for text, said in [
        (start + "legs = 0", "línea 3: legs debe ser un número entero de 1 a 100, no 0"),
        (start + "[schedule", "línea 3: TOML no válido en '[schedule': en la columna 10"),
        (start + "[[entrants]]\nnam = 1", "participante 1: clave desconocida 'nam'; ¿querías"),
        (start.replace("15", "16"), "línea 2: variante desconocida"),
        ("a." * 14_000 + "b=1", "línea 1: una clave tiene hasta 16 partes"),
    ]:
        page = html.unescape((await olga.form("/leagues/new", 400, text=text)).text)
        assert said in page and "Archivo de liga, línea" in page
