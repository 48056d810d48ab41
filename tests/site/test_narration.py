"""Calls and scores are explained in sentences that are true."""

import pytest

from arena.games import DECK, VARIANTS
from arena.matches.pages.seating import addressed_to, names_for
from arena.referee.positions import steps
from arena.referee.records import record_of
from arena.site.narration import narrate_action, narrate_deal
from tests.games.tables import pica_pica
from tests.games.test_truco_six import SIX
from tests.site.playing import NAMES, dealt, finished

TWO = ("1e 7e 4c", "3o 2b 12b")


def last_told(variant, *hands, actions, **options):
    *earlier, last = actions.split()
    state = dealt(variant, *hands, actions=" ".join(earlier), **options)
    before = state.view(None)
    state.apply(last)
    return " ".join(narrate_action(before, state.view(None), names_for(NAMES[: len(hands)])))


@pytest.mark.parametrize(
    ("actions", "told"),
    [
        ("truco", "Ada calls truco. Accepted, the hand is worth 2; refused, it gives 1."),
        ("truco quiero", "Bo accepts the truco. The hand is now worth 2."),
        ("truco retruco no-quiero", "Ada refuses the retruco. The hand goes to Bo, for 2 points."),
        ("envido no-quiero", "Bo refuses the envido. The envido goes to Ada, for 1 point."),
        (
            "truco envido",
            "Bo answers with envido, which comes first. "
            "Accepted, the best count takes 2; refused, it gives 1.",
        ),
        (
            "truco envido quiero",
            "Ada accepts the envido. Ada has 28. Bo cannot beat it: “son buenas”. "
            "The envido goes to Ada, for 2 points. The truco still needs an answer.",
        ),
        ("4c 3o", "Bo plays the 3 of oros. Bo takes the trick."),
        (
            "envido quiero mazo",
            "Ada folds (mazo). The hand goes to Bo, for 1 point. "
            "Ada shows the ace of espadas and the 7 of espadas as proof.",
        ),
    ],
)
def test_truco_is_told(actions, told):
    assert last_told("truco-2p-15", *TWO, actions=actions) == told


def told_of_pica_pica(actions, reader=None, options="30"):
    *earlier, last = actions.split()
    state = pica_pica(SIX, " ".join(earlier), options=options)
    before, names = state.view(None), addressed_to(names_for(NAMES), reader)
    state.apply(last)
    return " ".join(narrate_action(before, state.view(None), names))


def test_each_duel_is_told_as_a_hand_and_then_the_next_is_announced():
    assert told_of_pica_pica("envido quiero 1e 6c 7e 7c", reader=4) == (
        "Di plays the 7 of copas. Ada takes the trick. The duel goes to your trio, for 1 point. "
        "Duel 2: Bo is mano against you."
    )
    assert told_of_pica_pica("truco no-quiero", options="30-flor") == (
        "Di refuses the truco. The duel goes to Ada, Cy & Ed, for 1 point. "
        "Duel 2: Bo is mano against Ed. Ed has flor. "
        "At 3 for each flor, that is 3 points to Ada, Cy & Ed."
    )
    assert "the best count takes 6" in told_of_pica_pica("falta-envido")
    assert told_of_pica_pica("mazo truco quiero mazo mazo").endswith("pica-pica ends level.")


def test_with_six_a_paso_goes_two_seats_on():
    hands = SIX.split("|")
    assert (
        last_told("truco-6p-30", *hands, actions="truco paso paso")
        == "Di leaves the answer to Flo."
    )


def test_a_falta_envido_that_ends_the_match_is_told():
    told = last_told("truco-2p-15", *TWO, actions="falta-envido quiero", start=[11, 9])
    assert "The envido goes to Ada, for 4 points." in told
    assert told.endswith("The match goes to Ada, 15–9.")


def test_a_hand_decided_by_a_parda_says_why():
    assert last_told("truco-2p-15", "1e 3c 4c", "3o 2b 12b", actions="1e 2b 3c 3o") == (
        "Bo plays the 3 of oros. The trick is tied (parda). With a tie in the hand, "
        "the first trick won decides it. The hand goes to Ada, for 1 point."
    )


def test_flor_is_told_at_the_deal():
    view = dealt("truco-2p-15-flor", "1e 7e 4e", "3b 2b 12b").view(None)
    assert " ".join(narrate_deal(view, names_for(NAMES[:2]))) == (
        "Bo deals, and Ada is mano. Ada has flor. Bo has flor. Ada has 32. "
        "Bo cannot beat it: “son buenas”. At 3 for each flor, that is 6 points to Ada."
    )


@pytest.mark.parametrize(
    ("actions", "told"),
    [
        ("1o 2o", "Bo plays the 2 of oros. Ada takes the trick, for 11 points."),
        ("3o 2b", "Bo plays the 2 of bastos. Bo takes the trick with a trump, for 10 points."),
        ("1o 2o cante-c", "Ada sings 20: the rey and caballo of copas."),
        ("1o 2o cante-b", "Ada sings 40: the rey and caballo of trumps."),
        ("1o 2o cambio", "Ada swaps the 7 of bastos for the face-up ace of bastos."),
    ],
)
def test_tute_is_told(actions, told):
    hands = ["1o 3o 11c 12c 11b 12b 5e 7b", "2o 4o 5o 6o 1e 3e 2c 2b"]
    stock = [card for card in DECK if card not in [*" ".join(hands).split(), "1b"]]
    assert last_told("tute-2p-3", *hands, actions=actions, shown="1b", stock=stock) == told


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_move_is_told_alike_from_every_seat_and_no_score_goes_unexplained(variant):
    record = record_of(finished(variant))
    names, viewers = names_for(record.seats), (None, 0, 1)
    earlier, score = [], (0,) * len(record.score)
    for state in steps(record):
        views = [state.view(viewer) for viewer in viewers]
        if state.actions:
            told = [narrate_action(*pair, names) for pair in zip(earlier, views, strict=True)]
        else:
            told = [narrate_deal(view, names) for view in views]
        assert told[0] and told[0] == told[1] == told[2]
        for side, name in enumerate(names.sides):
            if state.score[side] > score[side]:
                assert f" to {name}" in " ".join(told[0])
        earlier, score = views, state.score


@pytest.mark.parametrize("variant", ["truco-2p-15", "truco-4p-30-flor", "tute-2p-3", "tute-4p-3"])
def test_sentences_for_a_player_speak_to_them_and_name_only_the_others(variant):
    record = record_of(finished(variant))
    for seat, name in enumerate(record.seats):
        names, told, before = addressed_to(names_for(record.seats), seat), [], None
        for state in steps(record):
            view = state.view(None)
            if view.actions:
                sentences = narrate_action(before, view, names)
                assert sentences[0].startswith("You ") == (view.actors[-1] == seat)
            else:
                sentences = narrate_deal(view, names)
            told, before = told + sentences, view
        assert [other for other in record.seats if other not in " ".join(told)] == [name]
