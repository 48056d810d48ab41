"""A league's pages at 360 px, in Chromium."""

from playwright.async_api import expect

from tests.leagues.organising import account, in_hours, new_league, persons
from tests.tables.at_table import hosting_arena  # noqa: F401

SMALL_PHONE = {"width": 360, "height": 720}

_BROKEN_WORDS = """names => names.filter((name) => {
  const range = document.createRange();
  range.selectNodeContents(name);
  return range.getClientRects().length > 1;
}).map((name) => name.textContent)"""
_OVERFLOW = "table => table.parentElement.scrollWidth - table.parentElement.clientWidth"


async def test_the_standings_fit_with_short_names_whole(arena, client, site, visit):
    olga = await account(arena, client, "Olga", "organiser")
    names = ["Maximiliano", "Guillermina", "Ana", "W" * 40]
    entrants = [{"name": name, "bot": "easy"} for name in names]
    league = await new_league(arena, olga, entrants=entrants, matches_per_fixture=1000)
    await olga.post(f"{league}/start")
    for number in range(1, 4):
        await olga.post(f"{league}/fixtures/{number}/walkover", winners=[0], reason="Away")
    for language in ("es", "en"):
        page = await visit(site + league, SMALL_PHONE, locale=language)
        assert await page.locator(".standings").evaluate(_OVERFLOW) == 0
        for table in (".standings", ".cross"):
            broken = await page.locator(f"{table} bdi").evaluate_all(_BROKEN_WORDS)
            assert set(broken) == {"W" * 40}


async def test_a_player_sees_a_postponement_and_no_refused_time_is_lost(arena, client, site, visit):
    olga = await account(arena, client, "Olga", "organiser")
    ana, _ = await account(arena, client, "Ana"), await account(arena, client, "Bo")
    league = await new_league(arena, olga, entrants=persons("Ana", "Bo"), legs=2)

    async def phone(person, path):
        state = person.visitor.storage_state(site)
        return await visit(site + path, SMALL_PHONE, storage_state=state, timezone_id="UTC")

    async def refused(page, form, time="2020-01-01T10:00"):
        """Put a time that has passed in each of a form's fields for one."""
        for fold in await page.locator(f"details:not([open]):has({form}) summary").all():
            await fold.click()
        fields = page.locator(f"{form} [type=datetime-local]:visible")
        for field in await fields.all():
            await field.fill(time)
        for reason in await page.locator(f"{form} [name=reason]").all():
            await reason.fill("Exams")
        await page.locator(f"{form} button").click()
        await expect(page.locator("main [role=alert]")).to_be_visible()
        for field in await fields.all():
            await expect(field).to_be_visible()
            await expect(field).to_have_value(time)
        assert "400" in visit.complaints.pop()

    desk = await phone(olga, f"{league}/edit")
    await refused(desk, "#terms")
    await olga.post(f"{league}/start")
    await desk.goto(f"{league}/manage")
    await refused(desk, "#reschedule")
    for form in ("#reschedule", "#replay"):
        await desk.goto(f"{league}/fixtures/1/manage")
        await refused(desk, form)
    page = await phone(ana, f"{league}/fixtures/1")
    await refused(page, "form[action$=propose]")

    window = {"opens_at": in_hours(arena, 50), "closes_at": in_hours(arena, 60)}
    times = {key: time.isoformat() for key, time in window.items()}
    await olga.post(f"{league}/rounds/1/reschedule", **times, reason="Exams")
    await page.goto(league)
    await expect(page.locator("#entry .fixture-list")).to_contain_text("Round 2")
    await expect(page.locator("#notices")).to_contain_text("You have a new time in Copa")
    await page.get_by_role("link", name="See the change").click()
    await expect(page.locator("#moved")).to_contain_text("The time has changed")
    await page.goto(league)
    await expect(page.locator("#notices")).not_to_contain_text("new time")
