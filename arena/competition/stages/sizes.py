"""What a league's stages come to for a number of entrants, and whether they suit it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from arena.competition.pairings import round_robin_size
from arena.competition.stages.stage import Stage
from arena.errors import ArenaError, Phrase

if TYPE_CHECKING:
    from arena.competition.terms import Terms

T = TypeVar("T")

MAX_GROUP = 200


class StageSize(Struct, frozen=True):
    """With no withdrawals or play-offs, and every knock-out fixture and second final in full."""

    entrants: int
    rounds: int
    fixtures: int
    matches: int


class Misfit(Struct, frozen=True):
    stage: int
    key: str
    cause: Phrase


def snake(field: Sequence[T], groups: int) -> list[list[T]]:
    """The seeds go to groups 1, 2, 3, then 3, 2, 1, and so on."""
    dealt: list[list[T]] = [[] for _ in range(groups)]
    for index, seed in enumerate(field):
        turn, place = divmod(index, groups)
        dealt[-1 - place if turn % 2 else place].append(seed)
    return dealt


def best_of(terms: "Terms", number: int, *, final: bool = False) -> int:
    """The length of a fixture that needs a winner, in the stage of that number."""
    stage = terms.all_stages[number - 1]
    usual = stage.best_of or terms.in_stage(number).matches_per_fixture | 1
    return (stage.final_best_of or usual) if final else usual


def most_swiss_rounds(entrants: int, sides: int) -> int:
    """So many always leave a pairing: by Dirac's theorem, or for threes by Corrádi and Hajnal's."""
    return ((entrants if sides == 2 else entrants // 3) + 1) // 2


def sizes(terms: "Terms", entrants: int) -> list[StageSize]:
    """One for each stage. Too few entrants count as one table of them."""
    found = []
    entrants = max(entrants, terms.sides)
    for number, stage in enumerate(terms.all_stages, 1):
        found.append(_size(terms, number, stage, entrants))
        entrants = max(min(entrants, stage.advance or entrants), terms.sides)
    return found


def check_field(terms: "Terms", entrants: int) -> None:
    """Refuses to start with a number of entrants that some stage does not suit."""
    for misfit in misfits(terms, entrants):
        if not terms.stages:
            raise ArenaError(misfit.cause)
        raise ArenaError(
            Phrase("stage %(number)s: %(cause)s", number=misfit.stage, cause=misfit.cause)
        )


def misfits(terms: "Terms", entrants: int | None) -> Iterator[Misfit]:
    """While the entrants are not known, only the stages after the first can be judged."""
    for number, stage in enumerate(terms.all_stages, 1):
        if entrants is not None:
            yield from (Misfit(number, *each) for each in _misfits(stage, entrants, terms.sides))
            if (last := max(terms.sure_places(number), default=0)) >= max(entrants, terms.sides):
                cause = Phrase(
                    "to be sure of the first %(places)s, a stage needs more entrants, "
                    "and this has %(count)s",
                    places=last,
                    count=entrants,
                )
                yield Misfit(number, "sure_of", cause)
        entrants = stage.advance


def _misfits(stage: Stage, entrants: int, sides: int) -> Iterator[tuple[str, Phrase]]:
    if entrants < sides * stage.groups and stage.groups > 1:
        cause = Phrase(
            "%(groups)s groups need at least %(least)s entrants, and this stage has %(count)s",
            groups=stage.groups,
            least=sides * stage.groups,
            count=entrants,
        )
        yield "groups", cause
    if entrants < sides:
        yield "format", Phrase("the league needs at least %(count)s entrants", count=sides)
    if stage.format == "round-robin" and entrants > MAX_GROUP * stage.groups:
        cause = Phrase(
            "a round-robin takes up to %(limit)s entrants in a group, and there are %(count)s "
            "in all: use more groups, or a Swiss stage",
            limit=MAX_GROUP,
            count=entrants,
        )
        yield "groups", cause
    if stage.rounds and stage.rounds > (most := most_swiss_rounds(entrants, sides)):
        cause = Phrase(
            "with %(count)s entrants, Swiss rounds number at most %(most)s, not %(rounds)s: "
            "for more, use a round-robin",
            count=entrants,
            most=most,
            rounds=stage.rounds,
        )
        yield "rounds", cause
    if stage.advance and stage.advance > entrants:
        cause = Phrase(
            "%(advance)s cannot go on from a stage of %(count)s entrants",
            advance=stage.advance,
            count=entrants,
        )
        yield "advance", cause


def _size(terms: "Terms", number: int, stage: Stage, entrants: int) -> StageSize:
    own, sides = terms.in_stage(number), terms.sides
    if stage.is_knockout:
        depth = (entrants - 1).bit_length()
        if stage.format == "double-knockout":
            rounds, fixtures = 2 * depth + 1, 2 * entrants - 1
        else:
            left = min(stage.advance or 1, entrants)
            rounds = depth - (left - 1).bit_length()
            fixtures = entrants - left + (stage.third_place and entrants >= 4)
        matches = (fixtures - stage.finals) * best_of(terms, number)
        matches += stage.finals * best_of(terms, number, final=True)
        return StageSize(entrants, rounds, fixtures, matches)
    if stage.rounds:
        rounds, fixtures = stage.rounds, stage.rounds * (entrants // sides)
    else:
        groups = snake(range(entrants), min(stage.groups, entrants // sides))
        # A group past the limit is refused, and for threes would take long to lay out.
        counts = [len(group) if sides == 2 else min(len(group), MAX_GROUP) for group in groups]
        each = [round_robin_size(count, sides=sides, legs=own.legs) for count in counts]
        rounds, fixtures = max(s.rounds for s in each), sum(s.fixtures for s in each)
    return StageSize(entrants, rounds, fixtures, fixtures * own.matches_per_fixture)
