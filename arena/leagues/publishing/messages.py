"""What `arena league publish` and a site say to each other."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from arena.competition.stages.stage import MAX_ENTRANTS
from arena.referee.records import Record

MAX_BODY_BYTES = 4 << 20
MAX_STEPS = 200

Id = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
Hash = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class RunEntrant(Struct, frozen=True, forbid_unknown_fields=True):
    id: Id
    """As in the records. The draws depend on it, so it becomes the entrant's id on the site."""
    name: str
    sha256: Hash | None = None
    """Of its hand-in, if it is one."""
    known_as: Annotated[list[str], Meta(max_length=8)] = []
    """Its roster id and the like. The first that fits one of the league's entrants counts."""


class Run(Struct, frozen=True, forbid_unknown_fields=True):
    terms: dict[str, Any]
    """The keys of its league file, but for its entrants and schedule."""
    draw_seed: Hash
    entrants: Annotated[list[RunEntrant], Meta(max_length=MAX_ENTRANTS)]
    """In the order of entry."""
    league: str | None = None
    """The slug of the league to publish in. By default yours of that name, or else a new one."""
    replace: bool = False
    """Take back any other run that is published there."""


class Published(Struct, frozen=True):
    slug: str
    matches: int
    """How many of the run's records the site holds."""
    is_complete: bool
    strangers: list[str] = []
    """The names of hand-ins that fit none of the league's entrants. They show under their hash."""


class Played(Struct, frozen=True, forbid_unknown_fields=True):
    fixture: int
    record: Record


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    """A match that ended, or an entrant that was set aside, with the matches that it was in."""

    matches: list[Played] = []
    set_aside: Id | None = None
    reason: str = ""


class Steps(Struct, frozen=True, forbid_unknown_fields=True):
    draw_seed: Hash
    """Tells this run from any other."""
    steps: Annotated[list[Step], Meta(max_length=MAX_STEPS)]
    """In the order in which they happened. Those that the site has are passed over."""
