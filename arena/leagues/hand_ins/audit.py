"""Holding each stored archive against the hash that its author was shown."""

from hashlib import sha256

from sqlalchemy import select

from arena.core.findings import Findings
from arena.store.tables import EntrantRow, HandInRow

_HAND_IN, _ENTRANT = HandInRow.__table__, EntrantRow.__table__


def check_hand_ins(findings: Findings) -> None:
    for entrant in findings.rows(select(_ENTRANT.c.id, _ENTRANT.c.public_id).join(_HAND_IN)):
        # One at a time, since each may be megabytes.
        (row,) = findings.rows(select(_HAND_IN).where(_HAND_IN.c.entrant_id == entrant.id))
        content = row.content if isinstance(row.content, bytes) else b""
        due = {"size": len(content), "sha256": sha256(content).hexdigest()}
        findings.compare(f"the hand-in of entrant {entrant.public_id}", row, due)
