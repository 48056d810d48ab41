"""`arena compare`."""

import asyncio
import math
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import click
from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.cli import options, output
from arena.cli.bot.access import explain_wait
from arena.cli.records_file import records_file
from arena.errors import ArenaError
from arena.games import get_variant
from arena.referee.records import Record
from arena.seats.addresses import Address
from arena.seats.opening import parse_seat
from arena.workshop.comparing import Comparison, Watcher, usable_cores
from arena.workshop.comparing_evidence import elo_difference
from arena.workshop.comparing_sets import Contest, FaultCount, SetResult
from arena.workshop.lineup import placed


class Contender(Struct):
    seat: str
    name: str
    version: str
    won: float
    faults: list[FaultCount]


class Verdict(Struct, kw_only=True):
    variant: str
    seed: str
    matches: int
    sets: int
    stopped: Literal["decided", "max-matches", "interrupted"]
    better: Literal["a", "b"] | None
    a: Contender
    b: Contender


class HeadToHead(Verdict, kw_only=True):
    """Rates and ratings are A's, less luck. An infinite Elo difference is null in JSON."""

    win_rate: float
    win_rate_low: float
    win_rate_high: float
    elo: float
    elo_low: float
    elo_high: float


class AgainstRival(Verdict, kw_only=True):
    against: Contender
    lead: float
    """A's win rate against the rival less B's, without luck."""
    lead_low: float
    lead_high: float


@click.command()
@click.argument("variant_name", metavar="VARIANT")
@click.argument("a")
@click.argument("b")
@click.option("--against", metavar="SEAT", help="Have both play this rival, and not each other.")
@click.option(
    "--max-matches",
    type=click.IntRange(1, 10**9),
    default=10_000,
    show_default=True,
    help="Stop here if neither has proved better.",
)
@options.seed
@options.turn_seconds
@options.out
@options.notes
@click.option("--cores", type=click.IntRange(1, 256), help="How many to use; all by default.")
@options.wake_seconds
@options.as_json
def compare(
    variant_name: str,
    a: str,
    b: str,
    against: str | None,
    max_matches: int,
    seed: str | None,
    turn_seconds: float,
    out: Path | None,
    notes: bool,
    cores: int | None,
    wake_seconds: float,
    as_json: bool,
) -> int:
    """Play two bots on mirrored deals until it is clear which is better.

    A and B are each a folder, a Python file, exec:COMMAND, a house bot, or a gRPC address. Two
    equal bots are called different at most 5% of the time. Ctrl-C reports what is known so far.
    """
    variant = get_variant(variant_name)
    seats = {"A": a, "B": b} | ({} if against is None else {"the rival": against})
    sources = []
    for place, seat in seats.items():
        with placed(place):
            sources.append(parse_seat(seat))
    contest = Contest(
        variant.name,
        tuple(sources),
        tuple(f"{place} ({seat})" for place, seat in seats.items()),
        secrets.token_hex(4) if seed is None else seed,
        0,
        turn_seconds,
        wake_seconds,
        () if out is None else tuple(seats.values()),
        notes,
    )
    if max_matches < (per_set := contest.matches_in_set):
        raise ArenaError(f"--max-matches must be at least {per_set}, one mirrored set")
    comparison = Comparison(replace(contest, sets=max_matches // per_set))
    with records_file(out) as write:
        try:
            with output.bots_print_aside():
                asyncio.run(_run(comparison, cores or usable_cores(), write))
        except KeyboardInterrupt:
            if not comparison.evidence.sets:
                raise
    verdict = _verdict(comparison, [*seats.values()])
    if as_json:
        output.print_json(verdict)
    else:
        _print(verdict)
    return 130 if verdict.stopped == "interrupted" else 0


async def _run(comparison: Comparison, cores: int, write: Callable[[Record], None] | None) -> None:
    contest, per_set = comparison.contest, comparison.contest.matches_in_set
    with output.progress_bar(contest.variant, contest.sets * per_set) as advance:
        waits = [
            explain_wait(place, contest.wake_seconds)
            for place, source in zip(contest.places, contest.sources, strict=True)
            if isinstance(source, Address)
        ]

        def stop_explaining() -> None:
            for wait in waits:
                wait.cancel()

        def count_set(result: SetResult) -> None:
            for record in result.records:
                assert write is not None
                write(record)
            for _ in range(per_set):
                advance()

        await comparison.run(cores, Watcher(stop_explaining, count_set, output.warn))


def _verdict(comparison: Comparison, seats: list[str]) -> HeadToHead | AgainstRival:
    contest, evidence = comparison.contest, comparison.evidence
    a, b, *rival = (
        Contender(seat, said.name, said.version, won, list(faults.values()))
        for seat, said, won, faults in zip(
            seats, comparison.descriptions, comparison.won, comparison.faults, strict=True
        )
    )
    verdict = Verdict(
        variant=contest.variant,
        seed=contest.seed,
        matches=evidence.sets * contest.matches_in_set,
        sets=evidence.sets,
        stopped="max-matches" if comparison.over else "interrupted",
        better=None,
        a=a,
        b=b,
    )
    if evidence.differ:
        verdict.stopped, verdict.better = "decided", "a" if evidence.win_rate > 0.5 else "b"
    rate, low, high = evidence.win_rate, *evidence.interval()
    if rival:
        return AgainstRival(
            **asdict(verdict),
            against=rival[0],
            lead=2 * rate - 1,
            lead_low=2 * low - 1,
            lead_high=2 * high - 1,
        )
    sides = get_variant(contest.variant).sides
    return HeadToHead(
        **asdict(verdict),
        win_rate=rate,
        win_rate_low=low,
        win_rate_high=high,
        elo=elo_difference(rate, sides),
        elo_low=elo_difference(low, sides),
        elo_high=elo_difference(high, sides),
    )


def _print(verdict: HeadToHead | AgainstRival) -> None:
    click.echo(
        f"{verdict.variant}, {verdict.matches} matches in {verdict.sets} mirrored "
        f"set{'s' * (verdict.sets != 1)}, seed {verdict.seed}\n"
    )
    bots = {"A": verdict.a, "B": verdict.b}
    if isinstance(verdict, AgainstRival):
        bots["Rival"] = verdict.against
    output.print_table(
        ["", "Bot", "Version", ">Won", ">Faults"],
        [
            (letter, bot.seat, bot.version, f"{bot.won:.12g}", sum(f.count for f in bot.faults))
            for letter, bot in bots.items()
        ],
    )
    for letter, bot in bots.items():
        for fault in bot.faults:
            click.echo(f"{letter}: {fault.count} {fault.reason}, first: {fault.first_cause}")
    if isinstance(verdict, AgainstRival):
        each = verdict.matches / 2
        click.echo(
            f"\nAgainst the rival, A won {verdict.a.won / each:.1%} "
            f"and B won {verdict.b.won / each:.1%}.\n"
            f"A's lead, less luck: {verdict.lead:+.1%} "
            f"(95%: {verdict.lead_low:+.1%} to {verdict.lead_high:+.1%})\n"
        )
    else:
        click.echo(
            f"\nA's win rate, less luck: {verdict.win_rate:.1%} "
            f"(95%: {verdict.win_rate_low:.1%} to {verdict.win_rate_high:.1%})\n"
            f"Elo difference:          {_elo(verdict.elo)} "
            f"(95%: {_elo(verdict.elo_low)} to {_elo(verdict.elo_high)})\n"
        )
    if verdict.better is not None:
        letter = verdict.better.upper()
        at = f" against {verdict.against.seat}" if isinstance(verdict, AgainstRival) else ""
        click.echo(f"{letter} ({bots[letter].seat}) is better{at}.")
        if any(bot.faults for bot in bots.values()):
            click.echo("Faults may have decided it: `arena bot check` explains them.")
    elif verdict.stopped == "interrupted":
        click.echo("Interrupted before either proved better.")
    else:
        click.echo("Neither proved better. A higher --max-matches can find a smaller difference.")


def _elo(difference: float) -> str:
    return f"{difference:+}" if math.isinf(difference) else f"{round(difference):+}"
