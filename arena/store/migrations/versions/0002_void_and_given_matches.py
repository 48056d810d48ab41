"""Void and given matches."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    with op.batch_alter_table("ranked_match", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("unseen_seats", sa.Integer(), server_default="0", nullable=False)
        )
        batch_op.add_column(
            sa.Column("given", sa.Boolean(), server_default=sa.false(), nullable=False)
        )

    with op.batch_alter_table("tally", schema=None) as batch_op:
        batch_op.add_column(sa.Column("earned", sa.Integer(), server_default="0", nullable=False))
        batch_op.drop_index(batch_op.f("ix_tally_game_against_won_won_at"))
        batch_op.create_index(
            batch_op.f("ix_tally_game_against_earned_won_at"),
            ["game", "against", "earned", "won_at"],
            unique=False,
        )
    _count_earned_wins()


_SEATS_OF_CONTESTS = """
SELECT seat.match_id, seat.seat, seat.player_id, seat.variant, seat.score, seat.place, player.kind,
    "match".left_seat,
    (SELECT count(*) FROM entry WHERE entry.match_id = seat.match_id AND entry.seat = seat.seat
        AND entry.fault IS NULL AND substr(entry.action, 1, 1) BETWEEN '1' AND '9') AS cards,
    (SELECT kind FROM entry WHERE entry.match_id = seat.match_id AND entry.seat = seat.seat
        AND kind IN ('takeover', 'return') ORDER BY number DESC LIMIT 1) AS last_change
FROM seat JOIN player ON player.id = seat.player_id JOIN "match" ON "match".id = seat.match_id
WHERE seat.place IS NOT NULL AND seat.variant LIKE '%-%p-%'
    AND seat.match_id IN (SELECT match_id FROM career_match)
ORDER BY seat.match_id, seat.seat
"""
_DISCOUNT = """
UPDATE tally SET earned = earned - :wins
WHERE player_id = :player AND game IN (:game, 'all') AND against IN (:against, 'all')
"""


def _count_earned_wins() -> None:
    op.execute("UPDATE tally SET earned = won WHERE player_id IN (SELECT player_id FROM person)")
    connection, given = op.get_bind(), Counter[tuple[int, str, str]]()
    rows = connection.execute(sa.text(_SEATS_OF_CONTESTS))
    for _, seats in groupby(rows, lambda row: row.match_id):
        given.update(_given_wins(list(seats)))
    for (player, game, against), wins in given.items():
        values = {"player": player, "game": game, "against": against, "wins": wins}
        connection.execute(sa.text(_DISCOUNT), values)


def _given_wins(seats: list[sa.Row[Any]]) -> Iterator[tuple[int, str, str]]:
    game, _, target, *_ = seats[0].variant.split("-")
    sides = 2 if len(seats) == 4 else len(seats)
    left_early = seats[0].left_seat is not None and 2 * max(s.score for s in seats) < int(target)
    giving = {s.seat % sides for s in seats if s.kind != "house" and (left_early or s.cards < 6)}
    losing = {s.seat % sides for s in seats if s.place > 1}
    for own in seats if losing and losing <= giving else ():
        if own.kind == "person" and own.place == 1 and own.last_change != "takeover":
            rivals = {s.kind for s in seats if s.seat % sides != own.seat % sides}
            yield own.player_id, game, "people" if "person" in rivals else "bots"
