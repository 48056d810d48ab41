"""Showing a league: on its page, on a projector and on paper."""
