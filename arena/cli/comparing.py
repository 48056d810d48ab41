"""`arena compare`."""

import asyncio
import math
import secrets
from typing import Literal

import click
from msgspec import Struct

from arena.cli import options, output
from arena.cli.bot.access import explain_wait
from arena.errors import ArenaError
from arena.games import get_variant
from arena.seats.addresses import Address
from arena.seats.opening import parse_seat
from arena.workshop.comparing import Comparison, Watcher, usable_cores
from arena.workshop.comparing_evidence import elo_difference
from arena.workshop.comparing_sets import Contest, FaultCount, seatings
from arena.workshop.lineup import placed


class Contender(Struct):
    seat: str
    name: str
    version: str
    won: float
    faults: list[FaultCount]


class Verdict(Struct):
    """Rates and ratings are A's. An infinite Elo difference is null in JSON."""

    variant: str
    seed: str
    matches: int
    sets: int
    stopped: Literal["decided", "max-matches", "interrupted"]
    better: Literal["a", "b"] | None
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    elo: float
    elo_low: float
    elo_high: float
    a: Contender
    b: Contender


@click.command()
@click.argument("variant_name", metavar="VARIANT")
@click.argument("a")
@click.argument("b")
@click.option(
    "--max-matches",
    type=click.IntRange(1, 10**9),
    default=10_000,
    show_default=True,
    help="Stop here if neither has proved better.",
)
@options.seed
@options.turn_seconds
@click.option("--cores", type=click.IntRange(1, 256), help="How many to use; all by default.")
@options.wake_seconds
@options.as_json
def compare(
    variant_name: str,
    a: str,
    b: str,
    max_matches: int,
    seed: str | None,
    turn_seconds: float,
    cores: int | None,
    wake_seconds: float,
    as_json: bool,
) -> int:
    """Play two bots on mirrored deals until it is clear which is better.

    A and B are each a folder, a Python file, exec:COMMAND, a house bot, or a gRPC address. Two
    equal bots are called different at most 5% of the time. Ctrl-C reports what is known so far.
    """
    variant = get_variant(variant_name)
    per_set = len(seatings(variant))
    if max_matches < per_set:
        raise ArenaError(f"--max-matches must be at least {per_set}, one mirrored set")
    with placed("A"):
        first = parse_seat(a)
    with placed("B"):
        second = parse_seat(b)
    contest = Contest(
        variant.name,
        (first, second),
        (f"A ({a})", f"B ({b})"),
        secrets.token_hex(4) if seed is None else seed,
        max_matches // per_set,
        turn_seconds,
        wake_seconds,
    )
    comparison = Comparison(contest)
    try:
        with output.bots_print_aside():
            asyncio.run(_run(comparison, cores or usable_cores(), per_set))
    except KeyboardInterrupt:
        if not comparison.evidence.sets:
            raise
    verdict = _verdict(comparison, (a, b), per_set)
    if as_json:
        output.print_json(verdict)
    else:
        _print(verdict)
    return 130 if verdict.stopped == "interrupted" else 0


async def _run(comparison: Comparison, cores: int, per_set: int) -> None:
    contest = comparison.contest
    with output.progress_bar(contest.variant, contest.sets * per_set) as advance:
        waits = [
            explain_wait(place, contest.wake_seconds)
            for place, source in zip(contest.places, contest.sources, strict=True)
            if isinstance(source, Address)
        ]

        def stop_explaining() -> None:
            for wait in waits:
                wait.cancel()

        def count_set() -> None:
            for _ in range(per_set):
                advance()

        await comparison.run(cores, Watcher(stop_explaining, count_set, output.warn))


def _verdict(comparison: Comparison, seats: tuple[str, str], per_set: int) -> Verdict:
    contest, evidence = comparison.contest, comparison.evidence
    rates = (evidence.win_rate, *evidence.interval())
    sides = get_variant(contest.variant).sides
    elo, elo_low, elo_high = (elo_difference(rate, sides) for rate in rates)
    a, b = (
        Contender(seat, said.name, said.version, won, list(faults.values()))
        for seat, said, won, faults in zip(
            seats, comparison.descriptions, comparison.won, comparison.faults, strict=True
        )
    )
    verdict = Verdict(
        contest.variant,
        contest.seed,
        evidence.sets * per_set,
        evidence.sets,
        "max-matches" if comparison.over else "interrupted",
        None,
        *rates,
        elo,
        elo_low,
        elo_high,
        a,
        b,
    )
    if evidence.differ:
        verdict.stopped, verdict.better = "decided", "a" if evidence.win_rate > 0.5 else "b"
    return verdict


def _print(verdict: Verdict) -> None:
    click.echo(
        f"{verdict.variant}, {verdict.matches} matches in {verdict.sets} mirrored "
        f"set{'s' * (verdict.sets != 1)}, seed {verdict.seed}\n"
    )
    both = {"A": verdict.a, "B": verdict.b}
    output.print_table(
        ["", "Bot", "Version", ">Won", ">Faults"],
        [
            (letter, bot.seat, bot.version, f"{bot.won:.12g}", sum(f.count for f in bot.faults))
            for letter, bot in both.items()
        ],
    )
    for letter, bot in both.items():
        for fault in bot.faults:
            click.echo(f"{letter}: {fault.count} {fault.reason}, first: {fault.first_cause}")
    click.echo(
        f"\nA's win rate:   {verdict.win_rate:.1%} "
        f"(95%: {verdict.win_rate_low:.1%} to {verdict.win_rate_high:.1%})\n"
        f"Elo difference: {_elo(verdict.elo)} "
        f"(95%: {_elo(verdict.elo_low)} to {_elo(verdict.elo_high)})\n"
    )
    if verdict.better is not None:
        letter = verdict.better.upper()
        click.echo(f"{letter} ({both[letter].seat}) is better.")
        if verdict.a.faults or verdict.b.faults:
            click.echo("Faults may have decided it: `arena bot check` explains them.")
    elif verdict.stopped == "interrupted":
        click.echo("Interrupted before either proved better.")
    else:
        click.echo("Neither proved better. A higher --max-matches can find a smaller difference.")


def _elo(difference: float) -> str:
    return f"{difference:+}" if math.isinf(difference) else f"{round(difference):+}"
