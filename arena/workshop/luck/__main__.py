"""The command that fits the estimates from nothing."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from arena.games import VARIANTS, Variant
from arena.games.estimating import Weights, luck_of
from arena.workshop.luck.fitting import fit
from arena.workshop.luck.playing import batch_of

_FAMILIES: defaultdict[str, list[Variant]] = defaultdict(list)
for _variant in VARIANTS.values():
    _FAMILIES[f"{_variant.game}-{_variant.players}p"].append(_variant)
_FOLDER = click.Path(exists=True, file_okay=False, writable=True, path_type=Path)


@click.command()
@click.argument("families", nargs=-1, type=click.Choice([*_FAMILIES]))
@click.option("--cache", type=_FOLDER, help="Keep the matches here, for another fit to use.")
@click.option("--out", type=_FOLDER, help="Write the weights here, not over those in use.")
def main(families: tuple[str, ...], cache: Path | None, out: Path | None) -> None:
    """Play house bots against each other, and fit the estimates of luck to their hands.

    It fits every game for every number of players, unless some are named. New weights for a
    variant that has been released need a new LUCK_EDITION.
    """
    with TemporaryDirectory() as scratch:
        for family in families or _FAMILIES:
            # A variant that came later borrows the weights, which must then stay as they were.
            variants = [v for v in _FAMILIES[family] if not v.must_be_named] or _FAMILIES[family]
            teachers = luck_of(variants[0]).TEACHERS[variants[0].players]
            examples = [
                example
                for bots, batches in teachers.items()
                for variant in variants
                for number in range(batches)
                for example in batch_of(variant, bots, number, cache or Path(scratch))
            ]
            path = out / f"{family}.npz" if out else Weights.path(variants[0])
            fit(examples).save(path)
            click.echo(f"{family}: fitted to {len(examples):,} hands, in {path}")


if __name__ == "__main__":
    main()
