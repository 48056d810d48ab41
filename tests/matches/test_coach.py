import pytest
from playwright.async_api import expect

from arena.referee.records import record_of
from arena.sdk.loading import load_house_bot
from arena.workshop.replaying import past_turns
from tests.browser import PHONE
from tests.site.playing import begun, finished
from tests.site.stocking import store_match


@pytest.mark.parametrize("variant", ["truco-2p-15", "tute-4p-3"])
async def test_the_coach_answers_as_hard_would_from_that_seats_view(arena, client, variant):
    match = (await store_match(arena, finished(variant))).match
    past = next(t for t in past_turns(record_of(match), 5) if len(t.turn.legal_actions) > 2)
    place = {"hand": past.hand, "action": past.action}
    answer = (await client.get(f"/api/v1/matches/{match.id}/coach", params=place)).json()
    assert (answer["seat"], answer["played"]) == (past.turn.seat, past.reply.action)
    assert answer["choice"] == load_house_bot("hard").decide(past.turn)
    assert {option["action"] for option in answer["options"]} == set(past.turn.legal_actions)
    assert all(o["chance"] is not None or o["value"] is not None for o in answer["options"])
    beyond = {"hand": 0, "action": 99}
    assert (await client.get(f"/api/v1/matches/{match.id}/coach", params=beyond)).status_code == 404


async def test_there_is_no_coach_for_a_match_in_play(arena, client):
    match = (await store_match(arena, begun("tute-2p-3"))).match
    for root in ("/api/v1", ""):
        reply = await client.get(f"{root}/matches/{match.id}/coach?hand=0&action=0")
        assert reply.status_code == 409
    assert "/coach" not in (await client.get(f"/matches/{match.id}")).text


async def test_the_replay_shows_the_answer_in_place_until_the_next_move(arena, site, visit):
    match = (await store_match(arena, finished("tute-2p-3"))).match
    page = await visit(f"{site}/matches/{match.id}?hand=0&action=0&view=all", PHONE)
    await page.get_by_role("link", name="What would Hard do here?").click()
    answer = page.locator("#coach-answer")
    await expect(answer.locator("tbody tr")).to_have_count(8, timeout=60_000)
    await expect(answer.locator(".is-chosen")).to_contain_text("%")
    await expect(answer.get_by_text("the move made")).to_have_count(1)
    await page.locator("#forward").click()
    await expect(answer).to_have_count(0, timeout=60_000)
    await expect(page.locator("#coach a")).to_have_attribute(
        "href", f"/matches/{match.id}/coach?hand=0&action=1"
    )
