from datetime import datetime
from pathlib import Path

import msgspec
import pytest

from arena.competition.term_changes import changed_terms
from arena.competition.terms import Entrant, Terms, parse_terms, read_terms
from arena.competition.timetable import Schedule
from arena.errors import ArenaError

SAMPLE = Path(__file__).with_name("league.toml").read_text(encoding="utf-8")
TERMS = Terms(
    name="Copa Año Nuevo",
    variant="truco-2p-15",
    legs=2,
    matches_per_fixture=10,
    turn_seconds=2.5,
    schedule=Schedule("Europe/Madrid", datetime.fromisoformat("2027-03-20T20:00"), "7 days"),
    entrants=(
        Entrant("ada", "127.0.0.1:50051"),
        Entrant("Iñaki", "easy"),
        Entrant("La Pulga", "random"),
    ),
)
FIRST_ROUND = "2027-03-20T20:00:00"


def edited(old, new):
    assert old in SAMPLE
    return parse_terms(SAMPLE.replace(old, new, 1), "cup.toml")


def with_entrants(count, variant="truco-2p-15"):
    entrants = "".join(f'[[entrants]]\nname = "n{i}"\nbot = "easy"\n' for i in range(count))
    return parse_terms(f'name = "Cup"\nvariant = "{variant}"\n{entrants}', "cup.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_league_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "cup.toml"
    path.write_bytes(SAMPLE.replace("\n", line_end).encode(encoding))
    assert read_terms(path) == TERMS


def test_keys_left_out_take_their_defaults():
    terms = with_entrants(2)
    assert (terms.legs, terms.matches_per_fixture, terms.turn_seconds) == (1, 1, 2.0)
    assert terms.schedule is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("truco-2p-15", " Truco-2P-15 "),
        ("Europe/Madrid", "europe/madrid"),
        ("7 days", "7  Days"),
        ("legs = 2", "legs = 2.0"),
        ("La Pulga", " La \u00a0Pulga "),
        ("Iñaki", "In\u0303aki"),
        (FIRST_ROUND, '"2027-03-20 20:00"'),
        (FIRST_ROUND, "2027-03-20 20:00:00"),
        (FIRST_ROUND, "2027-03-20T19:00:00Z"),
        (FIRST_ROUND, '"2027-03-20T16:00-03:00"'),
    ],
)
def test_other_spellings_give_the_same_terms(old, new):
    assert edited(old, new) == TERMS


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("2027-03-20", "2027-03-20T00:00:00"),
        ('"2027-03-20"', "2027-03-20T00:00:00"),
        ("2027-10-31T02:30:00+02:00", "2027-10-31T02:30:00"),
        ("2027-10-31T02:30:00+01:00", "2027-10-31T02:30:00+01:00"),
    ],
)
def test_terms_survive_being_stored_as_json(typed, kept):
    terms = edited(FIRST_ROUND, typed)
    stored = msgspec.json.decode(msgspec.json.encode(terms), type=Terms)
    assert stored == terms
    assert stored.schedule.first_round.isoformat() == kept


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ('"easy"', "easy", "line 18", "write text in quotes"),
        ('"easy"', "“easy”", "line 18", "straight quotes"),
        ('"easy"', '"C:\\Users\\bot.py"', "line 18", "single quotes"),
        ("legs = 2", "legs = 2\nlegs = 3", "line 4", "given twice"),
        ("legs = 2", "legs =\u00a02", "line 3", "special space or invisible character U+00A0"),
        ("legs = 2", "\u200blegs = 2", "line 3", "U+200B"),
        ("name", "```toml\nname", "line 1", "Markdown fence"),
        (SAMPLE, "\n", "", "the file is empty"),
        ("[schedule]", "[schedule", "line 7", "not valid TOML"),
        ("legs = 2", "legs = " + "9" * 5000, "", "too long"),
        ("legs = 2", "legs = " + "[" * 5000, "", "too deep"),
        ("legs", "leg", "line 3", "unknown key 'leg'; did you mean 'legs'?"),
        ("matches_per_fixture", "matches", "line 4", "did you mean 'matches_per_fixture'?"),
        ("legs", "colour", "line 3", "the keys here are name, variant"),
        ("[schedule]", "[shedule]", "line 7", "did you mean 'schedule'?"),
        ("timezone", "time_zone", "line 8, [schedule]", "did you mean 'timezone'?"),
        ('bot = "easy"', 'Bot = "easy"', "line 18, entrant 2", "did you mean 'bot'?"),
        ('"random"', '"random"\nlegs = 2', "line 23, entrant 3", "belongs at the top"),
        ('variant = "truco-2p-15"', "", "", "missing key 'variant'"),
        ('bot = "easy"', "", "line 16, entrant 2", "missing key 'bot'"),
        ('every = "7 days"', "", "line 7, [schedule]", "missing key 'every'"),
        ("[schedule]", "[[schedule]]", "line 7", "one [schedule] section"),
        ('"ada"', "7", "line 13, entrant 1", "name must be text in quotes, not 7"),
        ("legs = 2", 'legs = "2"', "line 3", "numbers take no quotes"),
        ("legs = 2", "legs = true", "line 3", "not true"),
        ("legs = 2", "legs = 1.5", "line 3", "a whole number"),
        ("legs = 2", "legs = 0", "line 3", "from 1 to 100, not 0"),
        ("legs = 2", "legs = 101", "line 3", "from 1 to 100, not 101"),
        ("legs = 2", "legs = 0x" + "f" * 5000, "line 3", "not a huge number"),
        ("= 10", "= 1000001", "line 4", "from 1 to 1000000"),
        ("2.5", "nan", "line 5", "from 0.01 to 3600, not nan"),
        ("2.5", "inf", "line 5", "not inf"),
        ("2.5", "0.001", "line 5", "not 0.001"),
        ("2.5", "3601", "line 5", "not 3601"),
        ("truco-2p-15", "truco-2p-16", "line 2", "truco-2p-16"),
        ("La Pulga", " ADA ", "line 21, entrant 3", "taken by entrant 1 ('ada')"),
        ("Copa Año Nuevo", " ", "line 1", "name is empty"),
        ('"ada"', '"\u200b"', "line 13, entrant 1", "name is empty"),
        ('"easy"', '""', "line 18, entrant 2", "bot is empty"),
        ("La Pulga", "x" * 81, "line 21, entrant 3", "81 characters; the limit is 80"),
        ("La Pulga", "La\\nPulga", "line 21, entrant 3", "control character (U+000A)"),
        ("La Pulga", "La\u202ePulga", "line 21, entrant 3", "control character (U+202E)"),
        ("Europe/Madrid", "Madrid", "line 8, [schedule]", "did you mean 'Europe/Madrid'?"),
        ("Europe/Madrid", "GMT+1", "line 8, [schedule]", "use a name such as"),
        ("Europe/Madrid", "localtime", "line 8, [schedule]", "unknown time zone"),
        (FIRST_ROUND, '"03/04/2027"', "line 9, [schedule]", "must be a date and time"),
        (FIRST_ROUND, '"2027-02-30"', "line 9, [schedule]", "must be a date and time"),
        (FIRST_ROUND, '"2027-03-20+01:00"', "line 9, [schedule]", "must be a date and time"),
        (FIRST_ROUND, "20:00:00", "line 9, [schedule]", "not 20:00:00"),
        ('"7 days"', "7", "line 10, [schedule]", 'such as "7 days"'),
        ("7 days", "0 days", "line 10, [schedule]", "not '0 days'"),
        ("7 days", "-1 day", "line 10, [schedule]", "not '-1 day'"),
        ("7 days", "1 month", "line 10, [schedule]", "minutes, hours, days or weeks"),
        ("7 days", "999999999999 weeks", "line 10, [schedule]", "longer than the calendar"),
        ("7 days", "100000 weeks", "line 10, [schedule]", "round 6 would open outside"),
        (FIRST_ROUND, "9999-12-31T23:30:00Z", "line 9, [schedule]", "round 1 would open outside"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_gets_one_line_with_the_place_and_the_cause(old, new, place, cause):
    with pytest.raises(ArenaError) as raised:
        edited(old, new)
    (message,) = str(raised.value).splitlines()
    assert message.startswith(f"cup.toml, {place}: " if place else "cup.toml: ")
    assert cause in message


def test_entrants_must_be_sections():
    with pytest.raises(ArenaError, match=r"line 1: each must be an \[\[entrants\]\]"):
        parse_terms('entrants = ["ada", "bob"]', "cup.toml")


@pytest.mark.parametrize(
    ("count", "variant", "cause"),
    [
        (0, "truco-2p-15", "at least 2"),
        (1, "truco-4p-30", "at least 2"),
        (2, "tute-3p-3", "at least 3"),
        (201, "truco-2p-15", "up to 200 entrants in a group, and there are 201"),
        (2049, "truco-2p-15", "up to 2048 entrants, not 2049"),
    ],
)
def test_too_few_or_too_many_entrants_are_refused(count, variant, cause):
    with pytest.raises(ArenaError, match=cause):
        with_entrants(count, variant)


@pytest.mark.parametrize(("count", "variant"), [(2, "truco-4p-30"), (128, "tute-3p-3")])
def test_the_limits_on_entrants_are_inclusive(count, variant):
    assert len(with_entrants(count, variant).entrants) == count


@pytest.mark.parametrize(
    ("name", "slug"),
    [("Copa Año Nuevo", "copa-ano-nuevo"), ("Лига", "liga"), ("???", "league-a03b221c")],
)
def test_any_name_gives_a_slug(name, slug):
    assert Terms(name, "truco-2p-15").slug == slug


@pytest.mark.parametrize("names", [("🏆", "🃏"), ("杯" * 79 + "一", "杯" * 79 + "二")])
def test_names_that_cannot_be_spelled_or_do_not_fit_keep_distinct_slugs(names):
    slugs = {Terms(name, "truco-2p-15").slug for name in names}
    assert len(slugs) == 2
    assert all(0 < len(slug) <= 80 and slug.isascii() for slug in slugs)


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("legs = 2", "legs = 2  # home and away", []),
        ("7 days", "1 week", []),
        ("legs = 2", "legs = 3", ["legs was 2, is now 3"]),
        ("2.5", "4", ["turn_seconds was 2.5, is now 4"]),
        ("7 days", "168 hours", ["every was '7 days', is now '168 hours'"]),
        ("T20", "T21", [f"first_round was {FIRST_ROUND}, is now 2027-03-20T21:00:00"]),
        ('"ada"', '"eva"', ["entrant 'ada' was removed", "entrant 'eva' was added"]),
        ('"easy"', '"hard"', ["entrant 'Iñaki': bot was 'easy', is now 'hard'"]),
    ],
)
def test_changed_terms_are_named(old, new, changes):
    assert changed_terms(TERMS, edited(old, new)) == changes


def test_a_dropped_schedule_and_reordered_entrants_are_changes():
    new = msgspec.structs.replace(TERMS, schedule=None, entrants=TERMS.entrants[::-1])
    assert changed_terms(TERMS, new) == [
        "the schedule was removed",
        "the entrants are in another order",
    ]
