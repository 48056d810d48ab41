"""A series' table, and its organiser's forms."""
