"""No unshown card, and no live seed, reaches a page or the API."""

from random import Random

import pytest

from arena.games import DECK, VARIANTS
from arena.matches.pages.replay import replay_at
from arena.matches.pages.seating import names_for
from arena.referee import match as referee
from arena.referee.dealing import seed_hash
from arena.referee.records import record_of
from arena.site.rendering import render
from tests.games.redraw import redraw
from tests.site.playing import act, begun, cards_in, choose, confided, finished
from tests.site.stocking import store_match


def redrawable_matches(variant):
    """Matches in their first hand, each with another deal that a spectator cannot tell from it."""
    rng = Random(variant)
    for seed in range(50):
        match = begun(variant, seed)
        for _ in range(rng.randrange(1, 6 if variant.startswith("truco") else 24)):
            if match.outcome is None:
                act(match, choose(match.state, rng))
        if match.outcome is None and match.state.hand == 0:
            start = [0] * match.variant.sides
            other = redraw(variant, start, match.deals[0][0], match.state.actions, None, rng)
            if other is not None:
                yield match, other


@pytest.mark.slow
async def test_redrawing_unseen_cards_changes_nothing_that_a_spectator_gets(
    arena, client, monkeypatch
):
    async def everything_about(match):
        page, api = f"/matches/{match.id}", f"/api/v1/matches/{match.id}"
        urls = [f"{page}?view=all", api, f"{api}/view"]
        urls += [f"{page}/replay", f"{api}/record"]
        responses = [await client.get(url) for url in urls]
        assert [response.status_code for response in responses] == [200] * 3 + [409] * 2
        return [response.text for response in responses]

    for variant in VARIANTS:
        matches = redrawable_matches(variant)
        for match, other in (next(matches), next(matches)):
            await store_match(arena, match)
            sent = await everything_about(match)
            assert seed_hash(match.seed) in sent[0]
            assert match.seed.hex() not in "".join(sent)
            redealt = []
            with monkeypatch.context() as patch:
                patch.setattr(
                    referee, "deal_for", lambda *_, log=redealt, deal=other: log.append(1) or deal
                )
                assert await everything_about(match) == sent, variant
            assert redealt


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_seats_view_of_the_replay_shows_no_card_that_it_had_not_seen(variant):
    match, rng = finished(variant), Random(variant)
    record, state = record_of(match), match.variant.new_state()
    hand = record.hands[0]
    state.deal(hand.deal())
    stops = {0, len(hand.actions), *(rng.randrange(len(hand.actions) + 1) for _ in range(3))}
    shown = {hand.deal().shown}
    for taken in range(len(hand.actions) + 1):
        if taken:
            state.apply(hand.actions[taken - 1])
        public = state.view(None)
        shown |= {*public.actions, *public.open_cards, getattr(public, "face_up", None)}
        if taken not in stops:
            continue
        held = [set(state.cards_of(seat)) for seat in range(match.variant.players)]
        seat = rng.randrange(len(held))
        for viewer, own in {str(seat): held[seat] | confided(state, seat), "public": set()}.items():
            seen = cards_drawn(record, taken, viewer)
            assert own <= seen <= own | (shown & set(DECK)), (taken, viewer)
        assert set().union(*held) <= cards_drawn(record, taken, "all")


def cards_drawn(record, action, viewer):
    return cards_in(
        render(
            "matches/_replay.html",
            replay=replay_at(record, names_for(record.seats), 0, action, viewer),
        )
    )
