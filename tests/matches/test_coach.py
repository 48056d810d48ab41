import asyncio

import pytest
from playwright.async_api import expect

from arena.matches import coach
from arena.referee.ports import Answer
from arena.referee.records import record_of
from arena.sdk.loading import load_house_bot
from arena.workshop.replaying import past_turns
from tests.browser import PHONE
from tests.site.playing import act, begun, finished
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
        assert (
            await client.get(f"{root}/matches/{match.id}/coach/review?seat=0")
        ).status_code == 409
    assert "<h1>That cannot be done</h1>" in reply.text and "still being played" in reply.text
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


def thrown_away():
    """Seat 0 folds or refuses whenever it may, and the rival only plays cards."""
    match = begun("truco-2p-15")
    while match.outcome is None:
        legal = match.state.legal_actions()
        act(match, "mazo" if match.state.to_act == 0 else legal[0])
    return match


async def reviewed(client, match, **options):
    address = f"/api/v1/matches/{match.id}/coach/review?seat=0"
    while not (answer := (await client.get(address, **options)).json())["ready"]:
        assert answer["mistakes"] == []
    return answer


async def test_a_review_is_worked_out_once_for_all_who_ask(arena, client, monkeypatch):
    match = (await store_match(arena, thrown_away())).match
    think, thoughts = arena.house.pool.think, []

    def counting(*job):
        thoughts.append((job[-1].turn_id, job[-1].luck))
        return think(*job)

    monkeypatch.setattr(arena.house.pool, "think", counting)
    first, *others = await asyncio.gather(*(reviewed(client, match) for _ in range(5)))
    spanish = await reviewed(client, match, headers={"accept-language": "es"})
    assert others == [first] * 4 and len(thoughts) == len(set(thoughts))
    costs = [mistake["cost"] for mistake in first["mistakes"]]
    assert len(costs) == 3 and costs == sorted(costs, reverse=True)
    assert "folded" in first["mistakes"][0]["reason"]
    monkeypatch.delattr(coach, "get_record")
    assert await reviewed(client, match) == first
    assert "al mazo" in spanish["mistakes"][0]["reason"]
    for root in ("/api/v1", ""):
        assert (
            await client.get(f"{root}/matches/{match.id}/coach/review?seat=2")
        ).status_code == 404


async def test_a_slow_review_comes_by_itself_and_a_failed_one_is_tried_again(
    arena, client, monkeypatch
):
    match = (await store_match(arena, thrown_away())).match
    address, gate = f"/matches/{match.id}/coach/review?seat=0", asyncio.Event()

    async def failing(*job):
        await gate.wait()
        return Answer("", "its process ended", fault="error")

    with monkeypatch.context() as patch:
        patch.setattr(arena.house.pool, "think", failing)
        with monkeypatch.context() as hurry:
            hurry.setattr(coach, "_PATIENCE_SECONDS", 0)
            waiting = await client.get(address)
        assert "going over the match" in waiting.text and waiting.headers["refresh"] == "1"
        gate.set()
        assert (await client.get(address)).status_code == 409
    await reviewed(client, match)
    assert "refresh" not in (await client.get(address)).headers


async def test_a_full_line_turns_newcomers_away(arena, client, monkeypatch):
    known, new = [(await store_match(arena, thrown_away())).match for _ in range(2)]
    await reviewed(client, known)
    monkeypatch.setattr(coach, "_MAX_WAITING", 0)
    assert (await client.get(f"/matches/{known.id}/coach/review")).status_code == 200
    assert (await client.get(f"/matches/{new.id}/coach/review")).status_code == 429


async def test_a_match_that_the_clock_played_has_nothing_to_judge(arena, client):
    match = begun("brisca-2p-1")
    while match.outcome is None:
        act(match, match.state.default_action(), "late" if match.state.to_act == 0 else None)
    await store_match(arena, match)
    answer = await reviewed(client, match)
    assert (answer["mistakes"], answer["judged"]) == ([], 0) and answer["left_out"] > 15
    assert "You made no choice" in (await client.get(f"/matches/{match.id}/coach/review")).text


@pytest.mark.parametrize("scripts", [True, False])
async def test_the_review_leads_to_its_marks_in_the_replay(arena, site, visit, scripts):
    match = (await store_match(arena, thrown_away())).match
    page = await visit(f"{site}/matches/{match.id}", PHONE, java_script_enabled=scripts)
    await page.locator("#reviews").get_by_role("link", name="Ada").click()
    await expect(page.locator(".costly")).to_have_count(3, timeout=60_000)
    reason = await page.locator(".costly > p:not(.soft)").first.inner_text()
    await page.get_by_role("link", name="See it in the replay").first.click()
    await expect(page.locator("#coach")).to_contain_text(reason)
    await expect(page.locator("#coach .costly")).to_be_in_viewport(ratio=0.9)
    await expect(page.locator("#coach .costly")).to_contain_text("Against a good rival")
    await expect(page.locator(".seat.at-bottom")).to_be_in_viewport(ratio=1)
    await page.locator("#forward").click()
    await expect(page.locator("#moves [aria-current]")).to_contain_text("Costly")
    await page.locator("#views").get_by_role("link", name="Spectator").click()
    await expect(page.locator(".costly")).to_have_count(0)
