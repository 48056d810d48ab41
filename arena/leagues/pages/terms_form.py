"""The form that sets a league's terms. Its likely slips are named here, so as to be translated."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from arena.competition.names import MAX_NAME_LENGTH
from arena.competition.terms import CHOICES, FLAGS, NUMBERS, Terms
from arena.competition.timetable import SHORTEST_FOR_PEOPLE, Schedule, parse_every
from arena.core.errors import Invalid
from arena.core.habits import habits_of
from arena.errors import Phrase
from arena.leagues.pages import stages_form
from arena.leagues.terms import checked_terms
from arena.site.local_times import for_field, from_field
from arena.tables.pages.variant_form import VariantChoices, chosen_terms, variant_choices
from arena.tables.views import TableTerms

Fields = Mapping[str, str]

_UNITS = {
    "weeks": timedelta(weeks=1),
    "days": timedelta(days=1),
    "hours": timedelta(hours=1),
    "minutes": timedelta(minutes=1),
}


def first_fields(now: datetime) -> dict[str, str]:
    """A class or a club: people, invited, one round a week from this day next week."""
    first = (now + timedelta(weeks=1)).replace(hour=18, minute=0, tzinfo=None)
    schedule = Schedule("UTC", first, "1 week")
    terms = Terms("", habits_of().first_variant, schedule=schedule, players="people")
    return {**fields_of(terms), "same_owner_pairs": ""}


def fields_of(terms: Terms) -> dict[str, str]:
    schedule, zone = terms.schedule, terms.timezone
    is_usual = terms.same_owner_pairs == (terms.players == "bots")
    return {
        **{key: getattr(terms, key) for key in ("name", "variant", *CHOICES)},
        **{key: str(getattr(terms, key)).removesuffix(".0") for key in NUMBERS},
        **{key: "on" for key in FLAGS if getattr(terms, key)},
        # This flag is no tick box: left empty, it follows who plays.
        "same_owner_pairs": "" if is_usual else "yes" if terms.same_owner_pairs else "no",
        **stages_form.fields_of(terms),
        "round_minutes": str(terms.round_minutes or ""),
        "timing": "dates" if schedule else "no-dates",
        "timezone": zone,
        "hand_ins": "on" if terms.hand_ins else "",
        "deadline": for_field(terms.hand_ins.deadline if terms.hand_ins else None, zone),
        "deadline_timezone": zone,
        "first_round": for_field(schedule.first_round if schedule else None, zone),
        "entries_close": for_field(schedule.entries_close if schedule else None, zone),
        **_spacing_fields("every", schedule.every if schedule else "1 week"),
        **_spacing_fields("window", schedule.window if schedule else None),
    }


def game_choices(fields: Fields) -> VariantChoices:
    try:
        chosen = chosen_terms(fields)
    except Invalid:
        chosen = TableTerms(habits_of().first_variant, "")
    return replace(variant_choices(chosen), levels=[])


def terms_in(fields: Fields) -> Terms:
    name = " ".join(fields.get("name", "").split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Invalid(Phrase("give a name of up to %(limit)s characters", limit=MAX_NAME_LENGTH))
    for_people = fields.get("players", "bots") != "bots"
    hand_ins = _hand_ins(fields) if fields.get("hand_ins") and not for_people else None
    schedule = (
        None if hand_ins or fields.get("timing") == "no-dates" else _schedule(fields, for_people)
    )
    # The form hides the fields that do not apply, but still sends them.
    no_clock = {} if for_people and not schedule else {"round_minutes": None}
    return checked_terms(
        {
            "name": name,
            "variant": chosen_terms(fields).variant,
            **{key: fields.get(key) for key in CHOICES},
            **{key: stages_form.number_in(fields.get(key, "")) for key in NUMBERS},
            **{key: bool(fields.get(key)) for key in FLAGS},
            "same_owner_pairs": {"yes": True, "no": False}.get(fields.get("same_owner_pairs", "")),
            "schedule": schedule,
            "hand_ins": hand_ins,
            "lock_versions": not hand_ins and bool(fields.get("lock_versions")),
            "stages": [stage | no_clock for stage in stages_form.stages_in(fields)],
            "tie_breaks": stages_form.tie_breaks_in(fields),
            **stages_form.ranking_in(fields),
            **no_clock,
            "check_in": for_people and bool(fields.get("check_in")),
            "real_cards": fields.get("players") == "people" and bool(fields.get("real_cards")),
        }
    )


def _hand_ins(fields: Fields) -> dict[str, str]:
    deadline, zone = fields.get("deadline", ""), fields.get("deadline_timezone", "")
    if not deadline:
        raise Invalid("give the deadline for hand-ins")
    from_field(deadline, zone)
    return {"timezone": zone, "deadline": deadline}


def _schedule(fields: Fields, for_people: bool) -> dict[str, Any] | None:
    zone, first, close = (fields.get(k, "") for k in ("timezone", "first_round", "entries_close"))
    if not first and for_people:
        raise Invalid("say when the first round opens, or choose no dates")
    if not first:
        return None
    if from_field(close or first, zone) > from_field(first, zone):
        raise Invalid("entries must close before the first round opens")
    every, window = (_spacing(fields, key, for_people) for key in ("every", "window"))
    if every is None:
        raise Invalid("say how often a round opens")
    return {
        "timezone": zone,
        "first_round": first,
        "entries_close": close or None,
        "every": every,
        "window": window,
    }


def _spacing(fields: Fields, key: str, for_people: bool) -> str | None:
    text, unit = fields.get(key, "").strip(), fields.get(f"{key}_unit", "")
    if not text:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 6 and int(text) and unit in _UNITS):
        raise Invalid("a round lasts a whole number of minutes, hours, days or weeks")
    if for_people and int(text) * _UNITS[unit] < SHORTEST_FOR_PEOPLE:
        raise Invalid("people need a window of at least 30 minutes")
    return f"{int(text)} {unit if int(text) > 1 else unit.removesuffix('s')}"


def spacing_parts(text: str) -> tuple[int, str]:
    """A count and its unit. 24 hours never become a day, which would keep the local hour."""
    spacing = parse_every(text)
    units = ("weeks", "days") if spacing.keeps_local_hour else ("hours", "minutes")
    unit = units[1] if spacing.length % _UNITS[units[0]] else units[0]
    return spacing.length // _UNITS[unit], unit


def _spacing_fields(key: str, text: str | None) -> dict[str, str]:
    count, unit = ("", "days") if text is None else spacing_parts(text)
    return {key: str(count), f"{key}_unit": unit}
