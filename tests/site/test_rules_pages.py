"""The rules pages, and their worked examples against the rules engine."""

import re

import pytest

from arena.games import DECK, Deal, new_match, truco, tute
from arena.looks.brisca import rules_examples as brisca_examples
from arena.looks.truco import rules_examples as truco_examples
from arena.looks.tute import rules_examples as tute_examples
from tests.games.brisca_hands import brisca
from tests.site.playing import dealt


def others(*taken):
    """The rest of the deck, lowest numbers first and trumps last, so that it spoils nothing."""
    rest = [card for card in DECK if card not in " ".join(taken).split()]
    return sorted(rest, key=lambda card: (card[-1] == tute_examples.TRUMP, tute.STRENGTH[card]))


def test_the_ladders_are_the_engines():
    steps = [{truco.STRENGTH[card] for card in step.split()} for step in truco_examples.LADDER]
    assert steps == [{strength} for strength in range(13, -1, -1)]
    assert sorted(" ".join(truco_examples.LADDER).split()) == sorted(DECK)
    assert [tute.STRENGTH[card] for card in tute_examples.LADDER] == list(range(9, -1, -1))
    assert all(tute.POINTS[card] == points for card, points in tute_examples.LADDER.items())


@pytest.mark.parametrize("hand", truco_examples.HANDS.values())
def test_truco_hands_go_as_told(hand):
    rows = [hand.ours.split(), hand.theirs.split()]
    spare = others(hand.ours, hand.theirs)
    state = dealt("truco-2p-15", *(" ".join([*row, spare.pop()][:3]) for row in rows))
    while any(rows):
        state.apply(rows[state.to_act].pop(0))
    assert tuple(trick.winner for trick in state.view(None).tricks) == hand.trick_winners
    assert state.hand_winner == hand.winner


def test_counts_add_up():
    for count in truco_examples.ENVIDO_COUNTS.values():
        assert truco.envido_cards(count.cards.split()) == tuple(count.counted.split())
        assert truco.envido_count(count.cards.split()) == sum(count.terms)
    assert truco.flor_count(truco_examples.FLOR.cards.split()) == sum(truco_examples.FLOR.terms)


@pytest.mark.parametrize("calls", [*truco_examples.TRUCO_CALLS, *truco_examples.ENVIDO_CALLS])
def test_calls_are_worth_what_the_tables_say(calls):
    variant = f"truco-2p-{truco_examples.TARGET}"
    state = dealt(variant, "1e 7e 4c", "3o 2b 12b", actions=calls.words, start=truco_examples.SCORE)
    view = state.view(None)
    assert (view.accept_worth, view.refuse_worth) == (calls.accepted, calls.refused)


def test_tute_deals_and_tricks_go_as_told():
    for players, size in tute_examples.HAND_SIZES.items():
        variant = new_match(f"tute-{players}p-3").variant
        assert {len(hand) for hand in variant.deal_from(variant.deck, 0).cards} == {size}
    for trick in tute_examples.TRICKS.values():
        cards = trick.cards.split()
        assert cards[tute.winning_position(cards, tute_examples.TRUMP)] == trick.winner
        assert sum(tute.POINTS[card] for card in cards) == trick.points


@pytest.mark.parametrize("case", tute_examples.ARRASTRE.values())
def test_arrastre_allows_the_cards_that_are_marked(case):
    position = case.hand.split(), case.trick.split(), tute_examples.TRUMP
    assert tute.playable(*position, relaxed=case.relaxed) == case.legal.split()
    assert not case.relaxed or tute.playable(*position) != case.legal.split()


def after_taking_a_trick(held, shown):
    """Seat 0 of two has taken a trick that was worth nothing, and holds these cards."""
    rest = others(held, shown, "7b 2b")
    ours = [*held.split(), "7b"]
    ours += [rest.pop(0) for _ in range(8 - len(ours))]
    state = new_match("tute-2p-3")
    state.deal(Deal(0, [ours, ["2b", *rest[:7]]], shown, rest[7:]))
    state.apply("7b")
    state.apply("2b")
    return state


@pytest.mark.parametrize("sung", tute_examples.DECLARATIONS.values())
def test_declarations_score_as_told(sung):
    state = after_taking_a_trick(sung.cards, f"4{tute_examples.TRUMP}")
    state.apply(sung.word)
    assert (state.points[0], state.hand_winner) == ((sung.points, None) if sung.points else (0, 0))


@pytest.mark.parametrize("given", tute_examples.CAMBIOS)
def test_each_low_trump_takes_just_the_cards_that_are_shown(given):
    trumps = [card for card in DECK if card[-1] == tute_examples.TRUMP and card != given]
    taken = {
        card for card in trumps if "cambio" in after_taking_a_trick(given, card).legal_actions()
    }
    assert taken == set(tute_examples.CAMBIOS[given].split())


def test_brisca_deals_tricks_and_swaps_go_as_told():
    for players, (stock, tricks) in brisca_examples.STOCKS.items():
        variant = new_match(f"brisca-{players}p-3").variant
        assert len(variant.deal_from(variant.deck, 0).stock) == stock
        assert len(variant.deck) == players * tricks
    for trick in brisca_examples.TRICKS.values():
        led, answer = trick.cards.split()
        state = brisca(f"{led} 4b 5b | {answer} 6b 7b", "5o", trick.cards)
        assert (trick.cards.split()[state.to_act], max(state.points)) == (
            trick.winner,
            trick.points,
        )
    for given, taken in brisca_examples.CAMBIOS.items():
        trumps = [card for card in DECK if card[-1] == "o" and card != given]
        states = {card: brisca(f"1c {given} 5b | 4c 6b 7b", card, "1c 4c") for card in trumps}
        assert {card for card in trumps if not states[card].refusal("cambio")} == set(taken.split())


@pytest.mark.parametrize(("game", "differences"), [("truco", 9), ("tute", 5), ("brisca", 0)])
async def test_a_games_page_marks_house_rules_and_deals_a_hand(client, site, game, differences):
    assert f'href="/rules/{game}"' in (await client.get("/rules")).text
    html = (await client.get(f"/rules/{game}")).text
    assert html.count("Other tables differ") == differences
    anchors = re.findall(r'href="#([\w-]+)"', html)
    assert len(anchors) > 5 and all(f'id="{anchor}"' in html for anchor in anchors)
    button = re.search(r'action="(/play)"><button[^>]* name="(\w+)" value="(\w+)"', html)
    answer = await client.post(button[1], data={button[2]: button[3]}, headers={"origin": site})
    assert (button[3], answer.headers["location"][:8]) == (game, "/tables/")


async def test_the_rules_follow_the_deck_and_know_only_our_games(client):
    for game in ("truco", "tute", "brisca"):
        assert "oros" in (await client.get(f"/rules/{game}")).text
        page = await client.get(f"/rules/{game}", headers={"cookie": "preferences=deck:french"})
        assert "diamonds" in page.text
        assert not re.findall(r"spanish\.svg|\b(?:oros|copas|espadas|bastos)\b", page.text)
    assert (await client.get("/rules/index")).status_code == 404
