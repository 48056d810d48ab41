"""Stages in a league file."""

import pytest

from arena.competition.schedule import outline, plan
from arena.competition.stages.stage import Stage
from arena.competition.term_changes import changed_terms
from arena.competition.terms import parse_terms
from arena.errors import ArenaError
from tests.documents import blocks

GROUPS_THEN_KNOCKOUT = """
[[stages]]
format = "round-robin"      # or "swiss", "knockout", "double-knockout"
groups = 6                  # round-robin only; default 1
advance = 16
[[stages]]
format = "knockout"
best_of = 3                 # stops once it is decided
third_place = true
"""
SCHEDULE = '[schedule]\ntimezone = "UTC"\nfirst_round = 2027-03-01T20:00:00\nevery = "1 day"\n'


def read(text, count=24, variant="truco-2p-15"):
    """`text` begins on line 3, and ` / ` parts its lines."""
    text = text.replace(" / ", "\n").replace("STAGE", "[[stages]]\nformat =")
    entrants = "".join(f'[[entrants]]\nname = "Bot {n}"\nbot = "easy"\n' for n in range(count))
    return parse_terms(f'name = "Cup"\nvariant = "{variant}"\n{text}\n{entrants}', "cup.toml")


def test_a_plan_runs_its_schedule_on_through_the_stages():
    terms = read(GROUPS_THEN_KNOCKOUT + SCHEDULE)
    assert terms.stages == (
        Stage("round-robin", groups=6, advance=16),
        Stage("knockout", best_of=3, third_place=True),
    )
    assert [
        (s.entrants, s.rounds, s.fixtures, s.matches, s.opens.day, s.closes.day)
        for s in outline(terms, 24)
    ] == [(24, 3, 36, 36, 1, 4), (16, 4, 16, 48, 4, 8)]
    first_group = {name for f in plan(terms) if f.group == 1 for name in f.entrants}
    assert first_group == {"Bot 0", "Bot 11", "Bot 12", "Bot 23"}


def test_the_manuals_evening_takes_four_and_a_half_hours():
    terms = parse_terms(blocks("tournaments.md", "toml")[0], "", more_may_enter=True)
    assert [stage.minutes for stage in outline(terms, 24)] == [3 * 30, (3 + 3) * 30]


def test_a_plan_does_not_guess_at_a_draw():
    fixtures = plan(read('seeding = "draw" / STAGE "knockout"', count=3))
    assert [fixture.entrants for fixture in fixtures] == [("#2", "#3")]


def test_a_stage_keeps_the_leagues_settings_but_for_its_own():
    first = 'STAGE "swiss" / rounds = 3 / advance = 4'
    own = 'variant = "truco-2p-30-flor" / turn_seconds = 0.5'
    terms = read(f'matches_per_fixture = 4 / {first} / STAGE "round-robin" / {own}')
    assert [
        (t.variant, t.matches_per_fixture, t.turn_seconds) for t in map(terms.in_stage, (1, 2))
    ] == [
        ("truco-2p-15", 4, 2),
        ("truco-2p-30-flor", 4, 0.5),
    ]


def test_a_file_holds_the_most_entrants():
    assert len(read('STAGE "swiss" / rounds = 11', count=2048).entrants) == 2048


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[[stages]] / rounds = 3", "line 3, stage 1: missing key 'format'"),
        ('[stages] / format = "swiss"', "line 3: each must be an [[stages]] section"),
        ('STAGE "suiss"', 'line 4, stage 1: format must be one of "round-robin", "swiss"'),
        ('STAGE "swiss"', "line 3, stage 1: a Swiss stage needs its number of rounds"),
        (
            'STAGE "swiss" / round = 3',
            "line 5, stage 1: unknown key 'round'; did you mean 'rounds'",
        ),
        (
            'STAGE "swiss" / rounds = 13',
            "line 5, stage 1: with 24 entrants, Swiss rounds number at most 12, not 13: "
            "for more, use a round-robin",
        ),
        ('STAGE "swiss" / rounds = 0', "line 5, stage 1: rounds must be a whole number from 1"),
        ('STAGE "swiss" / groups = 2', "line 5, stage 1: groups is for round-robin"),
        (
            'STAGE "knockout" / seeding = "draw"',
            "line 5, stage 1: unknown key 'seeding'; it belongs at the top",
        ),
        ('STAGE "knockout" / best_of = 2', "line 5, stage 1: best_of must be an odd number"),
        ('STAGE "knockout" / best_of = 3 / matches_per_fixture = 5', "not both"),
        ('STAGE "knockout" / advance = 2', "line 5, stage 1: nobody can advance from the last"),
        ('STAGE "knockout" / advance = 6 / STAGE "round-robin"', "advance must be 2, 4, 8"),
        ('STAGE "knockout" / advance = 4 / third_place = true / STAGE "round-robin"', "no final"),
        ('STAGE "double-knockout" / advance = 2 / STAGE "knockout"', "must be the last stage"),
        ('STAGE "double-knockout" / third_place = true', "third_place is for knockout"),
        (
            'STAGE "knockout" / variant = "truco-4p-15"',
            "line 5, stage 1: truco-4p-15 is not the same",
        ),
        ('STAGE "knockout" / variant = "tute-2p-3"', "line 5, stage 1: tute-2p-3 is not the same"),
        ('STAGE "knockout" / round_minutes = 20', "line 5, stage 1: a round clock is for people"),
        ('STAGE "round-robin" / STAGE "knockout"', "line 3, stage 1: another stage follows"),
        ('STAGE "round-robin" / groups = 13', "line 5, stage 1: 13 groups need at least 26"),
        (
            'STAGE "round-robin" / advance = 25 / STAGE "knockout"',
            "line 5, stage 1: 25 cannot go on",
        ),
        (
            'STAGE "round-robin" / advance = 4 / STAGE "swiss" / rounds = 3',
            "line 8, stage 2: with 4",
        ),
        ('STAGE "knockout" / ' * 9, "line 19, stage 9: a league has up to 8 stages"),
        ('tie_breaks = "buchholz"', "line 3: tie_breaks must be a list"),
        ('tie_breaks = ["luck"]', 'line 3: tie_breaks must be one of "buchholz"'),
        ('tie_breaks = ["buchholz", "Buchholz"]', "line 3: buchholz is among the tie-breaks twice"),
        ('players = "both" / real_cards = true', "line 4: real cards are for a league of people"),
    ],
)
def test_a_stage_that_cannot_be_played_is_named_with_its_line(text, said):
    with pytest.raises(ArenaError) as refusal:
        read(text)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('STAGE "knockout"', "a knock-out is for two sides"),
        ('last_resort = "play-off"', "a play-off is for two sides"),
        ('STAGE "swiss" / rounds = 5', "at most 4, not 5"),
        ('STAGE "round-robin" / advance = 2 / STAGE "round-robin"', "enough to fill a table"),
    ],
)
def test_tables_of_three_have_limits_of_their_own(text, said):
    with pytest.raises(ArenaError, match=said):
        read(text, variant="tute-3p-3")


def test_a_changed_stage_is_named():
    old, new = (read(f'STAGE "swiss" / rounds = {rounds}') for rounds in (3, 4))
    assert changed_terms(old, new) == ["stage 1: rounds was 3, is now 4"]
    assert changed_terms(read(""), read('STAGE "round-robin"')) == []
