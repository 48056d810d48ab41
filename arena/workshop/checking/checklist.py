"""The checks, in the order in which they run."""

import asyncio
import threading
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from arena.competition.names import name_key
from arena.errors import Phrase, quoted
from arena.games import GAMES, VARIANTS
from arena.games.catalog import FIRST_GAMES
from arena.protocol import convert
from arena.protocol.messages import Description
from arena.protocol.v1.bot_pb2 import DescribeRequest
from arena.seats.line import CallFailed, Link
from arena.seats.programs.running import Program
from arena.seats.remote import describe
from arena.workshop.checking import situations, wording
from arena.workshop.checking.asking import OVERRUN_SECONDS, Asker, Finding
from arena.workshop.checking.report import Check, Report
from arena.workshop.checking.single_turns import every_kind, games_played
from arena.workshop.checking.situations import Situation
from arena.workshop.checking.wording import Trouble

MAX_CALLS_IN_A_ROW = 350
"""No bot is sent more `Decide` calls one after another, whatever it claims."""

_INTERLEAVED_MATCHES = 4
_NOTIFY_SECONDS = 2.0
_SPARE_SECONDS = 20.0
_BUILDING = threading.Lock()
_DESCRIBE_TROUBLES = {
    "unauthenticated": wording.WRONG_SECRET,
    "unimplemented": wording.NOT_A_BOT,
    "unreachable": wording.UNREACHABLE,
    "silent": wording.SILENT,
}


def time_limit(turn_seconds: float = 2, wake_seconds: float = 60) -> float:
    """The seconds after which a checklist is over. A bot that is never late passes within them."""
    return wake_seconds + MAX_CALLS_IN_A_ROW * turn_seconds + _SPARE_SECONDS


async def run_checklist(
    line: Link | Program,
    *,
    turn_seconds: float = 2,
    wake_seconds: float = 60,
    owner: str | None = None,
    only: Sequence[str] = (),
    on_check: Callable[[Check], None] | None = None,
) -> Report:
    """Check the bot on the variants that it claims, or `only` on these. The caller hangs up.

    With an `owner`, a bot that names another is sent nothing after `Describe`, and the report
    tells nothing about it. `on_check` hears of each check as it is settled.
    """
    due = [name for name in wording.TITLES if name != "owner" or owner is not None]
    sheet = _Sheet(due, on_check)
    limit = time_limit(turn_seconds, wake_seconds)
    try:
        async with asyncio.timeout(limit):
            await _run(sheet, line, turn_seconds, wake_seconds, owner, only)
    except TimeoutError:
        stopped = Phrase("stopped after %(seconds)s s", seconds=f"{limit:g}")
        sheet.enter(sheet.due[0], Finding("", stopped, wording.OUT_OF_TIME))
    while sheet.due:
        sheet.skip(sheet.due[0], wording.AFTER_A_FAILURE)
    passed = all(check.status != "failed" for check in sheet.checks)
    return Report(passed, sheet.description, sheet.checks, sheet.left_out if passed else [])


class _Sheet:
    """The report as it fills. It holds plain text, as it will when read back from JSON."""

    def __init__(self, due: list[str], on_check: Callable[[Check], None] | None) -> None:
        self.due = due
        self.checks: list[Check] = []
        self.description: Description | None = None
        self.left_out: list[str] = []
        self._on_check = on_check

    def enter(self, name: str, finding: Finding) -> bool:
        """Returns whether the check passed."""
        title = str(wording.TITLES[name])
        check = Check(name, "passed", title, sent=str(finding.sent), received=str(finding.received))
        if (trouble := finding.trouble) is not None:
            problem, mend = str(trouble.problem), str(trouble.mend)
            check = replace(check, status="failed", problem=problem, mend=mend)
        self._add(check)
        return trouble is None

    def skip(self, name: str, why: str) -> None:
        self._add(Check(name, "skipped", str(wording.TITLES[name]), str(why)))

    def _add(self, check: Check) -> None:
        while self.due[0] != check.name:
            self.skip(self.due[0], wording.AFTER_A_FAILURE)
        self.due.pop(0)
        self.checks.append(check)
        if self._on_check is not None:
            self._on_check(check)


async def _run(
    sheet: _Sheet,
    line: Link | Program,
    turn_seconds: float,
    wake_seconds: float,
    owner: str | None,
    only: Sequence[str],
) -> None:
    description = await _introduce(sheet, line, wake_seconds, owner)
    if description is None:
        return
    if only:
        description = replace(description, variants=tuple(only))
    variants = [name for name, variant in VARIANTS.items() if description.plays(variant)]
    kinds, matches = await asyncio.to_thread(_situations_for, variants, description)
    asker = Asker(line, turn_seconds, await _round_trip_ms(line))
    if description.variants:
        finding = await every_kind(asker, kinds)
    else:
        finding, sheet.left_out = await games_played(asker, kinds)
    if sheet.left_out:
        played = tuple(game for game in FIRST_GAMES if game not in sheet.left_out)
        sheet.description = description = replace(description, variants=played)
        variants = [name for name in variants if description.plays(VARIANTS[name])]
        kinds, matches = await asyncio.to_thread(_situations_for, variants, description)
    # A bot that fails on single turns would fail the other checks of turns for the same reason.
    if sheet.enter("turns", finding):
        sheet.enter("matches", await _interleaved(asker, matches, description.max_calls))
        if description.max_batch == 1:
            sheet.skip("batches", wording.NO_BATCHES)
        elif not asker.gone:
            batch = [match[0] for match in matches[: description.max_batch]]
            sheet.enter("batches", await _batch(asker, batch))
        if not asker.gone:
            sheet.enter("repeat", await _repeat(asker, kinds[-1]))
    if not asker.gone:
        sheet.enter("notify", await _notify(line, variants[0]))


async def _introduce(
    sheet: _Sheet, line: Link | Program, wake_seconds: float, owner: str | None
) -> Description | None:
    """The checks that `Describe` settles. Returns the description if they pass."""
    result = line.description if isinstance(line, Program) else await describe(line, wake_seconds)
    if isinstance(result, CallFailed):
        trouble = _DESCRIBE_TROUBLES.get(result.failure, wording.DESCRIBE_FAILED)
        if result.failure == "unreachable":
            tried = Phrase("Describe, for %(seconds)s s", seconds=f"{wake_seconds:g}")
            sheet.enter("reachable", Finding(tried, str(result), trouble))
        else:
            sheet.enter("reachable", Finding())
            sheet.enter("describes", Finding("Describe", str(result), trouble))
        return None
    sheet.enter("reachable", Finding())
    if owner is not None and not name_key(result.owner) == name_key(owner) != "":
        received = Phrase("an owner other than %(owner)s, or none", owner=quoted(owner, 80))
        sheet.enter("owner", Finding("Describe", received, wording.WRONG_OWNER))
        return None
    sheet.description = result
    described = sheet.enter("describes", _judge_description(result))
    if owner is not None:
        sheet.enter("owner", Finding())
    return result if described else None


def _judge_description(description: Description) -> Finding:
    unknown = [name for name in description.variants if name not in (*GAMES, *VARIANTS)]
    if unknown:
        names = ", ".join(map(quoted, unknown[:5]))
        received = Phrase("unknown variants: %(text)s", text=names)
        return Finding("Describe", received, wording.UNKNOWN_VARIANT)
    return Finding(
        "Describe",
        Phrase(
            "name %(name)s, version %(version)s, plays %(cause)s, "
            "max_calls %(calls)s, max_batch %(batch)s",
            name=repr(description.name),
            version=repr(description.version),
            cause=", ".join(dict.fromkeys(description.variants or FIRST_GAMES)),
            calls=description.max_calls,
            batch=description.max_batch,
        ),
    )


def _situations_for(
    variants: Sequence[str], description: Description
) -> tuple[list[Situation], list[Sequence[Situation]]]:
    """Every kind of turn, and the openings of enough matches to fill the bot's limits."""
    count = max(_INTERLEAVED_MATCHES, description.max_calls, description.max_batch)
    # A step that is prime to the number of variants mixes the games, and reaches every variant.
    step = next(prime for prime in (7, 11, 13) if len(variants) % prime)
    spread = [variants[number * step % len(variants)] for number in range(count)]
    # With a whole class checking at once, one builds them and the others find them cached.
    with _BUILDING:
        situations.notices(variants[0])
        return (
            [situation for name in variants for situation in situations.every_kind(name)],
            [situations.match_opening(name, number) for number, name in enumerate(spread)],
        )


async def _round_trip_ms(line: Link | Program) -> int:
    """The quickest of a few `Describe` calls, now that the bot is awake and connected."""
    if isinstance(line, Program):
        return 0
    loop, times = asyncio.get_running_loop(), []
    for _ in range(3):
        began = loop.time()
        try:
            await line.call("Describe", DescribeRequest(), OVERRUN_SECONDS / 2)
        except CallFailed:
            break
        times.append(loop.time() - began)
    return round(min(times, default=0) * 1000)


async def _interleaved(
    asker: Asker, matches: Sequence[Sequence[Situation]], max_calls: int
) -> Finding:
    matches = matches[: max(_INTERLEAVED_MATCHES, max_calls)]
    calls = Phrase("%(count)s calls at a time", count=max_calls)
    sent = Phrase(
        "%(count)s matches interleaved, %(cause)s",
        count=len(matches),
        cause=calls if max_calls > 1 else Phrase("1 call at a time"),
    )
    for one_of_each in zip(*matches, strict=True):
        for start in range(0, len(one_of_each), max_calls):
            together = one_of_each[start : start + max_calls]
            findings = await asyncio.gather(*(asker.ask([each]) for each in together))
            if wrong := next(filter(None, findings), None):
                late = wording.SLOW_TOGETHER if max_calls > 1 else wording.SLOW
                wrong = _blaming(wrong, {wording.ILLEGAL: wording.MIXED_UP, wording.SLOW: late})
                return replace(wrong, sent=f"{sent}\n{wrong.sent}")
    return asker.all_well(sent)


async def _batch(asker: Asker, batch: Sequence[Situation]) -> Finding:
    if wrong := await asker.ask(batch):
        return _blaming(
            wrong, {wording.ILLEGAL: wording.MIXED_UP, wording.SLOW: wording.SLOW_BATCH}
        )
    return asker.all_well(Phrase("%(count)s turns in one call", count=len(batch)))


async def _repeat(asker: Asker, answered_before: Situation) -> Finding:
    # Twice, so that it follows both other turns and itself.
    for _ in range(2):
        if wrong := await asker.ask([answered_before]):
            refusals = (wording.ILLEGAL, wording.UNANSWERED, wording.FAILED)
            return _blaming(wrong, dict.fromkeys(refusals, wording.REPEAT_FAILED))
    return asker.all_well(Phrase("an earlier turn, twice more"))


async def _notify(line: Link | Program, variant: str) -> Finding:
    if isinstance(line, Program):
        return Finding(received=Phrase("a program is sent none"))
    sent = f"{variant}: " + Phrase("a fault, the end of a hand and the end of a match")
    try:
        request = convert.notify_request(situations.notices(variant))
        await line.call("Notify", request, _NOTIFY_SECONDS)
    except CallFailed as error:
        if error.failure == "unimplemented":
            return Finding(sent, Phrase("UNIMPLEMENTED, so it will be sent none"))
        return Finding(sent, str(error), wording.NOTIFY_FAILED)
    return Finding(sent, Phrase("accepted"))


def _blaming(finding: Finding, likelier: dict[Trouble, Trouble]) -> Finding:
    """The bot has answered single turns well, so what is new in this check is the likely cause."""
    assert finding.trouble is not None
    return replace(finding, trouble=likelier.get(finding.trouble, finding.trouble))
