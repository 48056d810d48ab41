"""A server's log: lines on standard error, for a person or as JSON."""

import asyncio
import contextlib
import functools
import logging
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import click
import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from arena.cli.server.log_secrecy import masked, traceback_of
from arena.errors import ArenaError, StorageError

_log = logging.getLogger(__name__)


def with_logs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the log's options, and run it with that log."""

    @click.option(
        "--log-level",
        type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
        default="info",
        show_default=True,
        envvar="ARENA_LOG_LEVEL",
        help="The least that is logged; debug adds a line for each request.",
    )
    @click.option(
        "--log-format",
        type=click.Choice(["text", "json"], case_sensitive=False),
        default="text",
        show_default=True,
        envvar="ARENA_LOG_FORMAT",
        help="Lines for a person, or one JSON object a line.",
    )
    @functools.wraps(command)
    def logged(log_level: str, log_format: str, **given: Any) -> None:
        with logging_to_stderr(log_level, log_format):
            command(**given)

    return logged


@contextlib.contextmanager
def logging_to_stderr(level: str, format: str) -> Iterator[None]:
    """For the length of the block. A crash inside it is logged like any other failure."""
    root, ours = logging.getLogger(), logging.getLogger("arena")
    before = root.level, ours.level, threading.excepthook
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_formatter(format))
    handler.addFilter(_is_no_cancellation)
    root.addHandler(handler)
    ours.setLevel(level.upper())
    # Below a warning, libraries write out addresses, headers, frames and rows.
    root.setLevel(max(ours.level, logging.WARNING))
    logging.captureWarnings(True)
    threading.excepthook = _log_thread_failure
    try:
        yield
    except (click.ClickException, click.Abort):
        raise
    except (ArenaError, StorageError, OSError) as error:
        if format == "text":
            raise  # `main` gives it one line, as for any command.
        _log.critical("%s", error)
        raise SystemExit(1) from None
    except Exception:
        _log.critical("stopped by a failure", exc_info=True)
        raise SystemExit(1) from None
    finally:
        logging.captureWarnings(False)
        root.removeHandler(handler)
        root.setLevel(before[0])
        ours.setLevel(before[1])
        threading.excepthook = before[2]


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """Uvicorn counts the requests that a stop cuts short, then reports each as a failure too."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _formatter(format: str) -> logging.Formatter:
    renderer: Processor = structlog.processors.JSONRenderer()
    if format == "text":
        renderer = structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
        )
    return structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[
            structlog.stdlib.ExtraAdder(),
            _without_libraries_details,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            structlog.stdlib.add_log_level,
            structlog.stdlib.add_logger_name,
        ],
        processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, _safe, renderer],
    )


def _without_libraries_details(_: WrappedLogger, __: str, line: EventDict) -> EventDict:
    name = line["_record"].name
    if name.partition(".")[0] == "arena":
        # Any other handler leaves its copy of the event on the record.
        line.pop("message", None)
        return line
    kept = {key: line[key] for key in ("_record", "_from_structlog", "exc_info") if key in line}
    # asyncio goes on to quote a task's result, or a callback's arguments.
    event = line["event"].partition("\n")[0]
    return {**kept, "event": event.partition("(")[0] if name == "asyncio" else event}


def _safe(_: WrappedLogger, __: str, line: EventDict) -> EventDict:
    if (failure := line.pop("exc_info", None)) and failure[1] is not None:
        line["exception"] = traceback_of(failure[1])
    return {
        key: value if value is None or isinstance(value, int | float) else masked(str(value))
        for key, value in line.items()
    }


def _log_thread_failure(failure: threading.ExceptHookArgs) -> None:
    _log.error("a thread failed", exc_info=failure.exc_value)
