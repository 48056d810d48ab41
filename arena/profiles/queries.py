"""All the running totals of one player, read and written together."""

from itertools import starmap

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import bindparam, delete
from sqlmodel import Session, col

from arena.store.plain import run
from arena.store.tables import AchievementRow, CareerMatchRow, FigureRow, TallyRow
from arena.store.tables.base import Row

ALL = "all"
PEOPLE = "people"
OTHER_BOTS = "bots"

_TALLIES, _FIGURES, _AWARDS = (
    row.__table__.select().where(col(row.player_id) == bindparam("key"))
    for row in (TallyRow, FigureRow, AchievementRow)
)


class Tally(Struct):
    """The columns of a `TallyRow`, in order."""

    player_id: int
    game: str
    against: str
    played: int = 0
    won: int = 0
    earned: int = 0
    won_at: int = 0
    streak: int = 0
    best_streak: int = 0


class Figure(Struct):
    """The columns of a `FigureRow`, in order."""

    player_id: int
    game: str
    name: str
    value: int = 0


class Award(Struct):
    """The columns of an `AchievementRow`, in order."""

    player_id: int
    name: str
    match_id: int


class Career(Struct):
    player_key: int
    tallies: dict[tuple[str, str], Tally] = {}
    """By game and kind of rival."""
    figures: dict[tuple[str, str], Figure] = {}
    """By game and name."""
    achievements: dict[str, Award] = {}

    def tally(self, game: str = ALL, against: str = ALL) -> Tally:
        """An empty one, which is not kept, where nothing has been played."""
        return self.tallies.get((game, against)) or Tally(self.player_key, game, against)

    def figure(self, game: str, name: str) -> Figure:
        return self.figures.get((game, name)) or Figure(self.player_key, game, name)

    def rows(self) -> list[tuple[type[Row], tuple[object, ...]]]:
        """Each with the table that it belongs in."""
        return [
            *((TallyRow, astuple(tally)) for tally in self.tallies.values()),
            *((FigureRow, astuple(figure)) for figure in self.figures.values()),
            *((AchievementRow, astuple(award)) for award in self.achievements.values()),
        ]


def load_career(session: Session, key: int) -> Career:
    tallies = starmap(Tally, run(session, _TALLIES, key=key).all())
    figures = starmap(Figure, run(session, _FIGURES, key=key).all())
    earned = starmap(Award, run(session, _AWARDS, key=key).all())
    return Career(
        key,
        {(row.game, row.against): row for row in tallies},
        {(row.game, row.name): row for row in figures},
        {row.name: row for row in earned},
    )


def delete_career(session: Session, key: int) -> None:
    for table in (TallyRow, FigureRow, AchievementRow, CareerMatchRow):
        session.exec(delete(table).where(col(table.player_id) == key))
