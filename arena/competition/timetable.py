"""When a round opens, across clock changes."""

import re
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import ArenaError

GRACE = timedelta(minutes=15)
"""How long a side that is there at the set time waits for its rival."""
SHORTEST_FOR_PEOPLE = 2 * GRACE

_EVERY = re.compile(r"([0-9]{1,12})?\s*([a-z]+)")
_UNITS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
}
_SHORT_UNITS = {"min": "minute", "h": "hour", "hr": "hour", "d": "day", "w": "week"}


class Schedule(Struct, frozen=True):
    """The rhythm of a league's rounds."""

    timezone: str
    """An IANA name, such as Europe/Madrid."""
    first_round: datetime
    """A local time in that zone, or an instant if it has an offset."""
    every: str
    """A whole number of minutes, hours, days or weeks, such as "7 days"."""
    window: str | None = None
    """How long a round stays open, written as `every` is. By default, until the next opens."""
    entries_close: datetime | None = None
    """When a league on the site starts, written as `first_round` is. By default, at that time."""


class Spacing(Struct, frozen=True):
    """What `Schedule.every` means."""

    length: timedelta
    keeps_local_hour: bool


def parse_every(text: str, key: str = "every") -> Spacing:
    """Minutes and hours are elapsed time; days and weeks are steps on the calendar."""
    found = _EVERY.fullmatch(text.strip().lower())
    count, word = (int(found[1] or 1), found[2].removesuffix("s")) if found else (0, "")
    unit = _SHORT_UNITS.get(word, word)
    if count == 0 or unit not in _UNITS:
        raise ArenaError(
            f'{key} must be 1 or more whole minutes, hours, days or weeks, such as "7 days", '
            f"not {text!r}"
        )
    try:
        return Spacing(count * _UNITS[unit], keeps_local_hour=unit in ("day", "week"))
    except OverflowError:
        raise ArenaError(f"{key} {text!r} is longer than the calendar") from None


def round_opens(schedule: Schedule, round: int) -> datetime:
    """When a round (from 1) opens, with the zone's offset at that moment.

    A local time that the clocks skip moves on by the length of the skip, for that round only
    (02:30 becomes 03:30). One that occurs twice means its first occurrence.
    """
    zone = ZoneInfo(schedule.timezone)
    spacing = parse_every(schedule.every)
    first = schedule.first_round
    try:
        first = first.astimezone(zone) if first.tzinfo else first.replace(tzinfo=zone)
        wait = (round - 1) * spacing.length
        # Adding to a time in a zone moves the wall clock; adding in UTC moves elapsed time.
        start = first if spacing.keeps_local_hour and wait else first.astimezone(UTC)
        local = (start + wait).astimezone(UTC).astimezone(zone)
    except OverflowError:
        raise ArenaError(
            f"round {round} would open outside the calendar, which runs from year 1 to 9999"
        ) from None
    # With a fixed offset, these times compare and subtract as instants, even in a doubled hour.
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta()), fold=0)


def round_closes(schedule: Schedule, round: int) -> datetime:
    if schedule.window is None:
        return round_opens(schedule, round + 1)
    return round_opens(
        Schedule(schedule.timezone, round_opens(schedule, round), schedule.window), 2
    )


def entries_close(schedule: Schedule) -> datetime:
    return round_opens(
        replace(schedule, first_round=schedule.entries_close or schedule.first_round), 1
    )


def same_hour_after(moment: datetime, after: datetime, zone: str) -> datetime:
    """The first time later than `after` at which the zone's clocks read as they did at `moment`."""
    daily = Schedule(zone, moment, "1 day")
    day = max((after - moment).days, 0)
    while (found := round_opens(daily, day + 1)) <= after:
        day += 1
    return found
