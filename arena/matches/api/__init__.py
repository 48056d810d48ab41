"""Matches and the coach, as JSON."""
