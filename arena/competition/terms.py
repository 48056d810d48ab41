"""A league's terms, and the file that states them."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Struct

from arena.competition.names import clean_name, league_slug, name_key
from arena.competition.pairings import count_rounds
from arena.competition.timetable import Schedule, parse_every, round_opens
from arena.competition.toml_sections import Section, describe, nearest, parse_toml
from arena.games import get_variant
from arena.textfiles import read_text

__all__ = ["Entrant", "Schedule", "Terms", "changed_terms", "parse_terms", "read_terms"]

MAX_ENTRANTS = 128
MAX_LEGS = 100
MAX_MATCHES_PER_FIXTURE = 1_000_000
MIN_TURN_SECONDS = 0.01
MAX_TURN_SECONDS = 3600
DEFAULT_TURN_SECONDS = 2.0

# `fromisoformat` takes any character between date and time, so it would read the offset in
# "2027-03-20+01:00" as one o'clock.
_DATE_THEN_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?")


class Entrant(Struct, frozen=True):
    """One competitor, and the bot that fills every seat of its side."""

    name: str
    bot: str


class Terms(Struct, frozen=True):
    """All that decides a league's fixtures. The fields are the keys of the league file."""

    name: str
    variant: str
    legs: int = 1
    matches_per_fixture: int = 1
    turn_seconds: float = DEFAULT_TURN_SECONDS
    schedule: Schedule | None = None
    entrants: tuple[Entrant, ...] = ()

    @property
    def slug(self) -> str:
        return league_slug(self.name)


def read_terms(path: Path) -> Terms:
    """The terms in a league file."""
    return parse_terms(read_text(path), str(path))


def parse_terms(text: str, source: str) -> Terms:
    """The terms in the text of a league file; `source` names it in errors."""
    top = parse_toml(text.removeprefix("\ufeff"), source)
    top.allow_only(Terms.__struct_fields__)
    # A top-level key written below a section lands in it; say that before calling it missing.
    entrants = _entrants(top)
    schedule_section = top.section("schedule")
    schedule = _schedule(schedule_section) if schedule_section else None
    name = _name(top)
    variant_name = top.text("variant")
    with top.placing("variant"):
        variant = get_variant(variant_name)
    if len(entrants) < variant.sides:
        cause = f"{variant.name} needs at least {variant.sides} [[entrants]], not {len(entrants)}"
        raise top.error("entrants", cause)
    legs = _count(top, "legs", MAX_LEGS)
    if schedule_section:
        with schedule_section.placing("first_round"):
            round_opens(schedule, 1)
        with schedule_section.placing("every"):
            round_opens(schedule, count_rounds(len(entrants), sides=variant.sides, legs=legs))
    return Terms(
        name=name,
        variant=variant.name,
        legs=legs,
        matches_per_fixture=_count(top, "matches_per_fixture", MAX_MATCHES_PER_FIXTURE),
        turn_seconds=top.number(
            "turn_seconds",
            default=DEFAULT_TURN_SECONDS,
            low=MIN_TURN_SECONDS,
            high=MAX_TURN_SECONDS,
        ),
        schedule=schedule,
        entrants=entrants,
    )


def changed_terms(old: Terms, new: Terms) -> list[str]:
    """A short phrase for each difference, such as "legs was 1, is now 2"."""
    plain = [key for key in Terms.__struct_fields__ if key not in ("schedule", "entrants")]
    return [
        *_changed_fields(old, new, plain),
        *_changed_schedule(old.schedule, new.schedule),
        *_changed_entrants(old.entrants, new.entrants),
    ]


def _count(section: Section, key: str, limit: int) -> int:
    return int(section.number(key, default=1, low=1, high=limit, whole=True))


def _name(section: Section) -> str:
    text = section.text("name")
    with section.placing("name"):
        return clean_name(text)


def _entrants(top: Section) -> tuple[Entrant, ...]:
    sections = top.sections("entrants", each="entrant")
    if len(sections) > MAX_ENTRANTS:
        cause = f"a league takes up to {MAX_ENTRANTS} entrants, not {len(sections)}"
        raise sections[MAX_ENTRANTS].error(None, cause)
    entrants = []
    holders: dict[str, str] = {}
    for section in sections:
        section.allow_only(Entrant.__struct_fields__, top_keys=Terms.__struct_fields__)
        name = _name(section)
        if holder := holders.get(name_key(name)):
            cause = f"name {name!r} is taken by {holder}; case and spacing do not count"
            raise section.error("name", cause)
        holders[name_key(name)] = f"{section.label} ({name!r})"
        entrants.append(Entrant(name, section.text("bot")))
    return tuple(entrants)


def _schedule(section: Section) -> Schedule:
    section.allow_only(Schedule.__struct_fields__, top_keys=Terms.__struct_fields__)
    zone = _time_zone(section)
    first_round = _first_round(section)
    if first_round.tzinfo:
        # A time beyond the calendar stays as typed, to be refused with the schedule's other times.
        with suppress(OverflowError):
            local = first_round.astimezone(ZoneInfo(zone))
            # Only an offset can name the second pass through a doubled hour.
            first_round = first_round if local.fold else local.replace(tzinfo=None)
    value = section.required("every")
    every = " ".join(value.lower().split()) if isinstance(value, str) else describe(value)
    with section.placing("every"):
        parse_every(every)
    return Schedule(zone, first_round, every)


def _time_zone(section: Section) -> str:
    typed = section.text("timezone")
    folded = typed.replace(" ", "_").casefold()
    if zone := _time_zones().get(folded):
        return zone
    # The zone nearest in spelling to "GMT+1" is Etc/GMT+1, which is an hour behind Greenwich.
    near = None if re.search(r"\d", typed) else nearest(folded, _time_zones().values())
    advice = f"did you mean {near!r}?" if near else "use a name such as 'Europe/Madrid'"
    raise section.error("timezone", f"unknown time zone {describe(typed)}; {advice}")


@cache
def _time_zones() -> dict[str, str]:
    # "localtime" would mean another zone on each machine.
    return {zone.casefold(): zone for zone in sorted(available_timezones() - {"localtime"})}


def _first_round(section: Section) -> datetime:
    """A bare date means the start of that day."""
    value = section.required("first_round")
    text = value.isoformat() if isinstance(value, date) else value
    if isinstance(text, str) and _DATE_THEN_TIME.fullmatch(text := text.strip().upper()):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    cause = f"first_round must be a date and time like 2027-03-20T20:00:00, not {describe(value)}"
    raise section.error("first_round", cause)


def _changed_fields(old: Struct, new: Struct, keys: list[str]) -> list[str]:
    return [
        f"{key} was {_shown(getattr(old, key))}, is now {_shown(getattr(new, key))}"
        for key in keys
        if getattr(old, key) != getattr(new, key)
    ]


def _shown(value: object) -> str:
    # Text is shown whole: two long paths may differ only at the end.
    return repr(value) if isinstance(value, str) else describe(value).removesuffix(".0")


def _changed_schedule(old: Schedule | None, new: Schedule | None) -> list[str]:
    if old == new:
        return []
    if old is None or new is None:
        return [f"the schedule was {'added' if old is None else 'removed'}"]
    keys = list(Schedule.__struct_fields__)
    if parse_every(old.every) == parse_every(new.every):
        keys.remove("every")
    return _changed_fields(old, new, keys)


def _changed_entrants(old: tuple[Entrant, ...], new: tuple[Entrant, ...]) -> list[str]:
    before = {entrant.name: entrant for entrant in old}
    after = {entrant.name: entrant for entrant in new}
    kept = [name for name in before if name in after]
    changes = [f"entrant {name!r} was removed" for name in before if name not in after]
    changes += [f"entrant {name!r} was added" for name in after if name not in before]
    for name in kept:
        fields = _changed_fields(before[name], after[name], list(Entrant.__struct_fields__))
        changes += [f"entrant {name!r}: {change}" for change in fields]
    if kept != [name for name in after if name in before]:
        changes.append("the entrants are in another order")
    return changes
