"""Mark the finished fixtures of leagues that `arena league run` played, as the site's are."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    in_play = 'SELECT fixture_id FROM "match" WHERE finished_at IS NULL AND fixture_id IS NOT NULL'
    op.execute(
        "UPDATE fixture SET done = true"
        f" WHERE opens_at IS NULL AND started = matches AND id NOT IN ({in_play})"
    )
