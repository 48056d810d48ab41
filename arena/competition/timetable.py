"""When a round opens, across clock changes, and how much notice a new time needs."""

import re
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import ArenaError, Phrase, quoted

GRACE = timedelta(minutes=15)
"""How long a side that is there at the set time waits for its rival."""
GRACE_MS = GRACE // timedelta(milliseconds=1)
SHORTEST_FOR_PEOPLE = 2 * GRACE

_DAY = timedelta(days=1)
_ON_TIME = timedelta(minutes=1)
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


class HandIns(Struct, frozen=True):
    """Until when entrants may hand in their code, for the organiser to play elsewhere."""

    timezone: str
    deadline: datetime
    """A local time in that zone, or an instant if it has an offset."""

    @property
    def closes(self) -> datetime:
        return round_opens(Schedule(self.timezone, self.deadline, "1 day"), 1)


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
            Phrase(
                '%(key)s must be 1 or more whole minutes, hours, days or weeks, such as "7 days", '
                "not %(text)s",
                key=key,
                text=quoted(text),
            )
        )
    try:
        return Spacing(count * _UNITS[unit], keeps_local_hour=unit in ("day", "week"))
    except OverflowError:
        raise ArenaError(
            Phrase("%(key)s %(text)s is longer than the calendar", key=key, text=quoted(text))
        ) from None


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
            Phrase(
                "round %(round)s would open outside the calendar, which runs from year 1 to 9999",
                round=round,
            )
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


def fair_notice(schedule: Schedule | None) -> timedelta:
    """People in a league of quick rounds are at hand, and need less."""
    return min(parse_every(schedule.every).length / 2, _DAY) if schedule else _DAY


def next_chance(
    schedule: Schedule, usual: datetime, earliest: datetime, closes: datetime
) -> datetime:
    """A time from `earliest` on: at the `usual` hour, unless only an earlier one fits."""
    if parse_every(schedule.every).length < _DAY:
        return earliest + (datetime.min.replace(tzinfo=UTC) - earliest) % timedelta(minutes=1)
    same_hour = same_hour_after(usual, earliest - timedelta.resolution, schedule.timezone)
    latest = closes - SHORTEST_FOR_PEOPLE
    return latest if earliest <= latest < same_hour else same_hour


def starting_at(schedule: Schedule, now: datetime) -> Schedule:
    """The schedule itself, or once half its first round has gone, put off by whole rounds."""
    round = max((now - round_opens(schedule, 1)) // parse_every(schedule.every).length, 1)
    while True:
        opens = round_opens(schedule, round)
        ends = min(round_closes(schedule, round), round_opens(schedule, round + 1))
        if now - opens <= (ends - opens) / 2:
            return schedule if round == 1 else replace(schedule, first_round=opens)
        round += 1


def round_window(schedule: Schedule, round: int, start: datetime) -> tuple[datetime, datetime]:
    """When a round opens and closes in a league that starts at `start`, which may be late."""
    opens = round_opens(schedule, round)
    if start - opens > _ON_TIME:
        opens = start.astimezone(ZoneInfo(schedule.timezone)).replace(second=0, microsecond=0)
    return opens, round_closes(schedule, round)
