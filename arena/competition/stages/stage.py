"""One stage's terms."""

from typing import Annotated, Any, Literal, get_args, get_origin

from msgspec import Struct
from msgspec.structs import fields

MAX_ENTRANTS = 2048
MAX_STAGES = 8
MAX_EDGES = 16
MIN_TURN_SECONDS = 0.01
MAX_TURN_SECONDS = 3600

Format = Literal["round-robin", "swiss", "knockout", "double-knockout"]
Legs = Annotated[int, 1, 100]
Matches = Annotated[int, 1, 1_000_000]
BestOf = Annotated[int, 1, 999_999]
TurnSeconds = Annotated[float, MIN_TURN_SECONDS, MAX_TURN_SECONDS]
PersonTurnSeconds = Annotated[int, 5, 600]
RoundMinutes = Annotated[int, 0, 600]


class Stage(Struct, frozen=True, omit_defaults=True):
    """The keys of a `[[stages]]` section. From `legs` on, they default to the league's."""

    format: Format
    groups: Annotated[int, 1, MAX_ENTRANTS // 2] = 1
    rounds: Annotated[int, 1, MAX_ENTRANTS // 2] | None = None
    advance: Annotated[int, 2, MAX_ENTRANTS] | None = None
    """How many go on to the next stage, in all."""
    best_of: BestOf | None = None
    """By default the matches per fixture, and one more if that is even."""
    final_best_of: BestOf | None = None
    third_place: bool = False
    sure_of: tuple[int, ...] = ()
    """It plays on until it is sure of who belongs in the first so many places, for each of them."""
    legs: Legs | None = None
    variant: str | None = None
    matches_per_fixture: Matches | None = None
    turn_seconds: TurnSeconds | None = None
    person_turn_seconds: PersonTurnSeconds | None = None
    round_minutes: RoundMinutes | None = None

    @property
    def is_knockout(self) -> bool:
        return self.format in ("knockout", "double-knockout")

    @property
    def finals(self) -> int:
        """At most."""
        return {"knockout": int(not self.advance), "double-knockout": 2}.get(self.format, 0)


def numbers_of(terms: type[Struct]) -> dict[str, tuple[Any, ...]]:
    """The keys that are numbers, each with its type, its least value and its greatest."""
    return {
        key.name: get_args(kind)
        for key in fields(terms)
        for kind in (key.type, *get_args(key.type))
        if get_origin(kind) is Annotated
    }


NUMBERS = numbers_of(Stage)
OVERRIDES = Stage.__struct_fields__[Stage.__struct_fields__.index("legs") :]
ONLY_IN: dict[str, tuple[Format, ...]] = {
    "groups": ("round-robin",),
    "legs": ("round-robin",),
    "sure_of": ("round-robin",),
    "rounds": ("swiss",),
    "best_of": ("knockout", "double-knockout"),
    "final_best_of": ("knockout", "double-knockout"),
    "third_place": ("knockout",),
}
"""The keys that not every format takes."""
