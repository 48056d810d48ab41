"""All the running totals of one player, read and written together."""

from collections.abc import Collection
from itertools import starmap

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import astuple
from sqlalchemy import bindparam, delete, exists, select
from sqlmodel import Session, col

from arena.store.plain import InOneValue, run
from arena.store.tables import (
    AchievementRow,
    CareerMatchRow,
    FigureRow,
    PersonRow,
    PlayerRow,
    TallyRow,
)
from arena.store.tables.base import Row

ALL = "all"
PEOPLE = "people"
OTHER_BOTS = "bots"

_PLAYER, _PERSON = PlayerRow.__table__, PersonRow.__table__
_CAREERS = select(
    _PLAYER.c.id,
    *(
        select(InOneValue(*table.c)).where(table.c.player_id == _PLAYER.c.id).scalar_subquery()
        for table in (row.__table__ for row in (TallyRow, FigureRow, AchievementRow))
    ),
).where(_PLAYER.c.id.in_(bindparam("keys")))
_CAREERS_KEPT = _CAREERS.where(
    (_PLAYER.c.kind != "person") | exists().where(_PERSON.c.player_id == _PLAYER.c.id)
).order_by(_PLAYER.c.id)


class Tally(Struct, array_like=True):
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


class Figure(Struct, array_like=True):
    """The columns of a `FigureRow`, in order."""

    player_id: int
    game: str
    name: str
    value: int = 0


class Award(Struct, array_like=True):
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


_TALLIES, _FIGURES, _AWARDS = Decoder(list[Tally]), Decoder(list[Figure]), Decoder(list[Award])


def load_career(session: Session, key: int) -> Career:
    found = run(session, _CAREERS, keys=[key]).first()
    return Career(key) if found is None else _career(*found)


def careers_to_add_to(session: Session, keys: Collection[int]) -> list[Career]:
    """A person who was deleted is left out."""
    return list(starmap(_career, run(session, _CAREERS_KEPT, keys=list(keys)).all()))


def _career(key: int, tallies: str, figures: str, earned: str) -> Career:
    return Career(
        key,
        {(row.game, row.against): row for row in _TALLIES.decode(tallies)},
        {(row.game, row.name): row for row in _FIGURES.decode(figures)},
        {row.name: row for row in _AWARDS.decode(earned)},
    )


def delete_career(session: Session, key: int) -> None:
    for table in (TallyRow, FigureRow, AchievementRow, CareerMatchRow):
        session.exec(delete(table).where(col(table.player_id) == key))
