"""Taking, moving and giving up seats, within a transaction that has judged the request."""

from sqlmodel import Session

from arena.core.errors import Invalid, Refused
from arena.games import get_variant
from arena.store.tables import ChairRow, TableRow
from arena.tables import queries
from arena.tables.views import phase_of
from arena.tables.visitors import Standing, set_standing


def take_seat(session: Session, table: TableRow, player_key: int, seat: int) -> None:
    if not 0 <= seat < get_variant(table.variant).players:
        raise Invalid("this table has no such seat")
    taken = session.get(ChairRow, (table.id, seat))
    if taken is not None and taken.player_id != player_key:
        raise Refused("somebody else has just taken that seat")
    if (chair := queries.chair_of(session, table.id, player_key)) is None:
        said = queries.last_line(session, table.id)
        chair = ChairRow(table_id=table.id, seat=seat, player_id=player_key, hears_after=said)
    chair.seat = seat
    session.add(chair)
    set_standing(session, table.id, player_key, "welcome")


def fit_seats(session: Session, table: TableRow, players: int) -> None:
    """With fewer seats than before, people move down into those that are free."""
    chairs = [chair for chair, _ in queries.chairs_of(session, table.id)]
    if len(chairs) > players:
        raise Refused("more people are seated than that game has seats")
    free = sorted(set(range(players)) - {chair.seat for chair in chairs})
    for chair in chairs:
        if chair.seat >= players:
            chair.seat = free.pop(0)


def vacate(session: Session, chair: ChairRow, standing: Standing) -> None:
    set_standing(session, chair.table_id, chair.player_id, standing)
    session.delete(chair)
    session.flush()
    # Those who stay should see the empty seat before they play on without it.
    for other, _ in queries.chairs_of(session, chair.table_id):
        other.wants_rematch = False


def remove_from_table(
    session: Session, table: TableRow, player_key: int, now: int, standing: Standing
) -> None:
    """A host hands the room on, or if alone closes it."""
    if (chair := queries.chair_of(session, table.id, player_key)) is not None:
        vacate(session, chair, standing)
    if table.host_id == player_key:
        if staying := queries.chairs_of(session, table.id):
            table.host_id = staying[0][0].player_id
        elif phase_of(session, table) != "playing":
            queries.close_table(session, table, now)
