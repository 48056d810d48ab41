"""Alembic migrations. They only go forward: the way back is a backup."""
