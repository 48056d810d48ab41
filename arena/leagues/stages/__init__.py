"""A league's way through its stages: what is drawn, when, and what a changed result undoes."""
