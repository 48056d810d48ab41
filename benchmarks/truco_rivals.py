"""What Truco's `hard` gains by noticing a rival's habits, and what a rival can make of that.

    python benchmarks/truco_rivals.py habits
    python benchmarks/truco_rivals.py exploiter exploiter.npz

Each row plays the same deals of `truco-2p-15` against `hard`, and against `hard` with no memory.
An exploiter's file comes from `python -m arena_bots.truco.training exploit`.
"""

import os
from pathlib import Path
from statistics import fmean

import click
from msgspec.structs import replace
from strength import FIRST_TABLE_SEED, ONE_NOTE, Player, play_seeds, player_named, share, strength

from arena.competition.intervals import Sample
from arena.sdk import Turn
from arena_bots import hard

VARIANT = "truco-2p-15"
BAITS = ("always-raises", "always-accepts", "always-refuses", "never-bluffs")
BAIT_HANDS = 3
HABIT_MATCHES = dict.fromkeys((*ONE_NOTE, "normal"), 800) | {
    "always-bluffs": 3000,
    "never-bluffs": 6000,
}
"""Bluffs are seldom shown, so the gain is small and takes more matches to see."""


def forgetful(turn: Turn) -> str:
    return hard.decide(replace(turn, earlier=()))


def compare(name: str, rival: Player, matches: int) -> None:
    seeds = range(FIRST_TABLE_SEED, FIRST_TABLE_SEED + matches // 2)
    with_memory, without = (
        play_seeds(VARIANT, bot, rival, seeds) for bot in (hard.decide, forgetful)
    )
    gains = [
        fmean(a.won - a.luck - b.won + b.luck for a, b in zip(*pair, strict=True))
        for pair in zip(with_memory, without, strict=True)
    ]
    # An interval is for a share, so the differences are moved from -1 to 1 into 0 to 1.
    halves = [(1 + gain) / 2 for gain in gains]
    low, high = Sample(len(halves), sum(halves), sum(half**2 for half in halves)).interval()
    click.echo(
        f"hard against {name}, {matches} matches: {share(strength(with_memory))}; "
        f"with no memory {share(strength(without))}; "
        f"gain {100 * fmean(gains):+.1f} ({200 * low - 100:+.1f} to {200 * high - 100:+.1f})"
    )


def baiter(bait: Player, exploiter: Player) -> Player:
    return lambda turn: (bait if turn.view.hand < BAIT_HANDS else exploiter)(turn)


@click.group(help=__doc__)
def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@main.command()
@click.argument("rivals", nargs=-1, type=click.Choice(list(HABIT_MATCHES)))
@click.option("--matches", type=click.IntRange(4), help="In place of each rival's own number.")
def habits(rivals: tuple[str, ...], matches: int | None) -> None:
    """Against rivals with one fixed habit, and against `normal`; by default all of them."""
    for name in rivals or HABIT_MATCHES:
        compare(name, player_named(name), matches or HABIT_MATCHES[name])


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--matches", type=click.IntRange(4), default=2000, show_default=True)
@click.option("--baited", type=click.IntRange(4), default=400, show_default=True, help="Each bait.")
def exploiter(file: Path, matches: int, baited: int) -> None:
    """Against an exploiter, and against one who first feigns a habit for three hands."""
    from arena_bots.truco.hard import advise_with
    from arena_bots.truco.policy import load_policy

    policy = load_policy(file)

    def exploit(turn: Turn) -> str:
        return advise_with(policy, turn, is_exploiter=True).action

    seeds = range(FIRST_TABLE_SEED, FIRST_TABLE_SEED + matches // 2)
    won = strength(play_seeds(VARIANT, exploit, hard.decide, seeds))
    click.echo(f"the exploiter against hard, {matches} matches: {share(won)}")
    for name in BAITS:
        compare(f"{name} and then the exploiter", baiter(player_named(name), exploit), baited)


if __name__ == "__main__":
    main()
