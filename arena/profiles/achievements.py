"""Achievements. Each is a running total reaching a goal, so each can show how near it is."""

from collections.abc import Callable
from datetime import datetime

from msgspec import Struct
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.core import house
from arena.core.context import Arena
from arena.core.habits import habits_of
from arena.core.person import Person
from arena.games import GAMES
from arena.profiles.queries import ALL, PEOPLE, Award, Career
from arena.store.players import HOUSE
from arena.store.tables import AchievementRow, MatchRow
from arena.times import moment

_EARNED_IN = (
    select(AchievementRow.name, MatchRow.finished_at)
    .join(MatchRow)
    .where(AchievementRow.player_id == bindparam("player_key"))
    .where(MatchRow.public_id == bindparam("match_id"))
)


class Achievement(Struct, frozen=True):
    name: str
    game: str
    """A game's name, or `all`."""
    goal: int
    progress: int
    """From 0 to `goal`."""
    earned_at: datetime | None
    match_id: str | None
    """The match that earned it, unless that is unlisted and somebody else is asking."""


class _Rule(Struct, frozen=True):
    game: str
    goal: int
    total: Callable[[Career], int]
    level: str | None = None
    """A house bot without which it cannot be earned."""


def _figure(game: str, name: str, goal: int) -> _Rule:
    def total(career: Career) -> int:
        row = career.figures.get((game, name))
        return 0 if row is None else row.value

    return _Rule(game, goal, total)


# The names are stored, and web/templates/profiles/_achievements.html has the words for each.
RULES = {
    "first-win": _Rule(ALL, 1, lambda career: career.tally().won),
    "good-company": _Rule(ALL, 1, lambda career: career.tally(ALL, PEOPLE).won),
    "all-rounder": _Rule(ALL, 2, lambda career: sum(career.tally(g).won > 0 for g in GAMES)),
    "hat-trick": _Rule(ALL, 3, lambda career: career.tally().best_streak),
    "regular": _Rule(ALL, 25, lambda career: career.tally().played),
    "giant-killer": _Rule(ALL, 1, lambda career: career.tally(ALL, f"{HOUSE}hard").won, "hard"),
    "unstoppable": _Rule(ALL, 10, lambda career: career.tally().best_streak),
    "club-legend": _Rule(ALL, 100, lambda career: career.tally().won),
    **{
        name: _figure(game, figure, goal)
        for game in GAMES
        for name, (figure, goal) in habits_of(game).achievements.items()
    },
}


def award(career: Career, match_key: int) -> None:
    """Add those that the totals have now reached."""
    for name, rule in RULES.items():
        if name not in career.achievements and rule.total(career) >= rule.goal:
            career.achievements[name] = Award(career.player_key, name, match_key)


def achievements_of(session: Session, career: Career, *, is_own: bool) -> list[Achievement]:
    """Those earned, and those that can still be earned on this server."""
    keys = {row.match_id for row in career.achievements.values()}
    matches = {m.id: m for m in session.exec(select(MatchRow).where(col(MatchRow.id).in_(keys)))}
    found = []
    for name, rule in RULES.items():
        if (row := career.achievements.get(name)) is not None:
            match = matches[row.match_id]
            link = match.public_id if is_own or match.listed else None
            when = moment(match.finished_at or 0)
            found.append(Achievement(name, rule.game, rule.goal, rule.goal, when, link))
        elif rule.level is None or rule.level in house.levels():
            progress = min(rule.total(career), rule.goal)
            found.append(Achievement(name, rule.game, rule.goal, progress, None, None))
    return found


async def earned_in(arena: Arena, person: Person | None, match_id: str) -> list[Achievement]:
    """What a match earned them. Nothing until its result is stored, just after its last move."""
    if person is None:
        return []
    rows = await arena.database.glance(_EARNED_IN, player_key=person.key, match_id=match_id)
    earned = {name: moment(finished_at) for name, finished_at in rows}
    return [
        Achievement(name, rule.game, rule.goal, rule.goal, earned[name], match_id)
        for name, rule in RULES.items()
        if name in earned
    ]
