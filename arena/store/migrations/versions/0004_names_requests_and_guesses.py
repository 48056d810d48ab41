"""Names, requests and guesses."""

import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "guess",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("tally", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_guess")),
    )
    with op.batch_alter_table("guess", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_guess_expires_at"), ["expires_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_guess_tally_expires_at"), ["tally", "expires_at"], unique=False
        )

    op.create_table(
        "former_name",
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("held_until", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bot.player_id"], name=op.f("fk_former_name_bot_id")),
        sa.PrimaryKeyConstraint("name_key", name=op.f("pk_former_name")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("former_name", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_former_name_bot_id"), ["bot_id"], unique=False)

    op.create_table(
        "bot_request",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.String(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("declined", sa.Boolean(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=True),
        sa.Column("outside_id", sa.String(), nullable=True),
        sa.Column("asker_id", sa.Integer(), nullable=True),
        sa.Column("reason", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["asker_id"], ["player.id"], name=op.f("fk_bot_request_asker_id")),
        sa.ForeignKeyConstraint(["bot_id"], ["bot.player_id"], name=op.f("fk_bot_request_bot_id")),
        sa.ForeignKeyConstraint(
            ["entrant_id"], ["entrant.id"], name=op.f("fk_bot_request_entrant_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bot_request")),
        sa.UniqueConstraint("public_id", name=op.f("uq_bot_request_public_id")),
    )
    with op.batch_alter_table("bot_request", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bot_request_bot_id"), ["bot_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_bot_request_entrant_id"), ["entrant_id"], unique=False)

    with op.batch_alter_table("person", schema=None) as batch_op:
        batch_op.drop_constraint(batch_op.f("uq_person_claim"), type_="unique")
        batch_op.drop_column("claim")
    _keep_spaces_in_keys()


def _keep_spaces_in_keys() -> None:
    """`Luis A` had the key of `Luisa`."""
    named = sa.text("SELECT id, name FROM player JOIN person ON person.player_id = player.id")
    rekey = sa.text("UPDATE person SET name_key = :name_key WHERE player_id = :id")
    connection = op.get_bind()
    if keys := [{"id": key, "name_key": _key(name)} for key, name in connection.execute(named)]:
        connection.execute(rekey, keys)


def _key(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(c for c in folded if unicodedata.category(c) != "Cf").split())
