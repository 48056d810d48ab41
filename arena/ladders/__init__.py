"""Elo ladders: the queue, pairing and ratings."""
