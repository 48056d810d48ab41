"""`arena bot replay`."""

import asyncio
import os
from collections.abc import Sequence

import click
import msgspec
from msgspec import Struct

from arena.cli import options, output
from arena.cli.bot.access import bot_at, explain_wait, secret_option
from arena.cli.judging import documents_in
from arena.competition.stages.stage import MAX_TURN_SECONDS, MIN_TURN_SECONDS
from arena.errors import ArenaError, quoted
from arena.games import get_variant
from arena.protocol.messages import MAX_LABEL_CHARS, printable
from arena.referee import positions
from arena.referee.records import Record
from arena.seats.opening import parse_seat
from arena.seats.programs.lines import turn_fields
from arena.workshop import replaying
from arena.workshop.lineup import placed, wake_for
from arena.workshop.match_links import MatchLink, fetch_record, is_link, parse_link
from arena.workshop.replaying import PastTurn, ReplayedMove, Reply


class ReplayedMatch(Struct):
    id: str
    variant: str
    seats: list[int]
    moves: list[ReplayedMove]


class _Wanted(Struct, frozen=True):
    """Which turns the command line asks for."""

    seats: Sequence[int]
    hand: int | None
    action: int | None
    link: MatchLink | None


@click.command(short_help="Show where a bot now plays a past match differently.")
@click.argument("source", metavar="RECORD-OR-URL")
@click.argument("bot_seat", metavar="SEAT")
@click.option(
    "--seat",
    "seats",
    metavar="N",
    type=click.IntRange(0),
    multiple=True,
    help="Whose turns to send, from 0. By default, the seat or side with the bot's name.",
)
@click.option("--hand", metavar="H", type=click.IntRange(0), help="Only this hand, from 0.")
@click.option("--action", metavar="A", type=click.IntRange(0), help="Only this action, from 0.")
@click.option("--match", "match_id", metavar="ID", help="Only this record of the file.")
@click.option("--show-turn", is_flag=True, help="Print the turn with each move shown.")
@click.option("--token", envvar="ARENA_API_TOKEN", help="Your API token, to get your bot's notes.")
@secret_option
@click.option(
    "--turn-seconds",
    type=options.Seconds(MIN_TURN_SECONDS, MAX_TURN_SECONDS),
    help="Time for a turn, in place of the match's own: for a debugger, say.",
)
@options.wake_seconds
@options.as_json
def replay(
    source: str,
    bot_seat: str,
    seats: tuple[int, ...],
    hand: int | None,
    action: int | None,
    match_id: str | None,
    show_turn: bool,
    token: str | None,
    secret: str | None,
    turn_seconds: float | None,
    wake_seconds: float,
    as_json: bool,
) -> None:
    """Send a bot the very turns of a past match, and show where it now answers differently.

    RECORD-OR-URL is a file of records (- for standard input), or the address of a match on a site.
    SEAT is the bot: a folder, a Python file, exec:COMMAND, a house bot, or a gRPC address.
    """
    if action is not None and hand is None:
        raise ArenaError("--action counts within a hand, so it needs --hand")
    bot_source = parse_seat(bot_seat)
    link = parse_link(source) if is_link(source) else None
    records = (
        _only([fetch_record(link, token)], source, match_id)
        if link
        else read_records(source, match_id)
    )
    wanted = _Wanted(sorted(set(seats)), hand, action, link)

    async def run() -> list[ReplayedMatch]:
        replayed = []
        async with bot_at(bot_source, secret, wake_seconds) as bot:
            waiting = explain_wait(bot_seat, wake_seconds)
            with placed(bot_seat):
                name = (await bot.wake()).name
            waiting.cancel()
            own = [record for record in records if seats or replaying.seats_named(record, name)]
            if 0 < len(own) < len(records):
                output.warn(f"{name} has a seat in {len(own)} of the {len(records)} matches")
            for record in own or records:
                with placed(f"match {printable(record.id, MAX_LABEL_CHARS)}"):
                    await wake_for(get_variant(record.variant), bot, bot_seat)
                    every_turn = list(replaying.past_turns(record, turn_seconds))
                    chosen, turns = _choose(record, every_turn, name, wanted)
                moves = [await replaying.ask_again(bot, past) for past in turns]
                for move, past in zip(moves, turns if show_turn else (), strict=False):
                    move.turn = turn_fields(past.turn_for(bot))
                replayed.append(ReplayedMatch(record.id, record.variant, chosen, moves))
        return replayed

    with output.bots_print_aside():
        matches = asyncio.run(run())
    moves = [move for match in matches for move in match.moves]
    differing = sum(move.differs for move in moves)
    if as_json:
        output.print_json({"moves": len(moves), "differing": differing, "matches": matches})
        return
    for match in matches:
        _print(match, show_all=show_turn or len(moves) == 1)
    counted = f"{differing} of {len(moves)} move{'s' * (len(moves) != 1)}"
    click.echo(f"{bot_seat} now answers differently on {counted}.")


def read_records(file: str, match_id: str | None) -> list[Record]:
    if "/matches/" in file and not os.path.lexists(file):
        raise ArenaError(f"{file}: no such file; a match's address begins with http:// or https://")
    records = []
    for number, text in documents_in(file):
        with placed(f"{file}, line {number}"):
            records.append(positions.parse(text, Record))
    if not records:
        raise ArenaError(f"{file}: there is no record in it")
    return _only(records, file, match_id)


def _only(records: list[Record], source: str, match_id: str | None) -> list[Record]:
    if match_id is None:
        return records
    if found := [record for record in records if record.id == match_id.strip()]:
        return found[:1]
    raise ArenaError(f"{source}: there is no match {quoted(match_id)} in it")


def _choose(
    record: Record, turns: list[PastTurn], name: str, wanted: _Wanted
) -> tuple[list[int], list[PastTurn]]:
    """The seats to replay, and their turns that were asked for."""
    seats, hand, link = list(wanted.seats), wanted.hand, wanted.link
    if seats and seats[-1] >= len(record.seats):
        raise ArenaError(f"there is no seat {seats[-1]}: {_seating(record)}")
    if not seats and replaying.one_side(record, named := replaying.seats_named(record, name)):
        seats = named
    if not seats and link and link.viewer is not None and link.viewer < len(record.seats):
        seats = [link.viewer]
    if not seats and replaying.one_side(record, entered := replaying.seats_not_ours(record)):
        seats = entered

    one = None
    if hand is None and link is not None:
        hand = link.hand
        if link.action is not None:
            one = replaying.turn_at_link(turns, hand or 0, link.action, seats)
    if hand is not None and hand >= len(record.hands):
        raise ArenaError(f"there is no hand {hand}: they run from 0 to {len(record.hands) - 1}")
    turns = [each for each in turns if hand in (None, each.hand)]
    if wanted.action is not None:
        if wanted.action >= len(turns):
            raise ArenaError(f"hand {hand} has {len(turns)} actions, which count from 0")
        one = turns[wanted.action]

    if one is None:
        if not seats:
            raise ArenaError(
                f"the name {quoted(name)} does not pick out one side, so give --seat N: "
                + _seating(record)
            )
        return seats, [each for each in turns if each.turn.seat in seats]
    if seats and one.turn.seat not in seats:
        theirs = [
            each.action for each in turns if each.hand == one.hand and each.turn.seat in seats
        ]
        raise ArenaError(
            f"hand {one.hand}, action {one.action} was seat {one.turn.seat}'s; seat "
            f"{_listed(seats, ' or ')} took actions: {_listed(theirs, ', ') or 'none'}"
        )
    return [one.turn.seat], [one]


def _seating(record: Record) -> str:
    return ", ".join(f"{seat} is {quoted(name)}" for seat, name in enumerate(record.seats))


def _listed(numbers: Sequence[int], between: str) -> str:
    return between.join(map(str, numbers))


def _print(match: ReplayedMatch, show_all: bool) -> None:
    shown = [m for m in match.moves if show_all or m.differs or m.then.fault or m.now.fault]
    if not shown:
        return
    title = printable(f"Match {match.id}, {match.variant}", 2 * MAX_LABEL_CHARS)
    click.echo(f"{title}, seat {_listed(match.seats, ' and ')}\n")
    for move in shown:
        verdict = "differs" if move.differs else "the same"
        click.echo(f"hand {move.hand}, action {move.action}, seat {move.seat}: {verdict}")
        click.echo(f"  then  {_told(move.then)}\n  now   {_told(move.now)}")
        if move.turn:
            click.echo(f"  turn  {msgspec.json.encode(move.turn).decode()}")
    click.echo()


def _told(reply: Reply) -> str:
    said = f"FAULT ({reply.fault}), default {reply.action}" if reply.fault else reply.action
    return f"{said}: {reply.note}" if reply.note else said
