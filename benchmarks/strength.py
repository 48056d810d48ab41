"""How often one bot beats another, and how long it thinks.

    python benchmarks/strength.py match truco-2p-30 hard normal --seeds 0:200
    python benchmarks/strength.py table targets --only truco

Each seed's deals are played once from each side, and the rival fills every other seat. A match
counts as its result less its luck. Bots get only their views. Seeds from 1,000,000 up are kept for
the tables: tune below that.
"""

import os
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from random import Random
from statistics import fmean, quantiles
from time import process_time

import click
from msgspec import Struct

from arena.competition.intervals import Sample
from arena.errors import ArenaError
from arena.games import VARIANTS, get_variant, new_match
from arena.games.chances import PlayedHand
from arena.referee.luck import total_luck
from arena.sdk import Turn
from arena.sdk.loading import load_bot

Player = Callable[[Turn], object]

FIRST_TABLE_SEED = 1_000_000
TURN_MS = 2000
ONE_NOTE = ("always-raises", "always-accepts", "always-refuses", "always-bluffs", "never-bluffs")
LEVELS = {
    "random": "arena_bots.uniform:decide",
    "yardstick": "yardstick:decide",
    **{level: f"arena_bots.{level}:decide" for level in ("easy", "normal", "hard")},
    **{name: f"arena_bots.truco.one_note:{name.replace('-', '_')}" for name in ONE_NOTE},
}


class Row(Struct, frozen=True):
    variant: str
    bot: str
    rival: str
    matches: int
    target: float | None = None


def _ladder_matches(variant: str, bot: str) -> int:
    if VARIANTS[variant].must_be_named:
        return 100
    if bot != "hard":
        return 1000
    return 100 if variant.startswith("truco") else 200


TABLES = {
    "targets": [
        Row("truco-2p-15", "hard", "normal", 6000, 0.72),
        Row("truco-4p-15", "hard", "normal", 1000, 0.68),
        Row("truco-2p-30", "hard", "random", 2000, 0.94),
        Row("truco-2p-15", "hard", "easy", 1000),
    ],
    "tute": [
        Row("tute-2p-3", "hard", "yardstick", 2000, 0.78),
        Row("tute-2p-3", "normal", "easy", 500),
        Row("tute-2p-3", "easy", "random", 500),
        Row("tute-3p-3", "hard", "normal", 45),
        Row("tute-3p-3", "normal", "easy", 600),
        Row("tute-3p-3", "easy", "random", 600),
        Row("tute-4p-3", "hard", "yardstick", 550, 0.70),
        Row("tute-4p-3", "hard", "normal", 140, 0.60),
        Row("tute-4p-3", "normal", "easy", 1000, 0.60),
        Row("tute-4p-3", "easy", "random", 1000, 0.60),
        Row("tute-4p-3-relaxed", "normal", "easy", 500),
        Row("tute-4p-3-relaxed", "easy", "random", 500),
    ],
    "ladder": [
        Row(variant, bot, rival, _ladder_matches(variant, bot))
        for bot, rival in (("easy", "random"), ("normal", "easy"), ("hard", "normal"))
        for variant in VARIANTS
        # Tute has a table of its own, and Brisca to 1 is only fewer of the same hands.
        if variant.startswith("truco") or (variant.startswith("brisca") and variant.endswith("-3"))
    ],
}


class Played(Struct, frozen=True):
    """One match, for the measured bot."""

    won: bool
    luck: float
    hands: int
    hands_won: int
    turns: list[float]
    """The processor seconds that each of its turns took."""


def _truco_policy(path: Path) -> Player:
    from arena_bots.truco.hard import advise_with
    from arena_bots.truco.policy import load_policy

    policy = load_policy(path)
    return lambda turn: advise_with(policy, turn).action


def player_named(name: str) -> Player:
    """A level, a one-note player, `module:function`, a plugin, a Python file or a policy."""
    if name.endswith(".npz"):
        return _truco_policy(Path(name))
    module, colon, function = LEVELS.get(name, name).partition(":")
    if not colon:
        return load_bot(name).decide
    try:
        return getattr(import_module(module), function)
    except (ImportError, AttributeError) as error:
        raise ArenaError(f"cannot load {name}: {error}") from error


def play_match(variant: str, bot: Player, rival: Player, seed: int, side: int) -> Played:
    state, sides = new_match(variant), get_variant(variant).sides
    deals, luck = Random(f"deals {variant} {seed}"), Random(f"luck {variant} {seed}")
    players, match_id = tuple(map(str, range(state.variant.players))), f"{seed}-{side}"
    hands, winners, turns = [], [], []
    earlier = [()] * len(players)
    while state.winner is None:
        score, deal = state.score, state.shuffled_deal(deals)
        state.deal(deal)
        while (seat := state.to_act) is not None:
            turn = Turn(
                turn_id=f"{match_id}-{state.hand}-{len(state.actions)}",
                match_id=match_id,
                view=state.view(seat),
                players=players,
                time_left_ms=TURN_MS,
                luck=luck.getrandbits(63),
                earlier=earlier[seat],
            )
            began = process_time()
            choice = (bot if seat % sides == side else rival)(turn)
            if seat % sides == side:
                turns.append(process_time() - began)
            state.apply(str(choice[0] if isinstance(choice, tuple) else choice))
        hands.append(PlayedHand(score, deal, state.actions))
        winners.append(state.hand_winner)
        earlier = [(*views, state.view(seat)) for seat, views in enumerate(earlier)]
    return Played(
        won=state.winner == side,
        luck=total_luck(state.variant, hands)[side],
        hands=len(winners) - winners.count(None),
        hands_won=winners.count(side),
        turns=turns,
    )


def play_seeds(variant: str, bot: Player, rival: Player, seeds: range) -> list[list[Played]]:
    """For each seed, its match from each side."""
    sides = range(get_variant(variant).sides)
    return [[play_match(variant, bot, rival, seed, side) for side in sides] for seed in seeds]


def strength(by_seed: Iterable[list[Played]]) -> Sample:
    """Matches on the same deals are not independent, so each seed is one result."""
    results = [fmean(match.won - match.luck for match in matches) for matches in by_seed]
    return Sample(len(results), sum(results), sum(result**2 for result in results))


def share(sample: Sample) -> str:
    low, high = sample.interval()
    return f"{sample.mean:.1%} ({low * 100:.1f}–{high * 100:.1f})"


def _verdict(sample: Sample, target: float) -> str:
    low, high = sample.interval()
    if low < target <= high:
        return "inside the interval, so NOT SETTLED"
    return "met" if low >= target else "MISSED"


def measure(row: Row, first_seed: int) -> str:
    seeds = range(first_seed, first_seed + -(-row.matches // get_variant(row.variant).sides))
    by_seed = play_seeds(row.variant, player_named(row.bot), player_named(row.rival), seeds)
    matches, sample = [match for some in by_seed for match in some], strength(by_seed)
    hands_won = sum(match.hands_won for match in matches) / sum(match.hands for match in matches)
    turns = [seconds * 1e3 for match in matches for seconds in match.turns]
    line = (
        f"{row.variant} {row.bot} against {row.rival}: {share(sample)} of {len(matches)} matches; "
        f"with the luck left in, {fmean(match.won for match in matches):.1%} "
        f"and {hands_won:.1%} of hands; {fmean(turns):.2f} ms a turn "
        f"(p99 {quantiles(turns, n=100, method='inclusive')[-1]:.1f}, slowest {max(turns):.0f})"
    )
    if row.target is None:
        return line
    return f"{line}; target {row.target:.0%} {_verdict(sample, row.target)}"


def report(row: Row, first_seed: int) -> None:
    try:
        click.echo(measure(row, first_seed))
    except ArenaError as error:
        raise click.ClickException(str(error)) from error


@click.group(help=__doc__)
def main() -> None:
    # Time is CPU time on one core, so NumPy must not spread over several.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@main.command()
@click.argument("variant")
@click.argument("bot")
@click.argument("rival")
@click.option("--seeds", default="0:200", show_default=True, help="FIRST:END, each from all sides.")
def match(variant: str, bot: str, rival: str, seeds: str) -> None:
    """Measure BOT against RIVAL: levels, one-note players, plugins, files or module:function."""
    first, _, end = seeds.partition(":")
    if not (first.isdecimal() and end.isdecimal() and int(first) < int(end)):
        raise click.BadParameter(f"{seeds!r} is not a range such as 0:200", param_hint="--seeds")
    if variant not in VARIANTS:
        raise click.BadParameter(f"there is no variant {variant!r}", param_hint="VARIANT")
    matches = (int(end) - int(first)) * VARIANTS[variant].sides
    report(Row(variant, bot, rival, matches), int(first))


@main.command()
@click.argument("name", type=click.Choice(list(TABLES)))
@click.option("--only", multiple=True, help="Keep rows whose 'VARIANT BOT against RIVAL' has this.")
def table(name: str, only: tuple[str, ...]) -> None:
    """Measure a table of docs/measurements.md, with its fixed seeds and numbers of matches."""
    for row in TABLES[name]:
        if all(part in f"{row.variant} {row.bot} against {row.rival}" for part in only):
            report(row, FIRST_TABLE_SEED)


if __name__ == "__main__":
    main()
