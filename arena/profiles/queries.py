"""All the running totals of one player, read and written together."""

from msgspec import Struct
from sqlalchemy import bindparam, delete
from sqlmodel import Session, col, select

from arena.store.tables import AchievementRow, CareerMatchRow, FigureRow, TallyRow

ALL = "all"
PEOPLE = "people"
OTHER_BOTS = "bots"

_TALLIES = select(TallyRow).where(TallyRow.player_id == bindparam("key"))
_FIGURES = select(FigureRow).where(FigureRow.player_id == bindparam("key"))
_ACHIEVEMENTS = select(AchievementRow).where(AchievementRow.player_id == bindparam("key"))


class Career(Struct):
    player_key: int
    tallies: dict[tuple[str, str], TallyRow] = {}
    """By game and kind of rival."""
    figures: dict[tuple[str, str], FigureRow] = {}
    """By game and name."""
    achievements: dict[str, AchievementRow] = {}

    def tally(self, game: str = ALL, against: str = ALL) -> TallyRow:
        """An empty one, which is not kept, where nothing has been played."""
        found = self.tallies.get((game, against))
        return found or TallyRow(player_id=self.player_key, game=game, against=against)

    def figure(self, game: str, name: str) -> FigureRow:
        found = self.figures.get((game, name))
        return found or FigureRow(player_id=self.player_key, game=game, name=name)

    def rows(self) -> list[TallyRow | FigureRow | AchievementRow]:
        return [*self.tallies.values(), *self.figures.values(), *self.achievements.values()]


def load_career(session: Session, key: int) -> Career:
    tallies = session.exec(_TALLIES, params={"key": key})
    figures = session.exec(_FIGURES, params={"key": key})
    earned = session.exec(_ACHIEVEMENTS, params={"key": key})
    return Career(
        key,
        {(row.game, row.against): row for row in tallies},
        {(row.game, row.name): row for row in figures},
        {row.name: row for row in earned},
    )


def delete_career(session: Session, key: int) -> None:
    for table in (TallyRow, FigureRow, AchievementRow, CareerMatchRow):
        session.exec(delete(table).where(col(table.player_id) == key))
