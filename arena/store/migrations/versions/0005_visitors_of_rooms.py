"""Visitors of rooms, and the earlier matches of unlisted rooms."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "visitor",
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.Column("player_id", sa.Integer(), nullable=False),
        sa.Column("standing", sa.String(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.Column("expected_until", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["player_id"], ["player.id"], name=op.f("fk_visitor_player_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["table_id"], ["card_table.id"], name=op.f("fk_visitor_table_id")),
        sa.PrimaryKeyConstraint("table_id", "player_id", name=op.f("pk_visitor")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("visitor", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_visitor_player_id"), ["player_id"], unique=False)

    with op.batch_alter_table("chair", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("hears_after", sa.Integer(), server_default="0", nullable=False)
        )

    # Unlisting a room in its lobby used to leave these listed.
    unlisted = "table_id IN (SELECT id FROM card_table WHERE kind = 'room' AND NOT listed)"
    matches = f'SELECT id FROM "match" WHERE {unlisted}'
    op.execute(f"UPDATE seat SET listed = false WHERE match_id IN ({matches})")
    op.execute(f'UPDATE "match" SET listed = false WHERE {unlisted}')
