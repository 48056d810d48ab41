"""Counting submitted bots' results and faults again."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Row, select

from arena.authors.owners import ERASED_KEY
from arena.authors.queries import ResultKey, bot_results, fault_rows
from arena.core.findings import Findings, Values
from arena.errors import quoted
from arena.store.matches import StoredMatch
from arena.store.tables import (
    BotFaultRow,
    BotResultRow,
    BotRow,
)

_BOT, _FAULT, _RESULT = BotRow.__table__, BotFaultRow.__table__, BotResultRow.__table__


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
