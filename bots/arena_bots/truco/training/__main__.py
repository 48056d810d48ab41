"""The trainer's command line."""

from pathlib import Path
from time import process_time
from typing import Any

import click
import numpy as np

from arena.competition.intervals import wilson_interval
from arena.errors import ArenaError
from arena_bots.truco.policy import KINDS, load_policy, save_policy
from arena_bots.truco.training import sparring
from arena_bots.truco.training.compiling import HAS_NUMBA
from arena_bots.truco.training.imitating import imitation
from arena_bots.truco.training.trainer import Trainer, only, plain_terms, shares_of, training_terms

_POLICY_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_POSITIVE = click.FloatRange(0, min_open=True)
_SHARE = click.FloatRange(0, 0.45)
_STEPS_PER_REPORT = 500
_BAITING = 15
_EXPLOITERS_TEMPERATURE = (0.04, 0.003)
# How many of its earlier selves a policy blends, and the share of the run that is left out.
_REMEMBERED, _UNSETTLED = 300, 0.15


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            raise click.ClickException(str(error)) from error


def _in_a_folder(_context: click.Context, _parameter: click.Parameter, out: Path) -> Path:
    if not out.parent.is_dir():
        raise ArenaError(f"there is no folder {out.parent} to write {out.name} in")
    return out


_out = click.argument(
    "out", type=click.Path(dir_okay=False, writable=True, path_type=Path), callback=_in_a_folder
)
_seed = click.option("--seed", type=click.IntRange(0), default=1)
_batch = click.option("--batch", type=click.IntRange(1), default=1024, help="Hands in a step.")


@click.group(cls=_Commands, context_settings={"show_default": True})
def main() -> None:
    """Make Truco's policies, and look for their leaks. Each command writes a policy to OUT."""
    if not HAS_NUMBA:
        click.echo("Without Numba this is very slow: uv sync --group training", err=True)


def _between(ends: tuple[float, float], done: float) -> float:
    first, last = ends
    return float(first * (last / first) ** done)


def _report(step: int) -> None:
    if step % _STEPS_PER_REPORT == 0:
        click.echo(f"{step:,} steps, {process_time():.0f} s of CPU")


@main.command()
@_out
@click.option("--hands", "kind", type=click.Choice(["2p", "4p"]), default="2p")
@click.option("--moves", type=click.IntRange(1), default=200_000, help="How many to learn from.")
@_seed
def imitate(out: Path, kind: str, moves: int, seed: int) -> None:
    """Learn to play like `normal`, to serve as a rival in training."""
    save_policy(imitation(kind, moves, seed), out)


@main.command()
@_out
@click.option("--hands", "kind", type=click.Choice(KINDS), default="2p")
@click.option("--steps", type=click.IntRange(1), required=True)
@_batch
@click.option("--threads", type=click.IntRange(1), default=1, help="Each plays a batch of its own.")
@_seed
@click.option("--rate", type=(_POSITIVE, _POSITIVE), default=(0.006, 0.001), help="First and last.")
@click.option("--haste", type=_POSITIVE, default=1.5, help="How much faster the nemesis learns.")
@click.option(
    "--temperature",
    type=(_POSITIVE, _POSITIVE),
    default=(0.05, 0.025),
    help="First and last, in points: moves that differ by less than this are mixed.",
)
@click.option("--start", type=_POLICY_FILE, help="Begin from this policy.")
@click.option("--nemesis", type=_POLICY_FILE, help="With --start: the nemesis of that run.")
@click.option(
    "--against", type=(_POLICY_FILE, _SHARE), help="A fixed rival, and its share of the matches."
)
@click.option("--simple", type=_SHARE, default=0.0, help="The share of the simple styles.")
@click.option(
    "--blend",
    type=click.IntRange(0),
    default=0,
    help="Further steps, in which it learns to play like the mixture of its earlier selves.",
)
@click.option("--keep", type=_SHARE, default=0.0, help="The share of --start in that mixture.")
@click.option(
    "--lean",
    type=click.FloatRange(0, 1),
    default=1.0,
    help="The share that it keeps of what it learnt to do about a habit.",
)
def train(
    out: Path,
    kind: str,
    steps: int,
    batch: int,
    threads: int,
    seed: int,
    rate: tuple[float, float],
    haste: float,
    temperature: tuple[float, float],
    start: Path | None,
    nemesis: Path | None,
    against: tuple[Path, float] | None,
    simple: float,
    blend: int,
    keep: float,
    lean: float,
) -> None:
    """Train a policy. The matches left to no other rival are against its nemesis.

    The nemesis is written beside OUT, as NAME-nemesis.npz, for a later run to go on with. With no
    other rival at all, the policy plays itself and remembers nothing.
    """
    if nemesis and not start:
        raise click.UsageError("--nemesis needs --start")
    if keep and not (start and blend):
        raise click.UsageError("--keep needs --start and --blend")
    shares = shares_of(against[1] if against else 0.0, simple)
    is_alone = shares[sparring.NEMESIS] == 1
    terms = training_terms(kind, remembers=not is_alone)
    trainer = Trainer(kind, seed, batch, terms, shares, threads)
    if start is not None:
        trainer.start_from(load_policy(start), load_policy(nemesis) if nemesis else None)
    if against is not None:
        trainer.fix_rival(load_policy(against[0]))
    trainer.remember(round(_REMEMBERED * keep / (1 - keep)))
    remembered = np.linspace(steps - 1, _UNSETTLED * steps, _REMEMBERED if blend else 0, dtype=int)
    for step in range(steps):
        trainer.step(_between(rate, step / steps), _between(temperature, step / steps), haste)
        if times := int((remembered == step).sum()):
            trainer.remember(times)
        _report(step + 1)
    if blend:
        trainer.blend(blend, lambda done: _report(steps + done))
    trainer.lean_less(lean)
    paths = out, out.with_stem(f"{out.stem}-nemesis")
    for policy, path in zip(trainer.policies(), paths, strict=False):
        save_policy(policy, path)


@main.command()
@click.argument("victim", type=_POLICY_FILE)
@_out
@click.option("--hands", "kind", type=click.Choice(["2p", "4p"]), default="2p")
@click.option("--minutes", type=_POSITIVE, required=True, help="Of processor time, to learn in.")
@click.option("--tests", type=click.IntRange(1), default=100, help="Batches of matches afterwards.")
@click.option("--rate", type=_POSITIVE, default=0.004, help="At first. It falls to nothing.")
@_batch
@_seed
def exploit(
    victim: Path,
    out: Path,
    kind: str,
    minutes: float,
    tests: int,
    rate: float,
    batch: int,
    seed: int,
) -> None:
    """Learn to beat VICTIM in matches to 15, and then count the wins on new deals."""
    policy = load_policy(victim)

    def facing_victim(seed: int, baiting: int) -> Trainer:
        trainer = Trainer(kind, seed, batch, plain_terms(kind, baiting), only(sparring.VICTIM))
        trainer.fix_rival(policy)
        return trainer

    trainer = facing_victim(2 * seed, _BAITING)
    trainer.start_from(policy)
    # The first step compiles, so it is off the clock.
    trainer.step(0.0, 1.0)
    began, step = process_time(), 0
    while (done := (process_time() - began) / 60 / minutes) < 1:
        step += 1
        trainer.step(rate * (1 - done), _between(_EXPLOITERS_TEMPERATURE, done))
        _report(step)
    save_policy(trainer.policies()[0], out)
    tester = facing_victim(2 * seed + 1, 0)
    tester.start_from(load_policy(out))
    won, played = tester.matches_won(tests), tests * batch
    low, high = wilson_interval(won, played)
    click.echo(
        f"After {step * batch:,} hands it wins {won / played:.1%} "
        f"({low * 100:.1f}–{high * 100:.1f}) of {played:,} matches."
    )


if __name__ == "__main__":
    main()
