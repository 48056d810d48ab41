from datetime import datetime, timedelta
from pathlib import Path

import msgspec
import pytest

from arena.competition.schedule import plan
from arena.competition.terms import Entrant, Terms, read_terms
from arena.competition.timetable import Schedule, round_opens


def madrid(first_round, every):
    return Schedule("Europe/Madrid", datetime.fromisoformat(first_round), every)


# Madrid's clocks skip from 02:00 to 03:00 on 28 March 2027, and go back on 31 October.
@pytest.mark.parametrize(
    ("first_round", "every", "expected"),
    [
        ("03-21T20:00", "7 days", "03-21T20:00+01:00 03-28T20:00+02:00"),
        ("10-24T20:00", "1 week", "10-24T20:00+02:00 10-31T20:00+01:00"),
        ("03-27T20:00", "24 hours", "03-27T20:00+01:00 03-28T21:00+02:00"),
        ("10-30T20:00", "24h", "10-30T20:00+02:00 10-31T19:00+01:00"),
        ("03-27T02:30", "day", "03-27T02:30+01:00 03-28T03:30+02:00 03-29T02:30+02:00"),
        ("03-28T02:30", "1 day", "03-28T03:30+02:00 03-29T02:30+02:00"),
        ("03-28T01:30", "30 minutes", "03-28T01:30+01:00 03-28T03:00+02:00"),
        ("10-30T02:30", "1 day", "10-30T02:30+02:00 10-31T02:30+02:00 11-01T02:30+01:00"),
        ("10-31T02:30", "60 min", "10-31T02:30+02:00 10-31T02:30+01:00 10-31T03:30+01:00"),
        ("10-31T02:30+01:00", "1 day", "10-31T02:30+01:00 11-01T02:30+01:00"),
        ("03-27T19:00Z", "1 day", "03-27T20:00+01:00 03-28T20:00+02:00"),
    ],
)
def test_days_keep_the_local_hour_and_hours_keep_elapsed_time(first_round, every, expected):
    schedule = madrid(f"2027-{first_round}", every)
    for number, time in enumerate(expected.split(), start=1):
        assert round_opens(schedule, number).isoformat(timespec="minutes") == f"2027-{time}"


def test_rounds_in_the_doubled_hour_compare_as_instants():
    schedule = madrid("2027-10-31T02:30", "1 hour")
    assert round_opens(schedule, 2) - round_opens(schedule, 1) == timedelta(hours=1)


def test_a_plan_names_the_entrants_and_times_each_round():
    fixtures = plan(read_terms(Path(__file__).with_name("league.toml")))
    assert [f.round for f in fixtures] == [1, 2, 3, 4, 5, 6]
    assert msgspec.json.decode(msgspec.json.encode(fixtures[3])) == {
        "round": 4,
        "leg": 2,
        "entrants": ["La Pulga", "Iñaki"],
        "matches": 10,
        "opens": "2027-04-10T20:00:00+02:00",
        "closes": "2027-04-17T20:00:00+02:00",
        "stage": 1,
        "group": None,
    }


def test_an_unscheduled_three_player_league_is_planned_at_tables_of_three():
    terms = Terms("Cup", "tute-3p-3", entrants=tuple(Entrant(name, "easy") for name in "abc"))
    assert [(f.entrants, f.opens) for f in plan(terms)] == [(("a", "b", "c"), None)]
