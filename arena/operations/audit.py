"""The audit: every stored match is replayed, and all that follows from matches is counted again."""

from collections.abc import Callable, Container

from msgspec import Struct
from sqlalchemy import func, select
from sqlmodel import Session

from arena.authors.audit import BotRecount
from arena.core.context import Arena
from arena.core.findings import Findings
from arena.ladders.audit import check_ladders
from arena.leagues.audit import check_leagues
from arena.leagues.hand_ins.audit import check_hand_ins
from arena.matches.audit import MATCH, check_result, replays
from arena.profiles.audit import check_careers, check_who_was_counted
from arena.store.soundness import damage_in
from arena.store.tables import SetAsideRow

_ASIDE = SetAsideRow.__table__


class SetAside(Struct, frozen=True):
    match_id: str
    cause: str


class AuditReport(Struct, frozen=True):
    matches: int
    unfinished: int
    leagues: int
    rated_matches: int
    careers: int
    set_aside: list[SetAside]
    """Matches that could not be resumed. They have been reported, and are no difference."""
    differences: list[str]
    """The first thousand."""
    difference_count: int


async def count_matches(arena: Arena) -> int:
    counting = select(func.count()).select_from(MATCH)
    return await arena.database.read(lambda s: s.connection().execute(counting).scalar_one())


async def audit(arena: Arena, on_match: Callable[[], None] = lambda: None) -> AuditReport:
    """It reads one moment of the store, so a server may go on writing. It changes nothing."""
    is_wanted = True
    try:
        return await arena.database.read(lambda s: _audit(s, lambda: is_wanted, on_match))
    finally:
        # Cancelling does not reach the thread, which could otherwise go on for minutes.
        is_wanted = False


def _audit(
    session: Session, is_wanted: Callable[[], bool], on_match: Callable[[], None]
) -> AuditReport:
    findings = Findings(session, is_wanted)
    for damage in damage_in(session.connection()):
        findings.add("the database", damage)
    asides = findings.rows(
        select(MATCH.c.public_id, _ASIDE.c.cause).join(_ASIDE).order_by(MATCH.c.id)
    )
    matches, unfinished = _check_matches(findings, {row.public_id for row in asides}, on_match)
    check_hand_ins(findings)
    return AuditReport(
        matches=matches,
        unfinished=unfinished,
        leagues=check_leagues(findings),
        rated_matches=check_ladders(findings),
        careers=check_careers(findings),
        set_aside=[SetAside(row.public_id, row.cause) for row in asides],
        differences=findings.listed,
        difference_count=findings.count,
    )


def _check_matches(
    findings: Findings, set_aside: Container[str], on_match: Callable[[], None]
) -> tuple[int, int]:
    bots, matches, unfinished = BotRecount(findings), 0, 0
    for page in findings.pages(select(MATCH), MATCH.c.id):
        replayed = []
        for row, seats, stored in replays(findings, page):
            matches += 1
            unfinished += row.finished_at is None
            if row.public_id in set_aside:
                # It need not replay, but it must count for nobody.
                findings.compare(f"match {row.public_id}", row, {"ended": "cancelled"})
            elif isinstance(stored, str):
                findings.add(f"match {row.public_id}", stored)
            else:
                check_result(findings, row, seats, stored.match)
            if not isinstance(stored, str):
                bots.add(stored)
                replayed.append(stored)
            on_match()
        check_who_was_counted(findings, replayed)
    bots.check()
    return matches, unfinished
