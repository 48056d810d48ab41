"""Reading a league file's `[schedule]` and `[hand_ins]`, and refusing times that cannot be kept."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from arena.competition.timetable import (
    SHORTEST_FOR_PEOPLE,
    HandIns,
    Schedule,
    entries_close,
    parse_every,
    round_closes,
    round_opens,
)
from arena.competition.toml_sections import Section, describe, nearest
from arena.errors import Phrase

# `fromisoformat` takes any character between date and time, so it would read the offset in
# "2027-03-20+01:00" as one o'clock.
_DATE_THEN_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?")


def read_schedule(section: Section) -> Schedule:
    zone, given = _time_zone(section), section.values
    return Schedule(
        zone,
        _local_time(section, "first_round", zone),
        _spacing(section, "every"),
        _spacing(section, "window") if "window" in given else None,
        _local_time(section, "entries_close", zone) if "entries_close" in given else None,
    )


def read_hand_ins(section: Section) -> HandIns:
    zone = _time_zone(section)
    hand_ins = HandIns(zone, _local_time(section, "deadline", zone))
    if not 2000 <= hand_ins.deadline.year < 3000:
        raise section.error("deadline", Phrase("the year must be from 2000 to 2999"))
    return hand_ins


def check_schedule(section: Section, schedule: Schedule, rounds: int, *, for_people: bool) -> None:
    with section.placing("first_round"):
        first = round_opens(schedule, 1)
    with section.placing("every"):
        round_opens(schedule, rounds)
    with section.placing("window" if schedule.window else "every"):
        round_closes(schedule, rounds)
    with section.placing("entries_close"):
        closing = entries_close(schedule)
    if closing > first:
        raise section.error("entries_close", Phrase("entries must close no later than first_round"))
    for key, text in (("every", schedule.every), ("window", schedule.window)):
        if for_people and text and parse_every(text).length < SHORTEST_FOR_PEOPLE:
            minutes = SHORTEST_FOR_PEOPLE.seconds // 60
            wanted = Phrase("at least %(minutes)s minutes where people play", minutes=minutes)
            raise section.wrong(key, wanted)


def _spacing(section: Section, key: str) -> str:
    value = section.required(key)
    text = " ".join(value.lower().split()) if isinstance(value, str) else describe(value)
    with section.placing(key):
        parse_every(text, key)
    return text


def _time_zone(section: Section) -> str:
    typed = section.text("timezone")
    folded = typed.replace(" ", "_").casefold()
    if zone := _time_zones().get(folded):
        return zone
    # The zone nearest in spelling to "GMT+1" is Etc/GMT+1, which is an hour behind Greenwich.
    near = None if re.search(r"\d", typed) else nearest(folded, _time_zones().values())
    advice = Phrase("use a name such as 'Europe/Madrid'")
    if near:
        advice = Phrase("did you mean %(near)s?", near=repr(near))
    cause = Phrase("unknown time zone %(zone)s; %(advice)s", zone=describe(typed), advice=advice)
    raise section.error("timezone", cause)


@cache
def _time_zones() -> dict[str, str]:
    # "localtime" would mean another zone on each machine.
    return {zone.casefold(): zone for zone in sorted(available_timezones() - {"localtime"})}


def _local_time(section: Section, key: str, zone: str) -> datetime:
    moment = _moment(section, key)
    if moment.tzinfo:
        # A time beyond the calendar stays as typed, to be refused with the schedule's other times.
        with suppress(OverflowError):
            local = moment.astimezone(ZoneInfo(zone))
            # Only an offset can name the second pass through a doubled hour.
            return moment if local.fold else local.replace(tzinfo=None)
    return moment


def _moment(section: Section, key: str) -> datetime:
    """A bare date means the start of that day."""
    value = section.required(key)
    text = value.isoformat() if isinstance(value, date) else value
    if isinstance(text, str) and _DATE_THEN_TIME.fullmatch(text := text.strip().upper()):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    raise section.wrong(key, Phrase("a date and time like 2027-03-20T20:00:00"))
