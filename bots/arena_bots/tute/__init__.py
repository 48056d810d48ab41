"""Tute as `normal` and `hard` play it."""
