"""Alembic runs this, with the connection that `migrating.alembic_config` was given."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import False_, True_
from sqlmodel import AutoString

from arena.store.tables import METADATA


def _render(kind: str, item: Any, _: Any) -> str | Literal[False]:
    # Left alone, a default of true would be written as SQLite spells it, which is 1.
    if kind == "server_default" and isinstance(getattr(item, "arg", None), True_ | False_):
        return "sa.true()" if isinstance(item.arg, True_) else "sa.false()"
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
