"""Times as a form sends them and as a page shows them, in a named zone."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from babel import dates

from arena.core.errors import Invalid
from arena.site.i18n import language

_YEARS = range(2000, 3000)


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def in_zone(moment: datetime, zone: str) -> str:
    """With the zone's name, for a reader whose own zone no script has found."""
    shown = dates.format_datetime(moment, "EEE d MMM y, HH:mm", ZoneInfo(zone), language.get())
    return f"{shown} ({zone.replace('_', ' ')})"


def for_field(moment: datetime | None, zone: str) -> str:
    """The value of a `datetime-local` field. A time with no offset is local already."""
    if moment is None:
        return ""
    local = moment.astimezone(ZoneInfo(zone)) if moment.tzinfo else moment
    return local.replace(tzinfo=None).isoformat(timespec="minutes")


def from_field(text: str, zone: str) -> datetime:
    if zone not in zone_names():
        raise Invalid("choose a time zone from the list")
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise Invalid("give a date and a time") from None
    return checked_moment(moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone)))


def checked_moment(moment: datetime) -> datetime:
    if moment.year not in _YEARS:
        raise Invalid("the year must be from 2000 to 2999")
    return moment.astimezone(UTC)
