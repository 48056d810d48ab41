"""Counting people's statistics and submitted bots' figures again."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Row, select, union

from arena.authors.owners import ERASED_KEY
from arena.authors.queries import ResultKey, bot_results, fault_rows
from arena.core.findings import Findings, Values
from arena.errors import quoted
from arena.matches.audit import MATCH, replays
from arena.profiles.queries import Career, load_career
from arena.profiles.statistics import add_to_career, counted_players
from arena.store.matches import StoredMatch
from arena.store.tables import (
    AchievementRow,
    BotFaultRow,
    BotResultRow,
    BotRow,
    CareerMatchRow,
    FigureRow,
    PersonRow,
    PlayerRow,
    RankedMatchRow,
    TallyRow,
)

_COUNTED, _PLAYER, _PERSON = CareerMatchRow.__table__, PlayerRow.__table__, PersonRow.__table__
_BOT, _FAULT, _RESULT = BotRow.__table__, BotFaultRow.__table__, BotResultRow.__table__
_RANKED = RankedMatchRow.__table__


def check_who_was_counted(findings: Findings, matches: Sequence[StoredMatch]) -> None:
    """Each finished match is in the statistics of those who played it, unless they are deleted."""
    ids = {stored.key: stored.match.id for stored in matches}
    people = {s.player_key for stored in matches for s in stored.sitters if s.kind == "person"}
    living = findings.rows(select(_PERSON.c.player_id).where(_PERSON.c.player_id.in_(people)))
    deleted = people - {person.player_id for person in living}
    is_void = _RANKED.c.match_id.in_(ids) & (_RANKED.c.unrated == "void")
    void = {row.match_id for row in findings.rows(select(_RANKED.c.match_id).where(is_void))}
    rows = findings.rows(select(_COUNTED).where(_COUNTED.c.match_id.in_(ids)))
    findings.compare_all(
        lambda key: (
            f"match {ids[key[0]]}, its place in the statistics of {findings.player(key[1])}"
        ),
        {(row.match_id, row.player_id): row for row in rows},
        {
            (stored.key, player): {}
            for stored in matches
            if stored.finished_at is not None and stored.key not in void
            for player in counted_players(stored)
            if player not in deleted
        },
    )


def check_careers(findings: Findings) -> int:
    """Returns how many players have statistics."""
    tables = (CareerMatchRow, TallyRow, FigureRow, AchievementRow)
    keys = union(*(select(table.__table__.c.player_id) for table in tables))
    players = findings.rows(
        select(_PLAYER.c.id).where(_PLAYER.c.id.in_(keys)).order_by(_PLAYER.c.id)
    )
    for player in players:
        _check_career(findings, player.id)
    return len(players)


def _check_career(findings: Findings, key: int) -> None:
    due = Career(key)
    matches = select(MATCH, _COUNTED.c.number).join(_COUNTED).where(_COUNTED.c.player_id == key)
    for page in findings.pages(matches, _COUNTED.c.number):
        for row, _, stored in replays(findings, page):
            # Any other has been reported, as a match.
            if isinstance(stored, StoredMatch) and key in counted_players(stored):
                add_to_career(due, stored, row.finished_at or 0)
    findings.compare_all(
        lambda name: f"statistics of {findings.player(key)}, {name}",
        _by_name(load_career(findings.session, key)),
        {name: row.model_dump() for name, row in _by_name(due).items()},
    )


def _by_name(career: Career) -> Mapping[str, TallyRow | FigureRow | AchievementRow]:
    return {
        **{f"{game} against {rival}": row for (game, rival), row in career.tallies.items()},
        **{f"{game} {name}": row for (game, name), row in career.figures.items()},
        **{f"achievement {name}": row for name, row in career.achievements.items()},
    }


class BotRecount:
    """Submitted bots' results and lists of faults, added up as the matches go by."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._results: dict[ResultKey, Counter[str]] = defaultdict(Counter)
        self._faults = _FaultLists()

    def add(self, stored: StoredMatch) -> None:
        if stored.finished_at is None:
            return
        for key, won in bot_results(stored, {}):
            totals = self._results[key]
            totals.update(played=1, won=int(won))
            totals["last_at"] = max(totals["last_at"], stored.finished_at)
        for fault in fault_rows(stored):
            self._faults.add(fault)

    def check(self) -> None:
        findings = self._findings
        due: Mapping[ResultKey, Values] = self._results
        findings.compare_all(
            lambda key: (
                f"bot {findings.player(key.bot_id)}, results of version {quoted(key.version)} "
                f"in {key.variant} against {key.opponent or 'people'}"
            ),
            {
                ResultKey(row.bot_id, row.version, row.variant, row.opponent): row
                for row in findings.rows(select(_RESULT))
            },
            due,
        )
        listed = _FaultLists()
        for page in findings.pages(select(_FAULT), _FAULT.c.id):
            for fault in page:
                listed.add(fault)
        # Erasing a bot takes its list of faults away.
        for bot in findings.rows(select(_BOT.c.player_id, _BOT.c.name_key)):
            key = bot.player_id
            if listed.sums[key] != self._faults.sums[key] and ERASED_KEY not in bot.name_key:
                findings.add(
                    f"bot {findings.player(key)}",
                    f"the {listed.counts[key]} faults listed for it are not "
                    f"the {self._faults.counts[key]} in its matches",
                )


class _FaultLists:
    """By bot, a sum of hashes in place of the faults themselves, which could fill memory."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self.sums: Counter[int] = Counter()

    def add(self, fault: BotFaultRow | Row[Any]) -> None:
        self.counts[fault.bot_id] += 1
        self.sums[fault.bot_id] += hash(
            f"{fault.match_id} {fault.entry} {fault.hand} {fault.action}"
        )
