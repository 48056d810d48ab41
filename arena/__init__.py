"""Naipes Arena: Argentine Truco and Tute, for people and for bots."""
