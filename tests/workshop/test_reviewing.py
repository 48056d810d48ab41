from functools import cache
from itertools import permutations
from random import Random

import pytest
from msgspec.structs import replace

from arena.games import VARIANTS, Deal
from arena.looks.truco.prospects import Prospects
from arena.referee.positions import Hand
from arena.referee.records import RecordedFault, RecordedTakeover, record_of
from arena.sdk import Advice, Option
from arena.site import i18n
from arena.site.looks import looks_of
from arena.workshop.reviewing import Mistake, choices_of, costliest
from arena_bots import hard
from tests.games.brisca_hands import brisca
from tests.games.tables import random_match
from tests.site.playing import dealt, finished

TRUCO = "truco-2p-15"


@cache
def whole(variant):
    return record_of(finished(variant))


def one_hand(hands, actions, start=(0, 0)):
    hand = Hand.of(Deal(0, [cards.split() for cards in hands.split("|")]), actions.split())
    return replace(whole(TRUCO), start=list(start), hands=[hand])


async def by_hard(turn):
    return hard.advise(turn)


async def review(record, seat, advise=by_hard, explain=None):
    choices, _ = choices_of(record, seat)
    return await costliest(choices, advise, explain or looks_of(record.variant).why_costly)


def valuing(value_of, chance_of=lambda turn, action: None):
    async def advise(turn):
        options = [Option(a, chance_of(turn, a), value_of(turn, a)) for a in turn.legal_actions]
        return Advice(max(options, key=lambda option: option.value).action, tuple(options))

    return advise


def said(state, played, better):
    mistake = Mistake(state.view(state.to_act), played, better, 0.4, 0.1, False)
    return " ".join(looks_of(state.variant.name).why_costly(mistake))


@pytest.mark.parametrize(
    ("hands", "actions", "start", "reason"),
    [
        ("7o 6o 4c | 5e 5b 4e", "4c falta-envido no-quiero", (5, 5), "33 as mano. Nothing beats"),
        ("1e 1b 7e | 5e 5b 4c", "7e 4c mazo", (9, 9), "You could not lose that hand."),
        ("3e 2b 7c | 5e 5b 4c", "7c truco no-quiero", (13, 14), "that gave the match away"),
        ("1b 4o 3c | 7o 3b 6c", "4o 6c 7o 3c", (13, 13), "You needed this trick"),
    ],
)
async def test_a_certain_blunder_is_marked_first(hands, actions, start, reason):
    record = one_hand(hands, actions, start)
    worst, *_ = await review(record, 0)
    assert worst.point == (0, len(actions.split()) - 1)
    assert reason in " ".join(looks_of(TRUCO).why_costly(worst))


async def test_the_cards_that_the_seat_never_saw_change_nothing():
    reviews = [
        await review(one_hand(f"7o 6o 4c | {hidden}", "4c falta-envido no-quiero"), 0)
        for hidden in ("5e 5b 4e", "7e 6e 1e")
    ]
    assert reviews[0] == reviews[1] != []


async def test_folding_a_hand_that_is_lost_is_no_mistake():
    record = one_hand("4e 4b 5c | 3e 3b 6c", "4e 6c 3e mazo", (12, 12))
    assert all(mistake.played != "mazo" for mistake in await review(record, 0))


async def test_noise_and_mixed_play_are_not_mistakes():
    record = whole("brisca-2p-3")
    noisy = valuing(lambda turn, action: 0.5 + turn.rng.gauss(0, 0.04))
    assert await review(record, 0, noisy) == []

    def first_is_best(turn, action):
        return 0.9 if action == turn.legal_actions[0] else 0.1

    assert len(await review(record, 0, valuing(first_is_best))) == 3
    assert await review(record, 0, valuing(first_is_best, lambda turn, action: 0.1)) == []


async def test_a_hand_costs_as_much_of_the_match_as_hangs_on_it():
    advise = valuing(lambda turn, action: float(action == turn.legal_actions[0]))
    record = whole("brisca-2p-3")
    costs = {}
    for start in ((0, 0), (2, 2)):
        short = replace(record, start=list(start), hands=record.hands[:1])
        costs[start] = (await review(short, 0, advise))[0].cost
    assert costs == pytest.approx({(0, 0): 0.375, (2, 2): 1}, abs=0.03)


def test_moves_of_the_clock_and_of_a_stand_in_are_not_the_players():
    record = whole("brisca-2p-3")
    every = [(past.hand, past.action) for past in choices_of(record, 0)[0]]
    away = [RecordedTakeover(*every[3], 0, False), RecordedTakeover(*every[6], 0, True)]
    record = replace(record, faults=[RecordedFault(*every[0], 0, "late")], takeovers=away)
    own, left_out = choices_of(record, 0)
    assert ([(past.hand, past.action) for past in own], left_out) == (every[1:3] + every[6:], 4)
    assert choices_of(record, 1)[1] == 0


@pytest.mark.parametrize(
    ("actions", "played", "better", "reason"),
    [
        (
            "4c envido",
            "no-quiero",
            "quiero",
            "You refused the envido holding 31 as mano. It takes 32",
        ),
        ("", "4c", "envido", "played a card without calling envido"),
        ("4c truco", "quiero", "no-quiero", "too little to play for 2, when refusing cost only 1"),
        ("", "4c", "mazo", ""),
        ("", "7c", "4c", ""),
        ("", "truco", "4c", ""),
    ],
)
def test_truco_has_words_for_faults_and_none_for_style(actions, played, better, reason):
    text = said(dealt(TRUCO, "7c 4c 5o", "5e 3b 4e", actions=actions), played, better)
    assert reason in text and bool(text) == bool(reason)


@pytest.mark.parametrize(
    ("mine", "played", "better", "is_faulted"),
    [
        ("7e 7o 12c", "7e", "7o", False),
        ("1e 1b 12c", "1e", "1b", False),
        ("1b 7o 12c", "1b", "7o", True),
        ("7o 3b 12c", "7o", "3b", True),
    ],
)
def test_a_card_is_not_wasted_if_the_one_kept_does_all_that_it_would(
    mine, played, better, is_faulted
):
    state = dealt(TRUCO, mine, "3e 3c 10c", actions="12c 3c 10c")
    assert ("You spent" in said(state, played, better)) == is_faulted


@pytest.mark.parametrize(
    ("hands", "actions", "played", "better", "reason"),
    [
        ("4b 4o 5o | 1c 2e 6e", "4b", "1c", "2e", "ace of copas, worth 11 points, to a trick that"),
        ("1c 4o 5o | 2b 4e 6e", "1c", "4e", "2b", "You let a trick of 11 points go"),
        ("4c 4o 5o | 3b 4e 6e", "4c", "3b", "4e", "on a trick with no points in it"),
        ("3c 4o 5o | 2b 4e 6e", "", "3c", "4o", "with the ace of copas, which was still out"),
        ("3c 1c 5o | 2b 4e 6e", "", "3c", "5o", "any trump could take it"),
        ("1c 7b 5o | 4c 2e 6e", "1c 4c", "7b", "cambio", "the 7 of bastos for the ace of bastos"),
        ("4c 4o 5o | 3b 2e 6e | 5c 6o 7o | 1e 4e 5e", "4c 3b 5c", "4e", "1e", "loaded it with"),
    ],
)
def test_a_card_is_faulted_by_what_lay_on_the_table(hands, actions, played, better, reason):
    assert reason in said(brisca(hands, "1b", actions), played, better)


def tute(mine, actions="", shown="1c"):
    theirs = "2o 4o 5o 6o 7o 2b 4b 5b"
    named = {shown, *mine.split(), *theirs.split()}
    stock = [card for card in VARIANTS["tute-2p-3"].deck if card not in named]
    return dealt("tute-2p-3", mine, theirs, actions=actions, shown=shown, stock=stock)


def test_a_cante_that_is_missed_or_broken_is_named():
    mine = "1o 11c 12c 2e 4e 5e 6e 7e"
    assert "broke up the 40 in copas" in said(tute(mine), "12c", "2e")
    assert "without singing 40 in copas" in said(tute(mine, "1o 2o"), "2e", "cante-c")


def test_a_three_that_is_led_under_its_ace_is_faulted_for_that_even_beside_an_ace():
    state = tute("3c 1o 6b 2e 4e 5e 6e 7e", shown="4c")
    assert "with the ace of copas, which was still out" in said(state, "3c", "1o")


@pytest.mark.parametrize(("rank", "four"), [(12, "four reyes"), (11, "four caballos")])
def test_a_tute_that_is_broken_is_named(rank, four):
    state = tute(f"{rank}o {rank}c {rank}e {rank}b 4e 5e 6e 7e")
    assert f"broke up your {four}" in said(state, f"{rank}o", "4e")
    assert "broke up" not in said(state, f"{rank}o", f"{rank}b") + said(state, "4e", "5e")


@pytest.mark.parametrize("variant", VARIANTS)
def test_any_move_can_be_set_beside_any_other_in_either_language(variant):
    rng, worded = Random(variant), 0
    for _, (state, _, _) in zip(range(60), random_match(variant, rng), strict=False):
        pairs = list(permutations(state.legal_actions(), 2))
        for played, better in rng.sample(pairs, min(len(pairs), 6)):
            english = said(state, played, better)
            token = i18n.language.set("es")
            spanish = said(state, played, better)
            i18n.language.reset(token)
            assert (english == spanish) == (english == "")
            assert english or variant.startswith("truco")
            worded += bool(english)
    assert worded


def takes_the_hand(state, side):
    """If both sides play their cards as well as they can, seeing them all."""
    if state.to_act is None:
        return state.hand_winner == side
    cards = state.cards_of(state.to_act)
    results = (takes_the_hand(after(state, card), side) for card in cards)
    return (any if state.to_act % 2 == side else all)(results)


def after(state, action):
    (twin := state.copy()).apply(action)
    return twin


@pytest.mark.parametrize("variant", ["truco-2p-30", "truco-4p-30-senas"])
def test_a_hand_that_is_called_sure_or_lost_is_so(variant):
    rng, verdicts = Random(variant), []
    for _ in range(300):
        state = VARIANTS[variant].new_state()
        state.deal(state.shuffled_deal(rng))
        while state.to_act is not None:
            # A call can be put to a seat whose turn it is not.
            for seat in range(state.variant.players):
                hand = Prospects(state.view(seat))
                if hand.is_sure or hand.is_lost:
                    assert takes_the_hand(state, seat % 2) == hand.is_sure != hand.is_lost
                    verdicts.append(hand.is_sure)
            state.apply(rng.choice(state.cards_of(state.to_act)))
    assert min(verdicts.count(True), verdicts.count(False)) > 50
