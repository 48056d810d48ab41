"""A stage as it stands, and what can follow from it. Entrants are known by their public ids."""

from typing import Literal

from msgspec import Struct

from arena.competition.intervals import Sample
from arena.competition.stages.stage import Stage
from arena.competition.standings import Standing
from arena.competition.terms import Terms
from arena.games.chances import CERTAIN

Bracket = Literal["winners", "losers", "final", "third-place", "play-off", "extra"]
"""A single knock-out has `winners` up to its `final`. A second final is a `final` too.
A round-robin plays `extra` fixtures to be sure of some places."""
Edge = Literal["open", "settled", "capped"]
"""Whether a stage is sure of who belongs above a line. It is `open` until the stage is over."""


class Seed(Struct, frozen=True):
    """An entrant in one stage."""

    id: str
    name: str
    from_group: int | None = None
    """Its group in the stage before."""
    status: Literal["entered", "withdrawn", "annulled"] = "entered"
    """As the stage left it: withdrawing in a later stage changes nothing here."""


class Pairing(Struct, frozen=True):
    """A fixture as it is drawn, or a bye. `round` and `slot` identify it within its stage."""

    round: int
    """From 1 in each stage. It goes on counting across legs and into play-offs."""
    slot: int
    """From 1 in each round."""
    entrants: tuple[str, ...]
    """In side order for the first match. A bye has one."""
    matches: int
    """At most, if there is `to_win`. A bye has none."""
    to_win: int | None = None
    """It stops when a side has won so many."""
    leg: int = 1
    group: int | None = None
    """From 1, where there are several."""
    bracket: Bracket | None = None

    @property
    def is_bye(self) -> bool:
        return len(self.entrants) == 1


class Side(Struct, frozen=True):
    """One side's totals in a fixture. Matches that it was awarded count as won."""

    won: int = 0
    score_for: int = 0
    score_against: int = 0
    faults: int = 0
    ahead: tuple[int, ...] = ()
    """At a table of three: in how many matches it placed ahead of each side, in side order."""
    luck: int = 0
    """In millionths. A match that was awarded, played with real cards or not measured has none."""
    luck_squares: int = 0
    """What luck adds to `won` to give the sum of its squared adjusted results, in millionths."""

    def adjusted(self, played: int) -> Sample:
        squares = self.won + self.luck_squares / CERTAIN
        return Sample(played, self.won - self.luck / CERTAIN, squares)


class Result(Struct, frozen=True):
    """A drawn pairing and what has come of it so far. A bye needs only the pairing."""

    pairing: Pairing
    done: bool = False
    played: int = 0
    """Matches that count, played or awarded. An annulled fixture has none."""
    sides: tuple[Side, ...] = ()

    @property
    def is_open(self) -> bool:
        return not (self.done or self.pairing.is_bye)

    @property
    def wins(self) -> tuple[int, ...]:
        return tuple(side.won for side in self.sides) or (0,) * len(self.pairing.entrants)


class StageState(Struct, frozen=True):
    terms: Terms
    number: int
    """From 1."""
    field: tuple[Seed, ...]
    """Best seed first. A late entry joins the end, and nobody is ever taken out."""
    results: tuple[Result, ...] = ()
    """One for everything drawn so far, byes too."""
    draw_seed: str | None = None
    """None for a league that finished without one, whose level places stay shared."""
    is_over: bool = False
    """Whether it has been `Over`. Only then do its tables show the last resort and who goes on."""

    @property
    def stage(self) -> Stage:
        return self.terms.all_stages[self.number - 1]

    @property
    def is_last(self) -> bool:
        return self.number == len(self.terms.all_stages)

    @property
    def staying(self) -> list[str]:
        """Those who have not withdrawn, best seed first."""
        return [seed.id for seed in self.field if seed.status == "entered"]


class Placing(Struct, frozen=True):
    rank: int
    id: str
    name: str
    stage: int
    """The last that it reached."""
    withdrawn: bool = False


class Draw(Struct, frozen=True):
    """A whole round-robin, or one round of anything else. It may be all byes."""

    pairings: tuple[Pairing, ...]


class Wait(Struct, frozen=True):
    """A fixture is still open."""


class Over(Struct, frozen=True):
    ranking: tuple[Placing, ...]
    goes_on: tuple[Seed, ...]
    """The next stage's field. After the last stage, nobody."""


class Table(Struct, frozen=True):
    group: int | None
    rows: list[Standing]
    goes_on: frozenset[str] = frozenset()
    """Who would go on if it ended now, leaving out those level at the cut; once over, who did."""
    edges: dict[str, Edge] = {}
    """By the entrant just above each."""


class Source(Struct, frozen=True):
    """Where a side of a knock-out slot comes from."""

    kind: Literal["seed", "winner", "loser", "nobody"]
    seed: int | None = None
    round: int | None = None
    slot: int | None = None


class Slot(Struct, frozen=True):
    """A place in a bracket, drawn or not."""

    round: int
    slot: int
    bracket: Bracket
    sources: tuple[Source, Source]
    matches: int
    entrants: tuple[str | None, str | None] = (None, None)
    """As far as they are known, in the order of `sources`, which is also their side order."""
    winner: str | None = None
    is_bye: bool = False
    """Nothing is played here, since a side is or will be empty."""
    if_needed: bool = False
    """A second final that may yet not be played. It is left out once it will not."""
