"""The table shows what its view holds, where a player expects it."""

import re
from itertools import chain, islice
from xml.etree import ElementTree

import pytest

from arena.games import DECK, VARIANTS
from arena.looks.truco.table import matchsticks
from arena.matches.pages.seating import names_for
from arena.referee.positions import steps
from arena.referee.records import record_of
from arena.site.table import render_table
from tests.games.tables import pica_pica, truco
from tests.games.test_truco_six import SIX
from tests.site.playing import NAMES, begun, cards_in, dealt, finished

TWO = ("1e 7e 4c", "3o 2b 12b")
FOUR = (*TWO, "5o 6o 10c", "4e 5c 11b")


def draw(state, seat=None, **options):
    return str(render_table(state.view(seat), names_for(NAMES[: state.variant.players]), **options))


def parts(html, class_name):
    tree = ElementTree.fromstring(html.replace(" disabled>", ' disabled="">'))
    return [part for part in tree.iter() if class_name in part.get("class", "").split()]


def texts(html, class_name):
    return [" ".join("".join(part.itertext()).split()) for part in parts(html, class_name)]


def cards(html, class_name):
    found = (part for holder in parts(html, class_name) for part in holder.iter())
    return [part.get("data-card") for part in found if part.get("data-card")]


@pytest.mark.parametrize(
    ("variant", "viewer", "seats"),
    [
        ("truco-2p-15", 1, {"bottom": 1, "top": 0}),
        ("tute-3p-3", 2, {"bottom": 2, "right": 0, "left": 1}),
        ("tute-4p-3", 1, {"bottom": 1, "right": 2, "top": 3, "left": 0}),
        ("truco-4p-15", None, {"bottom": 0, "right": 1, "top": 2, "left": 3}),
    ],
)
def test_the_viewer_sits_at_the_bottom_and_play_goes_counter_clockwise(variant, viewer, seats):
    drawn = parts(draw(begun(variant).state, viewer), "seat")
    where = {re.search(r"at-(\w+)", s.get("class"))[1]: int(s.get("data-seat")) for s in drawn}
    assert where == seats


def test_hands_are_face_up_only_when_they_are_given():
    state = dealt("truco-2p-15", *TWO)
    assert cards_in(draw(state)) == set()
    assert cards_in(draw(state, 1)) == {"3o", "2b", "12b"}
    assert len(cards_in(draw(state, hands=[state.cards_of(0), state.cards_of(1)]))) == 6


def senas_by_seat(html):
    lists = {int(seat.get("data-seat")): seat.findall(".//li") for seat in parts(html, "seat")}
    return {seat: ["".join(li.itertext()) for li in own] for seat, own in lists.items() if own}


def test_only_partners_make_senas_until_a_replay_shows_every_card():
    state = truco(SIX, "1e", options="30-senas")
    own = draw(state, 4)
    assert senas_by_seat(own) == {
        0: ["ace of espadas", "7 of espadas", "envido 27+"],
        2: ["no high card"],
    }
    assert len(parts(own, "making")) == 4 and re.findall("<s>(.*?)</s>", own) == ["ace of espadas"]
    assert senas_by_seat(draw(state)) == {}
    replayed = senas_by_seat(draw(state, hands=[state.cards_of(seat) for seat in range(6)]))
    assert len(replayed) == 6 and replayed[0] == senas_by_seat(own)[0]
    assert senas_by_seat(draw(pica_pica(SIX, options="30-senas"), 4)) == {}


def test_in_pica_pica_the_table_follows_the_duel_and_keeps_the_earlier_ones():
    html = draw(pica_pica(SIX, "envido quiero 4c 1b mazo 3o"), 0)
    seats = {int(seat.get("data-seat")): "".join(seat.itertext()) for seat in parts(html, "seat")}
    assert [seat for seat, text in seats.items() if "Not in this duel" not in text] == [1, 4]
    assert [seat for seat, text in seats.items() if "mano" in text] == [1]
    assert texts(html, "duel-number") == ["Pica-pica 2/3"]
    assert texts(html, "mark-declared") == ["envido 28", "envido 33"]
    assert (cards(html, "is-past"), cards(html, "is-winner")) == (["4c", "1b"], ["1b"])


def tute_for_two(actions):
    hands = ["1o 3o 11c 12c 2e 4e 5e 7b", "2o 4o 5o 6o 1e 3e 2c 4c"]
    stock = [card for card in DECK if card not in [*" ".join(hands).split(), "1b"]]
    return dealt("tute-2p-3", *hands, actions=actions, shown="1b", stock=stock)


def test_a_finished_trick_stays_with_its_winner_marked_until_the_next_lead():
    sung = draw(tute_for_two("1o 2o cante-c"))
    assert cards(sung, "pile") == ["1o", "2o"]
    assert cards(sung, "is-winner") == ["1o"]
    assert texts(sung, "bubble") == ["¡Veinte en copas!"]
    assert cards(sung, "hand") == ["12c", "11c"]
    assert texts(sung, "score-total") == ["31 pts", "0 pts"]
    assert texts(sung, "stock") == ["22 to draw"]

    led = draw(tute_for_two("1o 2o cante-c 3o"))
    assert cards(led, "pile") == ["3o"]
    assert cards(led, "is-winner") == texts(led, "bubble") == []
    assert texts(led, "mark-declared") == ["20 in copas"]


def test_a_pending_call_says_what_each_answer_is_worth():
    html = draw(dealt("truco-2p-15", *TWO, actions="envido real-envido"))
    assert texts(html, "bubble") == ["¡Envido!", "¡Real envido!"]
    assert texts(html, "table-status") == [
        "Ada to answer the real envido Quiero: play for 5 · No quiero: give 2"
    ]


def test_envido_counts_show_only_as_they_were_declared():
    html = draw(dealt("truco-4p-15", *FOUR, actions="envido paso quiero"))
    assert texts(html, "bubble") == ["¡28!", "Son buenas", "Son buenas"]
    assert texts(html, "mark-declared") == ["envido 28", "son buenas", "son buenas"]


def test_a_settled_envido_leaves_no_bubble_beside_the_next_call():
    html = draw(dealt("truco-2p-15", *TWO, actions="envido no-quiero truco"))
    assert texts(html, "bubble") == ["¡Truco!"]


def test_a_truco_that_waited_for_an_envido_gets_its_own_answer():
    html = draw(dealt("truco-2p-15", *TWO, actions="truco envido quiero quiero"))
    assert texts(html, "bubble") == ["Quiero"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_moment_of_a_match_draws_each_card_once(variant):
    for state in islice(steps(record_of(finished(variant))), 90):
        hands = [state.cards_of(seat) for seat in range(state.variant.players)]
        drawn = re.findall(r'data-card="(\w+)"', draw(state, hands=hands))
        assert len(drawn) == len(set(drawn))
        assert set(drawn) >= {*chain(*hands), *state.view(None).trick}


def test_a_score_to_thirty_is_told_in_malas_and_buenas():
    html = draw(dealt("truco-2p-30", *TWO, start=[15, 18]))
    assert texts(html, "score-total") == ["15 malas", "18 3 buenas"]
    assert matchsticks(18, 30).sticks.count("M") == 18
    assert matchsticks(18, 30).unlit.count("M") == 12


def test_a_players_cards_are_buttons_that_are_enabled_only_while_legal():
    def enabled(actions):
        html = draw(dealt("truco-2p-15", *TWO, actions=actions), 0, playable=True)
        buttons = [part for part in parts(html, "slot") if part.get("name") == "action"]
        assert len(buttons) == 3
        return [button.get("value") for button in buttons if button.get("disabled") is None]

    assert enabled("") == ["1e", "7e", "4c"]
    assert enabled("truco") == enabled("truco retruco") == []


@pytest.mark.parametrize(
    ("players", "seats", "sides"),
    [
        ("a a", ("a A", "a B"), ("a A", "a B")),
        ("a b a b", ("a (1)", "b (1)", "a (2)", "b (2)"), ("a", "b")),
        ("a b c d", ("a", "b", "c", "d"), ("a & c", "b & d")),
        ("a a a a", ("a A (1)", "a B (1)", "a A (2)", "a B (2)"), ("a A", "a B")),
    ],
)
def test_seats_and_sides_can_be_told_apart(players, seats, sides):
    names = names_for(players.split())
    assert (names.seats, names.sides) == (seats, sides)
