"""Counting people's statistics again."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import select, union

from arena.core.findings import Findings
from arena.matches.audit import MATCH, replays
from arena.profiles.queries import Career, load_career
from arena.profiles.statistics import add_to_career, counted_players
from arena.store.matches import StoredMatch
from arena.store.tables import (
    AchievementRow,
    CareerMatchRow,
    FigureRow,
    PersonRow,
    PlayerRow,
    RankedMatchRow,
    TallyRow,
)

_COUNTED, _PLAYER, _PERSON = CareerMatchRow.__table__, PlayerRow.__table__, PersonRow.__table__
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
        {name: asdict(row) for name, row in _by_name(due).items()},
    )


def _by_name(career: Career) -> Mapping[str, Struct]:
    return {
        **{f"{game} against {rival}": row for (game, rival), row in career.tallies.items()},
        **{f"{game} {name}": row for (game, name), row in career.figures.items()},
        **{f"achievement {name}": row for name, row in career.achievements.items()},
    }
