"""`arena backup` and `arena restore`."""

import asyncio
from pathlib import Path

import click

from arena.cli import options
from arena.cli.output import counted, warn
from arena.errors import ArenaError
from arena.operations import restoring
from arena.settings import Store
from arena.store.backing_up import back_up

_file = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file
@click.option("--overwrite", is_flag=True, help="Replace FILE if it is an earlier backup.")
@options.store
def backup(file: Path, overwrite: bool, store: Store) -> None:
    """Copy one moment of the store to FILE. Servers may go on running.

    The file holds the seeds of matches in play, password hashes and bots' secrets: keep it safe.
    """
    made = back_up(store, _not_a_stream(file), overwrite=overwrite)
    matches = counted(made.matches, "match", "matches")
    click.echo(f"Copied {store}, with {matches}, to {file} ({made.size / 1e6:,.1f} MB).")
    for damage in made.damage:
        warn(f"the store is damaged, and its backup may not restore: {damage}")
    if made.damage:
        click.get_current_context().exit(1)


@click.command()
@_file
@options.store
def restore(file: Path, store: Store) -> None:
    """Fill an empty store from the backup in FILE, whichever kind of store that came from."""
    matches = asyncio.run(restoring.restore(store, _not_a_stream(file)))
    click.echo(f"Restored {file}, with {counted(matches, 'match', 'matches')}, into {store}.")


def _not_a_stream(file: Path) -> Path:
    if str(file) == "-":
        raise ArenaError("a backup cannot go through standard input or output: name a file")
    return file
