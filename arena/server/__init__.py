"""Puts the features together as an arena, a site and a worker."""
