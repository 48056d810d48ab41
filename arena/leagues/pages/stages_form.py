"""The part of the terms form that sets the stages and how they are ranked.

Each preset has fields of its own, named `PRESET-STAGE-KEY`, and those of the chosen one are read.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import msgspec

from arena.competition.stages.stage import MAX_STAGES, NUMBERS, ONLY_IN, OVERRIDES, Format, Stage
from arena.competition.standings import TIE_BREAKS
from arena.competition.terms import NUMBERS as LEAGUE_NUMBERS
from arena.competition.terms import Terms
from arena.games import VARIANTS

OWN = "own"
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th|\.?[º°ª])$")
_KNOCKOUT = {"format": "knockout", "best_of": 1, "final_best_of": 3, "third_place": True}
PRESETS: dict[str, list[dict[str, Any]]] = {
    "round-robin": [],
    "groups-knockout": [{"format": "round-robin", "groups": 6, "advance": 16}, _KNOCKOUT],
    "swiss-knockout": [{"format": "swiss", "rounds": 6, "advance": 8}, _KNOCKOUT],
    "swiss-round-robin": [
        {"format": "swiss", "rounds": 10, "advance": 16},
        {"format": "round-robin"},
    ],
    "swiss": [{"format": "swiss", "rounds": 4}],
    "knockout": [_KNOCKOUT],
    "double-knockout": [{"format": "double-knockout", "best_of": 1, "final_best_of": 1}],
}
"""Each asks for the keys that it has here, but for the format."""
FORM = {
    "presets": PRESETS,
    "most": MAX_STAGES,
    "formats": get_args(Format),
    "numbers": NUMBERS,
    "league_numbers": LEAGUE_NUMBERS,
    "only_in": ONLY_IN,
    "overrides": OVERRIDES,
    "variants": list(VARIANTS),
}
"""What its template needs."""


def fields_of(terms: Terms) -> dict[str, str]:
    given = [msgspec.to_builtins(stage) for stage in terms.stages]
    chosen = next((name for name, preset in PRESETS.items() if _fits(given, preset)), OWN)
    shown = {**PRESETS, OWN: given or [{"format": "round-robin"}]} | {chosen: given}
    return {
        "preset": chosen,
        "sure_of": _text(terms.sure_of),
        # Left empty, it follows who plays.
        "rank_by": "" if terms.rank_by == _usual_rank_by(terms.players) else terms.rank_by,
        **{
            f"{name}-{number}-{key}": _text(value)
            for name, stages in shown.items()
            for number, stage in enumerate(stages, 1)
            for key, value in stage.items()
        },
        **{f"tie_break-{place}": name for place, name in enumerate(terms.tie_breaks, 1)},
    }


def stages_in(fields: Mapping[str, str]) -> list[dict[str, Any]]:
    """A form sends the fields that it hides as well, so only those that apply are read."""
    chosen = fields.get("preset", "")
    if chosen != OWN:
        return [
            {**_values(fields, f"{chosen}-{number}", list(stage)), "format": stage["format"]}
            for number, stage in enumerate(PRESETS.get(chosen, []), 1)
        ]
    numbers = [n for n in range(1, MAX_STAGES + 1) if fields.get(f"{OWN}-{n}-format")]
    stages = []
    for number in numbers:
        format = fields[f"{OWN}-{number}-format"]
        unasked = {"advance"} if number == numbers[-1] else {"final_best_of", "third_place"}
        unasked |= {key for key, formats in ONLY_IN.items() if format not in formats}
        unasked |= set() if fields.get("players") == "bots" else {"sure_of"}
        keys = [key for key in Stage.__struct_fields__ if key not in unasked]
        stages.append(_values(fields, f"{OWN}-{number}", keys))
    return stages


def ranking_in(fields: Mapping[str, str]) -> dict[str, object]:
    players = fields.get("players", "bots")
    return {
        "rank_by": fields.get("rank_by") or _usual_rank_by(players),
        "sure_of": _places_in(fields.get("sure_of", "")) if players == "bots" else None,
    }


def tie_breaks_in(fields: Mapping[str, str]) -> list[str]:
    """One that is chosen twice counts where it comes first, so moving one up takes one change."""
    chosen = (fields.get(f"tie_break-{place}") for place in range(1, len(TIE_BREAKS) + 1))
    return list(dict.fromkeys(filter(None, chosen)))


def number_in(text: str) -> object:
    try:
        number = float(text.replace(",", ".")) if text.strip() else None
    except ValueError:
        return text
    return int(number) if number is not None and number.is_integer() else number


def _values(fields: Mapping[str, str], prefix: str, keys: Sequence[str]) -> dict[str, Any]:
    typed = {key: fields.get(f"{prefix}-{key}", "") for key in keys}
    return {key: _value(key, text) for key, text in typed.items() if text}


def _value(key: str, text: str) -> object:
    if key == "sure_of":
        return _places_in(text)
    return number_in(text) if key in NUMBERS else key == "third_place" or text


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "on" if value is True else str(value).removesuffix(".0")


def _places_in(text: str) -> list[object]:
    words = re.split(r"[\s,;&\[\]]+", text.lower())
    return [number_in(_ORDINAL.sub("", word)) for word in words if word not in ("", "and", "y")]


def _usual_rank_by(players: str) -> str:
    return "adjusted" if players == "bots" else "wins"


def _fits(stages: Sequence[Mapping[str, Any]], preset: Sequence[Mapping[str, Any]]) -> bool:
    return len(stages) == len(preset) and all(
        stage["format"] == asked["format"] and stage.keys() <= asked.keys()
        for stage, asked in zip(stages, preset, strict=True)
    )
