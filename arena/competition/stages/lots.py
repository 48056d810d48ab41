"""Draws that anybody can check with `sha256sum`, and the first stage's seeding."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256

from arena.competition.stages.state import Seed
from arena.competition.terms import Terms

SEEDING = "seeding"


def commitment(draw_seed: str) -> str:
    """Shown while the seed is secret, so that nobody can pick another afterwards."""
    return sha256(draw_seed.encode()).hexdigest()


def lot(draw_seed: str, purpose: str, entrant_id: str) -> str:
    """`purpose` is `SEEDING`, or `stage-N` for a stage's last resort. The lowest lot wins."""
    return sha256(f"{draw_seed}:{purpose}:{entrant_id}".encode()).hexdigest()


def by_lot(draw_seed: str, stage: int, entrant_ids: Iterable[str]) -> list[str]:
    return sorted(entrant_ids, key=lambda each: lot(draw_seed, f"stage-{stage}", each))


def seeded(
    terms: Terms, listed: Sequence[Seed], draw_seed: str, ratings: Mapping[str, float]
) -> tuple[Seed, ...]:
    """Best first. Equal ratings keep the list's order, and the unrated follow the rated."""
    if terms.seeding == "draw":
        return tuple(sorted(listed, key=lambda seed: lot(draw_seed, SEEDING, seed.id)))
    if terms.seeding == "rating":
        return tuple(sorted(listed, key=lambda s: (s.id not in ratings, -ratings.get(s.id, 0))))
    return tuple(listed)
