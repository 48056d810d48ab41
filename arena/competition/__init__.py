"""Pairings, schedules and standings: values in, values out."""
