"""A bot's page, with its scripts running."""

from tests.submitted import dialled_in

SEND_TWICE = """(form) => [1, 2].map(() =>
  form.dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true })))"""


async def test_a_field_named_matches_does_not_break_its_form(arena, site, ada, folder, visit):
    """A form's fields hide its methods of the same name. `visit` fails on a script's error."""
    await dialled_in(arena, ada.person, folder)
    page = await visit(f"{site}/bots/lince", storage_state=ada.visitor.storage_state(site))
    form = page.locator("#practice")
    await form.get_by_label("Matches").fill("2")
    await form.get_by_label("Matches").blur()
    await form.dispatch_event("click")
    assert await form.evaluate(SEND_TWICE) == [True, False]
