"""Rosters as spreadsheets save them and people type them."""

import pytest

from arena.competition.roster import Choices, read_roster
from arena.errors import ArenaError
from arena.textfiles import decode_text

CLASS = [("Ana Pérez", "007"), ("Iñaki O'Neil", "0120"), ("Zoë Müller", "A-3")]
CLEAN = "name,id\nAna Pérez,007\nIñaki O'Neil,0120\nZoë Müller,A-3\n"
NAMES = [name for name, _ in CLASS]


def read(data, pairs="never", **choices):
    roster = read_roster(decode_text(data), pairs, Choices(**choices))
    if problems := roster.problems():
        raise ArenaError("; ".join(problems))
    entries = roster.entries
    return [[(one.name, one.outside_id) for one in entry.people] for entry in entries]


def rows(heading, pattern):
    lines = [pattern.format(*name.split(), id=id, n=n) for n, (name, id) in enumerate(CLASS, 1)]
    return "\n".join([heading, *lines])


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Clase 3.º B, otoño;;\n;;\n" + CLEAN.replace(",", ";").replace("\n", ";\n;;\n"),
        "Students\n" + CLEAN + "Total,3\n",
        CLEAN.replace("name,id", ' "NAME" , Student ID'),
        CLEAN.replace("007", '="007"').replace("0120", "'0120"),
        CLEAN.removeprefix("name,id\n"),
        rows("Nº;Apellidos;Nombre;Legajo;Nota", "{n};{1};{0};{id};7,5"),
        rows("First name,Last name,E-mail,Student number", "{0},{1},x@example.org,{id}"),
        rows("Matrícula\tNombre y apellido", "{id}\t{0}\u00a0{1}"),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(saved):
    assert read(saved) == [[person] for person in CLASS]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("\n".join(NAMES), NAMES),
        (rows("Alumnos", "{0} {1}"), NAMES),
        (rows("My class:", "{n}. {0} {1}"), NAMES),
        ("Pérez, Ana\nDíaz, Bo", ["Pérez, Ana", "Díaz, Bo"]),
        ("name\nPérez, Ana\nBo", ["Pérez, Ana", "Bo"]),
        ("name\nPlayer 1\nPlayer 2", ["Player 1", "Player 2"]),
        ("Player 1\nPlayer 2", ["Player 1", "Player 2"]),
        ("Nombre,Apellido 1,Apellido 2\nAna,Pérez,Gil", ["Ana Pérez Gil"]),
    ],
)
def test_names_alone_are_a_roster(typed, names):
    assert read(typed) == [[(name, None)] for name in names]


@pytest.mark.parametrize(
    "saved",
    [
        "name,id,partner,partner id\nAna,01,Bo,02\nCy,03,Di,04",
        "Nombre;Legajo;Compañero;Legajo\nAna;01;Bo;02\nCy;03;Di;04",
        "Player 1,ID 1,Player 2,ID 2\nAna,01,Bo,02\nCy,03,Di,04",
        "team,name,id\nOros,Ana,01\nCopas,Cy,03\noros.,Bo,02\nCopas,Di,04",
        "Nombre,DNI,Pareja\nAna,01,1\nBo,02,1\nCy,03,2\nDi,04,2",
        "Ana\t01\tBo\t02\nCy\t03\tDi\t04",
    ],
)
def test_pairs_come_side_by_side_or_by_team(saved):
    assert read(saved, "always") == [[("Ana", "01"), ("Bo", "02")], [("Cy", "03"), ("Di", "04")]]


def test_a_team_keeps_its_name_unless_that_is_a_number():
    entries = read_roster(
        "team,name\nOros,Ana\nOros,Bo\n2.0,Cy\n2.0,Di", "always", Choices()
    ).entries
    assert [entry.team for entry in entries] == ["Oros", None]


def test_namesakes_are_told_apart_by_their_ids():
    assert read("name,id\nAna,1\nAna,2") == [[("Ana", "1")], [("Ana", "2")]]


@pytest.mark.parametrize(
    ("saved", "pairs", "said"),
    [
        ("name\nAna\n\nBo\n ANA ", "never", "line 5: 'ANA' is also on line 2"),
        ("sep=;\nname;id\nAna;1\nBo;1", "never", "line 4: '1' is also on line 3"),
        ("name,id\n,7\nBo,8\n,9", "never", "line 2: the name is missing; line 4: the name is"),
        ("name,id\nPérez, Ana,7", "never", "line 2: there are more cells than headings"),
        ("name,id\nAna,1.23457E+11", "never", "line 2: the spreadsheet has rounded"),
        ('name,id\n"Ana,1\nBo,2', "never", "line 2: a quotation mark is not closed"),
        ("name,dni,legajo\nAna,1,2", "never", "the columns 'dni' and 'legajo'"),
        ("Pérez, Ana\nDíaz, Bo", "always", "it is not clear which column"),
        ("Ana\tPérez", "never", "it is not clear which column"),
        ("Ana & Bo\nCy", "always", "line 2: 'Cy' has no partner"),
        ("team,name\nA,Ana\nA,Bo\nA,Cy", "always", "line 4: the team 'A' has more than two"),
        ("name,partner\nAna,Bo", "never", "line 2: there is a partner"),
        ("name\n" + "a" * 81, "never", "up to 80 characters"),
        ("Ana y Bo y Cy", "always", "has more than two"),
        ("a," * 50_000, "never", "line 1: a roster has up to 200 columns"),
        ("a\n" * 4201, "never", "up to 4200 rows"),
        ("\n" * 10_001, "never", "up to 10000 lines"),
        ("a" * 600_000, "never", "up to 512 KiB"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "never", "not a text file"),
        ("name,id\n", "never", "no names"),
        ("", "never", "no names"),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_read_for_certain_is_named(saved, pairs, said):
    with pytest.raises(ArenaError) as refusal:
        read(saved, pairs)
    assert said in str(refusal.value)


GRADEBOOK = """Student,ID,SIS User ID,Section,Lab 1
    Points Possible,,,,10.00
"Pérez, Ana",311,0041,A,9
"Díaz, Bruno",312,0042,A,8
"""
FORM_ANSWERS = """Timestamp,What is your name?,Email Address
3/12/2027 18:01:11,Ana Pérez,ana@example.org
3/12/2027 18:05:40,Bruno Díaz,bruno@example.org
"""


@pytest.mark.parametrize(
    ("saved", "doubts", "names"),
    [
        (GRADEBOOK, {2: "'Points Possible' lacks"}, ["Pérez, Ana", "Díaz, Bruno"]),
        (FORM_ANSWERS, {1: "may be a title"}, ["Ana Pérez", "Bruno Díaz"]),
        ("name,id\nAna,1\nBo,2\nAverage,", {4: "'Average' lacks"}, ["Ana", "Bo"]),
        ("Class 3B\n\nAna\nBo", {1: "'Class 3B' may be a title"}, ["Ana", "Bo"]),
        ("Ana\nBo\nTotal: 2", {3: "or a total"}, ["Ana", "Bo"]),
        ("Ana\nBo, Cy\nDi", {2: "'Bo, Cy' may be one person or two"}, ["Ana", "Di"]),
        ("Ana\nBo,Cy\nDi", {2: "'Bo, Cy' may be one person or two"}, ["Ana", "Di"]),
    ],
)
def test_a_row_that_may_be_nobody_is_named_and_not_ticked(saved, doubts, names):
    roster = read_roster(saved, "never", Choices())
    found = {row.line: row.doubt for row in roster.rows if row.doubt}
    assert found.keys() == doubts.keys() and all(doubts[line] in found[line] for line in found)
    assert [entry.people[0].name for entry in roster.entries] == names


def test_the_organisers_choices_overrule_what_was_read():
    columns = ["name", "ignore", "id"]
    assert read(GRADEBOOK, columns=columns, ticks={2: True, 3: False}) == [
        [("Points Possible", None)],
        [("Díaz, Bruno", "0042")],
    ]
    assert read("Pérez\tAna", columns=["surname", "first"]) == [[("Ana Pérez", None)]]
    assert len(read("Ana\nJugador\nBo", ticks={1: True, 2: True})) == 3


@pytest.mark.parametrize(
    "saved",
    [
        "Pareja;Integrante 1;Integrante 2\n1;Ana;Bruno\n2;Carla;Dani",
        "Integrante 2;Integrante 1;Pareja\nBruno;Ana;#1\nDani;Carla;#2",
        "1) Ana y Bruno\n2) Carla y Dani",
    ],
)
def test_numbered_pairs_are_pairs(saved):
    names = [[name for name, _ in pair] for pair in read(saved, "always")]
    assert names == [["Ana", "Bruno"], ["Carla", "Dani"]]


def test_a_surname_with_y_is_not_a_pair():
    assert read("Ortega y Gasset", "allowed") == [[("Ortega y Gasset", None)]]
    assert read("Ortega y Gasset & Bo", "always") == [[("Ortega y Gasset", None), ("Bo", None)]]
