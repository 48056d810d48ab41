"""Reading the `[[stages]]` of a league file, and refusing those that cannot be played."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

from msgspec.structs import replace

from arena.competition.stages.stage import (
    MAX_EDGES,
    MAX_ENTRANTS,
    MAX_STAGES,
    NUMBERS,
    ONLY_IN,
    Format,
    Stage,
)
from arena.competition.toml_sections import Section
from arena.errors import Phrase
from arena.games import Variant, get_variant

if TYPE_CHECKING:
    from arena.competition.terms import Terms


def read_stages(sections: Sequence[Section], variant: Variant) -> tuple[Stage, ...]:
    if len(sections) > MAX_STAGES:
        cause = Phrase("a league has up to %(limit)s stages", limit=MAX_STAGES)
        raise sections[MAX_STAGES].error(None, cause)
    stages = []
    for section in sections:
        stage = _stage(section, variant)
        _check_format(section, stage, variant)
        _check_sequel(section, stage, variant, is_last=section is sections[-1])
        stages.append(stage)
    return tuple(stages)


def read_sure_of(section: Section) -> tuple[int, ...]:
    """In order. One place needs no brackets."""
    given = section.values.get("sure_of", [])
    places: list[Any] = given if isinstance(given, list) else [given]
    if len(places) > MAX_EDGES:
        cause = Phrase("a stage can be sure of up to %(limit)s places", limit=MAX_EDGES)
        raise section.error("sure_of", cause)
    if any(type(place) is not int or not 0 < place < MAX_ENTRANTS for place in places):
        cause = Phrase("what to be sure of must be a list of places, such as [1, 4, 10]")
        raise section.error("sure_of", cause)
    return tuple(sorted(set(places)))


def check_sureness(top: Section, sections: Sequence[Section], terms: "Terms") -> None:
    for number, stage in enumerate(terms.all_stages, 1):
        if terms.sure_places(number) and (cause := _against_sureness(terms, number, stage)):
            raise (sections[number - 1] if stage.sure_of else top).error("sure_of", cause)


def _against_sureness(terms: "Terms", number: int, stage: Stage) -> Phrase | None:
    if terms.players != "bots":
        return Phrase("only a league of bots can play until it is sure")
    if stage.format != "round-robin" or stage.groups > 1:
        return Phrase("playing until sure needs a round-robin of one group")
    if terms.rank_by != "adjusted":
        return Phrase("playing until sure needs ranking by the adjusted win rate")
    if terms.ranks_by(number) != "adjusted":
        return Phrase("with replays withheld, only the last stage can play until it is sure")
    return None


def _stage(section: Section, variant: Variant) -> Stage:
    section.required("format")
    formats: tuple[Format, ...] = get_args(Format)
    numbers: dict[str, Any] = {
        key: section.number(key, 0, *limits)
        for key, limits in NUMBERS.items()
        if key in section.values
    }
    stage = Stage(section.choice("format", formats, formats[0]), **numbers)
    stage = replace(
        stage, third_place=section.flag("third_place", False), sure_of=read_sure_of(section)
    )
    if name := section.optional_text("variant"):
        with section.placing("variant"):
            own = get_variant(name)
        if (own.game, own.players) != (variant.game, variant.players):
            cause = Phrase(
                "%(own)s is not the same game for as many players as %(variant)s",
                own=own.name,
                variant=variant.name,
            )
            raise section.error("variant", cause)
        stage = replace(stage, variant=own.name)
    return stage


def _check_format(section: Section, stage: Stage, variant: Variant) -> None:
    plain = Stage(stage.format)
    for key, formats in ONLY_IN.items():
        if stage.format not in formats and getattr(stage, key) != getattr(plain, key):
            cause = Phrase(
                "%(key)s is for %(formats)s, and this stage is %(format)s",
                key=key,
                formats=", ".join(formats),
                format=stage.format,
            )
            raise section.error(key, cause)
    if stage.format == "swiss" and not stage.rounds:
        raise section.error(None, Phrase("a Swiss stage needs its number of rounds"))
    if stage.is_knockout and variant.sides != 2:
        cause = Phrase(
            "a knock-out is for two sides, and %(variant)s has three: use round-robin or Swiss",
            variant=variant.name,
        )
        raise section.error("format", cause)
    for key in ("best_of", "final_best_of"):
        if (getattr(stage, key) or 1) % 2 == 0:
            raise section.wrong(key, Phrase("an odd number, so that one side wins"))
    if stage.best_of and stage.matches_per_fixture:
        raise section.error("best_of", Phrase("give best_of or matches_per_fixture, not both"))


def _check_sequel(section: Section, stage: Stage, variant: Variant, *, is_last: bool) -> None:
    if is_last:
        if stage.advance:
            raise section.error("advance", Phrase("nobody can advance from the last stage"))
        return
    if stage.format == "double-knockout":
        raise section.error("format", Phrase("a double knock-out must be the last stage"))
    if not stage.advance:
        raise section.error(None, Phrase("another stage follows, so say how many advance"))
    if stage.advance < variant.sides:
        raise section.wrong("advance", Phrase("enough to fill a table"))
    if stage.is_knockout and stage.advance.bit_count() > 1:
        raise section.wrong("advance", Phrase("2, 4, 8, 16 or so on after a knock-out"))
    for key in ("final_best_of", "third_place"):
        if getattr(stage, key):
            cause = Phrase("%(key)s is for the last stage, since this one has no final", key=key)
            raise section.error(key, cause)
