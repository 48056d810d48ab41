"""Taking, moving and giving up seats, within a transaction that has judged the request."""

from sqlmodel import Session

from arena.core.errors import Invalid, Refused
from arena.games import get_variant
from arena.store.tables import TableRow
from arena.tables import queries
from arena.tables.company import Company
from arena.tables.views import phase_of
from arena.tables.visitors import Standing, set_standing


def take_seat(session: Session, company: Company, player_key: int, seat: int) -> None:
    key = company.table.id
    if not 0 <= seat < get_variant(company.table.variant).players:
        raise Invalid("this table has no such seat")
    if seat in company.seated and company.seated[seat].id != player_key:
        raise Refused("somebody else has just taken that seat")
    if (chair := queries.chair_of(session, key, player_key)) is None:
        queries.add_chairs(session, key, {seat: player_key}, queries.last_line(session, key))
    else:
        chair.seat = seat
    set_standing(session, key, player_key, "welcome")


def fit_seats(session: Session, table: TableRow, players: int) -> None:
    """With fewer seats than before, people move down into those that are free."""
    chairs = [chair for chair, _ in queries.chairs_of(session, table.id)]
    if len(chairs) > players:
        raise Refused("more people are seated than that game has seats")
    free = sorted(set(range(players)) - {chair.seat for chair in chairs})
    for chair in chairs:
        if chair.seat >= players:
            chair.seat = free.pop(0)


def vacate(session: Session, table_key: int, player_key: int, standing: Standing) -> None:
    """Their seat, if they have one."""
    if (chair := queries.chair_of(session, table_key, player_key)) is None:
        return
    set_standing(session, table_key, player_key, standing)
    session.delete(chair)
    # Those who stay should see the empty seat before they play on without it.
    queries.forget_rematch(session, table_key)


def remove_from_table(
    session: Session, table: TableRow, player_key: int, now: int, standing: Standing
) -> None:
    """A host hands the room on, or if alone closes it."""
    vacate(session, table.id, player_key, standing)
    if table.host_id == player_key:
        if staying := queries.chairs_of(session, table.id):
            table.host_id = staying[0][0].player_id
        elif phase_of(session, table) != "playing":
            queries.close_table(session, table, now)
