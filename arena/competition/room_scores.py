"""What a match with real cards can have come to."""

from msgspec import Struct

from arena.errors import ArenaError, Phrase
from arena.games import Variant


class Score(Struct, frozen=True):
    scores: list[int]
    """By the fixture's sides."""
    stopped: bool = False
    """It ended before anybody reached the target, as when time is called."""

    @property
    def places(self) -> list[int]:
        return [1 + sum(other > own for other in self.scores) for own in self.scores]


def checked_score(variant: Variant, scores: list[int], stopped: bool) -> Score:
    """A score short of the target is more often a slip, so it must be said to be meant."""
    target = variant.target
    if len(scores) != variant.sides or not all(0 <= score <= target for score in scores):
        raise ArenaError(Phrase("give each side a score from 0 to %(target)s", target=target))
    best = max(scores)
    if scores.count(best) > 1:
        if best == target:
            raise ArenaError(Phrase("only one side can reach %(target)s", target=target))
        raise ArenaError(Phrase("a match cannot end level: play another hand"))
    if best < target and not stopped:
        raise ArenaError(
            Phrase(
                "nobody has %(target)s: check the score, or say that it was stopped early",
                target=target,
            )
        )
    return Score(scores, best < target)
