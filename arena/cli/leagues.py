"""`arena league plan` and `arena league run`."""

import asyncio
import contextlib
import socket
import sys
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NoReturn

import click
from msgspec.structs import replace

from arena.cli import options, output
from arena.cli.contest.care import Care, confinement_options, logs_option
from arena.cli.contest.field import Field, open_field, planned_terms, print_unplayed
from arena.cli.contest.league_file import read_contest
from arena.cli.contest.publishing import publish
from arena.cli.contest.sheets import SheetFiles, results_sheet, sheet_options
from arena.cli.league_results import Results, print_results, read_results
from arena.cli.records_file import records_file
from arena.cli.tuning import tune_process
from arena.competition import schedule
from arena.competition.stages.sizes import sizes
from arena.competition.terms import Entrant, Terms, read_terms
from arena.core.context import Arena
from arena.core.person import OPERATOR
from arena.core.tasks import in_background, stop_all
from arena.errors import ArenaError, StorageError
from arena.games import get_variant
from arena.leagues.queries import variants_in
from arena.leagues.runs import DEFAULT_AT_ONCE, league_progress, run_league
from arena.matches.browsing import league_records
from arena.referee.match import Match
from arena.referee.ports import Bot
from arena.seats.addresses import Address
from arena.seats.opening import bot_opener, parse_seat, server_at
from arena.server.opening import open_arena
from arena.settings import Store
from arena.workshop.hand_ins.finding import LOGS_SUFFIX
from arena.workshop.lineup import Unfit, open_lineup, placed, wake_for

PROGRESS_SECONDS = 10.0

# Bots that answer within this are checked before anything is stored. Nobody waits for the rest.
_ROLL_CALL_SECONDS = 3.0
_SWITCH_SECONDS = 0.0002
_WARN_AGAIN_SECONDS = 30.0
_TRY_AGAIN_STATUS = 75  # EX_TEMPFAIL

_file = click.argument("file", type=click.Path(path_type=Path))


@click.group()
def league() -> None:
    """Plan or run a league, from a league file, and publish it on a site."""


league.add_command(publish)


@league.command()
@_file
@options.as_json
def plan(file: Path, as_json: bool) -> None:
    """Print the stages and the fixtures that are drawn first, and play nothing."""
    contest = read_contest(file)
    terms = asyncio.run(planned_terms(contest)) if contest else read_terms(file)
    for place, entrant in _places(file, terms).items():
        # A bot may be still to write or to start, but a malformed address will never do.
        if entrant.bot and ":" in entrant.bot and not entrant.bot.strip().endswith(".py"):
            with placed(place):
                parse_seat(entrant.bot, file.parent)
    fixtures = schedule.plan(terms)
    if as_json:
        output.print_json(fixtures)
        return
    if terms.stages:
        _print_stages(schedule.outline(terms, len(terms.entrants)))
    output.print_table(
        [">Round", "Opens", "Fixture", ">Matches"],
        [
            (
                fixture.round,
                _opening(fixture.opens, "at once" if not terms.is_evening else "in turn"),
                (f"group {fixture.group}: " if fixture.group else "")
                + " v ".join(fixture.entrants),
                fixture.matches,
            )
            for fixture in fixtures
        ],
    )
    if extra := terms.most_extra_matches:
        click.echo(f"\nUp to {extra:,} extra matches may follow, to be sure of places.")


def _print_stages(stages: Sequence[schedule.PlannedStage]) -> None:
    output.print_table(
        [">Stage", "Format", "Opens", ">Entrants", ">Rounds", ">Fixtures", ">Matches, at most"],
        [
            (
                each.stage,
                each.format + (f" in {each.groups} groups" if each.groups > 1 else ""),
                _opening(each.opens, "in turn"),
                each.entrants,
                each.rounds,
                each.fixtures,
                each.matches,
            )
            for each in stages
        ],
    )
    click.echo("\nDrawn at the start:\n")


def _opening(opens: datetime | None, otherwise: str) -> str:
    return opens.isoformat(" ", "minutes") if opens else otherwise


@league.command()
@_file
@options.store
@options.out
@options.at_once(DEFAULT_AT_ONCE)
@options.wake_seconds
@click.option("--here", is_flag=True, help="With --database: leave no match to its workers.")
@click.option("--forfeit", is_flag=True, help="Bots that are down lose their matches, for good.")
@sheet_options
@logs_option
@confinement_options
@options.as_json
def run(
    file: Path,
    store: Store,
    out: Path | None,
    at_once: int,
    wake_seconds: float,
    here: bool,
    forfeit: bool,
    csv: Path | None,
    xlsx: Path | None,
    logs: Path | None,
    confined: bool | None,
    memory_mib: int,
    as_json: bool,
) -> None:
    """Play a league of bots to its end now, whatever its schedule, and print each stage.

    Run it again and it resumes, also to play the matches of a bot that was down.
    `arena serve` on the same store shows it on the site.
    With --database, its workers play the matches if they can reach the bots.
    A file with `entrants_from` plays a folder of hand-ins, each confined and with its own log.
    """
    contest = read_contest(file)
    terms = contest.listed if contest else read_terms(file)
    if terms.real_cards:
        raise ArenaError(
            f"{file}: a league with real cards is run on the site: upload the file there"
        )
    if (confined or logs) and not contest:
        raise ArenaError(f"{file}: --confined and --logs are for a file with entrants_from")
    sheets = SheetFiles(csv, xlsx, inputs=[file, contest.roster if contest else None])
    logs = logs or file.with_name(terms.slug + LOGS_SUFFIX)
    own = [path for path in (file, store, out, csv, xlsx) if isinstance(path, Path)]
    care = Care(confined is not False, memory_mib, wake_seconds, logs, own)

    async def to_the_end() -> tuple[Field, Results]:
        async with open_arena(store) as arena:
            tune_process()
            # The loop is never idle here, so each statement of a transaction waits all of this.
            sys.setswitchinterval(_SWITCH_SECONDS)
            arena.database.give_way()
            arena.appender.serve_bots_only()
            with records_file(out) as write:
                opened = (
                    open_field(arena, contest, care)
                    if contest
                    else contextlib.nullcontext(Field(terms))
                )
                async with opened as field:
                    down = await _play(arena, file, field, at_once, wake_seconds, here, forfeit)
                done, total = await league_progress(arena, field.terms)
                if done < total:
                    _stop_short(file, down, done, total)
                if write is not None:
                    async for record in league_records(arena, terms.slug, OPERATOR):
                        write(record)
            return field, await read_results(arena, terms.slug)

    try:
        with output.bots_print_aside():
            field, results = asyncio.run(to_the_end())
    except KeyboardInterrupt:
        output.warn("interrupted: every move is stored, and the same command resumes the league")
        raise click.exceptions.Exit(130) from None
    sheets.write(results_sheet(field, results.ranking))
    if as_json:
        output.print_json(results.ranking)
    else:
        print_results(terms, results)
        print_unplayed(field)


def _stop_short(file: Path, down: Mapping[str, str], done: int, total: int) -> NoReturn:
    for name, cause in down.items():
        output.warn(f"{file}: entrant {name!r} is down: {cause}")
    if not down:
        output.warn("a bot that answers now could not be reached during its match")
    output.warn(
        f"{done:,} of {total:,} matches are played. The same command plays the rest; "
        "with --forfeit, bots that are still down lose theirs"
    )
    raise click.exceptions.Exit(_TRY_AGAIN_STATUS)


async def _play(
    arena: Arena,
    file: Path,
    field: Field,
    at_once: int,
    wake_seconds: float,
    here: bool,
    forfeit: bool,
) -> Mapping[str, str]:
    """Returns the entrants that are down, each with the cause."""
    terms = field.terms
    with placed(str(file)):
        done, total = await league_progress(arena, terms)
    if done == total:
        return {}
    if terms.seeding == "rating" and not done:
        output.warn(f"{file}: only the site has ladder ratings, so the list's order seeds the bots")
    reported: set[tuple[str, str]] = set()
    last_outage = -_WARN_AGAIN_SECONDS

    def on_outage(error: StorageError) -> None:
        nonlocal last_outage
        if time.monotonic() > last_outage + _WARN_AGAIN_SECONDS:
            last_outage = time.monotonic()
            output.warn(f"{error}; nothing is lost, and the league goes on when the store does")

    # In a new league, a host that does not exist is likely a slip, and terms cannot change later.
    listed = replace(terms, entrants=tuple(e for e in terms.entrants if e.name not in field.bots))
    async with (
        league_bots(file, listed, wake_seconds, resolves=not (done or forfeit)) as bots,
        in_background(_tell_progress(arena, terms)),
    ):
        on_workers = not (here or forfeit or field.bots) and await _hand_to_workers(
            arena, file, terms
        )
        scheduled = sum(stage.matches for stage in sizes(terms, len(terms.entrants)))
        most = max(total, scheduled + terms.most_extra_matches)
        with output.progress_bar(terms.name, most, done) as advance:

            def on_match(match: Match) -> None:
                advance()
                for entry in match.entries:
                    name = match.players[entry.seat].name
                    if entry.fault and (name, entry.fault) not in reported:
                        reported.add((name, entry.fault))
                        output.warn(f"{name}: first fault of kind {entry.fault}: {entry.note}")

            return await run_league(
                arena,
                terms,
                {**bots, **field.bots},
                at_once=at_once,
                on_match=on_match,
                on_outage=on_outage,
                on_workers=on_workers,
                forfeit=forfeit,
            )


async def _tell_progress(arena: Arena, terms: Terms) -> None:
    """In lines, where there is no terminal for a bar."""
    while not sys.stderr.isatty():
        await asyncio.sleep(PROGRESS_SECONDS)
        with contextlib.suppress(StorageError):
            done, total = await league_progress(arena, terms)
            output.warn(f"{terms.name}: {done:,} of {total:,} matches played")


async def _hand_to_workers(arena: Arena, file: Path, terms: Terms) -> bool:
    if not (hosts := await arena.presence.workers()):
        return False
    for entrant in terms.entrants:
        source = parse_seat(entrant.bot or "", file.parent)
        is_local = isinstance(source, Address) and server_at(source).host in ("127.0.0.1", "::1")
        is_ours = not isinstance(source, str | Address)
        if is_ours or (is_local and set(hosts) != {socket.gethostname()}):
            output.warn(f"playing here, since workers cannot reach {entrant.name}'s bot")
            return False
    from arena.matches.jobs.job_queue import JobQueue

    arena.queue = JobQueue(arena.changes)
    output.warn(f"dealing to the database's workers ({len(hosts)} running)")
    return True


@contextlib.asynccontextmanager
async def league_bots(
    file: Path, terms: Terms, wake_seconds: float, *, resolves: bool = True
) -> AsyncIterator[Mapping[str, Bot]]:
    """The entrants' bots by name. One that can never play is an error; one that is down is not."""
    variants = list(map(get_variant, variants_in(terms)))
    places = _places(file, terms)
    playing = False

    async def call(place: str, bot: Bot) -> None:
        try:
            for variant in variants:
                await wake_for(variant, bot, place)
        except Unfit as error:
            if not playing:
                raise
            output.warn(f"{error}; the league has begun, so it is asked to play all the same")
        except ArenaError as error:
            output.warn(str(error))

    async with bot_opener(wake_seconds, resolves=resolves) as opener:
        seats = {place: _only_bot(place, entrant) for place, entrant in places.items()}
        bots = await open_lineup(opener, seats, file.parent)
        calls = [asyncio.create_task(call(*pair)) for pair in zip(places, bots, strict=True)]
        try:
            answered = (await asyncio.wait(calls, timeout=_ROLL_CALL_SECONDS))[0] if calls else ()
            for place, task in zip(seats, calls, strict=True):
                if task in answered:
                    task.result()
                else:
                    output.warn(f"{place}: waiting up to {wake_seconds:g} s for {seats[place]}")
            playing = True
            yield {entrant.name: bot for entrant, bot in zip(terms.entrants, bots, strict=True)}
        finally:
            await stop_all(calls)


def _places(file: Path, terms: Terms) -> dict[str, Entrant]:
    return {f"{file}: entrant {entrant.name!r}": entrant for entrant in terms.entrants}


def _only_bot(place: str, entrant: Entrant) -> str:
    if entrant.bot is None or len(entrant.seats()) > 1:
        raise ArenaError(f"{place}: people and mixed pairs play on the site: upload the file there")
    return entrant.bot
