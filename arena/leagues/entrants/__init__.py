"""Getting into a league and out of it."""
