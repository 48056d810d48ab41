"""Every variant of every game, by name."""

from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module

from arena.errors import ArenaError, Phrase, quoted
from arena.games.contract import State, Variant

GAMES: tuple[str, ...] = ("truco", "tute", "brisca")
"""In the order in which they are offered. Each has a folder here, and one in `arena.looks`."""
FIRST_GAMES = ("truco", "tute")
"""What a bot that names nothing may have been written for. No game is ever added."""
VARIANTS: dict[str, Variant] = {
    variant.name: variant
    for game in GAMES
    for variant in import_module(f"arena.games.{game}").VARIANTS
}


class UnknownVariant(ArenaError):
    pass


def get_variant(name: str) -> Variant:
    variant = VARIANTS.get(name) or VARIANTS.get(name.strip().lower())
    if variant is None:
        typed = name[:40].lower()
        begun = [known for known in VARIANTS if typed and known.startswith(typed)]
        near = begun or get_close_matches(typed, VARIANTS, n=1, cutoff=0.5)
        hint = Phrase("`arena variants` lists them")
        if near:
            hint = Phrase("did you mean %(near)s? %(hint)s", near=near[0], hint=hint)
        raise UnknownVariant(
            Phrase("unknown variant %(name)s: %(hint)s", name=quoted(name), hint=hint)
        )
    return variant


def new_match(variant: str, start: Sequence[int] | None = None) -> State:
    """A match that waits for its first deal. `start` is the score before it, by side."""
    return get_variant(variant).new_state(start)
