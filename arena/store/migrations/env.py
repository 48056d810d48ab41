"""Alembic runs this, with the connection that `migrating.alembic_config` was given."""

from typing import Any, Literal

from alembic import context
from sqlmodel import AutoString

from arena.store.tables import METADATA


def _render(kind: str, item: Any, _: Any) -> str | Literal[False]:
    # A migration must outlive changes in SQLModel, so it names only SQLAlchemy's types.
    return "sa.String()" if kind == "type" and isinstance(item, AutoString) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    render_as_batch=True,
    render_item=_render,
)
with context.begin_transaction():
    context.run_migrations()
