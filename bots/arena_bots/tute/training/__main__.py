"""Make the weights of Tute's `normal` and the networks of its `hard`, in three steps.

\b
    python -m arena_bots.tute.training self-play PLAYERS base.npz
    python -m arena_bots.tute.training normal PLAYERS base.npz
    python -m arena_bots.tute.training hard PLAYERS base.npz
"""

from pathlib import Path

import click

from arena_bots.tute import instinct, weights
from arena_bots.tute.instinct import Instinct
from arena_bots.tute.training import fitting, practice

_SELF_PLAY_STEPS = {2: 2400, 3: 700, 4: 2500}
_FITTING_STEPS = 12
_SPARRING_STEPS = {2: 3000, 3: 400, 4: 3000}

_NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
_OLD_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_players = click.argument("players", type=click.IntRange(2, 4))
_steps = click.option("--steps", type=click.IntRange(1), help=f"Of {practice.TABLES} hands each.")
_seed = click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
_out = click.option("--out", type=_NEW_FILE, help="Else the bot's own file is replaced.")


def _with_a_folder(path: Path) -> Path:
    if not path.parent.is_dir():
        raise click.ClickException(f"there is no folder {path.parent}")
    return path


def _base(path: Path, players: int) -> Instinct:
    try:
        base = instinct.load(path)
    except (ValueError, KeyError, EOFError) as error:
        raise click.ClickException(f"{path} was not written by self-play") from error
    if not practice.suits(base, players):
        raise click.ClickException(f"{path} is not for {players} players")
    return base


def _model(path: Path, players: int) -> weights.Columns:
    try:
        columns = weights.load(path)
    except (ValueError, KeyError) as error:
        raise click.ClickException(f"{path} does not hold a weight for each rule") from error
    if len(columns) != len(weights.shipped(players)):
        raise click.ClickException(f"{path} is not for {players} players")
    return columns


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@_players
@click.argument("base", type=_NEW_FILE)
@_steps
@_seed
def self_play(players: int, base: Path, steps: int | None, seed: int) -> None:
    """Teach networks from random weights, and write them to BASE."""
    out = _with_a_folder(base)
    instinct.save(practice.self_play(players, steps or _SELF_PLAY_STEPS[players], seed), out)


@main.command()
@_players
@click.argument("base", type=_OLD_FILE)
@_steps
@_seed
@_out
def normal(players: int, base: Path, steps: int | None, seed: int, out: Path | None) -> None:
    """Fit the weights of `normal` to the policy in BASE."""
    out, policy = _with_a_folder(out or weights.path_for(players)), _base(base, players).policy
    weights.save(fitting.fit(players, policy, steps or _FITTING_STEPS, seed), out)


@main.command()
@_players
@click.argument("base", type=_OLD_FILE)
@_steps
@_seed
@_out
@click.option("--also", type=_OLD_FILE, help="Other weights for the rules, for half the rivals.")
def hard(
    players: int, base: Path, steps: int | None, seed: int, out: Path | None, also: Path | None
) -> None:
    """Train BASE further, against itself and against players like `normal`."""
    out, start = _with_a_folder(out or instinct.path_for(players)), _base(base, players)
    steps = steps or _SPARRING_STEPS[players]
    models = [weights.shipped(players), *([_model(also, players)] if also else [])]
    instinct.save(practice.spar(players, start, models, steps, seed), out)


if __name__ == "__main__":
    main()
