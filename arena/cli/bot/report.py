"""`arena bot report`."""

import asyncio
import os
import shlex
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
from msgspec import Struct, structs

from arena.cli import options, output
from arena.cli.bot.access import bot_at, explain_wait, secret_option
from arena.cli.bot.replay import read_records
from arena.cli.bot.report_text import print_hand, print_report
from arena.cli.records_file import records_file
from arena.errors import ArenaError, quoted
from arena.games import VARIANTS, get_variant
from arena.protocol.messages import MAX_LABEL_CHARS, Description, printable
from arena.referee.match import Player
from arena.referee.ports import Bot, BotSeat
from arena.referee.records import Record, record_of
from arena.sdk.loading import house_bots
from arena.seats.opening import BotOpener, bot_opener, parse_seat
from arena.workshop.lineup import placed, wake_for
from arena.workshop.local_play import local_matches, play_all
from arena.workshop.replaying import seats_named
from arena.workshop.reporting.ledger import ledger_of
from arena.workshop.reporting.summing import sum_up
from arena.workshop.reporting.weighing import STAND_IN, YARDSTICK, Weighing

_DEFAULT_RIVAL = "normal"
_AT_ONCE = 8


class _Asked(Struct, frozen=True):
    seat: str
    variant: str | None
    against: str | None
    matches: int | None
    seed: str | None
    out: Path | None
    records: str | None
    own_seat: int | None
    match_id: str | None
    hand: int | None
    secret: str | None
    turn_seconds: float
    wake_seconds: float
    as_json: bool


class _Sample(Struct, frozen=True):
    name: str
    file: str
    matches: list[tuple[Record, list[int]]]
    """Each with the bot's seats."""


@click.command(short_help="Show where a bot's points go, beside those of hard.")
@click.argument("seat")
@click.option("--variant", metavar="VARIANT", help="By default, the first that the bot plays.")
@click.option("--against", metavar="SEAT", help=f"Its rival; {_DEFAULT_RIVAL} by default.")
@click.option("--matches", type=click.IntRange(1, 100_000), help="More find smaller differences.")
@options.seed
@options.out
@click.option("--records", metavar="FILE", help="Report on these matches, and play none.")
@click.option("--seat", "own_seat", metavar="N", type=click.IntRange(0), help="Its seat in them.")
@click.option("--match", "match_id", metavar="ID", help="Only this one of the records.")
@click.option("--hand", metavar="H", type=click.IntRange(0), help="Show this hand, from 0.")
@secret_option
@options.turn_seconds
@options.wake_seconds
@options.as_json
def report(**given: object) -> None:
    """Show where a bot's points go, beside what hard makes of the same cards and the same rival.

    SEAT is a folder, a Python file, exec:COMMAND, a house bot, or a gRPC address. With --records
    it may be just the bot's name in them.
    """
    asked = _Asked(**given)  # type: ignore[arg-type]
    if asked.records is None and (asked.match_id, asked.hand, asked.own_seat) != (None,) * 3:
        raise ArenaError("--match, --hand and --seat choose among past matches, so give --records")
    if asked.records is not None and (asked.seed, asked.out) != (None, None):
        raise ArenaError("--seed and --out are for new matches, and --records plays none")
    if asked.hand is not None and asked.as_json:
        raise ArenaError("--hand prints text: the hand's JSON is in its record")
    asyncio.run(_run(asked))


async def _run(asked: _Asked) -> None:
    async with bot_opener(asked.wake_seconds) as opener:
        with output.bots_print_aside():
            bench = _Bench(opener)
            if asked.records is None:
                sample = await _play(asked, *await bench.open(asked.against or _DEFAULT_RIVAL))
            else:
                sample = await _read(asked, asked.records)
                if asked.against is not None:
                    await bench.open_rival_of(asked.against, sample)
        if asked.hand is None:
            await _report(asked, sample, bench)
            return
        if len(sample.matches) > 1:
            raise ArenaError("--hand counts within a match, so it needs --match")
        [(record, seats)] = sample.matches
        if asked.hand >= len(record.hands):
            last = len(record.hands) - 1
            raise ArenaError(f"there is no hand {asked.hand}: they run from 0 to {last}")
        with output.bots_print_aside():
            weighing = await bench.weighing(record, seats)
            score, own, hards = await weighing.hand(asked.hand)
        print_hand(record, seats, asked.hand, score, own, hards)


async def _report(asked: _Asked, sample: _Sample, bench: "_Bench") -> None:
    weighed, title = [], f"{YARDSTICK} plays the same cards"
    with output.bots_print_aside(), output.progress_bar(title, len(sample.matches)) as advance:
        for record, seats in sample.matches:
            with placed(f"match {printable(record.id, MAX_LABEL_CHARS)}"):
                weighed.append(await (await bench.weighing(record, seats)).whole())
            advance()
            # Ctrl-C must get its turn, though house bots may never wait.
            await asyncio.sleep(0)
    summed = sum_up(sample.matches[0][0].variant, weighed)
    rivals = Counter(
        printable(name, MAX_LABEL_CHARS)
        for record, seats in sample.matches
        for seat, name in enumerate(record.seats)
        if seat not in seats
    )
    names = [name for name, _ in rivals.most_common()]
    if asked.as_json:
        about = {"bot": sample.name, "against": names, "records": sample.file}
        output.print_json(about | structs.asdict(summed))
        return
    again = ["arena", "bot", "report", sample.name, "--records", sample.file]
    if asked.against is not None and asked.against not in house_bots():
        again += ["--against", asked.against]
    print_report(summed, sample.name, names, shlex.join(again))


class _Bench:
    """The bots that can be asked again, by the name and version that records give them."""

    def __init__(self, opener: BotOpener) -> None:
        self._opener = opener
        self._opened: dict[str, tuple[Bot, Description]] = {}

    async def open(self, seat: str) -> tuple[Bot, Description]:
        if seat not in self._opened:
            with placed(seat):
                bot = await self._opener.open(parse_seat(seat))
                self._opened[seat] = bot, await bot.wake()
        return self._opened[seat]

    async def open_rival_of(self, seat: str, sample: _Sample) -> None:
        _, said = await self.open(seat)
        if not any(_seats_of(record, said) for record, _ in sample.matches):
            raise ArenaError(
                f"--against: {said.name}, version {said.version}, played none of these matches"
            )

    async def weighing(self, record: Record, seats: Sequence[int]) -> Weighing:
        (hard, _), (stand_in, _) = await self.open(YARDSTICK), await self.open(STAND_IN)
        for name in house_bots().keys() & set(record.seats):
            await self.open(name)
        others: Mapping[int, Bot] = {
            seat: bot for bot, said in self._opened.values() for seat in _seats_of(record, said)
        }
        return Weighing(record, seats, others, hard, stand_in)


def _seats_of(record: Record, said: Description) -> list[int]:
    return [
        seat
        for seat, (name, player) in enumerate(zip(record.seats, record.players, strict=False))
        if (name, player.version or "") == (said.name or "bot", said.version)
        and player.kind != "person"
    ]


async def _play(asked: _Asked, rival: Bot, rival_said: Description) -> _Sample:
    async with bot_at(parse_seat(asked.seat), asked.secret, asked.wake_seconds) as bot:
        said = await _woken(bot, asked)
        first = next((name for name, each in VARIANTS.items() if said.plays(each)), "")
        variant = get_variant(asked.variant or first or next(iter(VARIANTS)))
        await wake_for(variant, bot, asked.seat)
        await wake_for(variant, rival, asked.against or _DEFAULT_RIVAL)
        seats = [seat for seat in range(variant.players) if variant.side_of(seat) == 0]
        sitting = [
            (bot, said) if n in seats else (rival, rival_said) for n in range(variant.players)
        ]
        players = [
            Player(id=f"local:{d.name}", name=d.name or "bot", version=d.version or None)
            for _, d in sitting
        ]
        count = asked.matches or ledger_of(variant.name).matches
        file, matches = asked.out or _new_file(), []
        with records_file(file) as write, output.progress_bar(variant.name, count) as advance:
            assert write is not None
            async for match in play_all(
                local_matches(variant, players, count, asked.seed),
                [BotSeat(each, asked.turn_seconds) for each, _ in sitting],
                _AT_ONCE,
            ):
                record = record_of(match, asked.turn_seconds, seats)
                write(record)
                matches.append((record, seats))
                advance()
    return _Sample(players[0].name, str(file), matches)


def _new_file() -> Path:
    """The commands that open the costliest hands need the records, even with no --out."""
    handle, name = tempfile.mkstemp(".jsonl", "arena-report-")
    os.close(handle)
    return Path(name)


async def _woken(bot: Bot, asked: _Asked) -> Description:
    waiting = explain_wait(asked.seat, asked.wake_seconds)
    try:
        with placed(asked.seat):
            return await bot.wake()
    finally:
        waiting.cancel()


async def _read(asked: _Asked, file: str) -> _Sample:
    records = [record for record in read_records(file, asked.match_id) if record.places]
    if not records:
        raise ArenaError(f"{file}: every match in it was cancelled")
    name = asked.seat
    if asked.own_seat is None and not any(seats_named(record, name) for record in records):
        known = ", ".join(map(quoted, sorted({n for each in records for n in each.seats})[:10]))
        with placed(f"{file} has matches of {known}"):
            async with bot_at(parse_seat(name), asked.secret, asked.wake_seconds) as bot:
                name = (await _woken(bot, asked)).name
            if not any(seats_named(record, name) for record in records):
                raise ArenaError(f"none is of {quoted(name)}")
    own = [(record, seats) for record in records if (seats := _own(record, name, asked.own_seat))]
    variants = Counter(record.variant for record, _ in own)
    if not variants:
        raise ArenaError(f"{file}: no match in it has a seat {asked.own_seat}")
    variant = get_variant(asked.variant or variants.most_common(1)[0][0]).name
    if variant not in variants:
        raise ArenaError(f"{file}: {name} plays no {variant} in it, only {', '.join(variants)}")
    if len(variants) > 1 and asked.variant is None:
        output.warn(f"this is of {variant} alone: --variant picks among {', '.join(variants)}")
    own = [each for each in own if each[0].variant == variant]
    versions = [record.players[seats[0]].version for record, seats in own]
    if len(set(versions)) > 1 and asked.own_seat is None:
        latest = printable(versions[-1] or "", MAX_LABEL_CHARS)
        output.warn(f"this is of its last version in the file alone, {latest}")
        own = [each for each, version in zip(own, versions, strict=True) if version == versions[-1]]
    record, seats = own[-1]
    name = printable(record.seats[seats[0]], MAX_LABEL_CHARS)
    return _Sample(name, file, own[-asked.matches :] if asked.matches else own)


def _own(record: Record, name: str, own_seat: int | None) -> list[int]:
    """The bot's seats on one side: in a match against itself, the first."""
    if len(record.seats) != len(record.players):
        raise ArenaError(f"match {quoted(record.id)}: its seats and players do not agree")
    if own_seat is not None and own_seat >= len(record.seats):
        return []
    side_of = get_variant(record.variant).side_of
    seats = seats_named(record, name if own_seat is None else record.seats[own_seat])
    return [
        seat
        for seat in seats
        if side_of(seat) == side_of(seats[0] if own_seat is None else own_seat)
    ]
