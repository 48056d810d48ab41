"""How two sets of a league's terms differ, in words."""

from msgspec import Struct

from arena.competition.stages.stage import Stage
from arena.competition.terms import Entrant, Terms
from arena.competition.timetable import Schedule, parse_every
from arena.competition.toml_sections import describe


def changed_terms(old: Terms, new: Terms) -> list[str]:
    """A short phrase for each difference, such as "legs was 1, is now 2"."""
    # A deadline for hand-ins decides nothing of the play.
    nested = ("schedule", "entrants", "stages", "hand_ins")
    plain = [key for key in Terms.__struct_fields__ if key not in nested]
    return [
        *_changed_fields(old, new, plain),
        *_changed_schedule(old.schedule, new.schedule),
        *_changed_stages(old.all_stages, new.all_stages),
        *_changed_entrants(old.entrants, new.entrants),
    ]


def _changed_fields(old: Struct, new: Struct, keys: list[str]) -> list[str]:
    return [
        f"{key} was {_shown(getattr(old, key))}, is now {_shown(getattr(new, key))}"
        for key in keys
        if getattr(old, key) != getattr(new, key)
    ]


def _shown(value: object) -> str:
    # Text is shown whole: two long paths may differ only at the end.
    if value is None:
        return "unset"
    if isinstance(value, tuple):
        return repr(list(value))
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


def _changed_stages(old: tuple[Stage, ...], new: tuple[Stage, ...]) -> list[str]:
    if len(old) != len(new):
        return [f"the stages numbered {len(old)}, and now number {len(new)}"]
    return [
        f"stage {number}: {change}"
        for number, (before, after) in enumerate(zip(old, new, strict=True), 1)
        for change in _changed_fields(before, after, list(Stage.__struct_fields__))
    ]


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
