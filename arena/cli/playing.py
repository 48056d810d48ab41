"""`arena play`."""

import asyncio
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

import click
from msgspec import Struct

from arena.cli import options, output
from arena.cli.bot.access import explain_wait
from arena.cli.records_file import records_file
from arena.competition.intervals import wilson_interval
from arena.competition.leads import clear_leads
from arena.errors import ArenaError
from arena.games import Variant, get_variant
from arena.protocol.messages import Description
from arena.referee.match import Player
from arena.referee.ports import Bot, BotSeat
from arena.referee.records import record_of
from arena.seats.opening import bot_opener
from arena.workshop.lineup import all_or_first_error, open_lineup, wake_for
from arena.workshop.local_play import FaultSummary, Results, local_matches, play_all


class SideResult(Struct):
    side: int
    names: list[str]
    won: int
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    adjusted: float
    """The win rate less the luck of the cards."""
    adjusted_low: float
    adjusted_high: float
    faults: list[FaultSummary]


@click.command()
@click.argument("variant_name", metavar="VARIANT")
@click.argument("seats", metavar="SEAT...", nargs=-1, required=True)
@click.option("--matches", type=click.IntRange(1), default=1, help="How many to play.")
@options.seed
@options.turn_seconds
@options.out
@options.notes
@options.at_once(64)
@options.wake_seconds
@options.as_json
def play(
    variant_name: str,
    seats: tuple[str, ...],
    matches: int,
    seed: str | None,
    turn_seconds: float,
    out: Path | None,
    notes: bool,
    at_once: int,
    wake_seconds: float,
    as_json: bool,
) -> None:
    """Play matches between bots, with no server.

    Give one SEAT for each player: a house bot (such as random or easy), a bot's folder, a Python
    file, exec:COMMAND for any program, or a gRPC host:port or tls://host:port. Seats stay as
    given; with four, 0 and 2 play against 1 and 3.
    """
    variant = get_variant(variant_name)
    if len(seats) != variant.players:
        raise ArenaError(f"{variant.name} needs {variant.players} seats, not {len(seats)}")
    results = Results(variant)

    async def run() -> list[str]:
        async with bot_opener(wake_seconds) as opener:
            bots = await open_lineup(opener, {f"seat {n}": seat for n, seat in enumerate(seats)})
            descriptions = await all_or_first_error(
                _wake(variant, bot, f"seat {n} ({seats[n]})", wake_seconds)
                for n, bot in enumerate(bots)
            )
            players = [
                Player(id=f"local:{d.name}", name=d.name or f"seat {n}", version=d.version or None)
                for n, d in enumerate(descriptions)
            ]
            with (
                records_file(out) as write,
                output.progress_bar(variant.name, matches) as advance,
            ):
                async for match in play_all(
                    local_matches(variant, players, matches, seed),
                    [BotSeat(bot, turn_seconds) for bot in bots],
                    at_once,
                ):
                    results.add(match)
                    if write is not None:
                        write(record_of(match, turn_seconds, range(len(seats)) if notes else ()))
                    advance()
            return [player.name for player in players]

    with output.bots_print_aside():
        sides = _by_side(variant, asyncio.run(run()), results)
    best = _clearly_best(results)
    if as_json:
        output.print_json(
            {"variant": variant.name, "matches": matches, "sides": sides, "best": best}
        )
        return
    _print(variant, matches, sides)
    if best is not None:
        click.echo(f"\nSide {best} ({' & '.join(sides[best].names)}) is clearly ahead.")
    elif matches > 1:
        click.echo("\nToo close to call. `arena compare` plays on until it is sure.")


def _clearly_best(results: Results) -> int | None:
    sides = range(len(results.adjusted))
    leads = clear_leads(results.adjusted, dict.fromkeys(permutations(sides, 2), 1.0))
    return next((side for side in sides if leads[side].sum() == len(sides) - 1), None)


async def _wake(variant: Variant, bot: Bot, place: str, seconds: float) -> Description:
    waiting = explain_wait(place, seconds)
    try:
        return await wake_for(variant, bot, place)
    finally:
        waiting.cancel()


def _by_side(variant: Variant, names: Sequence[str], results: Results) -> list[SideResult]:
    return [
        SideResult(
            side,
            list(names[side :: variant.sides]),
            won,
            won / results.matches,
            *wilson_interval(won, results.matches),
            results.adjusted[side].total / results.matches,
            *results.adjusted[side].interval(),
            [fault for fault in results.faults.values() if variant.side_of(fault.seat) == side],
        )
        for side, won in enumerate(results.won)
    ]


def _print(variant: Variant, matches: int, sides: Sequence[SideResult]) -> None:
    click.echo(f"{variant.name}, {matches} match{'es' * (matches != 1)}\n")
    output.print_table(
        [">Side", "Bots", ">Won", ">Win rate (95%)", ">Less luck (95%)", ">Faults"],
        [
            (
                side.side,
                " & ".join(side.names),
                side.won,
                output.win_rate(side.won, matches),
                output.rate(side.adjusted, side.adjusted_low, side.adjusted_high),
                sum(fault.count for fault in side.faults),
            )
            for side in sides
        ],
    )
    for fault in (fault for side in sides for fault in side.faults):
        click.echo(f"Seat {fault.seat}: {fault.count} {fault.reason}, first: {fault.first_cause}")
