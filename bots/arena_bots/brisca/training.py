"""Make Brisca's weights from nothing: `python -m arena_bots.brisca.training [FILE]`.

`normal`'s come from the cross-entropy method in self-play. Each generation plays its candidates
against the last one's mean, all on the same deals, and moves to the mean of the best few.
Then `normal` plays itself, and the cards that it holds on to are counted, for `hard`'s guesses.
"""

from pathlib import Path
from random import Random

import click
import numpy as np
from msgspec import json

from arena.games import BriscaView, State, get_variant, new_match
from arena_bots.brisca import normal
from arena_bots.brisca.normal import NUMBERS
from arena_bots.brisca.playouts import TRICKS_TO_HOARD, Array, Worlds, play_on
from arena_bots.brisca.weights import PATH, Fitted, Weights

_MOST = np.array([8, 2, 3, 1, 4, 0.1, 0.3, 0.1, 1])
"""Each of the `Weights` is sought between 0 and this, from the middle."""
_CANDIDATES, _BEST = 24, 6
_FIRST_SPREAD, _LEAST_SPREAD = 0.3, 0.04
_MARGIN = 8
"""A hand won by about this many points counts in full, which is less noisy than wins alone."""


def fit(players: int, seed: int, generations: int, deals: int) -> Fitted:
    rng = np.random.default_rng([seed, players])
    mean, spread = np.full(len(_MOST), 0.5), np.full(len(_MOST), _FIRST_SPREAD)
    means: list[Array] = []
    for _ in range(generations):
        candidates = rng.normal(mean, spread, (_CANDIDATES, len(mean))).clip(0, 1)
        view, worlds = _deals(players, deals, rng)
        side = len(means) % len(view.points)
        results = [_result(view, worlds, side, each, mean) for each in candidates]
        best = candidates[np.argsort(results, kind="stable")[-_BEST:]]
        mean, spread = best.mean(0), np.maximum((spread + best.std(0)) / 2, _LEAST_SPREAD)
        means.append(mean)
    weights = _weights(np.mean(means[generations * 2 // 3 :], 0))
    return Fitted(weights, _hoarded(players, weights, deals // 2, Random(seed)))


def _weights(shares: Array) -> Weights:
    return Weights(*(shares * _MOST).round(3).tolist())


def _dealt(players: int, rng: Random) -> tuple[State, BriscaView]:
    state = new_match(f"brisca-{players}p-1")
    state.deal(state.shuffled_deal(rng))
    view = state.view(None)
    assert isinstance(view, BriscaView)
    return state, view


def _deals(players: int, count: int, rng: np.random.Generator) -> tuple[BriscaView, Worlds]:
    """A table at which nothing has been played, and deals for it."""
    _, view = _dealt(players, Random(0))
    deck = [NUMBERS[view.trump][card] for card in get_variant(view.variant).deck]
    cards = rng.permuted(np.tile(deck, (4 * count, 1)), axis=1)
    # The face-up card is a trump.
    hands, stock = np.hsplit(cards[cards[:, -1] < 10], [3 * players])
    return view, Worlds(hands.reshape(-1, players, 3), stock)


def _result(view: BriscaView, worlds: Worlds, side: int, candidate: Array, rival: Array) -> float:
    styles = [_weights(candidate if each == side else rival) for each in range(len(view.points))]
    points = play_on(view, Worlds(worlds.hands.copy(), worlds.stock.copy()), styles)
    margins = points[:, side] - np.delete(points, side, 1).max(1)
    return float((margins / _MARGIN).clip(-1, 1).mean())


def _hoarded(players: int, weights: Weights, hands: int, rng: Random) -> tuple[float, ...]:
    held, hidden = np.ones(20), np.full(20, 2)
    for _ in range(hands):
        state, table = _dealt(players, rng)
        kinds = {card: min(n, 10 + n % 10) for card, n in NUMBERS[table.trump].items()}
        while state.to_act is not None:
            view = state.view(state.to_act)
            assert isinstance(view, BriscaView)
            if not view.stock_size:
                break
            if not view.trick and len(view.trick_winners) >= TRICKS_TO_HOARD:
                seen = {view.face_up, *view.actions, *view.open_cards}
                in_hands = {card for seat in range(players) for card in state.cards_of(seat)}
                unseen = [card for card in state.variant.deck if card not in seen]
                hidden += np.bincount([kinds[c] for c in unseen], minlength=20)
                held += np.bincount([kinds[c] for c in unseen if c in in_hands], minlength=20)
            state.apply(normal.choose(view, weights))
    # `guess` deals the cards that come first in a race, and these are the rates that fit.
    leanings = np.log(-np.log1p(-held / hidden))
    return tuple((leanings - leanings[10]).round(2).tolist())


@click.command(help=__doc__)
@click.argument(
    "file", type=click.Path(dir_okay=False, writable=True, path_type=Path), default=PATH
)
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option("--generations", type=click.IntRange(1), default=30, show_default=True)
@click.option("--deals", type=click.IntRange(100), default=6000, show_default=True)
def main(file: Path, seed: int, generations: int, deals: int) -> None:
    if not file.parent.is_dir():
        raise click.BadParameter(f"there is no folder {file.parent}", param_hint="FILE")
    made = {}
    for players in (2, 3, 4):
        made[players] = fit(players, seed, generations, deals)
        click.echo(f"{players} players: {made[players].normal}")
    file.write_bytes(json.format(json.encode(made)) + b"\n")


if __name__ == "__main__":
    main()
