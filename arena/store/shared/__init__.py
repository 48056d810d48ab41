"""The shared store: PostgreSQL, reached directly or through a pooler."""
