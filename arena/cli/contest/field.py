"""Getting a contest's hand-ins ready to play, at its start or on from where it stopped."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import partial

import click
from msgspec import Struct

from arena.cli import output
from arena.cli.contest.care import Care, bench_for
from arena.cli.contest.league_file import HAND_IN, Contest
from arena.cli.contest.rosters import roster_in, whose
from arena.competition.terms import Terms
from arena.core.context import Arena
from arena.errors import ArenaError
from arena.games import get_variant
from arena.leagues.entrants.withdrawal import entrants_set_aside, set_entrant_aside
from arena.leagues.queries import variants_in
from arena.leagues.runs import league_progress, terms_begun_with
from arena.referee.ports import Bot
from arena.seats.opening import BotOpener, bot_opener
from arena.workshop.hand_ins.bench import Bench, open_bench
from arena.workshop.hand_ins.finding import HandIn
from arena.workshop.hand_ins.timing import AbsentBot, TimedBot
from arena.workshop.lineup import all_or_first_error, placed

_TOO_LATE = (
    "it works now, but was missing or broken when the league began: "
    "to let it in, play the league afresh under another name"
)


class Field(Struct):
    terms: Terms
    hand_ins: list[HandIn] = []
    """Those that are not in the league too."""
    bots: dict[str, Bot] = {}
    """Of the hand-ins that are in it."""
    set_aside: dict[str, str] = {}
    """Why, by name."""

    def standing_of(self, hand_in: HandIn) -> tuple[str, str]:
        """Its status, and the reason for any but `played`."""
        if hand_in.name in self.set_aside:
            return "set aside", self.set_aside[hand_in.name]
        if hand_in.name in self.bots:
            return "played", hand_in.problem
        if hand_in.problem == _TOO_LATE:
            return "late", hand_in.problem
        status = "broken" if hand_in.found else "unclear" if hand_in.is_unclear else "missing"
        return status, hand_in.problem


async def planned_terms(contest: Contest) -> Terms:
    """As if every hand-in worked. None is run."""
    async with open_bench([], 0, None) as bench:
        hand_ins = _hand_ins_of(contest, bench)
    return contest.terms_with((each.name, "") for each in hand_ins if each.found)


@contextlib.asynccontextmanager
async def open_field(arena: Arena, contest: Contest, care: Care) -> AsyncIterator[Field]:
    async with (
        bench_for(care, contest.source, contest.roster) as bench,
        bot_opener(care.wake_seconds) as opener,
    ):
        hand_ins = _hand_ins_of(contest, bench)
        count = output.counted(sum(bool(each.found) for each in hand_ins), "hand-in", "hand-ins")
        output.warn(f"starting {count}, with their logs in {care.logs}")
        for hand_in in hand_ins:
            bench.unpack(hand_in)
            # Ctrl-C is noticed only at an await.
            await asyncio.sleep(0)
        if (begun := await terms_begun_with(arena, contest.listed.slug)) is None:
            field = await _begin(contest, bench, opener, hand_ins)
        else:
            field = await _resume(arena, contest, bench, opener, hand_ins, begun)
        for name, bot in field.bots.items():
            if isinstance(bot, TimedBot):
                bot.on_hanging = partial(_set_aside, arena, bench, field, name)
        yield field


def _hand_ins_of(contest: Contest, bench: Bench) -> list[HandIn]:
    folder = bench.folder_at(contest.source)
    return whose(bench.find(folder), contest.roster or roster_in(folder))


async def _begin(
    contest: Contest, bench: Bench, opener: BotOpener, hand_ins: list[HandIn]
) -> Field:
    bots = await _start(contest, bench, opener, hand_ins, entered={})
    _name_the_broken(bench, hand_ins)
    with placed(f"{len(bots)} of the hand-ins in {contest.source} can play"):
        terms = contest.terms_with((h.name, h.sha256) for h in hand_ins if h.name in bots)
    return Field(terms, hand_ins, bots)


async def _resume(
    arena: Arena,
    contest: Contest,
    bench: Bench,
    opener: BotOpener,
    hand_ins: list[HandIn],
    begun: Terms,
) -> Field:
    hashes = {
        entrant.name: entrant.bot.removeprefix(HAND_IN)
        for entrant in begun.entrants
        if entrant.bot and entrant.bot.startswith(HAND_IN)
    }
    now = {each.name: each.sha256 for each in hand_ins if each.sha256}
    if changed := [name for name in hashes if now.get(name) != hashes[name]]:
        changes = (f"{name}'s {'has changed' if name in now else 'is gone'}" for name in changed)
        raise ArenaError(
            f"league {begun.name!r} began with other hand-ins ({'; '.join(changes)}): "
            "put them back to resume it, or give this league another name"
        )
    terms = contest.terms_with(hashes.items()) if hashes else contest.listed
    done, total = await league_progress(arena, terms)
    set_aside = await entrants_set_aside(arena, terms.slug)
    resting = hashes if done == total else set_aside
    needed = [each for each in hand_ins if each.name not in resting]
    started = await _start(contest, bench, opener, needed, entered=hashes)
    for each in needed:
        if each.name in started and each.name not in hashes:
            each.problem = _TOO_LATE
            await bench.stop(each)
    _name_the_broken(bench, [each for each in hand_ins if each.name not in hashes])
    problems = {each.name: each.problem for each in hand_ins}
    bots = {name: started.get(name) or AbsentBot(problems[name]) for name in hashes}
    return Field(terms, hand_ins, bots, set_aside)


async def _start(
    contest: Contest,
    bench: Bench,
    opener: BotOpener,
    hand_ins: Sequence[HandIn],
    entered: Mapping[str, str],
) -> dict[str, Bot]:
    """One that has `entered` has passed its trial."""
    variants = list(map(get_variant, variants_in(contest.listed)))
    seconds = contest.listed.in_stage(1).turn_seconds
    bots = await all_or_first_error(
        bench.open(opener, each, variants, 0 if each.name in entered else seconds)
        for each in hand_ins
    )
    return {each.name: bot for each, bot in zip(hand_ins, bots, strict=True) if bot is not None}


def _name_the_broken(bench: Bench, hand_ins: Sequence[HandIn]) -> None:
    for each in hand_ins:
        if each.problem:
            output.warn(f"{each.name} does not play: {each.problem}")
        if each.problem and each.found:
            bench.remark(each.name, f"it does not play: {each.problem}")


async def _set_aside(arena: Arena, bench: Bench, field: Field, name: str, reason: str) -> None:
    await set_entrant_aside(arena, field.terms.slug, name, reason)
    field.set_aside[name] = reason
    bench.remark(name, f"it is set aside: {reason}")
    output.warn(f"{name} is set aside: {reason}")


def print_unplayed(field: Field) -> None:
    rows = [(h.student.id or "", h.name, *field.standing_of(h)) for h in field.hand_ins]
    if rows := [row for row in rows if row[2] != "played"]:
        click.echo()
        output.print_table(["Id", "Student", "Status", "Why"], rows)
