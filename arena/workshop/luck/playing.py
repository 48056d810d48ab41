"""Seeded matches between bots, kept hand by hand."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import msgspec
from msgspec import Struct

from arena.games import Variant
from arena.games.chances import PlayedHand
from arena.sdk import Turn
from arena.sdk.loading import load_bot

Player = Callable[[Turn], object]

BATCH_HANDS = 1000
_TURN_MS = 2000


class Example(Struct, frozen=True, array_like=True):
    """A finished hand, and what came of it."""

    variant: str
    hand: PlayedHand
    score: tuple[int, ...]
    points: tuple[int, ...]


def play_match(variant: Variant, by_side: Sequence[Player], seed: str) -> list[Example]:
    state, examples = variant.new_state(), []
    deals, luck = Random(f"deals {seed}"), Random(f"luck {seed}")
    names = tuple(map(str, range(variant.players)))
    while state.winner is None:
        score, deal = state.score, state.shuffled_deal(deals)
        state.deal(deal)
        while (seat := state.to_act) is not None:
            turn = Turn(
                turn_id=f"{state.hand}-{len(state.actions)}",
                match_id=seed,
                view=state.view(seat),
                players=names,
                time_left_ms=_TURN_MS,
                luck=luck.getrandbits(63),
            )
            choice = by_side[variant.side_of(seat)](turn)
            state.apply(str(choice[0] if isinstance(choice, tuple) else choice))
        hand = PlayedHand(score, deal, state.actions)
        examples.append(Example(variant.name, hand, state.score, state.points))
    return examples


def batch_of(variant: Variant, bots: Sequence[str], number: int, cache: Path) -> list[Example]:
    """About `BATCH_HANDS` hands. Each side of each match is one of `bots`, drawn by lot.

    Bots that are named together, as in `hard+normal`, always face each other.
    """
    name = f"{variant.name}.{'-'.join(bots)}.{number}"
    path = cache / f"{name}.msgpack"
    if path.exists():
        return msgspec.msgpack.decode(path.read_bytes(), type=list[Example])
    players = [load_bot(bot).decide for entry in bots for bot in entry.split("+")]
    lots = Random(name)
    draw = lots.sample if len(players) > len(bots) else lots.choices
    examples: list[Example] = []
    while len(examples) < BATCH_HANDS:
        by_side = draw(players, k=variant.sides)
        examples += play_match(variant, by_side, f"{name}.{len(examples)}")
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(msgspec.msgpack.encode(examples))
    unfinished.replace(path)
    return examples
