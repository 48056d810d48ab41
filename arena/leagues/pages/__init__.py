"""A league's pages and its organiser's forms."""
