"""How often one bot beats another, and how long it thinks.

    python benchmarks/strength.py match truco-2p-30 hard normal --seeds 0:200
    python benchmarks/strength.py table targets --only truco

Each seed is one match on its own deals, never mirrored. The bot's side moves on with the seed, and
the rival fills every other seat. Bots get only their views. Seeds from 1,000,000 up are kept for
the tables: tune below that.
"""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from random import Random
from time import process_time

import click
from msgspec import Struct

from arena.competition.intervals import wilson_interval
from arena.errors import ArenaError
from arena.games import VARIANTS, get_variant, new_match
from arena.sdk import Turn
from arena.sdk.loading import load_bot

Player = Callable[[Turn], object]

FIRST_TABLE_SEED = 1_000_000
TURN_MS = 2000
ONE_NOTE = ("always-raises", "always-accepts", "always-refuses", "never-bluffs")
LEVELS = {
    "random": "arena_bots.uniform:decide",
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
    if bot == "normal" and variant.startswith("tute-4p"):
        return 2000
    if bot != "hard":
        return 1000
    return 400 if variant.startswith("truco") else 200


TABLES = {
    "targets": [
        Row("truco-2p-30", "hard", "random", 1000, 0.94),
        Row("truco-2p-30", "hard", "normal", 1000, 0.65),
        *(Row("truco-2p-15", "hard", rival, 1000, 0.58) for rival in ONE_NOTE),
        Row("tute-2p-3", "hard", "normal", 200, 0.75),
        Row("tute-4p-3", "hard", "normal", 200, 0.65),
        Row("tute-3p-3", "hard", "normal", 200, 0.45),
    ],
    "ladder": [
        Row(variant, bot, rival, _ladder_matches(variant, bot))
        for bot, rival in (("easy", "random"), ("normal", "easy"), ("hard", "normal"))
        for variant in VARIANTS
        # No Tute bot looks at the score, so a longer match is only more of the same hands.
        if variant.startswith("truco") or VARIANTS[variant].target == 3
    ],
}


class Tally(Struct):
    matches: int = 0
    matches_won: int = 0
    hands: int = 0
    hands_won: int = 0
    moves: int = 0
    seconds: float = 0.0
    slowest: float = 0.0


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


def play_match(variant: str, bot: Player, rival: Player, seed: int, tally: Tally) -> None:
    state, sides = new_match(variant), get_variant(variant).sides
    deals, luck = Random(f"deals {variant} {seed}"), Random(f"luck {variant} {seed}")
    side, players = seed % sides, tuple(map(str, range(state.variant.players)))
    while state.winner is None:
        state.deal(state.shuffled_deal(deals))
        while (seat := state.to_act) is not None:
            turn = Turn(
                turn_id=f"{seed}-{state.hand}-{len(state.actions)}",
                match_id=str(seed),
                view=state.view(seat),
                players=players,
                time_left_ms=TURN_MS,
                luck=luck.getrandbits(63),
            )
            began = process_time()
            choice = (bot if seat % sides == side else rival)(turn)
            if seat % sides == side:
                spent = process_time() - began
                tally.moves += 1
                tally.seconds += spent
                tally.slowest = max(tally.slowest, spent)
            state.apply(str(choice[0] if isinstance(choice, tuple) else choice))
        tally.hands += state.hand_winner is not None
        tally.hands_won += state.hand_winner == side
    tally.matches += 1
    tally.matches_won += state.winner == side


def share(won: int, played: int) -> str:
    low, high = wilson_interval(won, played)
    return f"{won / max(played, 1):.1%} ({low * 100:.1f}–{high * 100:.1f})"


def measure(row: Row, first_seed: int) -> str:
    bot, rival, tally = player_named(row.bot), player_named(row.rival), Tally()
    for seed in range(first_seed, first_seed + row.matches):
        play_match(row.variant, bot, rival, seed, tally)
    line = (
        f"{row.variant} {row.bot} against {row.rival}: "
        f"{share(tally.matches_won, tally.matches)} of {tally.matches} matches, "
        f"{share(tally.hands_won, tally.hands)} of hands, "
        f"{tally.seconds / max(tally.moves, 1) * 1e3:.2f} ms a move "
        f"(slowest {tally.slowest * 1e3:.0f})"
    )
    if row.target is None:
        return line
    met = tally.matches_won / tally.matches >= row.target
    return f"{line}; target {row.target:.0%} {'met' if met else 'MISSED'}"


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
@click.option("--seeds", default="0:200", show_default=True, help="FIRST:END, a match for each.")
def match(variant: str, bot: str, rival: str, seeds: str) -> None:
    """Measure BOT against RIVAL: levels, one-note players, plugins, files or module:function."""
    first, _, end = seeds.partition(":")
    if not (first.isdecimal() and end.isdecimal() and int(first) < int(end)):
        raise click.BadParameter(f"{seeds!r} is not a range such as 0:200", param_hint="--seeds")
    report(Row(variant, bot, rival, int(end) - int(first)), int(first))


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
