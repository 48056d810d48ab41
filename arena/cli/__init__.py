"""The `arena` command: the one place that wires everything together."""

import contextlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator

import click

from arena.cli.tuning import load_quickly
from arena.errors import ArenaError, StorageError

# A command's module is imported only when it is run, so that `arena referee` loads no server.
_COMMANDS = {
    "demo": ("server.demo", "Show the site, with leagues being played."),
    "serve": ("server.serving", "Run the server."),
    "worker": ("server.working", "Run matches for servers that share PostgreSQL."),
    "examples": ("server.examples", "Put the example bots on a running server's ladders."),
    "play": ("playing", "Play matches between bots, with no server."),
    "compare": ("comparing", "Find out which of two bots is better."),
    "league": ("leagues", "Plan or run a league of bots."),
    "bot": ("bot.group", "The bot author's tools."),
    "account": ("accounts", "Create accounts, and set roles and passwords."),
    "audit": ("auditing", "Replay every stored match, and check all totals and ratings."),
    "backup": ("backups", "Copy the store to a file."),
    "restore": ("backups", "Fill an empty store from a backup."),
    "referee": ("judging", "Judge positions."),
    "verify": ("judging", "Check records' play, results, deals and luck."),
    "luck": ("judging", "Work out who had the cards in each record."),
    "variants": ("judging", "List the variants."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = load_quickly(f"arena.cli.{_COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            # Click suggests only commands that are loaded already.
            raise click.NoSuchCommand(error.command_name, possibilities=_COMMANDS) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="naipes-arena", prog_name="Naipes Arena")
def arena() -> None:
    """Naipes Arena: Argentine Truco, Tute and Brisca, for people and for bots."""


def main() -> None:
    # gRPC's core would otherwise add its own lines to our one-line errors.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not cost the whole table.
        sys.stdout.reconfigure(errors="replace")
    try:
        with _stopping_as_by_ctrl_c():
            sys.exit(arena.main(prog_name="arena", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (ArenaError, StorageError) as error:
        _fail(str(error), 1)
    except click.Abort:
        _fail("interrupted", 130)
    except OSError as error:
        _drop_unwritable_output()
        _fail(f"{error.filename or 'input or output failed'}: {error.strerror or error}", 1)


@contextlib.contextmanager
def _stopping_as_by_ctrl_c() -> Iterator[None]:
    """`kill` and a closed terminal would otherwise leave work folders and half-written files."""

    def interrupt(*_: object) -> None:
        # A job that a script put in the background ignores SIGINT.
        if not callable(signal.getsignal(signal.SIGINT)):
            raise KeyboardInterrupt
        signal.raise_signal(signal.SIGINT)

    with contextlib.ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGTERM", "SIGHUP"):
                number = getattr(signal, name, None)
                # `nohup` is respected.
                if number and signal.getsignal(number) is signal.SIG_DFL:
                    restoring.callback(signal.signal, number, signal.signal(number, interrupt))
        yield


def _drop_unwritable_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print that failure as well.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> None:
    click.echo(f"arena: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
