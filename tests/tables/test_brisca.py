"""What only Brisca brings to a table: a hand that nobody wins, and a partner's cards on view."""

from random import Random

import pytest
from msgspec.structs import replace

from arena.games import new_match
from arena.matches.moves import make_move
from arena.matches.pages.seating import names_for
from arena.profiles.figures import figures_of
from arena.site.narration import narrate_action
from tests.games.brisca_hands import tied_hand
from tests.games.tables import play, random_match
from tests.results import enter
from tests.site.playing import NAMES, act, begun, cards_in
from tests.site.test_table import draw, texts
from tests.tables.at_table import listening, two_friends


@pytest.fixture
def tie(monkeypatch):
    """Every hand has the same cards. Returns the actions that tie the first."""
    deal, actions = tied_hand("brisca-2p-1")
    monkeypatch.setattr(
        "arena.referee.match.deal_for",
        lambda _seed, _variant, hand: replace(deal, first=(deal.first + hand) % 2),
    )
    return actions


def test_a_tied_hand_is_told_and_drawn_as_nobodys():
    deal, actions = tied_hand("brisca-2p-1")
    state = new_match("brisca-2p-1")
    state.deal(deal)
    before = play(state, " ".join(actions[:-1])).view(None)
    told = narrate_action(before, play(state, actions[-1]).view(None), names_for(NAMES[:2]))
    assert told[-1] == "Nobody wins the hand, which ends 60–60."
    assert texts(draw(state), "table-status") == ["Nobody wins the hand"]


def test_a_tied_hand_counts_as_played_and_not_as_won(tie):
    match = begun("brisca-2p-1")
    for action in tie:
        act(match, action)
    enter(match, "resigned", 1)
    figures = [figures_of(match, seat) for seat in (0, 1)]
    for own in figures:
        assert (own["hands_played"], own["hands_won"], own["tied_hands"]) == (1, 0, 1)
        assert (own["best_hand"], own["close_finishes"]) == (60, 0)
    assert figures[0]["briscas"] + figures[1]["briscas"] == 8


def test_a_partners_cards_are_face_up_for_the_last_three_tricks_and_for_nobody_else():
    for state, _, _ in random_match("brisca-4p-1", Random(0)):
        public = state.view(None)
        known = {*public.actions, *public.open_cards, public.face_up}
        assert cards_in(draw(state)) <= known
        own = {*state.cards_of(1), *(() if public.stock_size else state.cards_of(3))}
        assert own <= cards_in(draw(state, 1)) <= known | own


async def test_a_table_says_that_nobody_won_the_hand_and_deals_another(arena, site, tie):
    ana, beto, table = await two_friends(arena, "brisca-2p-1")
    state = new_match("brisca-2p-1")
    state.deal(tied_hand("brisca-2p-1")[0])
    async with (
        listening(site, f"/tables/{table.id}/live?index=0", ana) as player,
        listening(site, f"/matches/{table.match_id}/live?index=0") as spectator,
    ):
        for number, action in enumerate(tie):
            await make_move(arena, (ana, beto)[state.to_act].person, table.match_id, number, action)
            state.apply(action)
        for listener in (player, spectator):
            await listener.until(lambda frame: 'data-hand="1"' in frame["html"])
            assert any("Nobody wins the hand" in frame["html"] for frame in listener.frames)
