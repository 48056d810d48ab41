"""The trainer's command line."""

from pathlib import Path
from time import process_time

import click

from arena.errors import ArenaError
from arena_bots.truco.policy import KINDS, load_policy, save_policy
from arena_bots.truco.training.compiling import HAS_NUMBA
from arena_bots.truco.training.trainer import Exploiter, Trainer

_POLICY_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_POSITIVE = click.FloatRange(0, min_open=True)
_WARM_UP_STEPS = 200
_REPORTS = 20


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, writable=True, path_type=Path))
@click.option("--hands", "kind", type=click.Choice(KINDS), default="2p", show_default=True)
@click.option("--steps", type=click.IntRange(1), required=True, help="Batches to learn from.")
@click.option("--batch", type=click.IntRange(1), default=512, show_default=True, help="Hands each.")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option("--rate", type=_POSITIVE, default=0.002, show_default=True, help="Falls to nothing.")
@click.option(
    "--temperature",
    type=(_POSITIVE, _POSITIVE),
    default=(0.2, 0.03),
    show_default=True,
    help="First and last, in points: moves that differ by less than this are mixed.",
)
@click.option("--start", type=_POLICY_FILE, help="Begin from this policy.")
@click.option("--exploit", type=_POLICY_FILE, help="Begin from this policy, and learn to beat it.")
def main(
    out: Path,
    kind: str,
    steps: int,
    batch: int,
    seed: int,
    rate: float,
    temperature: tuple[float, float],
    start: Path | None,
    exploit: Path | None,
) -> None:
    """Train a Truco policy, and write it to OUT."""
    if not out.parent.is_dir():
        raise click.ClickException(f"there is no folder {out.parent} to write {out.name} in")
    if not HAS_NUMBA:
        click.echo("Without Numba this is very slow: uv sync --group training", err=True)
    try:
        if exploit is None:
            trainer = Trainer(kind, seed, batch)
        else:
            trainer = Exploiter(kind, seed, batch, load_policy(exploit))
        if start is not None:
            trainer.start_from(load_policy(start))
    except ArenaError as error:
        raise click.ClickException(str(error)) from error
    first, last = temperature
    for step in range(1, steps + 1):
        done = (step - 1) / steps
        pace = min(1 - done, step / _WARM_UP_STEPS)
        trainer.step(rate * pace, first * (last / first) ** done)
        if step % max(1, steps // _REPORTS) == 0:
            click.echo(f"{step * batch:,} hands, {process_time():.0f} s of CPU")
    save_policy(trainer.policy(), out)


if __name__ == "__main__":
    main()
