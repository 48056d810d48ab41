"""Putting a league that `arena league run` played on a site, which counts it again."""
