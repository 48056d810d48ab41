"""An evening through its forms with no scripts, through the API, and on phones in Chromium."""

from playwright.async_api import expect

from tests.browser import PHONE
from tests.leagues.organising import account, new_league, persons
from tests.tables.at_table import hosting_arena  # noqa: F401

expect.set_options(timeout=30_000)

SWISS = [{"format": "swiss", "rounds": 2}]
SPILLS = "document.documentElement.scrollWidth > innerWidth"
_SLEEP = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
_TAP_AND_FEEL_WHAT_COMES = """(row) => new Promise((resolve) => {
  new MutationObserver(() => {
    const button = row.querySelector("button");
    resolve([button.value, getComputedStyle(button).pointerEvents]);
  }).observe(row, { childList: true });
  row.querySelector("button").click();
})"""


async def evening_of(arena, client, names, **keys):
    olga = await account(arena, client, "Olga", "organiser")
    people = {name: await account(arena, client, name) for name in names}
    terms = {"schedule": None, "check_in": True, "round_minutes": 20} | keys
    return olga, people, await new_league(arena, olga, entrants=persons(*names), **terms)


async def test_the_api_runs_check_in_the_clock_and_a_late_entry(arena, client):
    olga, people, league = await evening_of(arena, client, ["Ana", "Bo", "Cy", "Di"], stages=SWISS)
    ana, others = people["Ana"], [e["id"] for e in await olga.get(f"{league}/entrants")][1:]
    assert (await ana.get(f"{league}/evening/me"))["state"] == "check-in"
    [own] = await ana.post(f"{league}/check-in")
    assert (own["name"], own["needs_check_in"]) == ("Ana", False)
    await olga.post(f"{league}/check-in", 404, entrants=[*others, "nobody"])
    await olga.post(f"{league}/check-in", entrants=others)
    await olga.post(f"{league}/start")
    before = await ana.get(f"{league}/evening")
    assert (before["stage"]["round"], len(before["tables"])) == (1, 2)
    await olga.post(f"{league}/evening/more-time", 400, minutes=0)
    after = await olga.post(f"{league}/evening/more-time", minutes=10)
    assert round((after["clock"]["left_ms"] - before["clock"]["left_ms"]) / 60_000) == 10
    await olga.post(f"{league}/late-entries", 409, members=[{"kind": "invitee", "name": "Eva"}])
    late = await olga.post(f"{league}/late-entries", members=[{"kind": "guest", "name": "Eva"}])
    assert late["status"] == "entered"
    again = await olga.form(f"{league}/desk", 409, act="late", kind1="guest", name1=" eva")
    assert "Eva is on the list already" in again.text
    added = await olga.form(f"{league}/desk", act="late", kind1="guest", name1="Eva B.")
    assert "plays from the next round." in await olga.page(added.headers["location"])
    await olga.post(f"{league}/fixtures/1/replay", reason="A slip")
    log = await ana.page(f"{league}/log")
    for line in ("10 more minutes were given", "Eva entered late", "To be played again."):
        assert line in log
    for page in ("", "/fixtures", "/fixtures/1"):
        assert "Propose another time" not in await ana.page(league + page)


async def test_the_forms_need_no_scripts(arena, client):
    olga, people, league = await evening_of(arena, client, ["Ana", "Bo", "Cy"])
    ana, bo, page, desk = people["Ana"], people["Bo"], f"{league}/evening", f"{league}/desk"
    await ana.form(page, act="check-in")
    assert "2 entrants must check in" in (await olga.form(desk, 409, act="start")).text
    await bo.form(page, act="check-in")
    assert "1 entrant would be left out: <bdi>Cy</bdi>" in await olga.page(desk)
    await olga.form(desk, act="start")
    assert "it is too late to enter" in await people["Cy"].page(page)
    for person in (ana, bo):
        await person.form(page, act="ready", fixture=1)
    table = (await ana.until(f"{page}/me", lambda place: place["table"]))["table"]
    arriving = await ana.send("GET", f"{page}?waiting=1", 303)
    assert arriving.headers["location"] == f"/tables/{table}"
    assert 'id="round-clock"' in await ana.page(f"/tables/{table}")
    await olga.form(desk, act="pause")
    assert "data-seconds-left" not in await ana.page(f"/tables/{table}")


async def test_a_phone_goes_from_check_in_to_each_table_by_itself(arena, client, site, visit):
    olga, people, league = await evening_of(arena, client, ["Ana", "Bo"], legs=2)
    bo, me = people["Bo"], f"{league}/evening/me"

    async def phone_of(person, path):
        return await visit(site + path, PHONE, storage_state=person.visitor.storage_state(site))

    desk, phone = await phone_of(olga, f"{league}/desk"), await phone_of(people["Ana"], league)
    await phone.clock.install()
    await phone.get_by_role("link", name="Check in").click()
    await phone.get_by_role("button", name="Check in").click()
    await expect(phone.locator("#state")).to_have_text("You are checked in")
    row = desk.locator("li", has_text="Bo")
    assert await row.evaluate(_TAP_AND_FEEL_WHAT_COMES) == ["check-out", "none"]
    await desk.get_by_role("button", name="Start with 2 entrants").click()

    await bo.until(me, lambda place: place["ready"])
    await phone.evaluate(_SLEEP, True)
    await bo.until(me, lambda place: not place["ready"])
    await bo.post(f"{league}/fixtures/1/ready", ready=True)
    await expect(desk.get_by_role("button", name="Absent: loses")).to_have_count(1)
    assert not await desk.evaluate(SPILLS) and not await phone.evaluate(SPILLS)
    await phone.evaluate(_SLEEP, False)
    await phone.wait_for_url("**/tables/*")
    await expect(phone.locator("#round-clock")).to_contain_text("19:")

    match = (await bo.get(f"{league}/fixtures/1/matches"))["items"][0]["id"]
    await bo.form(f"{phone.url.removeprefix(site)}/resign", match=match)
    await expect(phone.locator("#result h2")).to_have_text("You win!")
    await phone.evaluate(_SLEEP, True)
    await phone.clock.run_for(20_000)
    await phone.evaluate(_SLEEP, False)
    await phone.clock.run_for(5000)
    assert "/tables/" in phone.url
    await phone.clock.run_for(10_000)
    await expect(phone.locator("#last")).to_contain_text("Forfeit")

    await expect(desk.locator("#round")).to_contain_text("Round 2")
    await desk.locator("li li", has_text="Bo").get_by_role("button", name="Absent").click()
    await expect(phone.locator("#state")).to_have_text("You won the tournament!")
