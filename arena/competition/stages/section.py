"""Reading the `[[stages]]` of a league file, and refusing those that cannot be played."""

from collections.abc import Sequence
from typing import Any, get_args

from msgspec.structs import replace

from arena.competition.stages.stage import MAX_STAGES, NUMBERS, ONLY_IN, Format, Stage
from arena.competition.toml_sections import Section
from arena.errors import Phrase
from arena.games import Variant, get_variant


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


def _stage(section: Section, variant: Variant) -> Stage:
    section.required("format")
    formats: tuple[Format, ...] = get_args(Format)
    numbers: dict[str, Any] = {
        key: section.number(key, 0, *limits)
        for key, limits in NUMBERS.items()
        if key in section.values
    }
    stage = Stage(section.choice("format", formats, formats[0]), **numbers)
    stage = replace(stage, third_place=section.flag("third_place", False))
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
