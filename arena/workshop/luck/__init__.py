"""Fitting the estimates by which luck is measured: `python -m arena.workshop.luck`."""
