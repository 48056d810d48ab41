from hashlib import sha256

import pytest
from playwright.async_api import expect

from tests.leagues.contests.course import new_course, zipped

PHONE = {"width": 360, "height": 720}
_OVERFLOW = "document.documentElement.scrollWidth - innerWidth"


@pytest.mark.parametrize(("language", "done"), [("en", "handed this in"), ("es", "entregó")])
async def test_a_newcomer_goes_from_the_invitation_to_a_hash(
    arena, client, site, visit, language, done
):
    olga, league, _ = await new_course(arena, client, joining=())
    token = (await olga.get(f"{league}/entrants"))[0]["seats"][0]["invitation"]
    page = await visit(f"{site}/invitations/{token}", PHONE, locale=language)
    for field in await page.locator("main [type=password]").all():
        await field.fill("ancho de bastos y espadas")
    await page.locator("main form .button-primary").click()
    await page.locator("#hand-in").click()
    file = {"name": "mi bot.zip", "mimeType": "application/zip", "buffer": zipped()}
    await page.locator("[type=file]").set_input_files(file)
    await page.locator("main form .button-primary").click()
    await expect(page.locator("#handed-in")).to_contain_text(sha256(zipped()).hexdigest())
    await expect(page.locator("#handed-in")).to_contain_text(done)
    assert await page.evaluate(_OVERFLOW) == 0
