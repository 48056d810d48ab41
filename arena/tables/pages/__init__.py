"""Choosing a game, a room's lobby, and the table itself."""
