"""Times are kept as milliseconds since 1970 in UTC, and shown as `datetime`s."""

from datetime import UTC, datetime

DAY_MS = 24 * 3600 * 1000


def moment(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)


def moment_if_any(ms: int | None) -> datetime | None:
    return None if ms is None else moment(ms)


def in_ms(when: datetime) -> int:
    return round(when.timestamp() * 1000)


def in_same_minute(one: int, other: int) -> bool:
    """A time that has been through a form has lost its seconds."""
    return one // 60_000 == other // 60_000
