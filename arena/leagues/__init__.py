"""Leagues: their terms, entrants, fixtures, rulings and standings."""
