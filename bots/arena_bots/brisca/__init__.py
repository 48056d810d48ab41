"""The `normal` and `hard` players of Brisca."""
