"""Ladders, and the search for a ranked match."""
