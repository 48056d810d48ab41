"""Accounts as a person meets them."""

from playwright.async_api import expect

from tests.browser import PHONE, serving
from tests.signing_in import PASSWORD, new_account


async def test_from_guest_to_token_on_a_phone(site, visit):
    page = await visit(f"{site}/account", PHONE)
    await page.get_by_label("Name", exact=True).fill("Wenceslao Maximiliano Mmmmmmmm")
    await page.get_by_role("button", name="Save the name").click()
    await page.get_by_role("link", name="Create an account").click()
    await page.get_by_label("Password", exact=True).fill(PASSWORD)
    await page.get_by_label("The same again").fill(PASSWORD)
    await page.get_by_role("button", name="Create the account").click()
    await page.get_by_label("What is the new token for?").fill("laptop")
    await page.get_by_role("button", name="Create a token").click()
    token = await page.get_by_label("Copy your token now").input_value()
    me = await page.request.get("/api/v1/me", headers={"authorization": f"Bearer {token}"})
    assert (await me.json())["name"].startswith("Wenceslao")
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    await page.get_by_role("button", name="Menu").click()
    await page.get_by_role("navigation", name="Site").get_by_text("Leagues").click()
    await page.get_by_role("link", name="Your account").click()
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.get_by_role("banner")).to_contain_text("Sign in", timeout=30_000)


async def test_a_page_on_another_port_cannot_sign_you_out(arena, site, browser):
    """Cookies ignore ports, so SameSite does not stop this one."""

    async def neighbour(scope, receive, send):
        if scope["type"] == "http":
            headers = [(b"content-type", b"text/html")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            form = f'<form method="post" action="{site}/sign-out"><button>Go</button></form>'
            await send({"type": "http.response.body", "body": form.encode()})

    ana = await new_account(arena, "Ana")
    page = await browser.new_page(storage_state=ana.storage_state(site))
    async with serving(neighbour) as elsewhere:
        await page.goto(elsewhere)
        await page.get_by_role("button").click()
        await page.get_by_text("sent from another site").wait_for()
    assert (await (await page.request.get(f"{site}/api/v1/me")).json())["name"] == "Ana"
