"""Naipes Arena: Argentine Truco, Tute and Brisca, for people and for bots."""
