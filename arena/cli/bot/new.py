"""`arena bot new`."""

import shlex
from pathlib import Path

import click

from arena.workshop.scaffolding import LANGUAGES, scaffold

_FIRST_STEPS = ("arena bot check .", "arena play truco-2p-15 . easy --matches 100")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--language",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    default="python",
    show_default=True,
)
@click.option(
    "--owner",
    metavar="NAME",
    default="",
    envvar="ARENA_BOT_OWNER",
    help="Your account on the site where it will play.",
)
def new(folder: Path, language: str, owner: str) -> None:
    """Write a small working bot for every game into DIR. No file is ever overwritten."""
    program, *_ = scaffold(folder, language, owner)
    click.echo(f"Wrote {program}, with its README. Next:\n")
    for step in (f"cd {shlex.quote(str(folder))}", *_FIRST_STEPS):
        click.echo(f"  {step}")
    if not owner.strip():
        where = "OWNER in bot.py" if language == "python" else "owner in bot.toml"
        click.echo(f"\nBefore a site calls it at an address, set {where} to your account.")
