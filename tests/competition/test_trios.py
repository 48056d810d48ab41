"""Trios on rosters and in league files."""

import pytest

from arena.competition.roster import Choices, read_roster
from arena.competition.terms import parse_terms
from arena.errors import ArenaError

TRIOS = [["Ana", "Bruno", "Carla"], ["Dani", "Eva", "Fito"]]


def read(text, pairs="always", size=3):
    return read_roster(text, pairs, Choices(), size=size)


@pytest.mark.parametrize(
    "text",
    [
        "Ana & Bruno & Carla\nDani & Eva & Fito",
        "1. Ana / Bruno / Carla\n2. Dani + Eva + Fito",
        "Ana, Bruno y Carla\nDani, Eva and Fito",
        "Ana, Bruno, Carla\nDani, Eva, Fito",
        "Ana\tBruno\tCarla\nDani\tEva\tFito",
        "Player 1,Player 2,Player 3\nAna,Bruno,Carla\nDani,Eva,Fito",
        "Jugador;Segundo jugador;Tercer jugador\nAna;Bruno;Carla\nDani;Eva;Fito",
        "name,partner,third\nAna,Bruno,Carla\nDani,Eva,Fito",
        "Nombre,Compañero 1,Compañero 2\nAna,Bruno,Carla\nDani,Eva,Fito",
        "Nombre,Trío\nAna,1\nDani,2\nBruno,1\nEva,2\nFito,2\nCarla,1",
    ],
)
def test_a_trio_is_read_however_it_is_written(text):
    roster = read(text)
    assert roster.problems() == []
    assert [[one.name for one in entry.people] for entry in roster.entries] == TRIOS


@pytest.mark.parametrize("ids", [("id 1", "id 2", "id 3"), ("id", "id", "id")])
def test_each_of_a_trio_keeps_their_own_id(ids):
    text = "team,player 1,{},player 2,{},player 3,{}\nOros,Ana,07,Bruno,08,Carla,09".format(*ids)
    [entry] = read(text).entries
    assert (entry.team, [one.outside_id for one in entry.people]) == ("Oros", ["07", "08", "09"])


@pytest.mark.parametrize(
    ("line", "count"), [("Gabi", 1), ("Gabi & Hugo", 2), ("Gabi & Hugo & Inés & Juan", 4)]
)
def test_a_trio_of_another_size_is_named(line, count):
    assert read(f"Ana & Bruno & Carla\n{line}").problems() == [
        f"line 2: a trio has three players, and '{line}' has {count}"
    ]


def test_a_bots_author_may_be_invited_alone():
    assert read("Ana & Bruno & Carla\nGabi", "allowed").problems() == []


def league(variant, **seats):
    keys = "".join(f'{key} = "{name}"\n' for key, name in seats.items())
    rival = '[[entrants]]\nname = "B"\nbot = "easy"\n'
    head = f'name = "L"\nvariant = "{variant}"\nplayers = "bots"\n'
    return parse_terms(f'{head}[[entrants]]\nname = "A"\n{keys}{rival}', "league.toml")


def test_a_league_file_names_three_seats_or_one_bot():
    terms = league("truco-6p-30", bot="easy", partner_bot="normal", third_bot="hard")
    assert [[bot for bot, _ in entrant.seats()] for entrant in terms.entrants] == [
        ["easy", "normal", "hard"],
        ["easy"],
    ]


@pytest.mark.parametrize(
    ("variant", "seats", "cause"),
    [
        ("truco-6p-30", {"partner_bot": "easy"}, "a trio needs"),
        ("truco-6p-30", {"third_bot": "easy"}, "a trio needs"),
        ("truco-6p-30", {"partner_bot": "easy", "third_person": "Ana"}, "this is a person"),
        ("truco-6p-30", {"third_bot": "easy", "third_person": "Ana"}, "not both"),
        ("truco-4p-30", {"partner_bot": "easy", "third_bot": "easy"}, "not played in trios"),
    ],
)
def test_a_league_file_with_the_wrong_seats_says_why(variant, seats, cause):
    with pytest.raises(ArenaError, match=cause):
        league(variant, bot="easy", **seats)
