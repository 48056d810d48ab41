"""Leagues as JSON."""
