"""Series of events: their members, and a table over each season."""
