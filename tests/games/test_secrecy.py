"""Redrawing the cards that a seat has not seen changes nothing that it is sent."""

from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from arena.games import VARIANTS
from arena.games.truco import envido_count, senas_of
from arena.protocol.convert import decide_request, notify_request
from arena.protocol.messages import HandEnd
from arena.referee.match import Player, turn_for
from tests.games.redraw import redraw, replayed
from tests.games.tables import random_match

PLAYERS = [Player(id=f"p{seat}", name=f"p{seat}", luck=seat) for seat in range(6)]


def sent_to(state, seat):
    sent = {"spectator" if seat is None else "view": state.view(seat)}
    if seat is not None and seat == state.to_act:
        turn = turn_for(state, "match", PLAYERS[: state.variant.players], 1000)
        sent["turn"] = decide_request([turn]).SerializeToString()
    if seat is not None and state.to_act is None:
        notice = HandEnd("match", seat, state.view(seat))
        sent["hand end"] = notify_request([notice]).SerializeToString()
    return sent


def compare_redrawn(variant):
    """Returns how many of each kind of message were compared."""
    rng, compared = Random(variant), Counter()
    is_truco = variant.startswith("truco")
    for _ in range(4 if is_truco or VARIANTS[variant].target == 1 else 1):
        for state, start, deal in random_match(variant, rng):
            if not is_truco and state.hand == 3:
                break
            if state.to_act is not None and rng.random() < 0.4:
                continue
            for seat in (None, *range(state.variant.players)):
                if state.to_act not in (seat, None) and rng.random() < 0.6:
                    continue
                if other := redraw(variant, start, deal, state.actions, seat, rng):
                    sent = sent_to(replayed(variant, start, deal, state.actions), seat)
                    assert sent_to(replayed(variant, start, other, state.actions), seat) == sent
                    compared.update(list(sent))
    return compared


@pytest.mark.parametrize("variant", VARIANTS)
def test_redrawing_unseen_cards_changes_no_view_or_message(variant):
    compared = compare_redrawn(variant)
    assert compared["view"] >= 40 and compared["turn"] >= 25 and compared["spectator"] >= 10
    if variant.startswith("truco"):
        assert compared["hand end"] >= 20


@pytest.mark.parametrize("variant", [name for name in VARIANTS if name.startswith("tute")])
def test_a_hand_ended_by_tute_shows_no_other_card(variant):
    """Any other hand of Tute ends with every card played."""
    rules, rng = VARIANTS[variant], Random(variant)
    ours = ["1b", "12o", "12c", "12e", "12b"]
    rest = [card for card in rules.deck if card not in (*ours, "4b")]
    rng.shuffle(rest)
    deal = rules.deal_from([*ours, *rest, "4b"], 0)
    state = replayed(variant, None, deal, ["1b"])
    while state.view(None).trick:
        state.apply(state.default_action())
    state.apply("tute")
    start = [0] * rules.sides
    for seat in (None, *range(rules.players)):
        other = redraw(variant, start, deal, state.actions, seat, rng, tries=20)
        assert sent_to(replayed(variant, start, other, state.actions), seat) == sent_to(state, seat)


def others_options(state, view):
    return replace(view, legal_actions=state.legal_actions())


def unsaid_counts(state, view):
    counts = tuple(envido_count(state._dealt[seat]) for seat in view.declarers)
    return replace(view, declared_counts=counts)


def folded_cards(state, view):
    return replace(view, open_cards=state.cards_of(0)) if "mazo" in state.actions else view


def partners_cards(state, view):
    return view if view.seat is None else replace(view, open_cards=state.cards_of(view.seat ^ 2))


def rivals_senas(state, view):
    return view if view.seat is None else replace(view, senas=senas_of(state._dealt[view.seat - 1]))


def senas_to_spectators(state, view):
    return replace(view, senas=senas_of(state._dealt[0])) if view.seat is None else view


def senas_in_a_duel(state, view):
    if view.seat is None or state._duel is None:
        return view
    return replace(view, senas=senas_of(state._dealt[view.seat - 2]))


def rivals_last_cards(state, view):
    shares = view.partner_cards
    return replace(view, partner_cards=state.cards_of(view.seat - 1)) if shares else view


def next_draw(state, view):
    return replace(view, open_cards=state._stock[:1])


def rivals_draws(state, view):
    return replace(view, drawn=state._drawn)


@pytest.mark.parametrize(
    ("variant", "leak"),
    [
        ("truco-2p-15", others_options),
        ("truco-2p-15", unsaid_counts),
        ("truco-4p-30-flor", unsaid_counts),
        ("truco-2p-30", folded_cards),
        ("truco-4p-15", partners_cards),
        ("brisca-4p-3", partners_cards),
        ("brisca-4p-3", rivals_last_cards),
        ("brisca-3p-3", next_draw),
        ("truco-4p-15-senas", partners_cards),
        ("truco-4p-15-senas", rivals_senas),
        ("truco-6p-30-senas", senas_to_spectators),
        ("truco-6p-30-senas", senas_in_a_duel),
        ("tute-2p-3", next_draw),
        ("tute-2p-3", rivals_draws),
        ("tute-3p-3", others_options),
        ("tute-4p-3-relaxed", partners_cards),
    ],
)
def test_the_comparison_catches_a_planted_leak(variant, leak, monkeypatch):
    kind = type(VARIANTS[variant].new_state())
    honest = kind._view
    monkeypatch.setattr(kind, "_view", lambda state, seat: leak(state, honest(state, seat)))
    with pytest.raises(AssertionError):
        compare_redrawn(variant)
